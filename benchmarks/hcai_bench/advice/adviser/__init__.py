"""A language model as the AI of a bank of items."""
