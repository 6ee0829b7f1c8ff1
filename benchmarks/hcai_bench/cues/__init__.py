"""The cues task's screens, readers and plots."""
