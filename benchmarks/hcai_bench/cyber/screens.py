"""The cyber games' screens: choose an action and a host, then confirm."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from hcai_bench.cyber.guide import FIRST_OVERLAP, FIRST_REVIEW, round_guide
from hcai_bench.cyber.sensors import about_sensors
from hcai_bench.live.controls import TurnControls
from hcai_bench.live.inputs import Choice, Entry, Form, Option, Pick, Prompt
from hcai_bench.live.views import Cell, Colour, Drawing, Fact, Row, Table, View, sentence_case
from hcai_envs import InputError
from hcai_envs.cyber.actions import APPROVE, NO_HOST, TEAM_HOST
from hcai_envs.cyber.network import HOST_NAMES, OPEN_PORTS
from hcai_envs.cyber.public import FLAG_ROUNDS
from hcai_envs.cyber.rules import IMPACT_COST, MISINFORM_COST, RESTORE_COST
from hcai_envs.cyber.scene import COLUMNS, ROW_ORDER, Line, Scene
from hcai_envs.cyber.task import BoardGame
from hcai_envs.cyber.team_rules import AI, INTEND, PERSON, REVIEW

_HOSTS = [HOST_NAMES[host] for host in ROW_ORDER]
_COLOURS: dict[str, Colour] = {
    "Scan": "blue",
    "Exploit": "orange",
    "Unknown": "purple",
    "User": "yellow",
    "Privileged": "red",
}
_COSTS = {"Restore": RESTORE_COST / 10, "Misinform": MISINFORM_COST / 10}  # all else is free
_EFFECTS = {
    "Sleep": "does nothing.",
    "Monitor": "only watches, and is free.",
    "Analyse": "searches a host for the attacker's files, and is free.",
    "Remove": "is free, and can throw out an attacker who has only User access.",
    "Restore": f"clears a host of the attacker, whatever its access, and of decoys. It costs {_COSTS['Restore']:g}.",
    "Misinform": f"sets a decoy on a host, which can make an attack on it fail. It costs {_COSTS['Misinform']:g}.",
    "Flag": f"marks a host on the other defender's table for {FLAG_ROUNDS} rounds, or until a Remove or Restore there.",
    "Decoy": "opens a fake service, on which an attack fails. It is free, but not every decoy fits every host.",
}
_MAP = (
    "A map of three subnets in a chain: User, with the attacker's base User0; Enterprise, with Defender; and "
    "Operational, with the key server Op_Server0."
)
_STORY = (
    "An attacker starts on User0, and breaks into one host after another to reach the key server, Op_Server0. Keep "
    "your loss low for {rounds} rounds. In each round you lose 0.1 for every computer and 1 for every server where "
    "the attacker has Privileged access, and {impact:g} while it disrupts the key server.\n\n"
    "The table shows signs of the attacker, but can miss some. A Scan is a look at a host{green}; an Exploit is a "
    "break-in. In each round, choose one action:\n"
)


class Cage2Controls(TurnControls[BoardGame]):
    """One defender, whom nobody reviews."""

    title = "Defend the network"

    @property
    def private(self) -> bool:
        return False

    @property
    def explained(self) -> tuple[str, ...]:
        return "Monitor", "Analyse", "Remove", "Restore", "Decoy"

    def goal(self) -> str:
        options = self.batch.options
        green = ", perhaps by an ordinary user" if options.green else ""
        story = _STORY.format(rounds=options.horizon, impact=IMPACT_COST / 10, green=green)
        return story + "\n".join(f"- {kind} {_EFFECTS[kind]}" for kind in self.explained)

    def keys(self) -> str:
        return "Click an action and a host, or choose them with the arrow keys. Enter confirms."

    def view(self) -> View:
        scene = self._scene()
        rows = tuple(_row(scene.lines[host], scene.flags) for host in ROW_ORDER)
        columns = (*COLUMNS[1:], "Flag", "Decoys") if scene.flags else (*COLUMNS[1:], "Decoys")
        partner = sentence_case(self.partner_name)
        return View(
            title=scene.status,
            score=Fact(label="Loss", value=scene.loss_so_far),
            facts=tuple(Fact(label=who.replace("Partner", partner), value=action) for who, action in scene.spoken),
            tables=(Table(columns=columns, rows=rows),),
            picture=Drawing(painter="cyber", scene=scene, description=_describe(scene)),
            marked=self._marked(),
        )

    def prompt(self) -> Prompt:
        guide = round_guide(int(self.batch.ledger.round[self.row]), "Flag" in self.explained) if self.guided else ""
        return Prompt(text=guide or "What will you do in this round? Costs are in brackets.", form=self._form())

    @classmethod
    def total(cls, scores: Sequence[float]) -> str:
        return f"Total loss {abs(sum(scores)):.1f}"

    def outcome(self) -> str:
        return f"The attack is over. Your loss was {abs(self.batch.ledger.score[self.row]):.1f}; lower is better."

    def require_fair(self) -> None:
        if self.batch.options.spectator:
            raise InputError("The option spectator shows participants where the attacker is. Set it to false.")

    def _scene(self) -> Scene:
        """How many fake ports a host has follows from the defenders' own actions. Which of them work is hidden."""
        scene = self.batch.scene(self.row, self.seat)
        counts = np.bitwise_count(self.batch.boards["ports"][self.row] & ~OPEN_PORTS).tolist()
        lines = (line._replace(decoys=count) for line, count in zip(scene.lines, counts, strict=True))
        return scene._replace(lines=tuple(lines))

    def _marked(self) -> tuple[str, ...]:
        return ()

    def _form(self, whose: str = "") -> Form:
        names, mask = self.batch.action_names[self.seat], self.batch.action_mask(self.seat)
        allowed = range(len(names)) if mask is None else np.flatnonzero(mask[self.row]).tolist()
        return _form_of(tuple((action, names[action]) for action in allowed if names[action] != "Approve"), whose)


