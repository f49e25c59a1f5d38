"""Readers: AIF, claims tables, needs, ontologies and reference theories, into our own types."""
