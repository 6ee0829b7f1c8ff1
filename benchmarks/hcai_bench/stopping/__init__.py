"""Fitting models of people to their choices on the stopping task."""
