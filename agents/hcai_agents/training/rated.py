"""What the methods share that learn from comparisons of clips."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from hcai_agents.policy.network import About, Taught
from hcai_agents.policy.partner import TrainedPartner, network_in
from hcai_agents.preferences.asking import POOL
from hcai_agents.preferences.bradley_terry import FEWEST_CHOICES, require_usable
from hcai_agents.preferences.branching import CLIP_TURNS, MOST_PAIRS, ClipMaker
from hcai_agents.preferences.comparisons import Comparisons
from hcai_agents.preferences.raters import SimulatedRater
from hcai_agents.training.job import Job
from hcai_agents.training.network_method import SIMULATED_RATERS
from hcai_agents.training.partners import PartnerNames, by_public_name, check_partners
from hcai_agents.training.teaching import Teaching
from hcai_agents.training.trajectories import game_of
from hcai_envs import InputError
from hcai_envs.objectives import require_objectives
from hcai_envs.validation import error_context

KLCoef = Annotated[float, Field(ge=0, le=1000, description="Beta: the cost of each nat of KL(partner || reference)")]


class Rated(Teaching):
    """The base of methods that learn from ratings. Without `--ratings`, simulated raters judge clips that it makes."""

    takes_ratings = True

    kl_coef: KLCoef = 0.02
    raters: tuple[SimulatedRater, ...] = Field(
        (), max_length=100, description="Simulated raters, if no ratings are given"
    )
    labels: int = Field(
        300, ge=FEWEST_CHOICES, le=MOST_PAIRS // POOL, description="Pairs that each of them is asked about"
    )
    active: bool = Field(True, description="They are asked about the pairs where their fitted reward is least sure")
    clip_ais: PartnerNames = Field((), description="Who plays in their clips; by default, the reference")
    clip_turns: int = Field(CLIP_TURNS, ge=1, le=10_000, description="The length of those clips")
    clip_epsilon: float = Field(0.0, ge=0, le=1, description="Share of the AI's actions in them that are random")

    def learns_from_ratings(self) -> bool:
        """False if settings give the reward itself."""
        return True

    def check(self, job: Job) -> None:
        super().check(job)
        if job.ratings is not None:
            if not self.learns_from_ratings():
                raise InputError("The settings give the reward, so no ratings would be read. Give one or the other.")
            if "raters" in job.settings:
                raise InputError("With --ratings, no simulated rater is asked. Give one or the other.")
            _require_ratings_of(job, job.ratings)
            require_usable(job.ratings)
        elif self.learns_from_ratings():
            self._check_raters(job)

    def about(self, job: Job, **more: Any) -> About:
        simulated = self.learns_from_ratings() and (job.ratings is None or job.ratings.simulated.any())
        caveat = SIMULATED_RATERS if simulated else ""
        return super().about(job, **{"caveat": caveat} | more)

    def taught(self, job: Job, reward: np.ndarray | None = None) -> Taught:
        """What a partner's file says of its lesson.

        Args:
            job: What is being trained.
            reward: Each objective's weight, if the reward was no more than that.
        """
        weights = {} if reward is None else dict(zip(job.batch().objective_names, reward.tolist(), strict=True))
        return Taught(reference=self.reference(job).digest, kl_coef=self.kl_coef, reward=weights)

    def clip_maker(self, job: Job) -> ClipMaker:
        """Where the clips for raters come from.

        Args:
            job: What is to be trained.
        """
        (name,) = by_public_name([self.start or "random"])
        ais: dict[str, Any] = by_public_name(self.clip_ais)
        ais = ais or {name: TrainedPartner(self.reference(job))}
        seats = self.seats_in(job.batch())
        return ClipMaker(job.task, job.options, ais, self.others(job), seats, self.clip_turns, self.clip_epsilon)

    def ratings(self, job: Job) -> Comparisons:
        """The job's ratings, or else those of the simulated raters.

        Args:
            job: What is to be trained.
        """
        if job.ratings is not None:
            return job.ratings
        pool = self.clip_maker(job).pairs(self.labels * (POOL if self.active else 1), job.seed)
        rng, raters = np.random.default_rng([job.seed, 1]), enumerate(self.raters, 1)
        ratings = Comparisons.joined([one.rate(pool, self.labels, rng, f"simulated-{k}") for k, one in raters])
        require_usable(ratings)
        return ratings

    def require_own_clips(self, job: Job, ratings: Comparisons) -> None:
        """A network can learn from the actions in clips only if it could have played them.

        Args:
            job: What is to be trained.
            ratings: With their clips.
        """
        starts = {clip.episode.start.batch_key(): clip.episode.start for clip in ratings.clips}
        for game in (start.batch() for start in starts.values()):
            if (game.name, game_of(game.options)) != (job.task, game_of(job.options)):
                options = " ".join(game.options.as_arguments()) or "its default options"
                raise InputError(f"Some clips are of another game: {game.name} with {options}. Train for that game.")
        if others := {clip.seat for clip in ratings.clips} - set(self.seats_in(job.batch())):
            raise InputError(
                f"Some clips judge the AI in seat {min(others)}, and this partner learns seat {self.seat}. "
                f"Give --setting seat={min(others)}, or rate clips with --seat {self.seat}."
            )

    def _check_raters(self, job: Job) -> None:
        if not self.raters:
            raise InputError(
                f"{job.method} learns from ratings. Give --ratings, or simulated raters as the setting raters."
            )
        with error_context("raters"):
            for rater in self.raters:
                require_objectives(rater.weights, job.batch().objective_names)
                if rater.expert:
                    network_in(job.task, job.options, rater.expert, self.seat or 0)
        with error_context("clip_ais"):
            check_partners(job, self.clip_ais, self.seats_in(job.batch()))


def _require_ratings_of(job: Job, ratings: Comparisons) -> None:
    if ratings.objectives != (names := job.batch().objective_names):
        raise InputError(f"The ratings count {', '.join(ratings.objectives)}, but {job.task} has {', '.join(names)}.")
