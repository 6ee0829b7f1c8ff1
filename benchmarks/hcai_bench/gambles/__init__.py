"""The screens, readers and plots of the task gambles."""
