"""What people prefer: clips of play, comparisons of them, simulated raters, and the rewards that explain choices."""
