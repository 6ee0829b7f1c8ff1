"""People who need partners are matched in order of arrival, once each has confirmed that they are still there."""

import asyncio
from time import monotonic

from hcai_bench.live.screens import NoticeScreen, WaitingScreen
from hcai_bench.web.messages import Hold, Page
from hcai_bench.web.participant import Participant
from hcai_bench.web.patience import Patience
from hcai_bench.web.pictures import Pictures


class WaitingRoom:
    def __init__(self, pictures: Pictures, patience: Patience) -> None:
        self._patience = patience
        self._waiting: dict[Participant, asyncio.Task[None] | None] = {}  # with the offer that each is considering
        text = "Please keep this page open. The study goes on as soon as a partner arrives."
        self._page = Page.of(WaitingScreen(heading="Waiting room", text=text), pictures)
        found = NoticeScreen(title="Your partner is here", text="Confirm that you are ready.", button="I am ready")
        self._found = Page.of(found, pictures)

    async def wait(self, person: Participant) -> bool:
        """Until they have a party, go away or miss an offer. Returns False if their time has run out."""
        person.waiting_since = monotonic()
        hold = Hold("If nobody comes in time, it will not count against you.", self._deadline(person))
        self._waiting[person] = None
        try:
            while person.connection and not (person.party or person.resting):
                if monotonic() >= self._deadline(person):
                    return False
                person.active_at = monotonic()
                person.show(self._page, hold)
                self._match(person)
                if not self._waiting[person]:
                    await person.alarm.sleep(self._deadline(person))
                if offer := self._waiting[person]:
                    await asyncio.shield(offer)
            return True
        finally:
            del self._waiting[person]
            person.waited, person.waiting_since = person.waited + monotonic() - person.waiting_since, None
            person.forget_screen()

    def _deadline(self, person: Participant) -> float:
        return (person.waiting_since or 0) + self._patience.partner - person.waited

    def _match(self, person: Participant) -> None:
        assert person.entry
        size = person.entry.party
        free = [one for one, offer in self._waiting.items() if not (offer or one.party or one.resting)]
        party = [one for one in free if one.connection and one.entry and one.entry.party == size][:size]
        if len(party) == size:
            self._waiting |= dict.fromkeys(party, asyncio.create_task(self._offer(party)))
            for one in party:
                one.alarm.set()

    async def _offer(self, party: list[Participant]) -> None:
        """Whoever confirms in vain keeps their place in the queue."""
        until = monotonic() + self._patience.confirm

        async def confirms(person: Participant) -> bool:
            if confirmed := await person.ask(self._found, Hold("Your partner is waiting.", until)):
                person.show(self._page, Hold("Your partner is being asked to confirm.", until))
            return bool(confirmed)

        answers = await asyncio.gather(*map(confirms, party))
        for person, confirmed in zip(party, answers, strict=True):
            person.resting = not confirmed
            if all(answers) and all(one in self._waiting for one in party):  # nobody was withdrawn meanwhile
                person.party = tuple(party)
        self._waiting |= {person: None for person in party if person in self._waiting}
