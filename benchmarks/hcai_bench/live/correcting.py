"""A live game in which a partner plays a person's seat, and the person corrects it (Kelly et al. 2019, HG-DAgger)."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hcai_bench.live.controls import RealTimeControls, TurnControls
from hcai_bench.live.game import QUICK, THOUGHT, LiveGame
from hcai_bench.live.inputs import Choice, Entry, Prompt
from hcai_bench.live.machine import Script
from hcai_bench.live.screens import RealTimeScreen, Reply, Screen, TurnScreen, WaitingScreen
from hcai_bench.live.seats import Background, Person
from hcai_bench.live.views import View
from hcai_envs import InputError, Partner
from hcai_envs.records import Holder

PATIENCE = 6  # steps with no key, after which the partner has a real-time seat back
ACCEPT_KEY, WAIT_KEYS = "space", "xzcvbnm"  # to wait, the first that the task has no use for


class Corrector(Person):
    """A person who watches a partner play their seat.

    Args:
        id: The person's id in the record.
        partner: Anything that names or is a partner.
    """

    def __init__(self, id: str, partner: Any) -> None:
        super().__init__(id)
        self.partner = partner


class CorrectedGame(LiveGame):
    """A `LiveGame` whose only person is a `Corrector`. The partner is asked at every step, whoever plays it."""

    _proposal: int | None = None  # in a game of turns, while the person is asked about it
    _held_for = 0  # in a real-time game, the steps for which the person still has the seat

    def _players(self, seated: list[Person | Background]) -> list[Partner]:
        self._seat = next(iter(self._people))
        corrector = self._given[self._seat]
        if len(self._people) > 1 or not isinstance(corrector, Corrector):
            raise InputError("One person corrects a partner at a time. Give the other seats to partners.")
        self._corrected = self._ais[self._seat] = Background(self.batch.name, corrector.partner)
        self._name = self._corrected.holder.name
        self._holders[self._seat] = Holder(kind="corrected", name=corrector.id, partner=self._name)
        return [self._ais[seat] for seat in range(len(seated))]

    def _rules(self, controls: TurnControls | RealTimeControls) -> str:
        if isinstance(controls, RealTimeControls):
            how = (
                f"Press any of your keys to take over, or hold {self._wait_key(controls).upper()} to make it wait. "
                f"It plays on once you have pressed nothing for {PATIENCE} steps."
            )
        else:
            how = "In each turn, press Space to accept what it proposes, or choose something else."
        return f"**{self._name} plays in your place, and you correct it.** {how}\n\n{super()._rules(controls)}"

    def _reset(self) -> Script[None]:
        self._proposal, self._held_for = None, 0
        for controls in self.controls.values():
            controls.guided = False  # a guide would bury the proposal
        yield from super()._reset()

    def _collect_replies(self) -> Script[Mapping[str, Reply]]:
        [(name, controls)] = self.controls.items()
        if isinstance(controls, TurnControls) and self.batch.ledger.to_act[0, self._seat]:
            if not self._ais_are_idle(QUICK):
                shown = self._shown_by(controls)
                yield from self._wait_for_ais({name: WaitingScreen(text=f"{self._name} is thinking...", **shown)})
            self._proposal = int(self._team.ask(self._seat, THOUGHT)[0])
        return (yield from super()._collect_replies())

    def _playing_screen(self, name: str, view: View | None = None) -> Screen:
        screen, controls = super()._playing_screen(name, view), self.controls[name]
        if isinstance(screen, RealTimeScreen) and isinstance(controls, RealTimeControls):
            key, idle = self._wait_key(controls), self.batch.idle_action
            changes = {
                "tally": "You have taken over" if self._held_for else f"{self._name} is playing",
                "instructions": f"{screen.instructions} {key.upper()} waits. Each of these takes over.",
                "bindings": (*screen.bindings, (key, idle)),
                "repeating": (*screen.repeating, idle),
            }
            return screen.model_copy(update=changes)
        if isinstance(screen, TurnScreen) and self._proposal is not None:
            return screen.model_copy(update={"prompt": self._proposing(screen.prompt, self._proposal)})
        return screen

    def _proposing(self, prompt: Prompt, action: int) -> Prompt:
        offered: list[Choice | Entry] = [*prompt.choices, *(prompt.form.entries if prompt.form else ())]
        labels = (one.label for one in offered if one.action == action)
        words = next(labels, self.batch.action_names[self._seat][action])
        accept = Choice(label="Accept", action=action, keys=(ACCEPT_KEY,), group="proposal")
        text = f"{prompt.text} {self._name} proposes: {words}."
        return prompt.model_copy(update={"text": text, "choices": (*prompt.choices, accept)})

    def _settle(self, answered: np.ndarray) -> np.ndarray:
        seat, person, corrected = self._seat, self._people[self._seat], np.zeros(self.batch.seats, bool)
        if not self.batch.ledger.to_act[0, seat]:
            return corrected
        controls = self.controls[person.id]
        if isinstance(controls, RealTimeControls):
            proposal = int(self._team.ask(seat, THOUGHT)[0])
            corrected[seat] = answered[seat] or self._held_for > 0
            self._held_for = PATIENCE if answered[seat] else max(self._held_for - bool(controls.can_act()), 0)
        else:
            assert self._proposal is not None
            proposal, self._proposal = self._proposal, None
            corrected[seat] = person.action != proposal
        if not corrected[seat]:
            person.action = proposal
        elif person.action != proposal and not self._corrected.late:
            self._corrected.overruled(np.ones(1, bool), np.array([person.action]))
        return corrected

    @staticmethod
    def _wait_key(controls: RealTimeControls) -> str:
        return next((key for key in WAIT_KEYS if key not in controls.bindings()), "backspace")
