"""PPO from its first rollout to its last, with checkpoints.

After each checkpoint, play goes on in fresh games with a seed that follows from the checkpoint's number. So a run that
was interrupted and resumed equals one that was not.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from hcai_agents.training.checkpoints import CHECKPOINT, restore_checkpoint, save_checkpoint
from hcai_agents.training.job import Curve, Job
from hcai_agents.training.ppo import PPO, export, own_generators
from hcai_agents.training.ppo_method import PPOMethod
from hcai_agents.training.rollouts import TrainingEnv, mean_score
from hcai_envs import Partner
from hcai_envs.progress import Progress

MOST_CHECKPOINTS = 20
ROLLOUTS_BETWEEN_CHECKPOINTS = 13  # enough to outlast an episode


def train_ppo(
    method: PPOMethod,
    job: Job,
    progress: Progress,
    partner: Partner | None = None,
    trained_with: Sequence[str] = (),
    keep: Sequence[float] = (),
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
        **extensions: The `loss_terms` and `advantages` of `hcai_agents.training.ppo.PPO`.

    Returns:
        The mean score at each checkpoint, in the game as it was asked for.
    """
    about, asked = method.about(job, trained_with=trained_with), job.batch()
    with own_generators():
        env = TrainingEnv(asked.create(job.options.for_ai_alone(), 1, 0), method, about.actions, partner)
        model = PPO(env, method, _seed_of(job.seed, 0), **extensions)
        rollouts = math.ceil(method.steps / model.rollout_steps)
        checkpoints = min(MOST_CHECKPOINTS, math.ceil(rollouts / ROLLOUTS_BETWEEN_CHECKPOINTS))
        curve = restore_checkpoint(model, job.out / CHECKPOINT)
        for checkpoint in range(len(curve), checkpoints + 1):  # the first is of the untrained network
            first, last = (max(end, 0) * rollouts // checkpoints for end in (checkpoint - 1, checkpoint))
            model.set_random_seed(_seed_of(job.seed, checkpoint))
            for done in range(first, last):
                progress(f"{job.method}: score {curve[-1][1]:.4g} after {curve[-1][0]:,} steps", done, rollouts)
                model.learn_rollout(done / rollouts, new_games=done == first)
            policy = export(model, about.model_copy(update={"steps": last * model.rollout_steps}))
            unseen = _seed_of(job.seed, MOST_CHECKPOINTS + 1)
            seats = range(asked.seats if partner else 1)
            scores = [mean_score(policy, job.batch(method.eval_episodes, unseen), partner, seat) for seat in seats]
            curve.append((policy.about.steps, float(np.mean(scores))))
            for share in keep:
                if math.ceil(share * checkpoints) == checkpoint:
                    policy.save(job.out / f"at-{round(100 * share)}")
            policy.save(job.out)
            save_checkpoint(model, curve, job.out / CHECKPOINT)
    return curve


def _seed_of(seed: int, checkpoint: int) -> int:
    return int(np.random.SeedSequence([seed, checkpoint]).generate_state(1)[0])
