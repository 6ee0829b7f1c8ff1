"""The methods `soup` and `mod`, which mix specialists with no more training."""

from abc import abstractmethod
from typing import Any

import numpy as np
from pydantic import Field

from hcai_agents.policy import mixing
from hcai_agents.policy.network import About, Policy
from hcai_agents.training.findings import add_findings
from hcai_agents.training.job import Curve, Job
from hcai_agents.training.method import Method
from hcai_agents.training.partners import PartnerNames
from hcai_agents.training.specialists import about_mixed, load_specialists
from hcai_agents.training.welfare import Shares, shares_of
from hcai_envs.progress import Progress


class Mix(Method):
    """The base of methods that mix specialists."""

    beside_partners = True

    specialists: PartnerNames = Field((), max_length=16, description="Folders of partners taught from one reference")
    weights: Shares = Field((), description="Each one's weight, with a sum of 1; by default they are equal")

    @abstractmethod
    def mix(self, specialists: list[Policy], weights: np.ndarray, about: About) -> Policy: ...

    def check(self, job: Job) -> None:
        super().check(job)
        shares_of(self.weights, len(self.sources(job)), "specialists")

    def sources(self, job: Job) -> list[Policy]:
        return load_specialists(job, self.specialists)

    def about(self, job: Job, **more: Any) -> About:
        return about_mixed(self, job, self.sources(job)) if self.specialists else super().about(job, **more)

    def train(self, job: Job, progress: Progress) -> Curve:
        shares = shares_of(self.weights, len(self.specialists), "specialists")
        about = self.about(job)
        self.mix(self.sources(job), shares, about).save(job.out)
        add_findings(job, "mix", [about.caveat] if about.caveat else [])
        return []


class Soup(Mix):
    """Rewarded Soups: the weighted mean of specialists' parameters (Ramé et al. 2023)."""

    def mix(self, specialists: list[Policy], weights: np.ndarray, about: About) -> Policy:
        return mixing.soup(specialists, weights, about)


class MOD(Mix):
    """Multi-objective decoding: the weighted product of specialists' probabilities (Shi et al. 2024)."""

    def mix(self, specialists: list[Policy], weights: np.ndarray, about: About) -> Policy:
        return mixing.decoding(specialists, weights, about)