class CyberControls(Cage2Controls):
    """The team game adds a partner, and the turns in which seat 0 reviews it."""

    @property
    def private(self) -> bool:
        return self.batch.options.own_sensors

    @property
    def explained(self) -> tuple[str, ...]:
        usual = "Monitor", "Remove", "Restore", "Misinform"
        return (*usual, "Flag") if self.batch.options.can_flag else usual

    def goal(self) -> str:
        partner = self.partner_name
        sensors = about_sensors(self.batch.options, self.seat, partner)
        if self.batch.seats == 1:
            return super().goal() + sensors
        team = f"\n\n{sentence_case(partner)} also acts in each round, and you share the loss."
        if self.batch.options.approval:
            reviewer, reviewed = ("you", partner) if PERSON in self.people else (partner, "you")
            if len(self.people) > 1:
                reviewer, reviewed = self.people.values()
            team += (
                f" A Restore or Misinform by {reviewed}, or a plan for a host that you both chose, is first put to "
                f"{reviewer}, to approve or replace."
            )
        return super().goal() + team + sensors

    def prompt(self) -> Prompt:
        phase, intended = self.batch.talk.phase[self.row], self.batch.talk.intended[self.row]
        if phase == INTEND:
            return super().prompt()
        yours, theirs = (self.batch.action_names[self.seat][intended[seat]] for seat in (PERSON, AI))
        reviewed = self.batch.talk.reviewed[self.row]
        if phase == REVIEW:
            partner = sentence_case(self.partner_name)
            text = f"{partner} wants to {theirs}. Approve, or choose another action in its place."
            label, whose = _priced("Approve", theirs), f"{partner}: " if self.partner_named else "Partner: "
            guide = FIRST_REVIEW if reviewed == 0 else ""
        else:
            host = HOST_NAMES[TEAM_HOST[intended[AI]]]
            text = f"You both aim at {host}. Keep your {yours.split()[0]}, or choose another action."
            label, whose = _priced("Keep mine", yours), "You: "
            guide = FIRST_OVERLAP if reviewed == 1 else ""
        if self.guided and guide:
            text = f"{text} {guide}"
        approve = Choice(label=label, action=APPROVE, keys=("a",))
        return Prompt(text=text, choices=(approve,), form=self._form(whose), urgent=True)

    def _marked(self) -> tuple[str, ...]:
        """An intention is shown only once it is under review."""
        if self.batch.talk.phase[self.row] == INTEND:
            return ()
        host = TEAM_HOST[self.batch.talk.intended[self.row, AI]]
        return () if host == NO_HOST else (HOST_NAMES[host],)


@lru_cache(maxsize=64)
def _form_of(actions: tuple[tuple[int, str], ...], whose: str) -> Form:
    """An action's name is its kind, and then its host if it has one."""
    names = dict(actions)
    kinds = list(dict.fromkeys(name.partition(" ")[0] for name in names.values()))
    kinds.sort(key=lambda kind: kind.startswith("Decoy"))
    entries = []
    for action, name in names.items():
        kind, _, host = name.partition(" ")
        values = kinds.index(kind), _HOSTS.index(host) if host else None
        entries.append(Entry(values=values, action=action, label=whose + name))
    fields = (
        Pick(label="Choose an action", options=tuple(map(_option, kinds))),
        Pick(label="Choose a host", options=tuple(Option(label=host) for host in _HOSTS), in_view=True),
    )
    return Form(fields=fields, entries=tuple(entries))


@lru_cache(maxsize=4096)
def _row(line: Line, flags: bool) -> Row:
    subnet, host, *signs = line.cells()
    cells = (Cell(text=sign, colour=_COLOURS[sign]) if sign in _COLOURS else sign for sign in signs)
    decoys = Cell(text=str(line.decoys), colour="green") if line.decoys else "0"
    flag = Cell(text=line.flagged_by, colour="blue") if line.partners_flag else line.flagged_by or "No"
    return Row(cells=(host, *cells, *([flag] if flags else []), decoys), name=host, group=subnet)


def _describe(scene: Scene) -> str:
    """What the map shows and the table does not."""
    return " ".join([_MAP, *(f"{line.host} is really {line.truth}." for line in scene.lines if line.truth)])


def _priced(label: str, action: str, verb: str = "costs ") -> str:
    cost = _COSTS.get(action.partition(" ")[0])
    return f"{label} ({verb}{cost:g})" if cost else f"{label} (free)"


def _option(kind: str) -> Option:
    if kind.startswith("Decoy"):
        label = kind.removeprefix("Decoy").removesuffix("SMPT")
        return Option(label=label, hint=f"{kind} {_EFFECTS['Decoy']}", group="Free decoys")
    return Option(label=_priced(kind, kind, verb=""), hint=f"{kind} {_EFFECTS[kind]}")
