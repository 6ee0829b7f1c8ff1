"""Gradient descent on a method's own loss. A run that is resumed starts over, to the same end."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor

from hcai_agents.policy.network import About
from hcai_agents.training.findings import unseen_seed
from hcai_agents.training.job import Curve, Job
from hcai_agents.training.networks import Layers
from hcai_agents.training.ppo import own_generators
from hcai_agents.training.teaching import Teaching
from hcai_envs.progress import Progress

CURVE_POINTS = 5
# Given a round's number and the learner, it yields the loss of each minibatch, and how many steps that brought.
Round = Callable[[int, Layers], Iterable[tuple[Tensor, int]]]


def descend(
    method: Teaching, job: Job, progress: Progress, about: About, play_round: Round, rounds: int, learning_rate: float
) -> Curve:
    """Train a copy of the method's reference with Adam, and save it at each point of the learning curve.

    Args:
        method: The settings.
        job: What to train.
        progress: To be told how far the training has come.
        about: What to say of the partner.
        play_round: Yields the losses of one round. A step of Adam follows each.
        rounds: How many rounds.
        learning_rate: At the start. It falls to 0.
    """
    learner, arena, steps = Layers.of(method.reference(job)), method.arena(job), 0
    optimizer = torch.optim.Adam(learner.parameters(), fused=True)
    curve: Curve = []

    def save() -> None:
        policy = learner.policy(about.model_copy(update={"steps": steps}))
        curve.append((steps, float(arena.totals(policy, method.eval_episodes, unseen_seed(job))[:, 0].mean())))
        policy.save(job.out)

    with own_generators():
        save()
        for done in range(rounds):
            progress(f"{job.method}: score {curve[-1][1]:.4g} after {curve[-1][0]:,} steps", done, rounds)
            optimizer.param_groups[0]["lr"] = learning_rate * (1 - done / rounds)
            for loss, new_steps in play_round(done, learner):
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
                steps += new_steps
            if (done + 1) * CURVE_POINTS // rounds > done * CURVE_POINTS // rounds:
                save()
    return curve
