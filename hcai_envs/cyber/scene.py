"""One game as a seat may see it, in plain values: what both the picture and the text show."""

from itertools import compress
from typing import NamedTuple

from hcai_envs.cyber import observe
from hcai_envs.cyber.network import HOSTS, SUBNETS

COLUMNS = ("Subnet", "Host", "Activity", "Compromised")
ROW_ORDER = sorted(range(len(HOSTS)), key=lambda host: SUBNETS.index(HOSTS[host].subnet))


class Line(NamedTuple):
    """Of the host table."""

    subnet: str
    host: str
    activity: int
    compromised: int
    truth: str  # the attacker's real access; only a spectator is told
    decoys: int = 0  # only live play fills it in
    out_of_sight: bool = False
    own_flag: bool = False
    partners_flag: bool = False

    @property
    def flagged_by(self) -> str:
        return ("", "You", "Partner", "Both")[self.own_flag + 2 * self.partners_flag]

    def cells(self) -> tuple[str, ...]:
        if self.out_of_sight:
            return self.subnet, self.host, observe.UNSEEN, observe.UNSEEN
        return self.subnet, self.host, observe.ACTIVITY_NAMES[self.activity], observe.COMPROMISE_NAMES[self.compromised]


class Scene(NamedTuple):
    lines: tuple[Line, ...]
    rounds_played: int
    horizon: int
    loss: float
    last_loss: float
    spoken: tuple[tuple[str, str], ...]  # what each seat intends or, between reviews, last did
    spectator: bool
    flags: bool = False  # whether the game has them

    @property
    def status(self) -> str:
        return f"Round {min(self.rounds_played + 1, self.horizon)} of {self.horizon}"

    @property
    def loss_so_far(self) -> str:
        return f"{self.loss:.1f}  (+{self.last_loss:.1f})" if self.last_loss > 0 else f"{self.loss:.1f}"

    def text(self) -> str:
        rows = [(*COLUMNS, "Flag", "Attacker"), *((*line.cells(), line.flagged_by, line.truth) for line in self.lines)]
        shown = [True] * len(COLUMNS) + [self.flags, self.spectator]
        table = ["".join(f"{cell:<13}" for cell in compress(row, shown)).rstrip() for row in rows]
        said = [f"{who}: {action}" for who, action in self.spoken]
        return "\n".join([f"{self.status}, loss {self.loss:.1f}", *table, *said])
