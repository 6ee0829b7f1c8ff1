"""The method `jepo`. Its formula is reconstructed from slides and summaries, and not from the full paper."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import Field

from hcai_agents.policy.network import About, Policy
from hcai_agents.training.demonstrated import Demonstrated
from hcai_agents.training.findings import add_findings, unseen_seed
from hcai_agents.training.job import Curve, Job
from hcai_agents.training.method import MOST_STEPS
from hcai_agents.training.network_method import NetArch
from hcai_agents.training.trajectories import Examples, read_examples
from hcai_envs import InputError
from hcai_envs.progress import Progress

if TYPE_CHECKING:
    from hcai_agents.training.errand_model import Plans, Student
    from hcai_agents.training.imitation import Imitator

HELD_OUT = 4  # one team in this many


class JEPO(Demonstrated):
    """Imitates people by drawing errands that explain their actions, as JEPO draws chains of thought."""

    steps: int = Field(200_000, ge=1, le=MOST_STEPS, description="Recorded actions to learn from, in all passes")
    samples: int = Field(8, ge=1, le=256, description="K: errands that are drawn for each action")
    kl_coef: float = Field(0.01, ge=0, le=1000, description="Beta: the cost of each nat of KL(errands || their prior)")
    slips: float | None = Field(
        None, gt=0, le=1, description="A fixed chance of a random action; null learns when people slip and pause"
    )
    net_arch: Annotated[NetArch, Field(min_length=1)] = (128, 128)
    batch_size: int = Field(256, ge=1, le=65_536, description="The most recorded actions in a minibatch")
    learning_rate: float = Field(3e-3, gt=0, le=1, description="AdamW's peak learning rate")
    weight_decay: float = Field(0.3, ge=0, le=1, description="AdamW's weight decay")
    dropout: float = Field(0.1, ge=0, lt=1, description="Share of the inputs dropped while it learns")

    def check(self, job: Job) -> None:
        if job.recipe.errands is None:
            raise InputError(f"{job.method} explains actions by errands, and {job.task} has none. Use --method clone.")
        if self.start:
            raise InputError(f"{job.method} starts from its people's records. Leave start out.")
        super().check(job)

    def about(self, job: Job, **more: Any) -> About:
        """People may take any action, whatever the recipe thinks worth learning."""
        return super().about(job, actions=range(job.batch().action_counts.max()), **more)

    def train(self, job: Job, progress: Progress) -> Curve:
        """It is saved at the end. Resuming starts it over, to the same end."""
        from hcai_agents.training.errand_model import Plans
        from hcai_agents.training.ppo import own_generators
        from hcai_agents.training.rollouts import mean_score

        assert job.recipe.errands
        progress("Replaying the records", 0, 1)
        episodes, about = self.demonstrations(job), self.about(job, steps=self.steps)
        examples, plans = read_examples(episodes, about), Plans.read(episodes, about, job.recipe.errands)
        examples = replace(examples, traits=np.zeros_like(examples.traits))  # the partner is no one of them
        teams = np.unique([one.unit for one in episodes], return_inverse=True)[1][plans.episode]
        with own_generators():
            student = self._learn(job, examples, plans, np.arange(len(teams)), progress)
            policy = student.policy(about.model_copy(update={"people": examples.people}), 0)
            (policy := replace(policy, about=about, traits=None)).save(job.out)
            _report_errands(job, job.recipe.errands.names, student.teacher.means(np.arange(len(teams))))
            self._report_held_out(job, examples, plans, teams, _named(progress, "Checking on held-out people"))
        points = (0, Policy.uniform(about)), (self.steps, policy)
        return [(steps, mean_score(one, job.batch(self.eval_episodes, unseen_seed(job)))) for steps, one in points]

    def _learn(self, job: Job, examples: Examples, plans: "Plans", among: np.ndarray, progress: Progress) -> "Student":
        from hcai_agents.training.errand_model import ErrandModel, Student

        rng = np.random.default_rng(job.seed)
        model = ErrandModel(examples, plans, self.net_arch, self.dropout, rng, self.samples, self.kl_coef, self.slips)
        self._fit(model, among, _named(progress, "Explaining people's actions"))
        self._fit(student := Student(model, self.net_arch), among, _named(progress, "Making one network of it"))
        return student

    def _fit(self, learner: "Imitator", among: np.ndarray, progress: Progress) -> None:
        learner.fit_steps(self.steps, self.batch_size, self.learning_rate, self.weight_decay, progress, among)

    def _report_held_out(
        self, job: Job, examples: Examples, plans: "Plans", teams: np.ndarray, progress: Progress
    ) -> None:
        """Train all over again without some teams, beside plain cloning with the same settings."""
        from hcai_agents.training.imitation import Imitator

        numbers, rng = np.unique(teams), np.random.default_rng(job.seed)
        if len(numbers) < 2:
            add_findings(job, "held_out", ["The records are of one team, so it was not checked against other people."])
            return
        chosen = rng.permutation(numbers)[::HELD_OUT]
        kept, left_out = (np.flatnonzero(np.isin(teams, chosen, invert=invert)) for invert in (True, False))
        student = self._learn(job, examples, plans, kept, progress)
        self._fit(clone := Imitator(examples, self.net_arch, self.dropout, rng), kept, progress)
        errands = student.teacher.means(left_out)["log_likelihood"]
        partner, cloning = student.log_likelihood(left_out), clone.log_likelihood(left_out)
        remark = (
            f"With {len(chosen)} of the {len(numbers)} teams held out, their actions' mean log-likelihood is "
            f"{errands:.3f} by errands, {partner:.3f} by the partner and {cloning:.3f} by plain cloning. "
            "Higher is better."
        )
        add_findings(job, "held_out", [remark], {"errands": errands, "partner": partner, "cloning": cloning})


def _report_errands(job: Job, names: tuple[str, ...], means: dict[str, Any]) -> None:
    shares = dict(zip(names, means["shares"], strict=True))
    largest = sorted((name for name in names if shares[name] >= 0.005), key=lambda name: -shares[name])
    remarks = [
        f"The errands that the model draws for the people: {', '.join(f'{k} {shares[k]:.0%}' for k in largest)}.",
        "They are the model's own explanations. Nobody asked the people what they were about.",
    ]
    add_findings(job, "errands", remarks, means | {"shares": shares})


def _named(progress: Progress, stage: str) -> Progress:
    return lambda _, done, total: progress(stage, done, total)
