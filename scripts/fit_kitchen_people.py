"""Fit the kitchen's `proxy` to the odd pairs of recorded people, and `training_proxy` to the even ones.

Usage: python scripts/fit_kitchen_people.py

Neither half sees the other's games. It takes about 30 seconds.
"""

from hcai_agents.kitchen.people import pair_of, recorded_games
from hcai_agents.kitchen.proxy.calibration import calibrate
from hcai_agents.kitchen.proxy.fitting import fit_habits
from hcai_agents.kitchen.proxy.habits import SHIPPED_HABITS, Habits, ShippedHabits
from hcai_agents.kitchen.proxy.moments import read_moments
from hcai_envs.files import write_atomically


def habits_of(parity: int) -> Habits:
    games = [game for game in recorded_games() if pair_of(game) % 2 == parity]
    return calibrate(fit_habits(read_moments(games)), games)


if __name__ == "__main__":
    shipped = ShippedHabits(odd_pairs=habits_of(1), even_pairs=habits_of(0))
    write_atomically(SHIPPED_HABITS, shipped.model_dump_json().encode() + b"\n")
