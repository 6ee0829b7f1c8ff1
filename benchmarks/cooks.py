"""Print the figures of docs/cooks.md. From the repository's root: PYTHONPATH=tests python benchmarks/cooks.py"""

import time
from typing import Any

import numpy as np

from hcai_agents.kitchen.people import pair_of, recorded_games
from hcai_envs import Team, make_batch
from hcai_envs.kitchen.codes import STAY
from hcai_envs.kitchen.layout_file import CLASSIC_LAYOUTS
from kitchen.random_layouts import solvable_options

LAYOUT_SEED = 2019  # not used in the tests or in development


def team_of(names: list[str], games: int, **options: Any) -> Team:
    return Team(make_batch("kitchen", games, seed=0, **options), names)


def classic_scores() -> None:
    for partner in ("heuristic", "idle", "random", "proxy"):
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


def proxy_against_held_out_people() -> None:
    held_out = [game for game in recorded_games() if pair_of(game) % 2 == 0]
    for layout in CLASSIC_LAYOUTS:
        games = [game for game in held_out if game.start.options["layout"]["name"] == layout]
        people = [(400 * game.score / game.rounds, np.mean(game.actions == STAY)) for game in games]
        proxies = []
        for seed, game in enumerate(games):
            team, stays = team_of(["proxy"] * 2, 16, **game.start.options | {"horizon": game.rounds}), 0.0
            team.reset(seed=seed)
            for _ in game.actions:
                team.play_turn()
                stays += np.mean(team.batch.ledger.actions == STAY)
            proxies.append((400 * team.batch.ledger.score.mean() / game.rounds, stays / game.rounds))
        for name, figures in (("people", people), ("simulated", proxies)):
            score, stay = np.mean(figures, axis=0)
            print(f"{layout}, {len(games)} games, {name}: {score:.0f} per 400 steps, {stay:.0%} stay")


def decision_time(games: int = 1024) -> None:
    for name in ("heuristic", "proxy"):
        team, rows, seconds = team_of([name, "proxy"], games), np.ones(games, bool), 0.0
        team.reset()
        for _ in range(400):
            actions = np.zeros((games, 2), np.int64)
            started = time.thread_time()
            actions[:, 0] = team.ask(0, team.turn(0, rows))
            seconds += time.thread_time() - started
            actions[:, 1] = team.ask(1, team.turn(1, rows))
            team.batch.advance(actions)
        print(f"{name}: {seconds / 400 / games * 1e9:.0f} ns a decision")


if __name__ == "__main__":
    classic_scores()
    random_layouts()
    proxy_against_held_out_people()
    decision_time()
