"""Graph salads, and the training of both networks on them. The only package that imports torch."""
