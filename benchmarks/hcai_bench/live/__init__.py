"""People at the keyboard: the window, its screens, and each task's controls."""
