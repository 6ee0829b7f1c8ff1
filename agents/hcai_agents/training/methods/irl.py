"""The method `irl`."""

from typing import Self

import numpy as np
from pydantic import Field

from hcai_agents.policy.names import PartnerName
from hcai_agents.policy.network import Policy
from hcai_agents.training import ppo_method as ppo
from hcai_agents.training.demonstrated import Demonstrated
from hcai_agents.training.feature_counts import PeoplesCounts, count_learner, count_people, feature_names
from hcai_agents.training.findings import add_caveat, add_findings, unseen_seed
from hcai_agents.training.job import Curve, Job
from hcai_agents.training.kl_penalty import KLPenalty
from hcai_agents.training.partners import PartnerNames
from hcai_agents.training.reward_method import TrainingOptions
from hcai_agents.training.teaching import Teaching
from hcai_agents.training.trajectories import people_in
from hcai_envs import InputError
from hcai_envs.progress import Progress

TOLERANCE = 0.1  # of people's count or, if that is larger, of the learner's sd


class IRL(Demonstrated, Teaching, ppo.PPOMethod):
    """Finds a reward under which a noisy, rational player does what people did, as often: inverse RL."""

    reward_learning_rate: float = Field(
        0.15, gt=0, le=10, description="The step size of the reward's weights at the start; it falls to 0"
    )

    # Declared again, because the learner takes the people's place and is paid only the reward that is being found.
    start: PartnerName | None = Field(None, description="The reference; null acts at random, for maximum entropy")
    seat: int | None = Field(None, ge=0, description="The learner's only seat; by default, where the people sat")
    partners: PartnerNames = Field(("heuristic",), min_length=1, description="Who fills the other seats")
    soften: float = Field(1.0, ge=0.01, le=100, description="The reference's logits are divided by this")
    ent_coef: ppo.EntCoef = 0.0
    final_ent_coef: ppo.FinalEntCoef = 0.0
    shaping: ppo.Shaping = 0.0
    min_reward: ppo.MinReward = None
    training_options: TrainingOptions = Field({})

    @classmethod
    def with_defaults(cls, job: Job) -> Self:
        method = super().with_defaults(job)
        seats = {seat for one in method.demonstrations(job) for seat in people_in(one)}
        return method.model_copy(update={"seat": min(seats)}) if len(seats) == 1 < job.batch().seats else method

    def check(self, job: Job) -> None:
        for name in ("general", "budget", "floor", "event_rewards", "shaping", "training_options"):
            if getattr(self, name):
                raise InputError(f"{job.method} finds the whole reward of the people's own game. Leave {name} out.")
        super().check(job)
        if not job.options.rounds and all(one.score is None for one in self.demonstrations(job)):
            raise InputError("No person finished an episode in these records. Give records of whole episodes.")

    def train(self, job: Job, progress: Progress) -> Curve:
        from hcai_agents.training.feature_reward import FeatureReward, RewardSearch
        from hcai_agents.training.loop import train_ppo

        progress("Counting what the people did", 0, 1)
        game = job.batch()
        people = count_people(self.demonstrations(job), game)
        search = RewardSearch(people, self.reward_learning_rate)
        reference = self.reference(job)
        entropy = KLPenalty(reference, game, 1.0)

        def watch(policy: Policy) -> None:
            entropy.watch(policy)
            search.move_weights()

        curve = train_ppo(
            self,
            job,
            progress,
            self.partner(job),
            list(self.others(job)),
            bonus=entropy,
            watch=watch,
            weights=np.zeros(len(game.objective_names)),
            state=search.state,
            start=reference,
            wrap=lambda env: FeatureReward(env, search),
        )
        self._report(job, people, search.smoothed)
        return curve

    def _report(self, job: Job, people: PeoplesCounts, weights: np.ndarray) -> None:
        episodes, names = self.arena(job).test_size, feature_names(job.batch())
        counts = count_learner(self.arena(job), Policy.load(job.out), episodes, unseen_seed(job), people.in_a_row)
        learner, shown = counts.mean(axis=0), np.flatnonzero(people.size + abs(counts).sum(axis=0))
        matched = abs(learner - people.mean) <= TOLERANCE * np.maximum(abs(people.mean), counts.std(axis=0))
        rows = {
            names[k]: {"weight": weights[k], "people": people.mean[k], "learner": learner[k], "met": bool(matched[k])}
            for k in shown
        }
        who = len({name for one in self.demonstrations(job) for name in people_in(one).values()})
        width = max(map(len, ["feature", *rows]))
        remarks = [
            f"The reward found for {who} recorded {'person' if who == 1 else 'people'}, in nats for each count, "
            "beside a player's own counts in an episode:",
            f"  {'feature':{width}}  {'weight':>8}  {'people':>8}  {'learner':>8}",
            *("  {:{}}  {weight:8.3f}  {people:8.4g}  {learner:8.4g}".format(k, width, **v) for k, v in rows.items()),
            "The weights are not unique: features that rise together can trade weight and give the same play.",
        ]
        if missed := ", ".join(name for name, row in rows.items() if not row["met"]):
            remarks.append(
                f"The counts do NOT match within {TOLERANCE:.0%} on {missed}, so take the weights as rough. Train for "
                "more steps. If that does not help, its partners may play too unlike those whom the people had."
            )
            add_caveat(job, f"{job.method} does not match its people's counts of {missed}.")
        add_findings(job, "reward", remarks, rows)
