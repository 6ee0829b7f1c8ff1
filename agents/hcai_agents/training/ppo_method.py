"""The settings of every method that uses PPO. They have SB3's names, where SB3 has the setting."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from hcai_agents.training.job import Job
from hcai_agents.training.method import CommaSeparated, Method
from hcai_envs import InputError, Options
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
EvalEpisodes = Annotated[int, Field(ge=1, le=100_000, description="Episodes for each point of the learning curve")]


class PPOMethod(Method):
    """The base of methods that learn by PPO (Schulman et al. 2017). `hcai list` describes each setting."""

    n_envs: NEnvs = 256
    n_steps: NSteps = 64
    batch_size: BatchSize = 2048
    n_epochs: NEpochs = 3
    net_arch: NetArch = (64, 64)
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
    min_reward: float | None = Field(None, ge=-1e6, le=1e6, description="A step's reward is raised to at least this")
    reward_scale: float = Field(1.0, gt=0, le=1000, description="Each reward is then multiplied by this")
    bootstrap_at_horizon: bool = Field(True, description="Value the last state as if play went on past the horizon")
    training_options: TrainingOptions = Field({})
    eval_episodes: EvalEpisodes = 1024

    @model_validator(mode="after")
    def _limit_rollout(self) -> Self:
        if self.n_envs * self.n_steps > LARGEST_ROLLOUT:
            raise InputError(f"n_envs times n_steps may be at most {LARGEST_ROLLOUT:,}. Lower one of them.")
        return self

    def check(self, job: Job) -> None:
        super().check(job)
        asked = job.batch()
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
