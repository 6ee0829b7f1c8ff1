"""The phishing task's screens, readers and plots."""
