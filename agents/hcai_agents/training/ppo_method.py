"""The settings of every method that uses PPO. They have SB3's names, where SB3 has the setting."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from hcai_agents.policy.network import About
from hcai_agents.training.job import Job
from hcai_agents.training.reward_method import RewardMethod
from hcai_envs import InputError
from hcai_envs.errors import unknown

LARGEST_ROLLOUT = 2**20  # steps

# Named, so that a method can declare a setting again with another default.
NEnvs = Annotated[int, Field(ge=1, le=16_384, description="Seats that the learner plays at once")]
NSteps = Annotated[int, Field(ge=2, le=16_384, description="Steps that each seat plays in a rollout")]
BatchSize = Annotated[int, Field(ge=2, description="Steps in a minibatch, rounded to share a rollout out evenly")]
NEpochs = Annotated[int, Field(ge=1, le=1000, description="Passes over each rollout")]
LearningRate = Annotated[float, Field(gt=0, le=1, description="Adam's learning rate at the start; it falls to 0")]
ClipRange = Annotated[float, Field(gt=0, le=1, description="How far from 1 an update may move a probability ratio")]
Shaping = Annotated[float, Field(ge=0, le=1000, description="Weight of the task's shaped reward at the start")]
MinReward = Annotated[float | None, Field(ge=-1e6, le=1e6, description="A step's reward is raised to at least this")]
Gamma = Annotated[float, Field(ge=0, le=1, description="Discount on later rewards")]
GaeLambda = Annotated[float, Field(ge=0, le=1, description="Lambda of generalised advantage estimation")]
EntCoef = Annotated[float, Field(ge=0, le=1000, description="Weight of the entropy bonus at the start")]
FinalEntCoef = Annotated[float, Field(ge=0, le=1000, description="Weight of the entropy bonus at the end")]
VfCoef = Annotated[float, Field(ge=0, le=1000, description="Weight of the value loss")]
MaxGradNorm = Annotated[float, Field(gt=0, description="A longer gradient is cut to this length")]
ShapingUntil = Annotated[
    float | None, Field(gt=0, le=1, description="Share of training over which shaping fades to 0; null keeps it")
]
SharedLayers = Annotated[bool, Field(description="The critic uses the actor's hidden layers, which halves the work")]
Temperature = Annotated[
    float, Field(ge=0.01, le=100, description="The finished partner divides its logits by this; below 1 it slips less")
]
EventRewards = Annotated[
    dict[str, Annotated[float, Field(ge=-1e6, le=1e6)]],
    Field(description="A reward for each of the learner's own events"),
]


class PPOMethod(RewardMethod):
    """The base of methods that learn by PPO (Schulman et al. 2017). `hcai list METHOD` describes each setting."""

    general: bool = Field(False, description="Train over generated games, for a partner that plays any")
    games_at_once: int = Field(32, ge=1, le=1024, description="Generated games that share the seats of n_envs")
    n_envs: NEnvs = 256
    n_steps: NSteps = 64
    batch_size: BatchSize = 2048
    n_epochs: NEpochs = 3
    shared_layers: SharedLayers = False
    learning_rate: LearningRate = 2e-3
    gamma: Gamma = 0.98
    gae_lambda: GaeLambda = 0.95
    clip_range: ClipRange = 0.2
    ent_coef: EntCoef = 0.02
    final_ent_coef: FinalEntCoef = 0.0
    vf_coef: VfCoef = 0.5
    max_grad_norm: MaxGradNorm = 0.5
    shaping: Shaping = 0.0
    shaping_until: ShapingUntil = None
    team_shaping: bool = Field(False, description="Every seat gets the shaped reward that any seat earns in a turn")
    event_rewards: EventRewards = Field({})
    min_reward: MinReward = None
    reward_scale: float = Field(1.0, gt=0, le=1000, description="Each reward is then multiplied by this")
    bootstrap_at_horizon: bool = Field(True, description="Value the last state as if play went on past the horizon")
    temperature: Temperature = 1.0

    @model_validator(mode="after")
    def _limit_rollout(self) -> Self:
        if self.n_envs * self.n_steps > LARGEST_ROLLOUT:
            raise InputError(f"n_envs times n_steps may be at most {LARGEST_ROLLOUT:,}. Lower one of them.")
        return self

    @classmethod
    def with_defaults(cls, job: Job) -> Self:
        general = super().with_defaults(job).general
        return cls.parse(cls.task_defaults(job.recipe, general) | dict(job.settings), job.method)

    def about(self, job: Job, **more: Any) -> About:
        return super().about(job, general_seats=job.batch().seats if self.general else None, **more)

    def check(self, job: Job) -> None:
        super().check(job)
        if self.general and not job.recipe.generate_game:
            raise InputError(f"No games can be generated for {job.task}, so leave general out.")
        if self.general and (dials := job.options.dials()):
            raise InputError(f"Generated games do not have the option {min(dials)}. Leave it or general out.")
        for event in self.event_rewards:
            if event not in (events := job.batch().event_names):
                raise unknown(f"event of {job.task}", event, events)
