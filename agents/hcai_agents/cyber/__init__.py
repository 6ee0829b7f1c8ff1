"""Defenders."""
