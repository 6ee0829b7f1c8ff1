"""Gymnasium and PettingZoo over a batch, written once for all tasks. Whatever they return is a fresh copy."""
