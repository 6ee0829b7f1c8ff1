"""The settings of every method that uses PPO. They have SB3's names, where SB3 has the setting."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, PlainSerializer, model_validator

from hcai_agents.policy.network import About, Policy
from hcai_agents.policy.partner import ShippedPartner, TrainedPartner
from hcai_agents.training.job import Job
from hcai_agents.training.method import CommaSeparated, Method, as_text
from hcai_envs import Batch, InputError, Options, Team
from hcai_envs.errors import unknown
from hcai_envs.registry import find_task, make_partner
from hcai_envs.validation import error_context

LARGEST_ROLLOUT = 2**20  # steps

# Named, so that a method can declare a setting again with another default.
NEnvs = Annotated[int, Field(ge=1, le=16_384, description="Seats that the learner plays at once")]
NSteps = Annotated[int, Field(ge=2, le=16_384, description="Steps that each seat plays in a rollout")]
BatchSize = Annotated[int, Field(ge=2, description="Steps in a minibatch, rounded to share a rollout out evenly")]
NEpochs = Annotated[int, Field(ge=1, le=1000, description="Passes over each rollout")]
NetArch = Annotated[
    tuple[Annotated[int, Field(ge=1, le=2048)], ...],
    Field(max_length=8, description="Widths of the hidden layers"),
    CommaSeparated,
]
Gamma = Annotated[float, Field(ge=0, le=1, description="Discount on later rewards")]
GaeLambda = Annotated[float, Field(ge=0, le=1, description="Lambda of generalised advantage estimation")]
EntCoef = Annotated[float, Field(ge=0, le=1000, description="Weight of the entropy bonus at the start")]
FinalEntCoef = Annotated[float, Field(ge=0, le=1000, description="Weight of the entropy bonus at the end")]
VfCoef = Annotated[float, Field(ge=0, le=1000, description="Weight of the value loss")]
MaxGradNorm = Annotated[float, Field(gt=0, description="A longer gradient is cut to this length")]
ShapingUntil = Annotated[
    float | None, Field(gt=0, le=1, description="Share of training over which shaping fades to 0; null keeps it")
]
TrainingOptions = Annotated[dict[str, Any], Field(description="Task options that are changed for training only")]
SharedLayers = Annotated[bool, Field(description="The critic uses the actor's hidden layers, which halves the work")]
Temperature = Annotated[
    float, Field(ge=0.01, le=100, description="The finished partner divides its logits by this; below 1 it slips less")
]
EventRewards = Annotated[
    dict[str, Annotated[float, Field(ge=-1e6, le=1e6)]],
    Field(description="A reward for each of the learner's own events"),
]
# Files store no more of a path than its last part, because the rest is private.
PartnerName = Annotated[str, PlainSerializer(lambda name: Path(name).name, str, when_used="json")]
EvalEpisodes = Annotated[int, Field(ge=1, le=100_000, description="Episodes for each point of the learning curve")]


class PPOMethod(Method):
    """The base of methods that learn by PPO (Schulman et al. 2017). `hcai list` describes each setting."""

    start: PartnerName | None = Field(None, description="A trained partner to go on from; null is a new network")
    general: bool = Field(False, description="Train over generated games, for a partner that plays any")
    seat: int | None = Field(None, ge=0, description="The learner's only seat beside partners; null takes each")
    games_at_once: int = Field(32, ge=1, le=1024, description="Generated games that share the seats of n_envs")
    n_envs: NEnvs = 256
    n_steps: NSteps = 64
    batch_size: BatchSize = 2048
    n_epochs: NEpochs = 3
    net_arch: NetArch = (64, 64)
    shared_layers: SharedLayers = False
    learning_rate: float = Field(2e-3, gt=0, le=1, description="Adam's learning rate at the start; it falls to 0")
    gamma: Gamma = 0.98
    gae_lambda: GaeLambda = 0.95
    clip_range: float = Field(0.2, gt=0, le=1, description="How far from 1 an update may move a probability ratio")
    ent_coef: EntCoef = 0.02
    final_ent_coef: FinalEntCoef = 0.0
    vf_coef: VfCoef = 0.5
    max_grad_norm: MaxGradNorm = 0.5
    shaping: float = Field(0.0, ge=0, le=1000, description="Weight of the task's shaped reward at the start")
    shaping_until: ShapingUntil = None
    team_shaping: bool = Field(False, description="Every seat gets the shaped reward that any seat earns in a turn")
    event_rewards: EventRewards = Field({})
    min_reward: float | None = Field(None, ge=-1e6, le=1e6, description="A step's reward is raised to at least this")
    reward_scale: float = Field(1.0, gt=0, le=1000, description="Each reward is then multiplied by this")
    bootstrap_at_horizon: bool = Field(True, description="Value the last state as if play went on past the horizon")
    training_options: TrainingOptions = Field({})
    eval_episodes: EvalEpisodes = 1024
    temperature: Temperature = 1.0

    @model_validator(mode="after")
    def _limit_rollout(self) -> Self:
        if self.n_envs * self.n_steps > LARGEST_ROLLOUT:
            raise InputError(f"n_envs times n_steps may be at most {LARGEST_ROLLOUT:,}. Lower one of them.")
        return self

    @classmethod
    def for_job(cls, job: Job) -> Self:
        """A network to start from brings its observation and layers. Asking for others drops a default start."""
        general = super().for_job(job).general
        method = cls.parse(cls.task_defaults(job.recipe, general) | dict(job.settings), job.method)
        if (start := method.starting_policy(job)) is None:
            return method
        inherited = {"observation": start.about.observation, "net_arch": tuple(map(len, start.biases[:-1]))}
        for name, value in inherited.items():
            if name in job.settings and getattr(method, name) != value:
                if "start" not in job.settings:
                    return method.model_copy(update={"start": None})
                raise InputError(f"The partner to start from has {name}={as_text(value)}. Leave that setting out.")
        return method.model_copy(update=inherited)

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
            with suppress(InputError):
                return _network_in(job.task, job.options, self.start, self.seat or 0)
            trained = {} if isinstance(partner, ShippedPartner) else partner.policy.about.options
            return _network_in(job.task, job.options.with_dials_of(trained), self.start, self.seat or 0)

    def seats_in(self, game: Batch) -> list[int]:
        """The seats that the learner takes beside partners.

        Args:
            game: A batch of the game.
        """
        return list(range(game.seats)) if self.seat is None else [self.seat]

    def sources(self, job: Job) -> list[Policy]:
        return [policy] if (policy := self.starting_policy(job)) else []

    def about(self, job: Job, **more: Any) -> About:
        """A partner has also met everyone whom the network that it started from had met."""
        start = self.starting_policy(job)
        people = {*more.pop("trained_on", ()), *(start.about.trained_on if start else ())}
        seats = job.batch().seats if self.general else None
        return super().about(job, general_seats=seats, trained_on=sorted(people), **more)

    def check(self, job: Job) -> None:
        super().check(job)
        asked = job.batch()
        if self.general and not job.recipe.generate_game:
            raise InputError(f"No games can be generated for {job.task}, so leave general out.")
        if self.general and (dials := job.options.dials()):
            raise InputError(f"Generated games do not have the option {min(dials)}. Leave it or general out.")
        if (self.seat or 0) >= asked.seats:
            raise InputError(f"seat is {self.seat}, but this game's seats run from 0 to {asked.seats - 1}.")
        for event in self.event_rewards:
            if event not in asked.event_names:
                raise unknown(f"event of {job.task}", event, asked.event_names)
        with error_context("training_options"):
            played = asked.create(self.options_in_training(job.options.for_ai_alone()), 1, 0)
            observation = self.observation or asked.observation
            offered = played.observations.get(observation)
            same_inputs = offered is not None and offered.names == asked.observations[observation].names
            if not same_inputs or (played.observation, played.action_names) != (asked.observation, asked.action_names):
                raise InputError("They may not change the game's seats, observation or actions. Use --set for that.")

    def options_in_training(self, options: Options) -> Options:
        """A game's options, with `training_options` applied.

        Args:
            options: The game as it was asked for.
        """
        return options.parse(dict(options) | self.training_options)


def _network_in(task: str, options: Options, name: str, seat: int) -> Policy:
    """A shipped partner picks its network when it takes a seat."""
    batch = find_task(task).create(options, 1, 0)
    seat = min(seat, batch.seats - 1)  # `check` refuses a seat that does not exist
    partner = Team(batch, [name if other == seat else None for other in range(batch.seats)]).partners[seat]
    assert isinstance(partner, TrainedPartner)
    return partner.policy
