"""Who may still join a study, and whether they will play alone or with other people."""

import re
from collections import Counter
from collections.abc import Collection
from math import ceil
from pathlib import Path

import numpy as np

from hcai_bench.live.controls import RealTimeControls, find_controls
from hcai_bench.session.assignment import conditions, party_sizes
from hcai_bench.session.site import Site
from hcai_bench.study.participants.roster import PRIVATE, write_privately
from hcai_bench.web.exits import Refusal
from hcai_bench.web.participant import Participant
from hcai_envs import InputError

AT_ONCE_IN_REAL_TIME, AT_ONCE_IN_TURNS = 100, 500
ENROLMENTS_A_PLACE = 10  # dropouts free their places, but cannot fill the disk
_RECRUITER_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.@+-]{0,99}")
_PARTY_DRAW = 2**32  # apart from the streams of `assign`


class Intake:
    """`idle` is the number of seconds after which someone who does nothing no longer holds a place."""

    def __init__(self, site: Site, idle: float) -> None:
        plan, self._idle = site.plan, idle
        self._recruitment, self._seed = plan.study.recruitment, plan.study.seed
        self._sizes: list[int] = []  # of the party in each condition
        planned = 0
        for size in party_sizes(plan):
            site.require_playable_by(size)
            for cells in conditions(plan, site.protocol, size):
                self._sizes.append(size)
                planned += size * max(setting.participants for setting, _ in cells)
        if not self._sizes:
            raise InputError('Nobody plays this study live. Write "person" in the team of an arm.')
        self.real_time = any(issubclass(find_controls(entry.task), RealTimeControls) for entry in plan.study.tasks)
        self.cap = self._recruitment.most_participants or planned
        self.at_once = self._recruitment.most_at_once or (AT_ONCE_IN_REAL_TIME if self.real_time else AT_ONCE_IN_TURNS)
        self._paused: Path = site.records.folder / PRIVATE / "paused"

    @property
    def paused(self) -> bool:
        """It lasts over a restart."""
        return self._paused.exists()

    def pause(self, paused: bool = True) -> None:
        if paused:
            write_privately(self._paused, b"")
        else:
            self._paused.unlink(missing_ok=True)

    def places_taken(self, enrolled: Collection[Participant]) -> int:
        return sum(one.outcome == "completed" or one.is_under_way(self._idle) for one in enrolled)

    def refusal(self, recruiter_id: str, enrolled: Collection[Participant]) -> Refusal | None:
        """Why a newcomer may not join now, if there is a reason."""
        if (recruiter_id or self._recruitment.needs_id) and not _RECRUITER_ID.fullmatch(recruiter_id):
            return "bad_link"
        if recruiter_id and any(one.recruiter_id.lower() == recruiter_id.lower() for one in enrolled):
            return "elsewhere"
        is_awaited = self._unfilled(enrolled) is not None  # turning them away would strand somebody
        has_room = is_awaited or self.places_taken(enrolled) < self.cap
        if not has_room or len(enrolled) >= ENROLMENTS_A_PLACE * self.cap:
            return "full"
        if self.paused:
            return "closed"
        present = sum(one.is_under_way(self._idle) for one in enrolled if one.connection)
        return "busy" if present >= self.at_once and not is_awaited else None

    def draw_party(self, enrolled: Collection[Participant]) -> int:
        """Each run of as many parties as there are conditions has one for each. A party that is begun is filled first.

        Nothing about the newcomer enters the draw, and it is made before anybody waits.
        """
        if unfilled := self._unfilled(enrolled):
            return unfilled
        people = Counter(one.entry.party for one in enrolled if one.entry)
        parties = sum(ceil(count / size) for size, count in people.items())
        run, place = divmod(parties, len(self._sizes))
        return int(np.random.default_rng([self._seed, _PARTY_DRAW, run]).permutation(self._sizes)[place])

    def _unfilled(self, enrolled: Collection[Participant]) -> int | None:
        """The size of a party that lacks people, if there is one."""
        unmatched = (one for one in enrolled if one.connection and one.stage in ("briefing", "waiting"))
        seeking = Counter(one.entry.party for one in unmatched if one.entry)
        return next((size for size, count in seeking.items() if count % size), None)
