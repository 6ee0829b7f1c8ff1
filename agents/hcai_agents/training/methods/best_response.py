"""The method `best_response`."""

from pydantic import Field

from hcai_agents.policy.network import Policy
from hcai_agents.training.job import Curve, Job
from hcai_agents.training.partners import PartnerNames, by_public_name, check_partners, networks_of, require_other_seats
from hcai_agents.training.ppo_method import PPOMethod
from hcai_envs.population import Population
from hcai_envs.progress import Progress
from hcai_envs.validation import error_context

HALF_TRAINED = 0.25  # the share of the steps at which a learner has about half of its skill


class BestResponse(PPOMethod):
    """PPO beside partners that you name, of whom one is drawn for each episode."""

    beside_partners = True

    partners: PartnerNames = Field(("heuristic",), min_length=1, description="Names or folders of those partners")

    def check(self, job: Job) -> None:
        super().check(job)
        require_other_seats(job)
        with error_context("partners"):
            check_partners(job, self.partners, self.other_seats(job))

    def sources(self, job: Job) -> list[Policy]:
        return super().sources(job) + networks_of(job, self.partners, self.other_seats(job))

    def train(self, job: Job, progress: Progress) -> Curve:
        """It also keeps a half-trained copy, in the subfolder `at-25`."""
        from hcai_agents.training.loop import train_ppo

        names = list(by_public_name(self.partners))
        return train_ppo(self, job, progress, Population(job.task, self.partners), names, keep=[HALF_TRAINED])
