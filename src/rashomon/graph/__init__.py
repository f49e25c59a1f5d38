"""The knowledge graph as columns: building an index and opening it."""
