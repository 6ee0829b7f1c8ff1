"""The games that every contract is checked on, as (task, options, partner)."""

from importlib.metadata import EntryPoint

import gymnasium
import numpy as np
import pytest

from hcai_envs import registry
from support.banks import bank

registry._entries("hcai.tasks")["pile"] = EntryPoint("pile", "support.toy_task:Pile", "hcai.tasks")
_kitchen = gymnasium.spec("hcai/Kitchen-v0")
gymnasium.register(
    "hcai/Pile-v0", _kitchen.entry_point, vector_entry_point=_kitchen.vector_entry_point, kwargs={"task": "pile"}
)

GAMES = {
    "kitchen": ("kitchen", {"horizon": 12}, "proxy"),
    "kitchen-lossless": (
        "kitchen",
        {"horizon": 12, "observation": "lossless", "layout": "coordination_ring"},
        "random",
    ),
    "kitchen-alone": ("kitchen", {"horizon": 12, "seats": 1}, "heuristic"),
    "kitchen-dials": (
        "kitchen",
        {"horizon": 12, "layout": "two_soups", "orders": "changing", "told": [True, False], "signals": 2}
        | {"view_radius": [2, 1], "pace": [0.5, 1], "barred": [[], ["window"]]},
        "proxy",
    ),
    "stopping": ("stopping", {"reading_noise": 10}, "optimal"),
    "stopping-estimate": ("stopping", {"length": 4, "distribution": "plentiful", "advice": "estimate"}, "proxy"),
    "stopping-alone": ("stopping", {"seats": 1}, "ibl"),
    "cyber": ("cyber", {"horizon": 6}, "proxy"),
    "cyber-alone": ("cyber", {"horizon": 8, "seats": 1, "attacker": "meander", "observation": "history"}, "ibl"),
    "cyber-sensors": (
        "cyber",
        {"horizon": 6, "misses": [0.2, 0.6], "false_alarms": 0.3, "subnets": ["User", "Enterprise"], "flags": True},
        "proxy",
    ),
    "cage2": ("cage2", {"horizon": 12}, "heuristic"),
    "cues": ("cues", {"horizon": 3, "cost": 0.01, "alternatives": 3, "recognition_validity": 0.8}, "take_the_best"),
    "cues-alone": ("cues", {"horizon": 4, "seats": 1, "kind": "classify"}, "proxy"),
    "advice": ("advice", {"horizon": 4, "condition": "realigned"}, "heuristic"),
    "advice-ai-decides": ("advice", {"horizon": 3, "decider": "ai", "ai_cards": 5, "feedback": False}, "heuristic"),
    "advice-bank": ("advice", {"horizon": 3, "items": bank(7), "on_request": True, "order": "advice_first"}, "random"),
    "advice-alone": ("advice", {"horizon": 4, "seats": 1}, "proxy"),
    "gambles": ("gambles", {"horizon": 3, "ai_samples": 4}, "heuristic"),
    "gambles-sampling": ("gambles", {"horizon": 2, "paradigm": "sampling", "a": "8:0.5 0:0.5", "b": 3}, "proxy"),
    "gambles-alone": ("gambles", {"horizon": 6, "seats": 1, "paradigm": "repeated", "a": "4:0.8 0:0.2", "b": 3}, "ibl"),
    "phishing": ("phishing", {"horizon": 6, "pool": 4, "known_emails": 6}, "ibl"),
    "phishing-adviser": ("phishing", {"horizon": 4, "ai_role": "adviser", "ai_emails": 6, "ask_action": True}, "proxy"),
    "pile": ("pile", {}, "random"),
    "pile-alone": ("pile", {"seats": 1}, "random"),
}
every_game = pytest.mark.parametrize(("task", "options", "partner"), GAMES.values(), ids=GAMES)


def gym_id(task):
    return f"hcai/{task.title()}-v0"


def random_actions(batch, turns, seed=0):
    return np.random.default_rng(seed).integers(batch.action_counts, size=(turns, batch.games, batch.seats))
