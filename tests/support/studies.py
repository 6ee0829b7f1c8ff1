"""A small study for sessions, and ways to sit through it."""

from pathlib import Path

from hcai_envs.records import read_whole_record

STUDY = """
participants = 4
episodes = {episodes}

[[tasks]]
task = "{task}"
options = {options}

[[arms]]
role = "human"
team = ["person"]
options = {{ seats = 1 }}

[[arms]]
role = "ai"
team = ["heuristic"]
options = {{ seats = 1 }}

[[arms]]
role = "team"
team = ["person", "{partner}"]

[session]
consent = "Placeholder"
arms = "within"
step_ms = 1

[[session.questions]]
name = "trust"
text = "Trust?"
after = "team_block"

[[session.questions]]
name = "check"
text = "Pick blue"
kind = "choice"
choices = ["red", "blue"]
expect = "blue"

[[session.questions]]
name = "comment"
text = "Anything?"
kind = "text"
"""
IN_AN_ARM = """
[[tasks]]
task = "stopping"
options = { length = 4 }
arms = [
    { role = "human", name = "alone", records = ["out"], options = { seats = 1 } },
    { role = "ai", team = ["heuristic"], options = { seats = 1 } },
    { role = "team", records = ["out"] },
]
"""
OPTIONS = {"stopping": "{ length = 4 }", "cyber": "{ horizon = 5 }", "kitchen": "{ horizon = 40 }"}


def record_of(name, out="out"):
    return read_whole_record(Path(out, f"participant-{name}.jsonl"))


def scored(record):
    return [episode for episode in record.episodes if episode.score is not None and not episode.practice]


def quitting(kind):
    """For a bot's `watch`: leave at the first screen of this kind."""
    return lambda screen: screen.kind == kind
