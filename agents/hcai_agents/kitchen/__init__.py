"""Cooks."""
