"""Ratings of clips, from raters' records and from users' tables."""
