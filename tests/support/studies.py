"""A small study for sessions, and ways to sit through it."""

from pathlib import Path

from hcai_envs.records import read_whole_record
from support.bot import Bot, close_window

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


def quitting(screen, frames=1, otherwise=lambda display: False):
    """For a bot's `watch`: close the window once this screen has been shown for so many frames."""
    seen = []

    def watch(display):
        seen.append(display.showing)
        if display.showing == screen and seen.count(screen) == frames:
            close_window()
            return True
        return otherwise(display)

    return watch


def same_press(display):
    """For a bot's `watch`: a person whose every choice follows from the screen alone."""
    if display.showing == "turn":
        Bot.act(Bot(seed=1), display)
        return True
    return False
