"""The method `projection`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from pydantic import Field

from hcai_agents.policy import mixing
from hcai_agents.policy.network import Policy
from hcai_agents.training.findings import add_caveat, add_findings, unseen_seed
from hcai_agents.training.job import Curve, Job
from hcai_agents.training.methods.rlhf import RLHF
from hcai_agents.training.partners import PartnerNames
from hcai_agents.training.rated_rewards import SeveralRewards
from hcai_agents.training.specialists import about_mixed, load_specialists
from hcai_agents.training.train import checked_method, train
from hcai_agents.training.welfare import Target, nearest_accepted, shares_of
from hcai_envs import InputError
from hcai_envs.objectives import as_vector
from hcai_envs.progress import Progress
from hcai_envs.validation import error_context

_SHARED = ("start", "soften", "partners", "seat", "forbidden", "kl_coef")
_NOT_FOR_SPECIALISTS = ("budget", "floor", "keep_score", "reward", "reward_network")  # each gains one plain reward


class Projection(SeveralRewards):
    """Mixes specialists so as to come nearest to what every group would accept (Xiong and Singh 2025)."""

    specialists: PartnerNames = Field((), max_length=16, description="Folders from rlhf; by default it trains its own")
    specialist_settings: dict[str, Any] = Field({}, description="Further settings of rlhf for those that it trains")
    scaled: bool = Field(True, description="Scale each reward by the worst and best of reference and specialists")
    level: float = Field(0.8, gt=0, description="Without targets, each group asks for this much of its own reward")
    targets: tuple[Target, ...] = Field((), max_length=16, description="What each group accepts: weights, p and level")
    rule: Literal["consensus", "malfare"] = Field(
        "consensus", description="Approach what all groups accept at once, or a mean of the distances to each"
    )
    q: float = Field(1.0, ge=1, le=20, description="The power in malfare; a higher one favours the farthest group")
    rounds: int = Field(50, ge=1, le=10_000, description="Mixes that are tried. The partner draws one for each episode")

    def learns_from_ratings(self) -> bool:
        return not (self.rewards or self.specialists)

    def check(self, job: Job) -> None:
        super().check(job)
        for target in self.targets:
            with error_context("targets"):
                shares_of(target.weights, len(self.specialists) or self.reward_count(), "rewards")
        if not self.specialists:
            if self.reward_count() < 2:
                raise InputError("projection balances two or more rewards. For one, use --method rlhf.")
            with error_context("specialist_settings"):
                if fixed := self.specialist_settings.keys() & {*_SHARED, *_NOT_FOR_SPECIALISTS}:
                    fix = "Give it with --setting" if min(fixed) in _SHARED else "Leave it out"
                    raise InputError(f"A specialist cannot have its own {min(fixed)}. {fix}.")
                checked_method(self._specialist_job(job, 0, {"score": 1}))
            return
        if self.rewards:
            raise InputError("Specialists bring their own rewards. Give rewards or specialists, not both.")
        reference = self.reference(job)
        for folder, specialist in zip(self.specialists, load_specialists(job, self.specialists), strict=True):
            assert specialist.about.taught
            if not specialist.about.taught.reward:
                raise InputError(f"The reward of {folder} is not a sum of objectives. Train one with plain rlhf.")
            if unmasked := set(reference.about.forbidden) - set(specialist.about.forbidden):
                raise InputError(f"{folder} may play {min(unmasked)}. Train the specialists with the same forbidden.")
            if (seat := specialist.about.seat) not in (None, self.seat):
                raise InputError(f"{folder} plays only seat {seat}. Give --setting seat={seat}, and its partners.")
            if specialist.about.taught.reference != reference.digest:
                raise InputError(f"{folder} has another reference. Give the start and soften that it was trained with.")

    def sources(self, job: Job) -> list[Policy]:
        return super().sources(job) + (load_specialists(job, self.specialists) if self.specialists else [])

    def train(self, job: Job, progress: Progress) -> Curve:
        """Each round decodes the specialists in the direction from the mean of the rounds so far to the target set."""
        specialists = load_specialists(job, self.specialists or self._train_specialists(job, progress))
        about, measure = about_mixed(self, job, specialists), self._measure(job, specialists)
        zero, unit = self._scale(job, specialists, measure)
        shares = equal = shares_of((), len(specialists), "specialists")
        mixes, total, episodes = [], np.zeros(len(specialists)), self.arena(job).sample_size
        for done in range(self.rounds):
            progress("Mixing the specialists", done, self.rounds)
            mixes.append(shares)
            total += measure(mixing.decoding(specialists, shares, about), episodes, job.seed + done)
            if (direction := self.direction((total / len(mixes) - zero) / unit) / unit).sum() > 0:
                shares = direction / direction.sum()
        partner = mixing.mixture(specialists, np.array(mixes), about)
        partner.save(job.out)
        rivals = {"mod": mixing.decoding(specialists, equal, about), "soup": mixing.soup(specialists, equal, about)}
        episodes, tried = self.arena(job).test_size, {"projection": partner} | rivals
        self._report(
            job, {name: (measure(one, episodes, unseen_seed(job)) - zero) / unit for name, one in tried.items()}
        )
        self.report_play(job)
        return []

    def direction(self, values: np.ndarray) -> np.ndarray:
        """Where some values must move. It is 0 if every group accepts them.

        Args:
            values: (rewards,).
        """
        gaps, shares = self._gaps(values)
        return (shares * np.linalg.norm(gaps, axis=1) ** (2 * self.q - 2)) @ gaps

    def distance(self, values: np.ndarray) -> float:
        """From some values to the set that all accept. For malfare, its root, so that it is in the same units.

        Args:
            values: (rewards,).
        """
        gaps, shares = self._gaps(values)
        return float((shares @ np.linalg.norm(gaps, axis=1) ** (2 * self.q)) ** (1 / (2 * self.q)))

    def _gaps(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(sets, rewards): the way to each set that counts. And the sets' shares."""
        targets = self.targets or [Target(weights=tuple(own), level=self.level) for own in np.eye(len(values)).tolist()]
        sets = [targets] if self.rule == "consensus" else [[target] for target in targets]
        shares = np.array([own[0].share for own in sets])
        return np.array([nearest_accepted(values, own) - values for own in sets]).clip(0), shares / shares.sum()

    def _specialist_job(self, job: Job, number: int, reward: dict[str, float]) -> Job:
        shared = {name: getattr(self, name) for name in _SHARED}
        given = {name: value for name, value in job.settings.items() if name in RLHF.model_fields.keys() - {"raters"}}
        settings = given | self.specialist_settings | shared | {"reward": reward, "keep_score": None}
        return replace(job, method="rlhf", out=job.out / f"specialist-{number}", settings=settings, ratings=None)

    def _train_specialists(self, job: Job, progress: Progress) -> list[str]:
        rewards = (
            dict(zip(job.batch().objective_names, own, strict=True)) for own in self.learned_rewards(job).tolist()
        )
        jobs = [self._specialist_job(job, number, reward) for number, reward in enumerate(rewards, 1)]
        for own in jobs:
            train(own, progress, resume=True)
            add_caveat(own, self.about(job).caveat)  # it was given a reward, and knows nothing of the raters
        return [str(own.out) for own in jobs]

    def _measure(self, job: Job, specialists: list[Policy]) -> Callable[[Policy, int, int], np.ndarray]:
        """From a network, a number of episodes and a seed, to each reward less the cost of the KL."""
        lessons = [one.about.taught for one in specialists if one.about.taught]
        rewards = np.array([as_vector(lesson.reward, job.batch().objective_names) for lesson in lessons])
        arena, reference = self.arena(job), self.reference(job)

        def measure(policy: Policy, episodes: int, seed: int) -> np.ndarray:
            played = arena.experience(policy, episodes, seed)
            return rewards @ played.totals.mean(axis=0) - lessons[0].kl_coef * played.mean_kl_from(reference)

        return measure

    def _scale(self, job: Job, specialists: list[Policy], measure: Any) -> tuple[np.ndarray, np.ndarray]:
        """Each reward's zero and unit. The gain from reference to specialist would be no unit: it can be nothing."""
        if not self.scaled:
            return np.zeros(len(specialists)), np.ones(len(specialists))
        values = [measure(one, self.arena(job).test_size, job.seed) for one in (self.reference(job), *specialists)]
        spans = np.ptp(values, axis=0)
        return np.min(values, axis=0), np.where(spans > 0, spans, 1.0)

    def _report(self, job: Job, values: dict[str, np.ndarray]) -> None:
        distances = {name: self.distance(own) for name, own in values.items()}
        scale = ", from 0 for the worst of the reference and the specialists to 1 for the best," if self.scaled else ""
        remarks = [
            f"The rewards{scale} reach {', '.join(f'{value:.3g}' for value in values['projection'])}.",
            "The distance to what the groups accept is {projection:.3f}. At equal weights it is {mod:.3f} for mod and "
            "{soup:.3f} for soup.".format(**distances),
        ]
        figures = {name: {"values": own.tolist(), "distance": distances[name]} for name, own in values.items()}
        add_findings(job, "projection", remarks, figures)
