"""Find the rival accounts of an event in a knowledge graph of conflicting reports."""

__version__ = "0.1.0"
