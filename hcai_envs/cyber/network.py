"""The network of CAGE Challenge 2 (Scenario2) as tables, and the bit masks that the rules read from them.

A set of hosts, subnets or ports is an integer with a bit for each.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np


class Host(NamedTuple):
    name: str
    subnet: str
    windows: bool
    value: float  # lost in each step that the attacker is privileged here
    ports: dict[int, str]  # what an exploit there yields: priv, user, ssh, locked or inert
    reveals: tuple[str, ...] = ()  # the subnets and hosts that escalating here shows the attacker


class Decoy(NamedTuple):
    name: str
    port: int
    windows: bool | None  # the system that it needs, if any
    needs_free: int  # the port that must have no listener


SUBNETS = ("User", "Enterprise", "Operational")
_SSH = {22: "ssh"}
_SERVER = _SSH | {80: "user", 135: "inert", 139: "inert", 443: "user", 445: "inert", 3389: "priv"}
_WEB = {25: "priv", 80: "user", 443: "user"}
HOSTS = (
    Host("Defender", "Enterprise", False, 0.1, {22: "locked", 53: "inert", 68: "inert"}),
    Host("Enterprise0", "Enterprise", False, 1, _SSH, ("Enterprise",)),
    Host("Enterprise1", "Enterprise", True, 1, _SERVER, ("Enterprise",)),
    Host("Enterprise2", "Enterprise", True, 1, _SERVER, ("Enterprise", "Op_Server0")),
    Host("Op_Host0", "Operational", False, 0.1, _SSH, ("Operational",)),
    Host("Op_Host1", "Operational", False, 0.1, _SSH, ("Operational",)),
    Host("Op_Host2", "Operational", False, 0.1, _SSH, ("Operational",)),
    Host("Op_Server0", "Operational", False, 1, _SSH, ("Operational",)),
    Host("User0", "User", True, 0, _SSH | {21: "priv"}),
    Host("User1", "User", True, 0.1, _SSH | {21: "priv"}, ("Enterprise1",)),
    Host("User2", "User", True, 0.1, {135: "inert", 139: "priv", 445: "inert", 3389: "user"}, ("Enterprise1",)),
    Host("User3", "User", False, 0.1, _WEB | {3389: "inert"}, ("Enterprise0",)),
    Host("User4", "User", False, 0.1, _WEB | _SSH | {3390: "priv"}, ("Enterprise0",)),
)
DECOYS = (
    Decoy("DecoyApache", 80, None, 80),
    Decoy("DecoyFemitter", 21, True, 21),
    Decoy("DecoyHarakaSMPT", 25, False, 25),
    Decoy("DecoySmss", 139, True, 139),
    Decoy("DecoySSHD", 22, None, 22),
    Decoy("DecoySvchost", 3389, True, 3389),
    Decoy("DecoyTomcat", 443, None, 443),
    Decoy("DecoyVsftpd", 80, False, 21),  # CybORG checks one port and opens another
)
EXPLOITED_PORTS = (21, 25, 3390, 443, 80, 139, 3389, 22)  # in the attacker's order of preference
PORTS = (*EXPLOITED_PORTS, 53, 68, 135, 445)
HOST_NAMES = tuple(host.name for host in HOSTS)
HOST_COUNT = len(HOSTS)


def _mask(names: Iterable[object], among: tuple[object, ...]) -> int:
    return sum(1 << among.index(name) for name in names if name in among)


def hosts(*names: str) -> int:
    return _mask(names, HOST_NAMES)


def hosts_in(subnets: Iterable[str]) -> int:
    return hosts(*(host.name for subnet in subnets for host in HOSTS if host.subnet == subnet))


def ports(*numbers: int) -> int:
    return _mask(numbers, PORTS)


def _ports_that_yield(*kinds: str) -> np.ndarray:
    return np.array([ports(*(port for port, kind in host.ports.items() if kind in kinds)) for host in HOSTS])


FOOTHOLD, CROWN, STEPPING_STONE = map(HOST_NAMES.index, ("User0", "Op_Server0", "Enterprise2"))
USER, ENTERPRISE, OPERATIONAL = range(3)
SUBNET_HOSTS = np.array([hosts_in([name]) for name in SUBNETS])
GATEWAYS = hosts("Enterprise0", "Enterprise1", "Enterprise2")  # access to one opens the Operational subnet
GREEN_TARGETS = GATEWAYS | int(SUBNET_HOSTS[USER])
REVEALED_HOSTS = np.array([hosts(*host.reveals) for host in HOSTS])
REVEALED_SUBNETS = np.array([_mask(host.reveals, SUBNETS) for host in HOSTS])

OPEN_PORTS = _ports_that_yield("priv", "user", "ssh", "locked", "inert")
PRIV_PORTS, USER_PORTS, SSH_PORTS, LOCKED_PORTS = map(_ports_that_yield, ("priv", "user", "ssh", "locked"))
ALL_PORTS = ports(*PORTS)
EXPLOITABLE, SSH_PORT, SQL_PORT, WEB_PORTS = ports(*EXPLOITED_PORTS), ports(22), ports(3390), ports(80, 443)
MISINFORM_DECOYS, MISINFORM_INERT = ports(22, 80, 443), ports(139, 3389)
DECOY_PORT = np.array([ports(decoy.port) for decoy in DECOYS])
DECOY_BLOCKER = np.array([ports(decoy.needs_free) for decoy in DECOYS])
DECOY_HOSTS = np.array([hosts(*(h.name for h in HOSTS if decoy.windows in (None, h.windows))) for decoy in DECOYS])

_MEMBERS = np.arange(1 << HOST_COUNT)[:, None] >> np.arange(HOST_COUNT) & 1
TENTHS_LOST = (_MEMBERS @ [round(10 * host.value) for host in HOSTS]).astype(np.int16)  # by set of hosts
