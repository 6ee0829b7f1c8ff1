"""One game as a seat may see it, in plain values: what both the picture and the text show."""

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

    def cells(self) -> tuple[str, ...]:
        return self.subnet, self.host, observe.ACTIVITY_NAMES[self.activity], observe.COMPROMISE_NAMES[self.compromised]


class Scene(NamedTuple):
    lines: tuple[Line, ...]
    rounds_played: int
    horizon: int
    loss: float
    last_loss: float
    spoken: tuple[tuple[str, str], ...]  # what each seat intends or, between reviews, last did
    spectator: bool

    @property
    def status(self) -> str:
        return f"Round {min(self.rounds_played + 1, self.horizon)} of {self.horizon}"

    @property
    def loss_so_far(self) -> str:
        return f"{self.loss:.1f}  (+{self.last_loss:.1f})" if self.last_loss > 0 else f"{self.loss:.1f}"

    def text(self) -> str:
        rows = [(*COLUMNS, "Attacker" if self.spectator else "")]
        table = [
            "".join(f"{cell:<13}" for cell in row).rstrip()
            for row in rows + [(*line.cells(), line.truth) for line in self.lines]
        ]
        said = [f"{who}: {action}" for who, action in self.spoken]
        return "\n".join([f"{self.status}, loss {self.loss:.1f}", *table, *said])
