"""Matches, studies, statistics and reports."""
