"""Fit the `proxy` cook's pauses and slips to the odd-numbered pairs of the recorded people.

The heuristic watches each recorded game from each seat. A pause is a step on which the person pressed nothing.
A slip is a move other than the heuristic's that the person's next key took back. Any other key that differs from
the heuristic's is taken for another plan, not for a mistake. Scores play no part in the fit.
"""

from collections import defaultdict

import numpy as np

from hcai_agents.kitchen.heuristic import HeuristicCook
from hcai_agents.kitchen.people import pair_of, recorded_games
from hcai_agents.kitchen.proxy import POPULATION, SITUATIONS, Person, Population, situation_of
from hcai_envs import Team
from hcai_envs.files import write_atomically
from hcai_envs.kitchen.codes import STAY
from hcai_envs.records import Episode


def advice_for(game: Episode) -> np.ndarray:
    """(turns, seats): what the heuristic would have pressed in each person's place."""
    cooks = [HeuristicCook(), HeuristicCook()]
    team, rows = Team(game.start.batch(), cooks), np.ones(1, bool)
    team.reset(seed=0)
    advice = np.zeros_like(game.actions)
    for turn, actions in enumerate(game.actions):
        for seat, cook in enumerate(cooks):
            advice[turn, seat] = cook.act(team.turn(seat, rows))[0]
            cook.gait.action[0] = actions[seat]
        team.batch.advance(actions[None])
    return advice


def fit_person(name: str, games: list[tuple[np.ndarray, np.ndarray]]) -> Person:
    """Each game is the person's actions and the heuristic's advice."""
    steps, pauses = np.zeros((2, len(SITUATIONS)))
    keys = slips = 0
    for actions, advice in games:
        situations = situation_of(advice, np.append(STAY, actions[:-1]))
        np.add.at(steps, situations, 1)
        np.add.at(pauses, situations, actions == STAY)
        pressed, advised = actions[actions != STAY], advice[actions != STAY]
        taken_back = (pressed[:-1] < STAY) & (pressed[1:] == pressed[:-1] ^ 1)  # opposites differ in one bit
        slips += np.sum(taken_back & (pressed != advised)[:-1])
        keys += len(pressed)
    rates = ((pauses + 0.5) / (steps + 1)).round(4).tolist()  # Jeffreys' prior, for rare situations
    return Person(name=name, pause=dict(zip(SITUATIONS, rates, strict=True)), slip=round(slips / keys, 4))


def fit(games: list[Episode]) -> Population:
    seen: dict[int, dict[str, list[tuple[np.ndarray, np.ndarray]]]] = defaultdict(lambda: defaultdict(list))
    for game in games:
        advice = advice_for(game)
        for seat, holder in enumerate(game.start.holders):
            seen[pair_of(game)][holder.name].append((game.actions[:, seat], advice[:, seat]))
    pairs = [[fit_person(name, seen[pair][name]) for name in sorted(seen[pair])] for pair in sorted(seen)]
    return Population.model_validate({"pairs": pairs})


if __name__ == "__main__":
    population = fit([game for game in recorded_games() if pair_of(game) % 2])
    write_atomically(POPULATION, population.model_dump_json(indent=1).encode() + b"\n")
    print(f"Fitted {len(population.pairs)} pairs: {POPULATION}")
