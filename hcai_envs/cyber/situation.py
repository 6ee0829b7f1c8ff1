"""What a defender sees, as the columns of an export."""

import numpy as np

from hcai_envs.cyber.network import HOST_NAMES
from hcai_envs.cyber.observe import ACTIVITY_NAMES, COMPROMISE_NAMES, UNSEEN, Sight
from hcai_envs.cyber.team_rules import INTEND, PHASE_NAMES
from hcai_envs.ledger import Ledger

_ACTIVITIES = np.array(["Quiet", *ACTIVITY_NAMES[1:]], object)  # pandas would read "None" as a missing value


def situation_of(sight: Sight, ledger: Ledger, action_names: tuple[str, ...], seat: int) -> dict[str, np.ndarray]:
    columns = {"phase": np.array(PHASE_NAMES, object)[sight.phase], "loss": np.abs(ledger.score).round(10)}
    if ledger.to_act.shape[1] > 1:
        names = np.array(action_names, object)
        for who, other in (("self", seat), ("partner", 1 - seat)):
            columns[f"{who}_intends"] = np.where(sight.phase != INTEND, names[sight.intended[:, other]], "")
            columns[f"{who}_did"] = np.where(sight.round > 0, names[sight.done[:, other]], "")
    activity = _ACTIVITIES[sight.activity]
    compromised = np.array(COMPROMISE_NAMES, object)[sight.compromised]
    if sight.out_of_sight is not None:
        activity[sight.out_of_sight] = compromised[sight.out_of_sight] = UNSEEN
    for number, host in enumerate(HOST_NAMES):
        columns |= {f"{host}_activity": activity[:, number], f"{host}_compromised": compromised[:, number]}
    if sight.flags is not None:
        for who, other in (("self", seat), ("partner", 1 - seat)):
            columns |= {f"{host}_{who}_flag": sight.flags[:, other, number] for number, host in enumerate(HOST_NAMES)}
    return columns
