"""The settings of every method that trains one network."""

from contextlib import suppress
from typing import Annotated, Any, Self

from pydantic import Field

from hcai_agents.policy.forbidden import Forbidden, actions_named
from hcai_agents.policy.names import PartnerName
from hcai_agents.policy.network import About, Policy
from hcai_agents.policy.partner import ShippedPartner, TrainedPartner, network_in
from hcai_agents.training.job import Job
from hcai_agents.training.method import CommaSeparated, Method, as_text
from hcai_envs import Batch, InputError
from hcai_envs.registry import make_partner
from hcai_envs.validation import error_context

SIMULATED_RATERS = "A taught partner learned from simulated raters, who are fitted to nobody."

# Named, so that a method can declare a setting again with another default.
NetArch = Annotated[
    tuple[Annotated[int, Field(ge=1, le=2048)], ...],
    Field(max_length=8, description="Widths of the hidden layers"),
    CommaSeparated,
]
EvalEpisodes = Annotated[int, Field(ge=1, le=100_000, description="Episodes for each point of the learning curve")]


class NetworkMethod(Method):
    """The base of methods that train a network, from nothing or from another one."""

    start: PartnerName | None = Field(None, description="A trained partner to go on from; null is a new network")
    seat: int | None = Field(None, ge=0, description="The learner's only seat beside partners; null takes each")
    net_arch: NetArch = (64, 64)
    forbidden: Annotated[tuple[str, ...], CommaSeparated] = Field(
        (), description="Actions that the partner never takes, each by its name or its first word"
    )
    eval_episodes: EvalEpisodes = 1024

    @classmethod
    def for_job(cls, job: Job) -> Self:
        """A network to start from brings its observation and layers. Asking for others drops a default start."""
        method = cls.with_defaults(job)
        if (start := method.starting_policy(job)) is None:
            return method
        inherited = {"observation": start.about.observation, "net_arch": tuple(map(len, start.biases[:-1]))}
        for name, value in inherited.items():
            if name in job.settings and getattr(method, name) != value:
                if "start" not in job.settings:
                    return method.model_copy(update={"start": None})
                raise InputError(f"The partner to start from has {name}={as_text(value)}. Leave that setting out.")
        return method.model_copy(update=inherited)

    @classmethod
    def with_defaults(cls, job: Job) -> Self:
        """The settings, before those of the network to start from are taken over.

        Args:
            job: What is to be trained.
        """
        return super().for_job(job)

    def starting_policy(self, job: Job) -> Policy | None:
        """The network that `start` names. It may have been trained with other dials.

        Args:
            job: What is to be trained.
        """
        if self.start is None:
            return None
        with error_context("start"):
            partner = make_partner(job.task, self.start)
            if not isinstance(partner, TrainedPartner) or partner.simulates_person:
                raise InputError(f"{self.start} is not a trained AI. Give selfplay, or a folder from `hcai train`.")
            if not isinstance(partner, ShippedPartner) and partner.policy.about.mixture:
                raise InputError(f"{self.start} is a mixture of networks. Start from one of its specialists.")
            with suppress(InputError):
                return network_in(job.task, job.options, self.start, self.seat or 0)
            trained = {} if isinstance(partner, ShippedPartner) else partner.policy.about.options
            return network_in(job.task, job.options.with_dials_of(trained), self.start, self.seat or 0)

    def seats_in(self, game: Batch) -> list[int]:
        """The seats that the learner takes beside partners.

        Args:
            game: A batch of the game.
        """
        return list(range(game.seats)) if self.seat is None else [self.seat]

    def other_seats(self, job: Job) -> list[int]:
        """The seats that its partners take.

        Args:
            job: What is to be trained.
        """
        return [seat for seat in range(job.batch().seats) if seat != self.seat]

    def sources(self, job: Job) -> list[Policy]:
        return [policy] if (policy := self.starting_policy(job)) else []

    def about(self, job: Job, **more: Any) -> About:
        """From the network that it started from, a partner keeps whom it has learned from, and what it must not do."""
        start = self.starting_policy(job)
        if start and SIMULATED_RATERS in start.about.caveat and not more.get("caveat"):
            more["caveat"] = SIMULATED_RATERS
        people = {*more.pop("trained_on", ()), *(start.about.trained_on if start else ())}
        return super().about(job, trained_on=sorted(people), forbidden=self._forbidden_actions(job, start), **more)

    def check(self, job: Job) -> None:
        super().check(job)
        asked = job.batch()
        if (self.seat or 0) >= asked.seats:
            raise InputError(f"seat is {self.seat}, but this game's seats run from 0 to {asked.seats - 1}.")
        if (about := self.about(job)).forbidden:
            with error_context("forbidden"):
                seats = self.seats_in(asked) if self.beside_partners else range(asked.seats)
                if len({asked.action_names[seat] for seat in seats}) > 1:
                    raise InputError(
                        "This game's seats have different actions. Train for one of them, with the setting seat and "
                        "a method such as best_response."
                    )
                Forbidden.in_seat(about, asked, seats[0])

    def _forbidden_actions(self, job: Job, start: Policy | None) -> tuple[str, ...]:
        game = job.batch()
        seats = [seat for seat in self.seats_in(game) if seat < game.seats]
        names = list(dict.fromkeys(name for seat in seats for name in game.action_names[seat]))
        inherited = [name for name in start.about.forbidden if name in names] if start else []
        with error_context("forbidden"):
            return tuple(dict.fromkeys([*inherited, *actions_named(self.forbidden, names)]))
