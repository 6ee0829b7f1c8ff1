"""Partners and models of people for choices between gambles."""
