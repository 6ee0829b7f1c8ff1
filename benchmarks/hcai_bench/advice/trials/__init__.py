"""Reading recorded trials of answer, advice and answer again."""
