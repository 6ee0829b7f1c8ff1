"""Users' Stable-Baselines3 models and files as partners."""
