"""Print the figures of the cooks. From the repository's root: PYTHONPATH=tests python benchmarks/quality/cooks.py"""

import time
from typing import Any

import numpy as np

from hcai_envs import Team, make_batch
from hcai_envs.kitchen.layout_file import CLASSIC_LAYOUTS
from support.random_layouts import solvable_options

LAYOUT_SEED = 2019  # not used in the tests or in development


def team_of(names: list[str], games: int, **options: Any) -> Team:
    return Team(make_batch("kitchen", games, seed=0, **options), names)


def classic_scores() -> None:
    for partner in ("heuristic", "idle", "random"):
        seatings = (["heuristic", partner], [partner, "heuristic"])
        means = [
            " / ".join(f"{team_of(names, 200, layout=layout).play_episode().mean():.0f}" for names in seatings)
            for layout in CLASSIC_LAYOUTS
        ]
        print(f"heuristic with {partner}:", *means, sep=" | ")


def random_layouts() -> None:
    teams = [(["heuristic"] * 2, 500), (["heuristic", "idle"], 200)]
    for names, count in teams + [(["heuristic"] * cooks, 100) for cooks in (1, 3, 4)]:
        frozen = [seat for seat, name in enumerate(names) if name == "idle"]
        kitchens = solvable_options(LAYOUT_SEED, count, len(names), frozen)
        scored = sum(team_of(names, 1, **options).play_episode()[0] > 0 for options in kitchens)
        print(f"{', '.join(names)}: scored on {scored} of {count} random solvable layouts")


def decision_time(games: int = 1024) -> None:
    team, rows, seconds = team_of(["heuristic", "random"], games), np.ones(games, bool), 0.0
    team.reset()
    for _ in range(400):
        actions = np.zeros((games, 2), np.int64)
        started = time.thread_time()
        actions[:, 0] = team.ask(0, team.turn(0, rows))
        seconds += time.thread_time() - started
        actions[:, 1] = team.ask(1, team.turn(1, rows))
        team.batch.advance(actions)
    print(f"{seconds / 400 / games * 1e9:.0f} ns a decision")


def learning() -> None:
    for layout in CLASSIC_LAYOUTS:
        team = team_of(["ibl", "ibl"], 64, layout=layout)
        print(f"ibl on {layout}:", *(f"{team.play_episode().mean():.0f}" for _ in range(20)))


if __name__ == "__main__":
    classic_scores()
    random_layouts()
    learning()
    decision_time()
