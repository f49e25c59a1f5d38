"""The type hierarchy, and the hard and soft constraints on a hypothesis."""
