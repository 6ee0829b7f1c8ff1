"""Reading a user's table of items into a bank."""
