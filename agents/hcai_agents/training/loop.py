"""PPO from its first rollout to its last, with checkpoints.

After each checkpoint, play goes on in fresh games with a seed that follows from the checkpoint's number. So a run that
was interrupted and resumed equals one that was not.
"""

import copy
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hcai_agents.policy.forbidden import Forbidden
from hcai_agents.policy.network import ABOUT, About, Policy, read_about
from hcai_agents.training.arena import Arena
from hcai_agents.training.checkpoints import CHECKPOINT, restore_checkpoint, save_checkpoint
from hcai_agents.training.job import Curve, Job, kept_at
from hcai_agents.training.limits import Limits, report_limits
from hcai_agents.training.partners import people_behind
from hcai_agents.training.ppo import PPO, export, own_generators
from hcai_agents.training.ppo_method import PPOMethod
from hcai_agents.training.rollouts import Bonus, ChangingEnvs, TrainingEnv, mean_score
from hcai_envs import Batch, InputError, Partner
from hcai_envs.objectives import as_vector
from hcai_envs.population import Population
from hcai_envs.progress import Progress
from hcai_envs.registry import find_task

MOST_CHECKPOINTS = 20
ROLLOUTS_BETWEEN_CHECKPOINTS = 13  # enough to outlast an episode


def train_ppo(
    method: PPOMethod,
    job: Job,
    progress: Progress,
    partner: Partner | None = None,
    trained_with: Sequence[str] = (),
    keep: Sequence[float] = (),
    until: float = 1.0,
    bonus: Bonus | None = None,
    watch: Callable[[Policy], None] | None = None,
    weights: np.ndarray | None = None,
    state: Sequence[np.ndarray] = (),
    start: Policy | None = None,
    wrap: Callable[[Any], Any] = lambda env: env,
    **extensions: Any,
) -> Curve:
    """Train a partner in every seat and save it in `job.out`, going on from any checkpoint there.

    Args:
        method: The settings.
        job: What to train.
        progress: To be told how far the training has come.
        partner: Who fills the other seats. By default the learner does.
        trained_with: The names to record for that partner.
        keep: Shares of the training after which a copy is saved in a subfolder, as `at-25` for 0.25.
        until: The share of the training after which to pause, at the next checkpoint.
        bonus: A further reward for each slot, from what it saw and the output that it chose.
        watch: Is given the learner's network before each rollout, and before it is scored.
        weights: What each objective is worth, with the score first. By default only the score counts.
        state: Arrays that `watch` changes, such as those weights. Checkpoints keep them.
        start: A network to start from, in place of the one that the settings name.
        wrap: Puts an SB3 `VecEnvWrapper` around the environment.
        **extensions: The `loss_terms` and `advantages` of `hcai_agents.training.ppo.PPO`.

    Returns:
        The mean score at each checkpoint, in the game as it was asked for. For a general partner, it is the mean over
        generated games.
    """
    asked, only_seat = job.batch(), method.seat if partner else None
    met = people_behind(job, partner, method.other_seats(job))
    about = method.about(job, trained_with=trained_with, trained_on=met, seat=only_seat)
    arena = Arena(job, partner, method.seats_in(asked))
    if weights is None and (method.budget or method.floor):
        weights = as_vector({"score": 1}, asked.objective_names)
    limits = None if weights is None else Limits(asked.objective_names, weights, method.budget, method.floor)
    state = [*state, *(limits.state if limits else ())]
    if about.forbidden:
        extensions["forbidden"] = Forbidden.in_seat(about, asked, only_seat or 0)
    with own_generators():
        env = _environment(method, job, about, partner, bonus, limits.weights if limits else None)
        model = PPO(wrap(env), method, _seed_of(job.seed, 0), **extensions)
        if start := start or method.starting_policy(job):
            model.start_from(start.adapted(about))
        rollouts = math.ceil(method.steps / model.rollout_steps)
        checkpoints = min(MOST_CHECKPOINTS, math.ceil(rollouts / ROLLOUTS_BETWEEN_CHECKPOINTS))
        curve = restore_checkpoint(model, job.out / CHECKPOINT, state)
        if not curve and (job.out / ABOUT).exists() and read_about(job.out).steps:
            raise InputError(f"{job.out} holds a trained partner, but no checkpoint. Choose another --out.")
        for checkpoint in range(len(curve), math.ceil(until * checkpoints) + 1):  # the first is before any learning
            first, last = (max(end, 0) * rollouts // checkpoints for end in (checkpoint - 1, checkpoint))
            model.set_random_seed(_seed_of(job.seed, checkpoint))
            for done in range(first, last):
                progress(f"{job.method}: score {curve[-1][1]:.4g} after {curve[-1][0]:,} steps", done, rollouts)
                if watch:
                    watch(export(model, about))
                if limits:
                    limits.update(arena, export(model, about), _seed_of(job.seed, checkpoint) + done)
                model.learn_rollout(done / rollouts, new_games=done == first)
            steps = last * model.rollout_steps
            policy = export(model, about.model_copy(update={"steps": steps}), method.temperature)
            if watch:
                watch(policy)
            curve.append((steps, evaluate(policy, method, job, partner)))
            for share in keep:
                if math.ceil(share * checkpoints) == checkpoint:
                    policy.save(kept_at(job, share))
            policy.save(job.out)
            save_checkpoint(model, curve, job.out / CHECKPOINT, state)
    if limits and until == 1:
        report_limits(job, arena, limits)
    return curve


def evaluate(policy: Policy, method: PPOMethod, job: Job, partner: Partner | None = None) -> float:
    """The mean score in games that the training does not play, over the seats that the network may take.

    Args:
        policy: The network.
        method: The settings.
        job: What is being trained.
        partner: Who fills the other seats. By default the network does.
    """
    asked, unseen = job.batch(), _seed_of(job.seed, MOST_CHECKPOINTS + 1)
    seats = method.seats_in(asked) if partner else [0]
    if not method.general:
        return float(np.mean([mean_score(policy, job.batch(method.eval_episodes, unseen), partner, k) for k in seats]))
    rng, episodes = np.random.default_rng(unseen), math.ceil(method.eval_episodes / method.games_at_once)
    scores = []
    for number in range(method.games_at_once):
        games = _generated(job, rng, episodes, unseen)
        scores.append(mean_score(policy, games, _one_of(partner, rng), seats[number % len(seats)]))
    return float(np.mean(scores))


def _environment(
    method: PPOMethod, job: Job, about: About, partner: Partner | None, bonus: Bonus | None, weights: np.ndarray | None
) -> TrainingEnv | ChangingEnvs:
    asked = job.batch()
    if not method.general:
        game = asked.create(method.played_options(job), 1, 0)
        return TrainingEnv(game, method, about.actions, partner, bonus, method.seat, weights)
    share = method.model_copy(update={"n_envs": max(1, method.n_envs // method.games_at_once)})

    def draw(rng: np.random.Generator) -> TrainingEnv:
        seats = method.seats_in(asked)
        seat = seats[rng.integers(len(seats))]
        return TrainingEnv(_generated(job, rng), share, about.actions, _one_of(partner, rng), bonus, seat, weights)

    return ChangingEnvs(draw, method.games_at_once)


def _generated(job: Job, rng: np.random.Generator, games: int = 1, seed: int = 0) -> Batch:
    assert job.recipe.generate_game
    return find_task(job.task).create(job.recipe.generate_game(rng), games, seed)


def _one_of(partner: Partner | None, rng: np.random.Generator) -> Partner | None:
    """A generated game has one member of a population in all its copies, since each member costs time."""
    if isinstance(partner, Population):
        partner = partner.members[rng.choice(len(partner.members), p=partner.shares)]
    return copy.deepcopy(partner)


def _seed_of(seed: int, checkpoint: int) -> int:
    return int(np.random.SeedSequence([seed, checkpoint]).generate_state(1)[0])
