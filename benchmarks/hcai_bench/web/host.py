"""Takes each visitor through a study: device check, consent, waiting room, session and exit.

One activity at a time looks after a person. When it ends, `_go_on` starts whichever they need next.
"""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Coroutine, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from time import monotonic
from typing import Any

from hcai_bench.live.machine import Script
from hcai_bench.live.screens import BaseScreen, ConsentScreen, NoticeScreen, WaitingScreen
from hcai_bench.session.site import Site, today
from hcai_bench.study.participants.roster import Entry
from hcai_bench.study.recruitment import BLAMELESS, Outcome
from hcai_bench.web.connection import Connection
from hcai_bench.web.device_check import device_is_fit
from hcai_bench.web.enrolled import Enrolled
from hcai_bench.web.exits import Refusal, exit_screen
from hcai_bench.web.intake import Intake
from hcai_bench.web.messages import Page
from hcai_bench.web.participant import Participant, key_of
from hcai_bench.web.patience import Patience, Stopped
from hcai_bench.web.pictures import Pictures
from hcai_bench.web.room import Room, start_workers
from hcai_bench.web.scripts import Briefing, Sitting, last_questions
from hcai_bench.web.visitor import Visitor
from hcai_bench.web.waiting_room import WaitingRoom
from hcai_envs import InputError

_log = logging.getLogger(__name__)


