"""What a user's own task or IBL keeps between episodes survives the ways in which a study saves time."""

import pickle

import numpy as np

from hcai_agents.ibl import IBL, Feature
from hcai_bench.study.matches import Match
from hcai_envs import Partner, Team, make_batch
from hcai_envs.carried import carried_by, carries_nothing, skip_to
from hcai_envs.stopping import Stopping


class Levels(Stopping):
    """It could count its episodes, and has not said that it does not."""


class Reader(Partner):
    carries = ("minds",)

    def join(self, seat):
        super().join(seat)
        self.minds = IBL(seat.games, 2, Feature("word", text=True), default_utility=1)
        self.minds.streams = seat.streams

    def act(self, turn):
        words = [[f"word {int(stream) % 7}"] for stream in self.seat.streams]
        chosen = self.minds.choose(words, rows=turn.rows)
        self.minds.respond((chosen + [int(word[-1]) for (word,) in words]) % 2, turn.rows)
        return chosen


def test_a_task_that_does_not_say_its_episodes_are_separate_is_played_in_order():
    shipped = make_batch("stopping", 2, seed=0, seats=1)
    own = Team(Levels.create(shipped.options, 2, 0), ["optimal"])
    assert carries_nothing(Team(shipped, ["optimal"]))
    assert not carries_nothing(own) and carried_by(own) is None


def test_a_task_is_made_with_the_rows_that_it_will_play(monkeypatch):
    seen, make = [], Stopping.__init__
    monkeypatch.setattr(Stopping, "__init__", lambda *given: (seen.append(given[2].row.tolist()), make(*given))[1])
    Match.of("stopping", {"seats": 1}, ["optimal"], 0).team_before([4, 5, 4], [0, 0, 1])
    assert seen == [[4, 5, 4]]


def test_an_ibl_with_texts_goes_on_alike_after_a_pause():
    first, later = (Team(make_batch("stopping", 4, seed=0, seats=1), [Reader()]) for _ in range(2))
    for _ in range(10):
        first.play_episode()
    skip_to(later, np.full(4, 10), carried_by(first))
    for _ in range(10):
        assert np.array_equal(first.play_episode(), later.play_episode())
        assert np.array_equal(first.batch.state.position, later.batch.state.position)


def test_an_ibl_that_is_unpickled_into_read_only_memory_does_not_write_there():
    minds, buffers = IBL(3, 2, default_utility=1, seed=0), []
    minds.choose()
    minds.respond(0)
    stream = pickle.dumps(minds, protocol=5, buffer_callback=buffers.append)
    frozen = [bytes(buffer.raw()) for buffer in buffers]
    copy = pickle.loads(stream, buffers=frozen)
    assert not copy.streams.flags.writeable
    assert all(part.flags.writeable for part in copy.memory.own if isinstance(part, np.ndarray))
