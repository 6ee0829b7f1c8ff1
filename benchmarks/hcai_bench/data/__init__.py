"""Tables in and out: users' tables of scores, and records as tables."""
