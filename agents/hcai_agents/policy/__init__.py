"""Saved networks, and playing them. Our own need no torch."""
