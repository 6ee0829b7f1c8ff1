"""What a best response scores beside each evaluation partner: the divisors of BR-Prox."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hcai_agents.policy.network import Policy
from hcai_agents.training.job import Job
from hcai_agents.training.partners import by_public_name
from hcai_agents.training.train import train
from hcai_envs import Options
from hcai_envs.progress import Progress, silently
from hcai_envs.registry import find_task, make_partner, shipped_folder

BEST_SCORES = "best-scores.json"
EPISODES, SEED = 200, 2019

BestScores = dict[str, list[float]]  # by evaluation partner: the mean score with the best response in each seat


def game_key(options: Options) -> str:
    """The same for options that give the same game, of the same length."""
    return hashlib.sha256(json.dumps([options.game(), options.rounds], sort_keys=True).encode()).hexdigest()[:16]


def shipped_best_scores(task: str, options: Options) -> BestScores:
    """Empty if none ship for the game."""
    folder = shipped_folder(task)
    if folder is None or not (folder / BEST_SCORES).exists():
        return {}
    return json.loads((folder / BEST_SCORES).read_text()).get(game_key(options), {})


def train_best_scores(
    task: str,
    options: Options,
    partners: Sequence[str],
    folder: Path,
    settings: Mapping[str, Any] = {},
    progress: Progress = silently,
) -> BestScores:
    """Train a best response to each partner in a subfolder, or go on from what is there, and score it."""
    from hcai_agents.training.rollouts import mean_score

    scores = {}
    for public_name, partner in by_public_name(partners).items():
        name = re.sub(r"[^\w-]+", "-", public_name).strip("-")
        job = Job(task, "best_response", options, folder / name, settings={**settings, "partners": [partner]})
        train(job, progress, resume=True)
        policy, seats = Policy.load(job.out), range(job.batch().seats)
        games = (find_task(task).create(options, EPISODES, SEED) for _ in seats)
        scores[partner] = [mean_score(policy, next(games), make_partner(task, partner), seat) for seat in seats]
    return scores
