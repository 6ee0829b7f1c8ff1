import json
from importlib.metadata import EntryPoint
from pathlib import Path

import numpy as np
import pytest

from hcai_bench.study.participants.sample import scored_episodes
from hcai_envs import Partner, Team, registry
from hcai_envs.records import RecordWriter
from hcai_envs.seeding import uniform
from support.studies import quitting, record_of, scored


def cats_of(episode):
    return tuple(episode.start.batch().state.weight[0])


def in_episode(number, monkeypatch):
    """For a bot's `watch`: leave in this episode of the sitting, counted from 1."""
    begun, write_start = [], RecordWriter.start
    monkeypatch.setattr(RecordWriter, "start", lambda *given: begun.append(write_start(*given)))
    return lambda screen: len(begun) == number and screen.kind == "turn"


def test_no_game_is_met_twice_however_often_a_person_quits(write, sit, monkeypatch):
    write(episodes=3)
    for episode in (1, 2, 1, 2, 3, 2):
        assert "stopped" in sit("a", watch=in_episode(episode, monkeypatch))
    assert "Finished" in sit("a")
    record = record_of("a")
    assert len(scored_episodes([record])) == 6 and len(record.episodes) == 2 + 6 + 6
    assert len({cats_of(episode) for episode in record.episodes}) == len(record.episodes)


@pytest.mark.parametrize(("listed", "scored_in_first_block"), [(3, [0, 2]), (4, [0, 2, 3])])
def test_a_fixed_list_of_games_is_not_begun_again(write, sit, monkeypatch, listed, scored_in_first_block):
    sequences = [[10.0 * game + cat for cat in range(4)] for game in range(listed)]
    write(episodes=3, edit=("{ length = 4 }", f"{{ sequences = {sequences} }}"))
    sit("a", watch=in_episode(3, monkeypatch))
    assert "Finished" in sit("a")
    record = record_of("a")
    first_block = [list(cats_of(one)) for one in scored_episodes([record]) if one.start.label.block == 0]
    assert first_block == [sequences[game] for game in scored_in_first_block]
    assert not [one for one in record.episodes if one.practice and list(cats_of(one)) in sequences]


class Diarist(Partner):
    """Its advice hangs on a draw from when it met the participant, and on all that it has seen since."""

    def begin_participant(self, rows):
        self.memory = uniform(self.seat.streams, rows)

    def learn(self, feedback):
        self.memory += feedback.obs[:, 0]

    def act(self, turn):
        return (1000 * self.memory).astype(int) % 6


@pytest.mark.parametrize(("task", "partner"), [("stopping", "diarist"), ("cyber", "ibl:pretrained=false")])
def test_a_learning_partner_remembers_just_the_finished_episodes(write, sit, monkeypatch, task, partner):
    """The oracle is one team that lives through the finished episodes, with no window and no quitting."""
    entry = EntryPoint("stopping.diarist", f"{__name__}:Diarist", "hcai.partners")
    monkeypatch.setitem(registry._entries("hcai.partners"), entry.name, entry)
    write(task, partner, episodes=4, edit=("step_ms = 1", "practice = 0"))
    for episode in (1, 1, 2, 3, 1):
        sit("a", watch=in_episode(episode, monkeypatch))
    sit("a")
    together = [episode for episode in scored(record_of("a")) if len(episode.start.holders) == 2]
    assert [episode.start.episode for episode in together] == [2, 4, 5, 8]
    team = Team(batch := together[0].start.batch(), [None, partner])
    batch.seeds.episode[:] = -1
    team.reset()
    for episode in together:
        batch.seeds.episode[:] = episode.start.episode - 1
        team.reset()
        for actions in episode.actions:
            team.play_turn(actions[None])
            np.testing.assert_array_equal(batch.ledger.actions[0], actions)


def test_a_record_with_a_repeated_game_resumes_and_the_repeat_is_not_scored(hcai, write, sit):
    write(episodes=3)
    sit("b")
    sit("c")
    sit("a", watch=quitting("question"))
    path = Path("out/participant-a.jsonl")
    lines = path.read_text().splitlines(keepends=True)
    *_, second, third = (number for number, line in enumerate(lines) if line.startswith('{"start"'))
    path.write_text("".join(lines[: second + 2] + lines[second:third]))  # as release 0.1.0 left a quit and its repeat
    assert "Finished" in sit("a")
    attendance = json.loads(hcai("score", "out", "--json"))["attendance"]
    assert attendance["repeated_games_left_out"] == attendance["unfinished_episodes_left_out"] == 1
    assert len(scored(record_of("a"))) == 6 and len(scored_episodes([record_of("a")])) == 5


def test_participants_take_turns_at_several_lists_of_games(write, sit):
    lists = [[[first, 1.0, 2.0, 3.0]] for first in (10.0, 20.0)]
    write(episodes=1, edit=("{ length = 4 }", f"{{ sequences = {lists} }}"))
    for name in "ab":
        sit(name)
    assert {cats_of(scored_episodes([record_of(name)])[0])[0] for name in "ab"} == {10, 20}
