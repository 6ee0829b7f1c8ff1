"""Asking a language model: the one client, and a cache of its replies."""
