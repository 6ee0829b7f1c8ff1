"""Before anybody arrives: refuse a game that would give secrets away, and compile all that the games need."""

import tempfile
from pathlib import Path

from hcai_bench.live.game import LiveGame, Person
from hcai_bench.live.machine import Script, StateMachine
from hcai_bench.session.assignment import live_arms
from hcai_bench.study.planning.plan import Plan
from hcai_bench.web.messages import Page
from hcai_bench.web.pictures import Pictures
from hcai_envs.records import RecordWriter
from hcai_envs.validation import error_context


def rehearse(plan: Plan, pictures: Pictures) -> None:
    for setting, arm in live_arms(plan):
        for seating in arm.seatings:
            match = seating.match
            team = [Person(str(seat)) if seat in seating.people else one for seat, one in enumerate(match.partners)]
            with error_context(f"{setting.name}, {arm.name}"):
                _play_unseen(LiveGame(match.task, match.options, team, seed=0), pictures)


def _play_unseen(game: LiveGame, pictures: Pictures) -> None:
    """Up to the first screen of play, which loads its painter."""
    for controls in game.controls.values():
        controls.require_fair()

    def script() -> Script[None]:
        yield from game.warm_up()
        with tempfile.TemporaryDirectory() as folder, RecordWriter(Path(folder, "unseen.jsonl")) as writer:
            yield from game.play_episode(writer)

    with StateMachine(game.people, script()) as machine:
        while not (machine.finished or any(machine.screen(person).takes_reply for person in machine.people)):
            machine.update(1)
        for person in () if machine.finished else machine.people:
            Page.of(machine.screen(person), pictures)