class StudyHost:
    def __init__(self, site: Site, intake: Intake, pictures: Pictures, patience: Patience) -> None:
        self.site, self.patience, self.title = site, patience, site.plan.study.title
        self.recruitment = site.plan.study.recruitment
        self.intake, self.enrolled = intake, Enrolled(site)
        self.pictures, self._workers = pictures, start_workers()
        self._waiting_room = WaitingRoom(self.pictures, patience)
        self._newcomers: dict[str, Participant] = {}  # by key. Nothing about them is stored
        self._activities: set[asyncio.Task[None]] = set()
        self._closed = False

    def arrive(self, connection: Connection, cookie: str, query: Mapping[str, str]) -> Visitor:
        """A recruiter's id lets nobody in. It only tells apart people who share a browser."""
        recruiter_id = query.get(self.recruitment.parameter.lower(), "").strip()
        key = key_of(query["resume"]) if "resume" in query else key_of(cookie, recruiter_id.lower())
        person = self.enrolled.with_key(key) or self._newcomers.get(key)
        if person is None:
            person = Participant(f"p{secrets.token_hex(6)}", key, recruiter_id)
            if "resume" in query:
                person.attach(connection)
                self._show_exit(person, "bad_link")
                return person
            self._newcomers[key] = person
        person.attach(connection)
        self._go_on(person)
        return person

    async def end(self, outcomes: Mapping[Participant, Outcome]) -> None:
        """Store how these people's visits ended, and only then tell them."""
        await self.enrolled.store_outcomes(outcomes)
        for person, outcome in outcomes.items():
            self._show_exit(person, outcome)

    @asynccontextmanager
    async def holding(self, people: Sequence[Participant]) -> AsyncIterator[Sequence[Participant]]:
        """Stop whatever these people are doing, and close their record, so that one of them can be withdrawn."""
        activities = {person.activity for person in people if person.activity}
        for person in people:
            person.activity = asyncio.current_task()
        for activity in activities:
            activity.cancel()
        try:
            await asyncio.gather(*activities, return_exceptions=True)
            yield people
        finally:
            for person in people:
                person.activity = None
            for person in people:
                if person.entry:
                    self._go_on(person)
                else:
                    self._show_exit(person, "withdrawn")

    async def close(self) -> None:
        self._closed = True
        for activity in self._activities:
            activity.cancel()
        await asyncio.gather(*self._activities, return_exceptions=True)
        self._workers.shutdown(wait=False)

    def _go_on(self, person: Participant) -> None:
        if self._closed or person.activity or not person.connection:
            return
        match person.stage:
            case "new":
                self._start([person], self._enrol(person))
            case "ended":
                self._show_exit(person, person.outcome or "withdrawn")
            case "resting":
                self._start([person], self._rest(person))
            case "briefing":
                self._start([person], self._brief(person))
            case "waiting":
                self._start([person], self._wait(person))
            case "playing":
                self._start(person.party, self._play(person.party))
            case "closing":
                self._start([person], self._close_session(person))

    def _start(self, people: Sequence[Participant], work: Coroutine[Any, Any, None]) -> None:
        """It takes over from whatever a partner was doing, which can only be resting or leaving the waiting room."""
        earlier = {person.activity for person in people if person.activity}

        async def run() -> None:
            for activity in earlier:
                activity.cancel()
            await asyncio.gather(*earlier, return_exceptions=True)
            try:
                await work
            except Exception as error:
                await self._fail(people, error)

        def finish(activity: asyncio.Task[None]) -> None:
            work.close()
            self._activities.discard(activity)
            own = [person for person in people if person.activity is activity]
            for person in own:
                person.activity = None
            for person in own:
                if person.stage == "new" and (person.page or not person.connection):  # turned away, or gone
                    self._newcomers.pop(person.key, None)
                else:
                    self._go_on(person)

        activity = asyncio.create_task(run())
        activity.add_done_callback(finish)
        self._activities.add(activity)
        for person in people:
            person.activity = activity

    async def _fail(self, people: Sequence[Participant], error: Exception) -> None:
        """The same fault would meet every newcomer, and each would have to be paid."""
        names = " and ".join(person.name for person in people)
        traceback = None if isinstance(error, InputError | OSError) else error
        _log.error("The session of %s has stopped, and enrolment is paused: %s", names, error, exc_info=traceback)
        with suppress(InputError, OSError):
            self.intake.pause()
        for person in people:
            if person.entry is None:
                self._show_exit(person, "closed")
        await self.end({person: "interrupted" for person in people if person.entry and not person.outcome})

    async def _enrol(self, person: Participant) -> None:
        """Opening a link reserves nothing, so there must still be a place after consent."""
        ending: Outcome | Refusal | None = self.intake.refusal(person.recruiter_id, self.enrolled)
        if not ending and self.intake.real_time:
            person.show(self._page(WaitingScreen(text="Checking your connection...")))
            ending = None if await device_is_fit(person) else "incompatible_device"
        if not ending:
            reply = await person.ask(self._page(ConsentScreen(text=self.site.protocol.consent)))
            ending = self.intake.refusal(person.recruiter_id, self.enrolled) if reply and reply.value else "no_consent"
        if ending:
            if person.connection:
                self._show_exit(person, ending)
            else:  # going away is no answer
                person.forget_screen()
            return
        party = self.intake.draw_party(self.enrolled)
        entry = Entry(
            name=person.name, recruiter_id=person.recruiter_id, keys=(person.key,), consented=today(), party=party
        )
        await self.enrolled.add(person, entry)
        del self._newcomers[person.key]

    async def _rest(self, person: Participant) -> None:
        text = "You seem to have been away. All that you finished has been saved."
        await person.ask(self._page(NoticeScreen(title="Are you still there?", text=text, button="I am here")))
        person.resting = False
        person.forget_screen()

    async def _brief(self, person: Participant) -> None:
        briefing = Briefing(self.site, self.enrolled.roster, person)
        if await self._run_alone(person, briefing.script()):
            person.briefed = briefing.passed
            if not briefing.passed:
                await self.end({person: "failed_quiz"})

    async def _wait(self, person: Participant) -> None:
        if not await self._waiting_room.wait(person):
            await self.end({person: "no_partner"})

    async def _play(self, party: Sequence[Participant]) -> None:
        """Once the last episode is over, nobody can leave anybody."""
        sitting, leavers = Sitting(self.site, party), None
        for person in party:
            person.resting, person.active_at = False, monotonic()
        if len(party) > 1:
            await self.enrolled.count_unmatched()
        try:
            await Room(party, self.pictures, self._workers, self.patience).run(sitting.script())
        except Stopped as stopped:
            leavers = stopped.leavers
        if sitting.failed_quiz:
            await self.end({one: "failed_quiz" if one.name in sitting.failed_quiz else "partner_left" for one in party})
        elif leavers and not sitting.played:
            await self.end({one: "timed_out" if one in leavers else "partner_left" for one in party})
        else:
            for person in party:
                person.played = sitting.played
                person.resting = not sitting.played and person.connection is not None
            await self.enrolled.store(party)

    async def _close_session(self, person: Participant) -> None:
        if await self._run_alone(person, last_questions(self.site, person)):
            await self.end({person: "completed"})

    async def _run_alone(self, person: Participant, script: Script[None]) -> bool:
        """Returns False if it was put away, because they did nothing for long."""
        try:
            await Room([person], self.pictures, self._workers, self.patience).run(script)
        except Stopped:
            person.resting = person.connection is not None
            return False
        return True

    def _show_exit(self, person: Participant, ending: Outcome | Refusal) -> None:
        protocol, bonus = self.site.protocol, person.entry.bonus if person.entry else None
        earned = self.recruitment.exit_for(ending, person.recruiter_id)
        debrief = protocol.debrief if ending in ("completed", *BLAMELESS) else ""
        tally = f"Your bonus is {protocol.bonus.written(bonus)}." if protocol.bonus and bonus is not None else ""
        screen = exit_screen(ending, earned, debrief=debrief, tally=tally)
        if not (person.page and person.page.screen == screen):
            person.show(self._page(screen))

    def _page(self, screen: BaseScreen) -> Page:
        return Page.of(screen, self.pictures)
