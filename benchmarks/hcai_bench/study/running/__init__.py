"""Playing a plan's games on any number of workers, and scoring its teams."""
