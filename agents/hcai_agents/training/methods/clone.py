"""The method `clone`: simulated people, made by imitating records and then tuned to the recorded score."""

from collections.abc import Callable, Sequence

import numpy as np

from hcai_agents.policy.network import About, Policy
from hcai_agents.policy.partner import TrainedPartner
from hcai_agents.training.imitation import Imitator
from hcai_agents.training.job import Curve, Job
from hcai_agents.training.trajectories import game_of, read_examples
from hcai_agents.training.tuning import STEPS, Practice, tune
from hcai_envs import Team
from hcai_envs.progress import Progress, silently
from hcai_envs.records import Episode

CURVE_POINTS, CURVE_EPISODES = 5, 32


def clone_people(
    episodes: Sequence[Episode],
    jobs: Sequence[Job],
    progress: Progress = silently,
    checkpoint: Callable[[list[Policy]], None] = lambda _: None,
) -> tuple[list[Policy], Curve]:
    """One training on the people's seats of all the episodes, and a policy for each job's game.

    The jobs share their task, seed and steps, which are those of the tuning in each game; 0 leaves it out. Only
    a game that people finished with no AI among them has a score to be tuned to.
    """
    lead, about = jobs[0], about_clone(jobs[0])
    examples = read_examples(episodes, about)
    imitator = Imitator(examples, np.random.default_rng(lead.seed))
    imitator.fit(progress)

    numbers = {game: number for number, game in enumerate(examples.games)}
    games = [numbers.get(game_of(job.options)) for job in jobs]
    tuned = {
        game: job for game, job in zip(games, jobs, strict=True) if game is not None and examples.human_teams[game]
    }
    curve: Curve = []

    def export(steps: int) -> list[Policy]:
        policies = [
            imitator.policy(about_clone(job, people=examples.people, steps=steps * (game in tuned)), game)
            for job, game in zip(jobs, games, strict=True)
        ]
        curve.append((steps, float(np.mean(list(map(_score_together, jobs, policies))))))
        checkpoint(policies)
        return policies

    policies = export(0)
    steps = STEPS if lead.steps is None else lead.steps
    if tuned and steps:
        practices = [Practice(imitator, game, job.recipe, about.observation) for game, job in tuned.items()]
        for done in tune(imitator, practices, steps):
            progress("Tuning to the recorded score", min(done, steps), steps)
            if done >= steps * min(len(curve) / CURVE_POINTS, 1):
                policies = export(done)
    return policies, curve


def about_clone(job: Job, **more: object) -> About:
    """People may take any action, and do not always take their likeliest."""
    return job.about(actions=range(job.batch().action_counts.max()), greedy=False, **more)


def _score_together(job: Job, policy: Policy) -> float:
    batch = job.batch(CURVE_EPISODES, job.seed)
    return float(Team(batch, [TrainedPartner(policy) for _ in range(batch.seats)]).play_episode().mean())
