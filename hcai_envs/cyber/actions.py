"""The defenders' action ids in both games."""

import numpy as np

from hcai_envs.cyber.network import DECOYS, HOST_NAMES
from hcai_envs.errors import InputError, unknown

MONITOR, REMOVE, RESTORE, MISINFORM, ANALYSE, FIRST_DECOY = range(6)
KIND_NAMES = ("Monitor", "Remove", "Restore", "Misinform", "Analyse", *(decoy.name for decoy in DECOYS))
NO_HOST = -1


def _on_every_host(*kinds: str) -> tuple[str, ...]:
    return tuple(f"{kind} {host}" for kind in kinds for host in HOST_NAMES)


def _decoded(names: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The kind and the host of each action. One without a host does nothing to the board, and nor does a Flag."""
    parts = [name.partition(" ") if name not in FLAG_NAMES else ("", "", "") for name in names]
    kinds = [KIND_NAMES.index(kind) if host else MONITOR for kind, _, host in parts]
    return np.array(kinds), np.array([HOST_NAMES.index(host) if host else NO_HOST for *_, host in parts])


FLAG_NAMES = _on_every_host("Flag")  # only a game with the option `flags` has these
NAMES = {
    "cage2": ("Sleep", "Monitor", *_on_every_host("Analyse", "Remove", *KIND_NAMES[FIRST_DECOY:], "Restore")),
    "cyber": ("Monitor", *_on_every_host("Remove", "Restore", "Misinform"), "Approve", *FLAG_NAMES),
}
CAGE2_KIND, CAGE2_HOST = _decoded(NAMES["cage2"])
TEAM_KIND, TEAM_HOST = _decoded(NAMES["cyber"])
APPROVE = NAMES["cyber"].index("Approve")
FIRST_FLAG = APPROVE + 1


def action_id(task: str, action: str, host: str | None = None) -> int:
    """For example `action_id("cage2", "Restore", "Op_Server0")`, in any letter case."""
    if task not in NAMES:
        raise unknown("cyber task", task, NAMES)
    names = [name.lower() for name in NAMES[task]]
    kinds = dict.fromkeys(name.partition(" ")[0] for name in NAMES[task])
    if str(action).lower() not in map(str.lower, kinds):
        raise unknown("action", action, kinds)
    if action.lower() in names:
        if host is not None:
            raise InputError(f"{action} takes no host.")
        return names.index(action.lower())
    if f"{action} {host}".lower() not in names:
        raise unknown("host", host, HOST_NAMES)
    return names.index(f"{action} {host}".lower())
