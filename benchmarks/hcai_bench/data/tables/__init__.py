"""Reading any table as people and their programs save it."""
