"""Two adjustments of fitted habits, found by letting each simulated pair play the kitchens that it really played.

The likelihood alone leaves people slow. It takes their pauses for tempo even where they were waiting for a reason, and
a simulated cook then does its own waiting on top. So each person's tempo is matched to their share of steps with a key.

It also takes each departure from the plan for a mistake, though practised people depart for good reasons. So each
pair's skill is matched to its score. Nothing else is fitted to a score.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from hcai_agents.kitchen.people import with_one_horizon
from hcai_agents.kitchen.proxy.cook import SimulatedCook
from hcai_agents.kitchen.proxy.habits import DIGITS, Habits
from hcai_envs import Team, make_batch
from hcai_envs.kitchen.codes import STAY
from hcai_envs.records import Episode

ROUNDS, GAMES_A_RECORD = 4, 4
MOST_SKILL = 4.0  # with this much, hardly a mistake is left to avoid
SKILL_PER_LOG_SCORE = 10.0  # a rough slope, which sets the size of a round's step


def calibrate(habits: Habits, episodes: Sequence[Episode]) -> Habits:
    """The habits with each person's `tempo` and `skill` adjusted.

    Args:
        habits: As from `fit_habits`.
        episodes: The games of pairs that those were fitted to.
    """
    kitchens = defaultdict(list)
    for episode in with_one_horizon(episodes):
        kitchens[episode.start.batch_key()].append(episode)
    seats = [(episode, seat) for played in kitchens.values() for episode in played for seat in range(2)]
    names = np.array([episode.start.holders[seat].name for episode, seat in seats])
    real = np.array([(np.sum(one.actions[:, seat] != STAY), one.score) for one, seat in seats], float)
    real /= [[len(episode.actions)] for episode, _ in seats]
    for seed in range(ROUNDS):
        simulated = np.concatenate([_play(habits, played, seed) for played in kitchens.values()])
        people = []
        for person in habits.people:
            (real_keys, real_score), (keys, score) = (
                rates[names == person.name].mean(0) for rates in (real, simulated)
            )
            tempo = person.tempo + logit(real_keys) - logit(keys)
            skill = np.clip(person.skill + SKILL_PER_LOG_SCORE * np.log(real_score / score), 0, MOST_SKILL)
            changes = {"tempo": round(float(tempo), DIGITS), "skill": round(float(skill), DIGITS)}
            people.append(person.model_copy(update=changes))
        habits = habits.model_copy(update={"people": people})
    return habits


def _play(habits: Habits, played: Sequence[Episode], seed: int) -> np.ndarray:
    """(holders, 2): for each holder of these episodes of one kitchen, their model's keys and score in a step."""
    known = {person.name: person for person in habits.people}
    cast = habits.model_copy(update={"people": [known[one.name] for game in played for one in game.start.holders]})
    options = played[0].start.options
    batch = make_batch("kitchen", GAMES_A_RECORD * len(played), seed=seed, **options)
    team, keys = Team(batch, [SimulatedCook(cast), SimulatedCook(cast)]), np.zeros((batch.games, batch.seats))
    team.reset()
    for _ in range(options["horizon"]):
        team.play_turn()
        keys += batch.ledger.actions != STAY
    people = np.column_stack(list(team.people().values())).ravel()
    totals = [np.bincount(people, values) for values in (keys.ravel(), batch.ledger.score.repeat(2))]
    return np.column_stack(totals) / (GAMES_A_RECORD * options["horizon"])
