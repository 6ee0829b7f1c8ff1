"""The method `clone`."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from hcai_agents.policy.network import About, Policy
from hcai_agents.training import ppo_method as ppo
from hcai_agents.training.job import Curve, Job
from hcai_agents.training.method import MOST_STEPS, Greedy
from hcai_agents.training.network_method import EvalEpisodes, NetArch
from hcai_agents.training.reward_method import TrainingOptions
from hcai_agents.training.trajectories import game_of, people_in, read_examples
from hcai_envs import InputError
from hcai_envs.progress import Progress, silently
from hcai_envs.records import Episode

CURVE_POINTS = 5


class Clone(ppo.PPOMethod):
    """A simulated person: it imitates recorded people, and PPO then tunes it to their score."""

    takes_records = True

    steps: int = Field(800_000, ge=0, le=MOST_STEPS, description="Steps of tuning, counting every seat; 0 skips it")
    imitation_epochs: int = Field(6, ge=1, le=1000, description="Passes over the records before the tuning")
    imitation_batch_size: int = Field(512, ge=1, le=65_536, description="Recorded actions in each of those minibatches")
    imitation_learning_rate: float = Field(3e-3, gt=0, le=1, description="The peak learning rate of those passes")
    weight_decay: float = Field(0.3, ge=0, le=1, description="AdamW's weight decay in those passes")
    dropout: float = Field(0.1, ge=0, lt=1, description="Share of the inputs dropped when it learns from a record")
    kl_coef: float = Field(0.3, ge=0, le=1000, description="Weight of KL(untuned clone || clone) in the tuning")
    imitation_coef: float = Field(0.3, ge=0, le=1000, description="Weight of the records' cross-entropy in the tuning")

    # Declared again, because what a task chooses for a high score does not suit a clone.
    greedy: Greedy = False
    n_envs: ppo.NEnvs = 128
    n_steps: ppo.NSteps = 32
    batch_size: ppo.BatchSize = 1024
    n_epochs: ppo.NEpochs = 1
    net_arch: Annotated[NetArch, Field(min_length=1)] = (128, 128)
    gamma: ppo.Gamma = 0.995  # far-sighted, since clones do slow harm, such as filling every counter
    gae_lambda: ppo.GaeLambda = 0.9
    ent_coef: ppo.EntCoef = 0.0
    final_ent_coef: ppo.FinalEntCoef = 0.0
    vf_coef: ppo.VfCoef = 1.0
    max_grad_norm: ppo.MaxGradNorm = 100.0
    shaping_until: ppo.ShapingUntil = None
    training_options: TrainingOptions = Field({})
    eval_episodes: EvalEpisodes = 32

    def check(self, job: Job) -> None:
        super().check(job)
        if self.start or self.general:
            raise InputError(
                "A clone starts from its people's records, and plays only their games. Leave start and general out."
            )
        if self.forbidden or self.budget or self.floor:
            raise InputError("A clone does as its people did. Leave forbidden, budget and floor out.")
        shipped = job.recipe.people_to_imitate()
        if not (job.records or shipped):
            raise InputError(f"No recorded people ship for {job.task}. Give your own with --records.")
        # A task that ships people has a proxy of them for any game. A clone is lost outside the games that it saw.
        if shipped and game_of(job.options) not in _games_in(job.records or shipped, job.task):
            raise InputError(
                "No recorded person played this game, so a clone could not play it either. Use the partner proxy, "
                "which needs no training. Or give records of this game with --records, and its options with --set."
            )

    def about(self, job: Job, **more: Any) -> About:
        """People may take any action, whatever the recipe thinks worth learning."""
        return super().about(job, actions=range(job.batch().action_counts.max()), **more)

    def train(self, job: Job, progress: Progress) -> Curve:
        """It is saved once it imitates, and again as it is tuned. Resuming starts it over, to the same end."""
        episodes = job.records or job.recipe.people_to_imitate()
        return self.fit(episodes, [job], progress, lambda policies: policies[0].save(job.out))[1]

    def fit(
        self,
        episodes: Sequence[Episode],
        jobs: Sequence[Job],
        progress: Progress = silently,
        checkpoint: Callable[[list[Policy]], None] = lambda _: None,
    ) -> tuple[list[Policy], Curve]:
        """Train one network on the people's seats of all the episodes, and make a partner of it for each job's game.

        Only a game that people finished with no AI among them has a score to be tuned to.

        Args:
            episodes: Records with people in them.
            jobs: The games that partners are wanted for. They share the first one's task and seed.
            progress: To be told how far the training has come.
            checkpoint: Is given the partners at each point of the learning curve.

        Returns:
            The partners, and their learning curve.
        """
        from hcai_agents.training.imitation import Imitator
        from hcai_agents.training.ppo import own_generators
        from hcai_agents.training.rollouts import mean_score
        from hcai_agents.training.tuning import tune

        about = self.about(jobs[0])
        examples = read_examples(episodes, about)
        imitator = Imitator(examples, self.net_arch, self.dropout, np.random.default_rng(jobs[0].seed))
        numbers = {game: number for number, game in enumerate(examples.games)}
        games = [numbers.get(game_of(job.options)) for job in jobs]
        tuned = [game for game in dict.fromkeys(games) if game is not None and examples.human_teams[game]]
        curve: Curve = []

        def export(steps: int) -> list[Policy]:
            policies, scores = [], []
            for job, game in zip(jobs, games, strict=True):
                facts = self.about(job, people=examples.people, steps=steps if game in tuned else 0)
                policies.append(imitator.policy(facts, game))
                scores.append(mean_score(policies[-1], job.batch(self.eval_episodes, job.seed)))
            curve.append((steps, float(np.mean(scores))))
            checkpoint(policies)
            return policies

        with own_generators():
            imitator.fit(
                self.imitation_epochs,
                self.imitation_batch_size,
                self.imitation_learning_rate,
                self.weight_decay,
                progress,
            )
            policies = export(0)
            if tuned and self.steps:
                settings = self.model_copy(update={"observation": about.observation})
                for done in tune(imitator, tuned, settings, self.kl_coef, self.imitation_coef):
                    progress("Tuning to the recorded score", min(done, self.steps), self.steps)
                    if done >= self.steps * min(len(curve) / CURVE_POINTS, 1):
                        policies = export(done)
        return policies, curve


def _games_in(episodes: Sequence[Episode], task: str) -> set[str]:
    """Each game of the task that a person played, as a `game_of`."""
    starts = {one.start.batch_key(): one.start for one in episodes if one.start.task == task and people_in(one)}
    return {game_of(start.batch().options) for start in starts.values()}
