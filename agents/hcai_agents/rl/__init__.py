"""Trained partners. Training needs SB3 and torch; playing needs neither."""
