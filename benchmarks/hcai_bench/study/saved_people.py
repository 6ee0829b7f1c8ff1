"""The saved simulated people that a partner's text names: as a whole, or in a setting such as `person=PATH`."""

import hashlib
from pathlib import Path

from hcai_agents.models.folder import fits_file
from hcai_agents.policy.network import ABOUT
from hcai_envs.registry import is_path


def fits_in(task: str, partner: str) -> list[Path]:
    return [file for path in _paths_in(task, partner) if (file := fits_file(path))]


def with_fits_located(task: str, partner: str, folder: Path) -> str:
    """The partner's text, with the whole path of any fits in `folder` that its settings name."""

    def located(setting: str) -> str:
        key, _, value = setting.partition("=")
        names_fits = is_path(task, value, folder) and fits_file(folder / value)
        return f"{key}={(folder / value).resolve()}" if names_fits else setting

    name, *settings = partner.split(":")
    return ":".join([name, *map(located, settings)])


def population_of(task: str, partner: str) -> str:
    """A short name that depends only on the content of a user's fits or trained partner. A shipped one has none."""
    folders = (path if path.is_dir() else path.parent for path in _paths_in(task, partner) if not fits_file(path))
    files = [*fits_in(task, partner), *(folder / ABOUT for folder in folders if (folder / ABOUT).is_file())]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:8] if files else ""


def _paths_in(task: str, partner: str) -> list[Path]:
    if is_path(task, partner):
        return [Path(partner)]
    values = (setting.partition("=")[2] for setting in partner.split(":")[1:])
    return [Path(value) for value in values if is_path(task, value) and Path(value).exists()]
