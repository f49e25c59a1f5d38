"""Metrics, and a simulator of contested graphs whose true stories are known."""
