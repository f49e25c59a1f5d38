"""The trained networks, and the inputs that they share with training. Nothing here needs torch or a download."""
