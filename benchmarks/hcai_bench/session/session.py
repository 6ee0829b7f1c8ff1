"""One session, from consent to debrief. A resumed session skips whatever its record already holds."""

from collections.abc import Sequence
from pathlib import Path

from hcai_bench.live.machine import Script, State, StateMachine, tell, waiting_for
from hcai_bench.live.passages import FeedbackModel
from hcai_bench.live.screens import ConsentScreen, NoticeScreen, Screen
from hcai_bench.session.closing import Closing
from hcai_bench.session.folder import check_ids
from hcai_bench.session.procedure import Procedure
from hcai_bench.session.site import Site, today
from hcai_bench.study.participants.notes import END, Opening
from hcai_bench.study.planning.plan import Plan
from hcai_envs.records.reading import read_first_note, read_outline


class Session(StateMachine):
    """One participant, or several who play together, on their way through a study.

    If the folder holds their unfinished record, the session goes on from there. Otherwise nothing is stored until
    everybody has consented.

    Args:
        plan: The study, from `plan_study(path, live=True)`.
        people: The participants' ids.
        folder: The folder of the study's records.
        shared_keyboard: Whether the people sit at one keyboard. If they do not, no screen names another person.
        model: What writes feedback, if a game asks for a language model.

    Attributes:
        people: The ids. A resumed session has them in the order and letter case of its record.
        record: The record's path, once there is one.
        declined: Whether somebody has declined to take part.
        failed_quiz: Whether somebody has run out of tries at a quiz.
        completed: Whether everything has been played, answered and stored. The debrief may still be shown.
    """

    def __init__(
        self,
        plan: Plan,
        people: Sequence[str],
        folder: str | Path,
        shared_keyboard: bool = False,
        model: FeedbackModel | None = None,
    ) -> None:
        self._site, self._shared_keyboard = Site(plan, Path(folder), model=model), shared_keyboard
        check_ids(people)
        self._site.require_playable_by(len(people))
        self.record: Path | None = None
        self.declined = self.failed_quiz = self.completed = False
        if earlier := self._site.records.find(people, self._site.fingerprint):
            people = Opening.parse(read_first_note(earlier)).participants
        super().__init__(people, self._run(resuming=earlier is not None))

    def _run(self, resuming: bool) -> Script[None]:
        site, people = self._site, self.people
        if not resuming and not (yield from self._everybody_consents()):
            self.declined = True
            text = "Nothing has been stored. Please tell the researcher."
            yield from tell(people, NoticeScreen(title="Thank you", text=text))
            return
        with site.open_record(people, resuming, consented=dict.fromkeys(people, today())) as (record, writer):
            self.record = writer.path
            procedure = Procedure(
                site.plan, site.protocol, record, writer, self._shared_keyboard, site.items, model=site.model
            )
            if passed := (yield from procedure.run(resuming)):
                yield from Closing(site.plan, read_outline(writer.path), writer.note).ask(people)
                writer.note(END)
        self.completed, self.failed_quiz = passed, not passed
        if passed:
            yield from tell(
                people, NoticeScreen(title="The end", text=f"{site.protocol.debrief}\n\n{procedure.tally}".strip())
            )
        else:
            text = "All tries at the questions on the instructions have been used. Please tell the researcher."
            yield from tell(people, NoticeScreen(title="The study ends here", text=text))

    def _everybody_consents(self) -> Script[bool]:
        """The first refusal settles it."""
        protocol = self._site.protocol
        screens: dict[str, Screen] = dict.fromkeys(self.people, ConsentScreen(text=protocol.consent))
        for _ in self.people:
            ((person, reply),) = (yield State(screens)).items()
            if not reply.value:
                return False
            screens = screens | {person: waiting_for(protocol.partner_name)}
        return True
