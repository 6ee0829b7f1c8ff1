"""Players of the stopping task."""
