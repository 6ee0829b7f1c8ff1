"""Options by role: `{ person = A, ai = B }` gives each seat the value of whoever sits in it."""

from collections.abc import Collection, Mapping
from typing import Any

from hcai_envs import InputError, Options
from hcai_envs.errors import unknown

ROLES = ("person", "ai")


def is_by_role(value: Any) -> bool:
    return isinstance(value, dict) and bool(value) and all(key in ROLES for key in value)


def changed(options: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A change by role, which may be written as `name.role`, leaves the other role's value as it was."""
    result = dict(options)
    for key, change in changes.items():
        name, dot, role = key.partition(".")
        value = {role: change} if dot else change
        if name in result and is_by_role(value):
            before = result[name]
            value = (before if isinstance(before, dict) else dict.fromkeys(ROLES, before)) | value
        result[name] = value
    return result


def dotted(options: Mapping[str, Any]) -> dict[str, Any]:
    """With each value by role under a key of its own, `name.role`."""
    flat: dict[str, Any] = {}
    for name, value in options.items():
        flat |= {f"{name}.{role}": own for role, own in value.items()} if is_by_role(value) else {name: value}
    return flat


class RoleOptions:
    """A game whose options may be given by role. A role that is left out keeps the option's default.

    Attributes:
        person: The options with the person's values in every seat.
        ai: The same with the AI's.
    """

    def __init__(self, kind: type[Options], given: Mapping[str, Any]) -> None:
        given = changed({}, given)
        self._kind = kind
        self._tables = {name: value for name, value in given.items() if _is_table(kind, name, value)}
        self._shared = {name: value for name, value in given.items() if name not in self._tables}
        self.person = self._of_role("person")
        self.ai = self._of_role("ai") if self._tables else self.person

    def seated(self, people: Collection[int], seats: int) -> Options:
        """With people in these seats, and AIs in the others."""
        holders = [self.person if seat in people else self.ai for seat in range(seats)]
        if all(one is holders[0] for one in holders):
            return holders[0] if holders else self.ai
        values = {name: [one.of_seat(name, 0) for one in holders] for name in self._tables}
        return self._kind.parse(self._shared | values)

    def require_no_lists(self) -> None:
        """Where players change seats, or play alone, a value that belongs to a seat would go to the wrong one."""
        for name in unequal_seats(self.person):
            raise InputError(
                f"{name} differs between seats, which does not say whose values they are. Give it by role: "
                f"{name} = {{ person = ..., ai = ... }}, or --set {name}.person=... --set {name}.ai=..."
            )

    def require_a_difference(self, swept: Collection[str]) -> None:
        """Giving the person what everybody has by default is surely meant to deny it to the AI."""
        for name, table in self._tables.items():
            is_usual = getattr(self.person, name) == getattr(self.ai, name)
            if is_usual and "ai" not in table and f"{name}.person" not in swept and name not in swept:
                raise InputError(f"{name}.person is the default, which the AI then has too. Give {name}.ai as well.")

    def _of_role(self, role: str) -> Options:
        own = {name: table[role] for name, table in self._tables.items() if role in table}
        options = self._kind.parse(self._shared | own)
        for name in (name for name in unequal_seats(options) if name in own):
            raise InputError(f"{name}.{role} takes the value of one seat, not a list with one for each.")
        return options


def _is_table(kind: type[Options], name: str, value: Any) -> bool:
    if name in kind.per_seat and isinstance(value, dict):
        for role in (role for role in value if role not in ROLES):
            raise unknown(f"role in {name}", role, ROLES)
        return True
    if name in kind.model_fields and is_by_role(value):
        others = f" These have a value for each role: {', '.join(kind.per_seat)}." if kind.per_seat else ""
        raise InputError(f"{name} cannot be given by role. Give it one value.{others}")
    return False


def unequal_seats(options: Options) -> list[str]:
    """The options in which the seats differ."""
    return [name for name in options.per_seat if len(getattr(options, name)) > 1]


def seat_values(options: Options, seat: int) -> dict[str, Any]:
    return {name: options.of_seat(name, seat) for name in options.per_seat}


def people_first(options: Options, people: Collection[int]) -> Options:
    """One form for all the seat orders of a team, in which each player keeps their values."""
    if not (unequal := unequal_seats(options)):
        return options
    seats = range(len(getattr(options, unequal[0])))
    return options.reseated(sorted(seats, key=lambda seat: (seat not in people, repr(seat_values(options, seat)))))


def differences(one: Options, other: Options) -> list[str]:
    """The keys in which two games differ. A dial that is off has no key."""
    ours, theirs = one.game(), other.game()
    return [key for key in ours | theirs if ours.get(key) != theirs.get(key)]
