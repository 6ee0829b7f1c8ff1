"""The cyber games' screens."""
