"""Graph salads, and the training of the networks on them. The only package that imports torch."""
