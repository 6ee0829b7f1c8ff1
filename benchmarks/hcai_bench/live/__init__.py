"""A game with people in it, and its screens as plain data. Nothing here knows how a screen is shown."""
