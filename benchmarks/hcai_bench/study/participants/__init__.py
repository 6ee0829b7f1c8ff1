"""What a session's records say about its participants: who is scored, who left, and what was made from their data."""
