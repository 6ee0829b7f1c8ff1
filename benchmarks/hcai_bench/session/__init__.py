"""A participant's way through a study, as a state machine that any front end can drive."""
