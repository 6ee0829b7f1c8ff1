"""The cyber games at the keyboard: choose an action and a host, then confirm."""

from collections.abc import Mapping
from typing import Any

from hcai_bench.live.controls import TurnControls
from hcai_bench.window.page import ENTER, WIDTH, Page, key_of
from hcai_envs import drawing as kit
from hcai_envs.cyber import render
from hcai_envs.cyber.actions import APPROVE, NO_HOST, TEAM_HOST
from hcai_envs.cyber.network import HOST_NAMES
from hcai_envs.cyber.scene import Scene
from hcai_envs.cyber.task import BoardGame
from hcai_envs.cyber.team_rules import AI, INTEND, PERSON, REVIEW

_BOARD = (0, 32, WIDTH, 520)
_EFFECTS = {
    "Sleep": "does nothing.",
    "Monitor": "only watches, and is free.",
    "Analyse": "searches a host for the attacker's files, and is free.",
    "Remove": "is free, and can throw out an attacker who has only User access.",
    "Restore": "wipes a host clean, whatever the attacker's access. It costs 1.",
    "Misinform": "sets a decoy on a host, which can make an attack on it fail. It costs 0.5.",
    "Decoy": "opens a fake service, on which an attack fails. It is free, but not every decoy fits every host.",
}
_STORY = (
    "An attacker starts on User0, and breaks into one host after another to reach the key server, Op_Server0. Keep "
    "your loss low for {rounds} rounds. In each round you lose 0.1 for every computer and 1 for every server where "
    "the attacker has Privileged access, and 10 while it disrupts the key server.\n\n"
    "The table shows signs of the attacker, but can miss some. A Scan is a look at a host{green}; an Exploit is a "
    "break-in. In each round, choose one action:\n"
)


class Cage2Controls(TurnControls[BoardGame]):
    """One defender, whom nobody reviews."""

    title = "Defend the network"
    explained: tuple[str, ...] = ("Monitor", "Analyse", "Remove", "Restore", "Decoy")

    def __init__(self, batch: BoardGame, people: Mapping[int, str]) -> None:
        super().__init__(batch, people)
        self._names = batch.action_names[0]
        kinds = dict.fromkeys(name.partition(" ")[0] for name in self._names if name != "Approve")
        self._kinds = sorted(kinds, key=lambda kind: kind.startswith("Decoy"))
        self._kind: str | None = None
        self._host: int | None = None

    def goal(self) -> str:
        options = self.batch.options
        story = _STORY.format(rounds=options.horizon, green=", perhaps by an ordinary user" * options.green)
        return story + "\n".join(f"- {kind} {_EFFECTS[kind]}" for kind in self.explained)

    def keys(self) -> str:
        return "Click an action and a host, or use the arrow keys. Enter confirms."

    def draw(self, page: Page, seat: int, asking: bool) -> None:
        marks = self._marks() | ({} if self._host is None else {self._host: kit.WHITE})
        area = page.area(_BOARD)
        places = render.draw(area, Scene.of(self.batch, 0, seat), marks)
        if not asking:
            page.write("Your partner is thinking...", (WIDTH / 2, 630), 32, kit.MUTED)
            return
        for host, rects in enumerate(places):
            for rect in rects:
                page.hotspot(rect.move(area.get_abs_offset()), ("host", host))
        self._draw_prompt(page, seat)
        self._draw_kinds(page)
        ready = self._chosen() in self._names
        label = self._confirmation() if ready else "Choose a host" if self._kind else "Choose an action"
        page.button(label, (960, 608, 296, 72), "confirm", ENTER, lit=True, enabled=ready, size=27)
        if self._kind:
            effect = _EFFECTS["Decoy" if self._kind.startswith("Decoy") else self._kind]
            page.write(f"{self._kind} {effect}", (28, 700), 24, kit.WHITE, "midleft")
        else:
            page.write(self.keys(), (28, 700), 24, kit.MUTED, "midleft")

    def respond(self, seat: int, press: Any) -> int | None:
        match key_of(press) or press:
            case "confirm" | "approve":
                action = APPROVE if press == "approve" else self._names.index(self._chosen())
                self._kind = self._host = None
                return action
            case ("host", host):
                self._host = host
            case ("kind", kind):
                self._kind = kind
            case "up" | "down" as key:
                self._host = _neighbour(render.ROW_ORDER, self._host, key == "down")
            case "left" | "right" as key:
                self._kind = _neighbour(self._kinds, self._kind, key == "right")
        return None

    def draw_ending(self, page: Page) -> None:
        render.draw(page.area((0, 32, WIDTH, 584)), Scene.of(self.batch, 0, min(self.people)))

    def outcome(self) -> str:
        return f"The attack is over. Your loss was {abs(self.batch.ledger.score[0]):.1f}; lower is better."

    def _chosen(self) -> str:
        if self._kind is None or self._kind in self._names or self._host is None:
            return self._kind or ""
        return f"{self._kind} {HOST_NAMES[self._host]}"

    def _confirmation(self) -> str:
        return self._chosen()

    def _marks(self) -> dict[int, kit.Colour]:
        return {}

    def _draw_prompt(self, page: Page, seat: int) -> None:
        who = f"{self.people[seat]}: " * (len(self.people) > 1)
        page.write(f"{who}What will you do in this round?", (28, 577), 30, anchor="midleft")

    def _draw_kinds(self, page: Page) -> None:
        decoys = [kind for kind in self._kinds if kind.startswith("Decoy")]
        others = [kind for kind in self._kinds if kind not in decoys]
        width, height, size = 924 / len(others), *((36, 26) if decoys else (72, 30))
        for number, kind in enumerate(others):
            box = 24 + number * width, 608, width - 6, height
            page.button(kind, box, ("kind", kind), str(number + 1), lit=kind == self._kind, size=size)
        if decoys:
            page.write("Decoys", (28, 666), 24, kit.MUTED, "midleft")
        for number, kind in enumerate(decoys):
            box = 100 + number * 106, 650, 100, 30
            page.button(
                kind.removeprefix("Decoy").removesuffix("SMPT"), box, ("kind", kind), lit=kind == self._kind, size=22
            )


