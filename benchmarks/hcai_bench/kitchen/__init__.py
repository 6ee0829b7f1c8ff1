"""The kitchen's screens."""
