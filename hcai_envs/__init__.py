"""Tasks for people and AI to play together, as compiled batches and as Gymnasium and PettingZoo environments."""

from typing import TYPE_CHECKING, Any

import gymnasium

from hcai_envs.batch import Batch, Observation, Step
from hcai_envs.errors import InputError
from hcai_envs.options import Options
from hcai_envs.partner import Feedback, Partner, Seat, Turn
from hcai_envs.registry import make_batch, task_names
from hcai_envs.team import Team

if TYPE_CHECKING:
    from hcai_envs.adapters.aec import AECEnv
    from hcai_envs.adapters.parallel import ParallelEnv

__all__ = [
    "Batch",
    "Feedback",
    "InputError",
    "Observation",
    "Options",
    "Partner",
    "Seat",
    "Step",
    "Team",
    "Turn",
    "env",
    "make_batch",
    "parallel_env",
]


def parallel_env(task: str, render_mode: str | None = None, **options: Any) -> "ParallelEnv":
    """One game through PettingZoo's parallel API.

    Args:
        task: The task's name, such as `"kitchen"`.
        render_mode: `"rgb_array"`, `"human"`, `"ansi"`, or None for no rendering.
        **options: The task's options, and optionally `max_cycles`, which truncates an episode. Of a list of layouts,
            or the like, one is drawn for each episode.
    """
    from hcai_envs.adapters.parallel import ParallelEnv

    return ParallelEnv(task, render_mode, **options)


def env(task: str, render_mode: str | None = None, **options: Any) -> "AECEnv":
    """One game through PettingZoo's turn-by-turn (AEC) API.

    Args:
        task: The task's name, such as `"kitchen"`.
        render_mode: `"rgb_array"`, `"human"`, `"ansi"`, or None for no rendering.
        **options: The task's options, and optionally `max_cycles`, which truncates an episode. Of a list of layouts,
            or the like, one is drawn for each episode.
    """
    from hcai_envs.adapters.aec import AECEnv

    return AECEnv(task, render_mode, **options)


for _task in task_names():
    gymnasium.register(
        f"hcai/{_task.title()}-v0",
        entry_point="hcai_envs.adapters.single:Env",
        vector_entry_point="hcai_envs.adapters.vector:VectorEnv",
        kwargs={"task": _task},
    )
