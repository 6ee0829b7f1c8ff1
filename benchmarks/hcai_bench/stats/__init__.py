"""rho and the other statistics: numbers in, numbers out."""
