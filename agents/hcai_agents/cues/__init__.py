"""The cues task's strategies, partners and models of people."""
