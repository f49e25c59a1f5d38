"""The report made live, on a local server."""
