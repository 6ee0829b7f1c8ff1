"""Partners: each fills one seat of a batch of games."""
