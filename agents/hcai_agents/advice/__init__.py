"""Ways to take and to pool advice, and the recorded trials (`table`) that they are fitted to."""
