"""The advice task's readers, screens, data sets and plots."""
