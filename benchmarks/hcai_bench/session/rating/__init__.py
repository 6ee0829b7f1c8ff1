"""A rater's way through pairs of clips."""
