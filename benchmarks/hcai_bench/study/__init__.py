"""A study: its file, its plan, playing it, and what it found."""
