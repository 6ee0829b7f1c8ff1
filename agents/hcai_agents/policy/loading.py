"""Partners from a path, or from an SB3 model."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hcai_agents.models.folder import fits_file
from hcai_agents.policy.network import ABOUT, WEIGHTS, Policy
from hcai_agents.policy.partner import TrainedPartner
from hcai_envs import InputError, Partner
from hcai_envs.validation import error_context


def require_training_extra() -> None:
    if not find_spec("stable_baselines3"):
        raise InputError('This needs the extra `train`. In the repository, run pip install ".[train]".')


def load_partner(source: Any) -> Partner:
    if not isinstance(source, str | Path):
        return _sb3_partner(source)
    path = Path(source)
    if (fits := fits_file(path)) and not (path / ABOUT).exists():
        from hcai_agents.models.population import load_population  # it imports pandas

        return load_population(fits)
    if path.is_dir() or path.name in (ABOUT, WEIGHTS):
        return TrainedPartner(Policy.load(path if path.is_dir() else path.parent))
    with error_context(path):
        if not path.exists():
            raise InputError("No such partner file or folder. Check the path.")
        if path.suffix != ".zip" or not path.is_file():
            raise InputError(
                "This is not a partner. Give a folder from `hcai train` or `hcai fit`, or an SB3 .zip file."
            )
        return _sb3_partner(path)


def _sb3_partner(source: Any) -> Partner:
    require_training_extra()
    from hcai_agents.policy.sb3.actor import FileActor  # these import torch
    from hcai_agents.policy.sb3.partner import ModelActor, SB3Partner

    return SB3Partner(FileActor(source) if isinstance(source, Path) else ModelActor(source))
