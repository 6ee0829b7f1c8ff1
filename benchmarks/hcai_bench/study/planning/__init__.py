"""From a study file, or from records, to a plan of the games to compare."""
