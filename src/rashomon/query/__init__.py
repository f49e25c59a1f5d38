"""Queries over written hypotheses."""
