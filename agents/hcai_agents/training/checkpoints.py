"""A PPO's weights, optimiser and learning curve, in one file."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from stable_baselines3 import PPO

from hcai_agents.training.job import Curve
from hcai_envs import InputError
from hcai_envs.files import write_atomically

CHECKPOINT = "checkpoint.safetensors"


def save_checkpoint(model: PPO, curve: Curve, path: Path, state: Sequence[np.ndarray] = ()) -> None:
    tensors = {f"policy.{name}": value.contiguous().clone() for name, value in model.policy.state_dict().items()}
    for index, moments in model.policy.optimizer.state_dict()["state"].items():
        tensors |= {f"optimiser.{index}.{name}": value for name, value in moments.items()}
    tensors |= {f"state.{index}": torch.tensor(array) for index, array in enumerate(state)}
    write_atomically(path, safetensors.torch.save(tensors, {"curve": json.dumps(curve)}))


def restore_checkpoint(model: PPO, path: Path, state: Sequence[np.ndarray] = ()) -> Curve:
    """Returns the curve so far, which is empty if there is no checkpoint. The arrays of `state` are overwritten."""
    if not path.exists():
        return []
    optimiser, weights = model.policy.optimizer.state_dict(), {}
    try:
        with safetensors.safe_open(path, "pt") as file:
            curve = [(int(steps), float(score)) for steps, score in json.loads(file.metadata()["curve"])]
            for key in file.keys():  # noqa: SIM118 (it is not a dict)
                owner, _, name = key.partition(".")
                if owner == "policy":
                    weights[name] = file.get_tensor(key)
                elif owner == "state":
                    state[int(name)][...] = file.get_tensor(key).numpy()
                else:
                    index, _, moment = name.partition(".")
                    optimiser["state"].setdefault(int(index), {})[moment] = file.get_tensor(key).clone()
        shapes = [tuple(moments["exp_avg"].shape) for _, moments in sorted(optimiser["state"].items())]
        if shapes and shapes != [tuple(parameter.shape) for parameter in model.policy.parameters()]:
            raise ValueError("It is of another network.")
        model.policy.load_state_dict(weights)
        model.policy.optimizer.load_state_dict(optimiser)
    except (safetensors.SafetensorError, LookupError, TypeError, ValueError, RuntimeError):
        raise InputError(f"{path} is cut short or is not this training's. Choose another --out.") from None
    return curve
