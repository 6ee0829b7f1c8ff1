"""Saying so when a model's predicted rho is further from the real one than chance explains."""

SMALLEST_MISS = 0.001  # rho is printed to three decimals


def miss_in_words(rho: float, predicted_rho: float, margin: float) -> str:
    """A sentence if the error exceeds its 95% margin, and nothing if it does not or any figure is NaN."""
    error = predicted_rho - rho
    if not (abs(error) > margin and abs(error) >= SMALLEST_MISS):
        return ""
    side = ", and on the wrong side of 1" if (rho - 1) * (predicted_rho - 1) < 0 else ""
    return (
        f"The prediction misses the real rho: it is {abs(error):.3f} too {'high' if error > 0 else 'low'}, which is "
        f"more than its 95% margin of {margin:.3f}{side}. Do not rely on this model's rho for these people."
    )
