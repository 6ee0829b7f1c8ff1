"""Models of people: their interface (`model`), the one fitter (`fitter`), and fits as partners (`population`)."""
