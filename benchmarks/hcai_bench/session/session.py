"""One session, from consent to debrief. A resumed session skips whatever its record already holds."""

import os
from collections.abc import Sequence
from pathlib import Path

from hcai_bench.live.controls import find_controls
from hcai_bench.live.machine import Script, State, StateMachine, tell
from hcai_bench.live.screens import ConsentScreen, NoticeScreen, Screen, WaitingScreen
from hcai_bench.session.assignment import Block, assign, conditions
from hcai_bench.session.folder import ParticipantFolder, check_ids
from hcai_bench.session.procedure import Procedure
from hcai_bench.session.shares import ItemShares
from hcai_bench.study.participants.notes import END, Cell, Opening
from hcai_bench.study.planning.plan import Plan
from hcai_bench.study.planning.portable import portable_study
from hcai_envs import InputError
from hcai_envs.records.reading import read_first_note


class Session(StateMachine):
    """One participant, or several who play together, on their way through a study.

    If the folder holds their unfinished record, the session goes on from there. Otherwise nothing is stored until
    everybody has consented.

    Args:
        plan: The study, from `plan_study(path, live=True)`.
        people: The participants' ids.
        folder: The folder of the study's records.
        shared_keyboard: Whether the people sit at one keyboard. If they do not, no screen names another person.

    Attributes:
        people: The ids. A resumed session has them in the order and letter case of its record.
        record: The record's path, once there is one.
        declined: Whether somebody has declined to take part.
        completed: Whether everything has been played, answered and stored. The debrief may still be shown.
    """

    def __init__(self, plan: Plan, people: Sequence[str], folder: str | Path, shared_keyboard: bool = False) -> None:
        if plan.study.session is None:
            raise InputError("This study has no [session] table. Add one, with at least a consent text.")
        self._plan, self._protocol, self._shared_keyboard = plan, plan.study.session, shared_keyboard
        check_ids(people)
        self._items = ItemShares(self._protocol.practice)
        for cells in conditions(plan, self._protocol, len(people)):
            self._items.require_enough([Block(setting, arm, arm.seatings[0]) for setting, arm in cells])
        for entry in plan.study.tasks:
            find_controls(entry.task)
        _check_writable(Path(folder))
        self.record: Path | None = None
        self.declined = self.completed = False
        participants = ParticipantFolder(Path(folder))
        earlier = participants.find(people, plan.fingerprint())
        if earlier:
            people = Opening.parse(read_first_note(earlier)).participants
        super().__init__(people, self._run(participants, resuming=earlier is not None))

    def _run(self, folder: ParticipantFolder, resuming: bool) -> Script[None]:
        plan, protocol, people, fingerprint = self._plan, self._protocol, self.people, self._plan.fingerprint()
        if not resuming and not (yield from self._everybody_consents()):
            self.declined = True
            text = "Nothing has been stored. Please tell the researcher."
            yield from tell(people, NoticeScreen(title="Thank you", text=text))
            return
        with folder.open_record(people, fingerprint, portable_study(plan), resuming, self._cells) as (record, writer):
            self.record = writer.path
            yield from Procedure(plan, protocol, record, writer, self._shared_keyboard, self._items).run(resuming)
            writer.note(END)
        self.completed = True
        yield from tell(people, NoticeScreen(title="The end", text=protocol.debrief))

    def _everybody_consents(self) -> Script[bool]:
        """The first refusal settles it."""
        screens: dict[str, Screen] = dict.fromkeys(self.people, ConsentScreen(text=self._protocol.consent))
        for _ in self.people:
            ((person, reply),) = (yield State(screens)).items()
            if not reply.value:
                return False
            screens = screens | {person: WaitingScreen(text="Waiting for your partner...")}
        return True

    def _cells(self, place: int) -> list[Cell]:
        blocks = assign(self._plan, self._protocol, len(self.people), place)
        return [(block.setting.name, block.arm.name) for block in blocks]


def _check_writable(folder: Path) -> None:
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"Cannot write in {folder}. Choose another --out.")
