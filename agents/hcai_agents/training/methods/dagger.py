"""The method `dagger`."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

import numpy as np
from pydantic import Field

from hcai_agents.policy.names import PartnerName
from hcai_agents.policy.network import About, Policy
from hcai_agents.policy.partner import TrainedPartner
from hcai_agents.policy.steps import Steps
from hcai_agents.training.job import Curve, Job
from hcai_agents.training.label_findings import report_expert, report_records
from hcai_agents.training.labels import gather, joined, learnable, recorded_labels, records_of_the_game, teachers_in
from hcai_agents.training.partners import check_partners
from hcai_agents.training.ppo_method import LearningRate
from hcai_agents.training.rehearsal import away_from_corrections
from hcai_agents.training.teaching import Teaching
from hcai_envs import InputError, Partner, Team
from hcai_envs.progress import Progress
from hcai_envs.validation import error_context

FEWEST_UPDATES = 50  # in a pass, so that a handful of labels is learned too
MOST_NUMBERS = 400_000_000  # in the observations that are kept


class DAgger(Teaching):
    """Clones an expert's labels on the states that the learner visits (Ross et al. 2011), or people's corrections."""

    takes_records = takes_corrections = True

    steps: int = Field(200_000, ge=1, le=10**8, description="Steps of play to label or to rehearse, in all rounds")
    start: PartnerName | None = Field(None, description="A trained partner to go on from; null is a new network")
    soften: float = Field(1.0, ge=0.01, le=100, description="The start's logits are divided by this")
    expert: PartnerName | None = Field("heuristic", description="Who labels the steps; with records, null by default")
    rounds: int = Field(10, ge=1, le=1000, description="Rounds of playing and then cloning; 1 is plain cloning")
    n_epochs: int = Field(2, ge=1, le=1000, description="Passes over all labels so far, in each round")
    batch_size: int = Field(256, ge=1, le=65_536, description="Labels in a minibatch")
    learning_rate: LearningRate = 5e-3
    keep_coef: float = Field(1.0, ge=0, le=1000, description="With no expert, the weight of playing as the start does")

    @classmethod
    def for_job(cls, job: Job) -> Self:
        """Where the recipe's partners cannot play the other seats, the method's own default does."""
        defaults = cls._defaults_with_records(job) if job.records else {}
        method = super().for_job(replace(job, settings=defaults | dict(job.settings)))
        if "partners" not in job.settings:
            try:
                check_partners(job, list(method.others(job).values()), method.other_seats(job))
            except InputError:
                return method.model_copy(update={"partners": cls.model_fields["partners"].default})
        return method

    @classmethod
    def _defaults_with_records(cls, job: Job) -> dict[str, Any]:
        """People are the teachers. The partner keeps the seats and the manner of its start."""
        given, taught = cls.with_defaults(job), {seat for one in job.records for seat in teachers_in(one)}
        for seat in [*sorted(taught), *range(job.batch().seats)]:
            with suppress(InputError):
                if start := given.model_copy(update={"seat": seat}).starting_policy(job):
                    return {"expert": None, "seat": start.about.seat, "greedy": start.about.greedy}
        return {"expert": None, "seat": min(taught) if len(taught) == 1 else None}

    def check(self, job: Job) -> None:
        if job.records and not records_of_the_game(job):
            raise InputError("No person plays this game in these records. Pass the options of their game with --set.")
        if self.expert is None and not job.records:
            raise InputError("dagger needs a teacher. Give --setting expert=NAME, or --records.")
        corrected = [one.partner for episode in job.records for one in episode.start.holders if one.partner]
        if corrected and "start" not in job.settings:
            raise InputError(
                f"These records correct {corrected[-1]}. Give that partner with --start, or learn from the "
                "corrections alone with --setting start=null."
            )
        super().check(job)
        about, seats = self.about(job), self.seats_in(job.batch())
        if self.steps > (most := MOST_NUMBERS // len(about.features)):
            raise InputError(f"dagger keeps every step in memory. Give at most {most:,} steps for this game.")
        if job.records and not len(learnable(recorded_labels(job, about, seats))):
            raise InputError(
                f"These records hold no action that the partner could learn in seat {' or '.join(map(str, seats))}. "
                "Correct it at least once, in a seat that it plays."
            )

    def sources(self, job: Job) -> list[Policy]:
        return super().sources(job) + [one.policy for one in self._experts(job) if isinstance(one, TrainedPartner)]

    def about(self, job: Job, **more: Any) -> About:
        people = {name for episode in records_of_the_game(job) for name in teachers_in(episode).values()}
        people |= {name for expert in self._experts(job) for name in (*expert.fitted_to, *expert.trained_on)}
        about = super().about(job, **more)
        return about.model_copy(update={"trained_on": tuple(sorted({*about.trained_on, *people}))})

    def train(self, job: Job, progress: Progress) -> Curve:
        from hcai_agents.training.descent import descend
        from hcai_agents.training.losses import kl_divergence
        from hcai_agents.training.networks import Layers, log_chance_of_chosen

        about, arena, rng = self.about(job), self.arena(job), np.random.default_rng(job.seed)
        recorded, reference = recorded_labels(job, about, arena.seats), self.reference(job)
        start, frozen = replace(reference, about=about), Layers.of(reference).requires_grad_(False)
        labels = learnable(recorded)
        rehearsed, turns = labels.at(np.arange(0)), sum(len(one.actions) for one in records_of_the_game(job))
        quotas = self._quotas(has_records=len(labels) > 0)

        def play_pass(number: int, learner: Layers) -> Iterator[tuple[Any, int]]:
            nonlocal labels, rehearsed
            steps = 0 if number % self.n_epochs else quotas[number // self.n_epochs]
            if steps and self.expert:
                expert_plays = self.start is None and not len(labels)
                new = learnable(gather(arena, self.expert, learner.policy(about), expert_plays, steps, rng))
                labels = joined([(one.seen, one.allowed, one.chosen) for one in (labels, new)])
                if not len(labels):
                    raise InputError("The partner may take none of the expert's actions. Choose another expert.")
            elif steps:
                rehearsed = away_from_corrections(gather(arena, None, start, False, steps, rng), start, labels, turns)
            steps += 0 if number else len(recorded)
            for _ in range(max(math.ceil(max(len(labels), len(rehearsed)) / self.batch_size), FEWEST_UPDATES)):
                some = self._minibatch(labels, rng)
                loss = -log_chance_of_chosen(learner.log_probs(some), some).mean()
                if len(rehearsed):
                    some = self._minibatch(rehearsed, rng)
                    own = learner.log_probs(some)
                    if self.greedy:  # it is the likeliest action that must stay, however narrow its lead
                        loss = loss - self.keep_coef * log_chance_of_chosen(own, some).mean()
                    else:
                        loss = loss + self.keep_coef * kl_divergence(frozen.log_probs(some), own)
                yield loss, steps
                steps = 0

        curve = descend(self, job, progress, about, play_pass, self.rounds * self.n_epochs, self.learning_rate)
        if job.records:
            report_records(self, job, recorded)
        if self.expert:
            report_expert(self, job, self.expert)
        return curve

    def _quotas(self, has_records: bool) -> list[int]:
        """The steps to play in each round. A new network first learns from the records, if there are any."""
        if not (self.expert or (self.start and self.keep_coef)):
            return [0] * self.rounds
        waits = int(has_records and self.start is None and self.rounds > 1)
        return [0] * waits + np.diff(np.ceil(np.linspace(0, self.steps, self.rounds + 1 - waits))).astype(int).tolist()

    def _minibatch(self, steps: Steps, rng: np.random.Generator) -> Steps:
        return steps if len(steps) <= self.batch_size else steps.at(rng.integers(len(steps), size=self.batch_size))

    def _experts(self, job: Job) -> list[Partner]:
        """The expert, in each of the learner's seats."""
        batch = job.batch()
        team = [self.expert if seat in self.seats_in(batch) else None for seat in range(batch.seats)]
        with error_context("expert"):
            return list(Team(batch, team).partners.values())
