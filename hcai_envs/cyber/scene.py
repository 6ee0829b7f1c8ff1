"""One game as a seat may see it, in plain values: what both the picture and the text show."""

from typing import NamedTuple, Self

from hcai_envs.cyber import observe
from hcai_envs.cyber.network import HOSTS
from hcai_envs.cyber.task import BoardGame
from hcai_envs.cyber.team_rules import INTEND


class Line(NamedTuple):
    """Of the host table."""

    subnet: str
    host: str
    activity: int
    compromised: int
    truth: str  # the attacker's real access; only a spectator is told

    def cells(self) -> tuple[str, ...]:
        return self.subnet, self.host, observe.ACTIVITY_NAMES[self.activity], observe.COMPROMISE_NAMES[self.compromised]


class Scene(NamedTuple):
    lines: list[Line]
    rounds_played: int
    horizon: int
    loss: float
    last_loss: float
    spoken: dict[str, str]  # what each seat intends or, between reviews, last did
    spectator: bool

    @classmethod
    def of(cls, batch: BoardGame, row: int, seat: int) -> Self:
        row, spectator = batch.checked_row(row), batch.options.spectator
        sight = observe.Sight(*(field[row] for field in batch.view("sight", seat)))
        truth = [""] * len(HOSTS)
        if spectator:
            board = batch.boards[row]
            levels = observe.members(board["removable"] | board["hidden"]) | 2 * observe.members(board["privileged"])
            truth = [("", "User", "Privileged", "Privileged")[level] for level in levels]
        reviewing = sight.phase != INTEND
        labels = ("You intend", "Partner intends") if reviewing else ("You did", "Partner did")
        actions = sight.intended if reviewing else sight.done
        names = batch.action_names[seat]
        spoken = {
            labels[other != seat]: names[actions[other]]
            for other in range(batch.seats)
            if batch.seats > 1 and (sight.round or sight.phase)
        }
        lines = [
            Line(host.subnet, host.name, activity, compromised, access)
            for host, activity, compromised, access in zip(
                HOSTS, sight.activity.tolist(), sight.compromised.tolist(), truth, strict=True
            )
        ]
        losses = abs(float(batch.ledger.score[row])), abs(float(batch.ledger.reward[row, seat]))
        return cls(lines, int(sight.round), batch.options.horizon, *losses, spoken, spectator)

    @property
    def status(self) -> str:
        return f"Round {min(self.rounds_played + 1, self.horizon)} of {self.horizon}"

    def text(self) -> str:
        rows = [("Subnet", "Host", "Activity", "Compromised", "Attacker" * self.spectator)]
        table = [
            "".join(f"{cell:<13}" for cell in row).rstrip()
            for row in rows + [(*line.cells(), line.truth) for line in self.lines]
        ]
        said = [f"{who}: {action}" for who, action in self.spoken.items()]
        return "\n".join([f"{self.status}, loss {self.loss:.1f}", *table, *said])
