"""How long people are waited for, and who has kept the others in a room waiting for too long."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from time import monotonic

from hcai_bench.web.messages import Hold
from hcai_bench.web.visitor import Visitor

ABSENCES = 5  # of the longest kind: as long as all of one person's absences may last together


@dataclass(frozen=True)
class Patience:
    """In seconds."""

    countdown: float = 3  # before a real-time game starts or goes on
    reconnect: float = 60  # for someone whose partner is still there
    turn: float = 180  # for an answer or an AI's move that somebody is waiting for
    confirm: float = 15  # that one is there, when a partner has been found
    partner: float = 300  # in the waiting room
    idle: float = 1800  # after which a room in which nothing happens is closed, until its people come back


class Stopped(Exception):
    """A room cannot go on. If nobody is to blame, it may be opened again."""

    def __init__(self, leavers: Collection[Visitor] = ()) -> None:
        self.leavers = leavers


class Watch:
    """Keeps the deadlines of one room, and shows them to its people."""

    def __init__(self, visitors: Sequence[Visitor], patience: Patience) -> None:
        self.visitors, self.patience = visitors, patience
        self.moved_at = monotonic()
        self._absent_since: dict[Visitor, float] = {}
        self._allowance = dict.fromkeys(visitors, ABSENCES * patience.reconnect)

    def check(self, absent: Collection[Visitor], asked: Collection[Visitor] = ()) -> float:
        """Raise `Stopped` if a deadline has passed, and otherwise return when to check again."""
        now = monotonic()
        for visitor in self._absent_since.keys() - absent:
            self._allowance[visitor] -= now - self._absent_since.pop(visitor)
            self.moved_at = now
        if absent and len(self.visitors) > 1:
            return self._check_absent(absent, now)
        if 0 < len(asked) < len(self.visitors):
            return self._check_slow(asked, now)
        if now >= (deadline := self.moved_at + self.patience.idle):
            raise Stopped
        for visitor in self.visitors:
            paused = visitor in absent and visitor.connection
            visitor.hold(Hold("The game is paused.", blocking=True) if paused else None)
        return deadline

    def charge(self, visitors: Collection[Visitor], seconds: float) -> None:
        """For time that these people have cost the others. Breaking off one countdown after another is leaving."""
        for visitor in visitors:
            self._allowance[visitor] -= seconds
        spent = [visitor for visitor in visitors if self._allowance[visitor] < 0]
        if spent and len(spent) < len(self.visitors):
            raise Stopped(spent)

    def _check_absent(self, absent: Collection[Visitor], now: float) -> float:
        limit = self.patience.reconnect
        since = {visitor: self._absent_since.setdefault(visitor, now) for visitor in absent}
        deadlines = {visitor: since[visitor] + min(limit, self._allowance[visitor]) for visitor in absent}
        if now >= (deadline := min(deadlines.values())):
            # If all went at about the same time, the fault is more likely the server's network than theirs.
            leavers = [visitor for visitor in absent if deadlines[visitor] <= deadline + limit / 3]
            raise Stopped(leavers if len(leavers) < len(self.visitors) else ())
        for visitor in self.visitors:
            theirs = "Your partner is away. If they stay away, the study ends, which will not count against you."
            own = "Your partner is waiting. Go on in time, or the study ends for you."
            visitor.hold(Hold(own if visitor in absent else theirs, deadline, blocking=True))
        return deadline

    def _check_slow(self, asked: Collection[Visitor], now: float) -> float:
        deadline = self.moved_at + self.patience.turn
        if now >= deadline:
            raise Stopped(asked)
        warning = deadline - self.patience.turn / 2
        for visitor in self.visitors:
            theirs = "If your partner does not answer in time, the study ends, which will not count against you."
            own = "Your partner is waiting. Answer in time, or the study ends for you."
            visitor.hold(Hold(own if visitor in asked else theirs, deadline) if now >= warning else None)
        return deadline if now >= warning else warning