class CyberControls(Cage2Controls):
    """The team game adds a partner, and the turns in which seat 0 reviews it."""

    explained = ("Monitor", "Remove", "Restore", "Misinform")

    def goal(self) -> str:
        if self.batch.seats == 1:
            return super().goal()
        team = "\n\nYour partner also acts in each round, and you share the loss."
        if self.batch.options.approval:
            reviewer, reviewed = ("you", "your partner") if PERSON in self.people else ("your partner", "you")
            if len(self.people) > 1:
                reviewer, reviewed = self.people.values()
            team += (
                f" A Restore or Misinform by {reviewed}, or a plan for a host that you both chose, is first put to "
                f"{reviewer}, to approve or replace."
            )
        return super().goal() + team

    def _marks(self) -> dict[int, kit.Colour]:
        host = int(TEAM_HOST[self.batch.talk.intended[0, AI]])
        return {} if host == NO_HOST else {host: kit.YELLOW}

    def _confirmation(self) -> str:
        phase = self.batch.talk.phase[0]
        return self._chosen() if phase == INTEND else f"{'Partner' if phase == REVIEW else 'You'}: {self._chosen()}"

    def _draw_prompt(self, page: Page, seat: int) -> None:
        phase, intended = self.batch.talk.phase[0], self.batch.talk.intended[0]
        if phase == INTEND:
            super()._draw_prompt(page, seat)
            return
        yours, theirs = self._names[intended[PERSON]], self._names[intended[AI]]
        if phase == REVIEW:
            prompt, label = f"Your partner wants to {theirs}. Approve, or choose another action for them.", "Approve"
        else:
            host = HOST_NAMES[TEAM_HOST[intended[AI]]]
            prompt, label = (
                f"You both aim at {host}. Keep your {yours.split()[0]}, or choose another action.",
                "Keep mine",
            )
        page.panel((24, 552, 918, 48), kit.YELLOW, 10)
        who = f"{self.people[seat]}: " * (len(self.people) > 1)
        page.write(who + prompt, (40, 577), 29, kit.INK, "midleft", 890)
        page.button(label, (960, 552, 296, 48), "approve", "a", lit=True)


def _neighbour(items: list[Any], item: Any, forward: bool) -> Any:
    """The next item, round and round. From none, the first or the last."""
    if item is None:
        return items[0 if forward else -1]
    return items[(items.index(item) + (1 if forward else -1)) % len(items)]
