"""The questions that are left once the last episode is over. For these, nobody needs a partner."""

from collections.abc import Sequence

from hcai_bench.live.machine import Script, waiting_for
from hcai_bench.session.assignment import assign
from hcai_bench.session.questions import Note, Questionnaire, Topic, moments_after
from hcai_bench.session.tally import Tally
from hcai_bench.study.participants.bonus import scores_in
from hcai_bench.study.participants.notes import Opening
from hcai_bench.study.planning.plan import Plan
from hcai_envs.records import Record


class Closing:
    """It asks about the last episode, the last block and the session, unless the record has the answers."""

    def __init__(self, plan: Plan, record: Record, note: Note) -> None:
        protocol, opening = plan.study.session, Opening.parse(record.notes[0])
        assert protocol
        blocks = assign(plan, protocol, len(opening.participants), opening.place)
        last, arm = len(blocks) - 1, blocks[-1].arm
        self._questions, self._everybody = Questionnaire(protocol.questions, record.notes, note), opening.participants
        self._topics = [
            *(
                Topic(moments_after("episode", arm), last, index, "About your last game. ")
                for index in scored_in(record, last)
            ),
            Topic(moments_after("block", arm), last),
            Topic({"session"}),
        ]
        tally = Tally(protocol, blocks, scores_in(record.episodes)).during(last)
        self._waiting = waiting_for(protocol.of_arm(arm.name).partner_name, tally)

    @property
    def answered(self) -> bool:
        """Whether the record held everybody's answers."""
        return not any(self._questions.unanswered(person, self._topics) for person in self._everybody)

    def ask(self, people: Sequence[str]) -> Script[None]:
        yield from self._questions.ask(people, self._topics, self._waiting)


def scored_in(record: Record, block: int) -> list[int]:
    """The places in the record of a block's finished episodes, without practice."""
    return [
        index
        for index, episode in enumerate(record.episodes)
        if (label := episode.start.label) and label.block == block and not label.practice and episode.score is not None
    ]
