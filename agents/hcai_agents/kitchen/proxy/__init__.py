"""The simulated cook: a planner with the habits of recorded people."""
