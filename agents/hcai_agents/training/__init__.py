"""Training partners, with SB3 and torch."""
