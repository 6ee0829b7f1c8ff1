"""Partners from a path, or from an SB3 model."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from hcai_agents.rl.partner import TrainedPartner
from hcai_agents.rl.policy import ABOUT, WEIGHTS, Policy
from hcai_envs import InputError, Partner, Seat, Turn
from hcai_envs.adapters.outputs import fit_actions
from hcai_envs.seeding import draw
from hcai_envs.validation import blame


def require_training_extra() -> None:
    if not find_spec("stable_baselines3"):
        raise InputError('This needs Stable-Baselines3. In a clone of hcai-envs, run: pip install ".[train]"')


def load_partner(source: Any) -> Partner:
    if not isinstance(source, str | Path):
        return SB3Partner(source)
    path = Path(source)
    if path.is_dir() or path.name in (ABOUT, WEIGHTS):
        return TrainedPartner(Policy.load(path if path.is_dir() else path.parent))
    with blame(path):
        if not path.exists():
            raise InputError("No such partner file or folder. Check the path.")
        if path.suffix != ".zip":
            raise InputError("This is not a partner. Give a folder written by `hcai train`, or an SB3 .zip file.")
        return SB3Partner(_load_sb3(path))


class SB3Partner(Partner):
    """A user's own SB3 model. It gets the observation that has the shape it was trained on."""

    def __init__(self, model: Any) -> None:
        self.policy = getattr(model, "policy", model)

    def join(self, seat: Seat) -> None:
        super().join(seat)
        shape, self._outputs = self.policy.observation_space.shape, getattr(self.policy.action_space, "n", 0)
        views = [name for name, observation in seat.observations.items() if observation.low.shape == shape]
        if not views or self._outputs not in (len(seat.action_names), seat.most_actions):
            offered = ", ".join(f"{name} {one.low.shape}" for name, one in seat.observations.items())
            raise InputError(
                f"It observes {shape} and has {self._outputs} actions; this seat offers {offered} and has "
                f"{len(seat.action_names)}. Use the task and layout that it was trained on."
            )
        self.view = views[0]

    def act(self, turn: Turn) -> np.ndarray:
        if hasattr(self.policy, "get_distribution"):  # draw from the seat's own streams, not from torch's
            distribution = self.policy.get_distribution(self.policy.obs_to_tensor(turn.obs)[0])
            picked = draw(distribution.distribution.probs.detach().cpu().numpy(), self.seat.streams, turn.rows)
        else:
            picked = self.policy.predict(turn.obs, deterministic=True)[0]
        return fit_actions(picked, self._outputs, len(self.seat.action_names))


def _load_sb3(path: Path) -> Any:
    """SB3's files hold pickles, so this runs whatever code their author put there."""
    require_training_extra()
    from stable_baselines3 import DQN, PPO

    try:
        with ZipFile(path) as archive:
            settings = archive.read("data")
        # An A2C model has PPO's kind of policy, and only the policy is used.
        return (DQN if b"exploration_rate" in settings else PPO).load(path, device="cpu", seed=None)
    except (BadZipFile, KeyError, ValueError, RuntimeError):
        raise InputError("It is cut short, or is not a PPO, A2C or DQN model saved by SB3.") from None
