"""Running people through a study."""
