"""A study that is ready for participants: what all of its sessions in one folder share."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from secrets import token_hex
from typing import Any, Literal

from hcai_bench.live.controls import find_controls
from hcai_bench.live.passage_screens import require_matching
from hcai_bench.live.passages import FeedbackModel
from hcai_bench.session.assignment import Block, assign, conditions, live_arms
from hcai_bench.session.folder import ParticipantFolder
from hcai_bench.session.shares import ItemShares
from hcai_bench.study.participants.notes import Opening
from hcai_bench.study.participants.roster import kept_secret
from hcai_bench.study.planning.plan import LIVE, Plan, seed_for
from hcai_bench.study.planning.portable import portable_study
from hcai_envs import InputError
from hcai_envs.records import Record, RecordWriter

SECRET = ".secret"  # without it, anyone who knew the study's seed could compute every game


class Site:
    """Making one checks the study and the folder, and writes nothing."""

    def __init__(
        self,
        plan: Plan,
        folder: Path,
        front_end: Literal["window", "browser"] = "window",
        model: FeedbackModel | None = None,
    ) -> None:
        if plan.study.session is None:
            raise InputError("This study has no [session] table. Add one, with at least a consent text.")
        self.plan, self.protocol, self.front_end = plan, plan.study.session, front_end
        for entry in plan.study.tasks:
            find_controls(entry.task)
        matches = (seating.match for _, arm in live_arms(plan) for seating in arm.seatings)
        require_matching(((match.task, match.options) for match in matches), model)
        self.model = model
        check_writable(folder)
        self.records = ParticipantFolder(folder)
        self.items = ItemShares(self.protocol.practice)
        self.fingerprint, self._study = plan.fingerprint(), portable_study(plan)

    def require_playable_by(self, party: int) -> None:
        for cells in conditions(self.plan, self.protocol, party):
            self.items.require_enough([Block(setting, arm, arm.seatings[0]) for setting, arm in cells])

    def open_record(
        self,
        people: Sequence[str],
        resuming: bool,
        consented: Mapping[str, str],
        notes: Sequence[dict[str, Any]] = (),
    ) -> AbstractContextManager[tuple[Record, RecordWriter]]:
        """These people's record. A new one holds their dates of consent, and these notes."""

        def first_notes(place: int) -> list[dict[str, Any]]:
            blocks = assign(self.plan, self.protocol, len(people), place)
            opening = Opening(
                participants=tuple(people),
                place=place,
                fingerprint=self.fingerprint,
                study=self._study,
                assigned=tuple((block.setting.name, block.arm.name) for block in blocks),
                nonce=token_hex(8),
                seed=self._seed(),
                consented=dict(consented),
                front_end=self.front_end,
            )
            return [opening.model_dump(mode="json", exclude_none=True), *notes]

        return self.records.open_record(people, self.fingerprint, None if resuming else first_notes)

    def _seed(self) -> int:
        mixed = f"{seed_for(LIVE, self.plan.study)} {kept_secret(self.records.folder / SECRET)}"
        return int.from_bytes(hashlib.sha256(mixed.encode()).digest()[:8])


def today() -> str:
    return datetime.now(UTC).date().isoformat()


def check_writable(folder: Path) -> None:
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"Cannot write in {folder}. Choose another --out.")
