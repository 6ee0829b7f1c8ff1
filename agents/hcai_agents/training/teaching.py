"""What the methods share that teach a partner something besides the score, and hold it near a reference."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field

from hcai_agents.policy.names import PartnerName
from hcai_agents.policy.network import About, Policy
from hcai_agents.training.arena import Arena
from hcai_agents.training.findings import add_findings, unseen_seed
from hcai_agents.training.job import Job
from hcai_agents.training.method import Greedy
from hcai_agents.training.network_method import NetworkMethod
from hcai_agents.training.partners import PartnerNames, by_public_name, check_partners, networks_of, people_behind
from hcai_envs import InputError, Options, Partner
from hcai_envs.population import Population
from hcai_envs.validation import error_context


class Teaching(NetworkMethod):
    """The base of methods that teach a partner beside others. The network that it starts from is its reference."""

    beside_partners = True

    start: PartnerName | None = Field(None, description="The reference, which it starts from; null acts at random")
    partners: PartnerNames = Field(("heuristic",), min_length=1, description="Who fills the other seats")
    soften: float = Field(1.0, ge=0.01, le=100, description="The reference's logits are divided by this, to explore")
    greedy: Greedy = False  # the best partner near a reference draws its actions

    @classmethod
    def for_job(cls, job: Job) -> Self:
        """A task's default reference is dropped in a game for which it does not ship."""
        if "start" not in job.settings:
            default = cls.with_defaults(job)
            try:
                default.starting_policy(job)
            except InputError:
                return default.model_copy(update={"start": None})
        return super().for_job(job)

    def check(self, job: Job) -> None:
        with error_context("partners"):
            check_partners(job, list(self.others(job).values()), self.other_seats(job))
        super().check(job)

    def sources(self, job: Job) -> list[Policy]:
        return super().sources(job) + networks_of(job, list(self.others(job).values()), self.other_seats(job))

    def about(self, job: Job, **more: Any) -> About:
        people = people_behind(job, self.partner(job), self.other_seats(job))
        met = {"trained_with": list(self.others(job)), "trained_on": people}
        return super().about(job, **met | more | {"seat": self.seat if self.others(job) else None})

    def played_options(self, job: Job) -> Options:
        """People are beside it, so it learns in their game and not in that of an AI alone.

        Args:
            job: What is to be trained.
        """
        return job.options

    def describe_reference(self) -> str:
        if self.start is None:
            return "a player that acts at random"
        return Path(self.start).name + ("" if self.soften == 1 else f", softened by {self.soften:g}")

    def others(self, job: Job) -> dict[str, str]:
        """Those who fill the other seats, by their public names. A game of one seat has none.

        Args:
            job: What is to be trained.
        """
        return by_public_name(self.partners) if job.batch().seats > 1 else {}

    def partner(self, job: Job) -> Partner | None:
        """The same as one partner, which draws one of them for each episode.

        Args:
            job: What is to be trained.
        """
        return Population(job.task, self.partners) if self.others(job) else None

    def arena(self, job: Job) -> Arena:
        """Where the learner plays.

        Args:
            job: What is to be trained.
        """
        return Arena(job, self.partner(job), self.seats_in(job.batch()))

    def reference(self, job: Job) -> Policy:
        """The network that learning starts from. It draws its actions.

        Args:
            job: What is to be trained.
        """
        about = Teaching.about(self, job).model_copy(update={"greedy": False})
        if (start := self.starting_policy(job)) is None:
            return _untrained(about, self.net_arch)
        start = start.adapted(about)
        weights, biases = ((*layers[:-1], layers[-1] / self.soften) for layers in (start.weights, start.biases))
        return replace(start, weights=weights, biases=biases)

    def report_play(self, job: Job) -> None:
        """Add to the findings how the saved partner plays, beside how its reference does.

        Args:
            job: What has been trained.
        """
        arena, reference, names = self.arena(job), self.reference(job), job.batch().objective_names
        episodes, seed, policy = arena.test_size, unseen_seed(job), Policy.load(job.out)
        after, before = (arena.totals(one, episodes, seed).mean(axis=0).tolist() for one in (policy, reference))
        kl = arena.experience(policy, self.eval_episodes, seed).mean_kl_from(reference)
        where = f" beside {', '.join(self.others(job))}" if arena.partner else ""
        simulated = " (simulated)" if arena.partner and arena.partner.simulates_person else ""
        changes = ", ".join(
            f"{name} {old:.3g} to {new:.3g}" for name, old, new in zip(names, before, after, strict=True)
        )
        remark = (
            f"In an episode{where}{simulated}, from the reference to the new partner: {changes}. Its KL is {kl:.3g}."
        )
        figures = {"partner": dict(zip(names, after, strict=True)), "reference": dict(zip(names, before, strict=True))}
        add_findings(job, "play", [f"The reference is {self.describe_reference()}.", remark], figures | {"kl": kl})


def _untrained(about: About, net_arch: tuple[int, ...]) -> Policy:
    """It acts at random. Its hidden layers are the same for any seed, so that specialists share them."""
    rng, sizes = np.random.default_rng(0), (len(about.features), *net_arch)
    hidden = [rng.normal(0, np.sqrt(2 / shape[0]), shape).astype(np.float32) for shape in pairwise(sizes)]
    weights = (*hidden, np.zeros((sizes[-1], len(about.actions)), np.float32))
    return Policy(about, weights, tuple(np.zeros(weight.shape[1], np.float32) for weight in weights))
