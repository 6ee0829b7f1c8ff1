"""Episodes that are played side by side, or after a pause, are those of plain play in order."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from hcai_agents.simple import Idle
from hcai_bench import run_study
from hcai_bench.study.matches import Match
from hcai_bench.study.running import chunks, pauses
from hcai_bench.study.running.pauses import Pause, play_in_order
from hcai_envs import InputError, Partner
from hcai_envs.carried import carried_by
from hcai_envs.registry import find_task, partner_entries

GAMES = {
    "kitchen": ({"horizon": 70}, "heuristic"),
    "stopping": ({"reading_noise": 10}, "proxy"),
    "cyber": ({"horizon": 8}, "heuristic"),
    "cage2": ({"horizon": 12}, None),
    "advice": ({"horizon": 5}, "heuristic"),
}
DECIDERS = "pool", "defer", "average"
SHIPPED = [(task, name) for task in GAMES for name in partner_entries(task)] + [("stopping", "pool_advice:person=ibl")]
SHIPPED.remove(("advice", "selfplay"))  # none ships
ROWS = range(5, 11)
STUDY = """
participants = 4
episodes = 12
ai_runs = 4
arms = [
    { role = "human", team = ["proxy"], options = { seats = 1 } },
    { role = "ai", team = ["ibl"], options = { seats = 1 } },
    { role = "team", team = ["proxy", "ibl"] },
]
tasks = [{ task = "stopping" }]
"""


def match_of(task, *partners, **options):
    return Match(task, find_task(task).options_type.parse(options), partners, seed=7, episodes=4)


def with_a_pause_after_each_episode(match):
    played, count = None, 0
    while isinstance(played := play_in_order(match, ROWS, played), Pause):
        count += 1
    assert count == match.episodes - 1
    return pd.DataFrame(played)


@pytest.fixture
def pausing(monkeypatch):
    monkeypatch.setattr(pauses, "SECONDS", -100)


@pytest.mark.parametrize(("task", "name"), SHIPPED)
def test_every_shipped_partner_plays_as_in_order(pausing, task, name):
    options, other = GAMES[task]
    options = {} if task == "stopping" and name in ("selfplay", "human_aware") else options
    if task == "advice" and name in DECIDERS:
        match = match_of(task, "proxy", name, decider="ai", **options)
    else:
        match = match_of(task, *filter(None, (name, other)), **options)
    expected = match.play(ROWS)
    assert with_a_pause_after_each_episode(match).equals(expected)
    assert match.has_separate_episodes == ("ibl" not in name)
    if match.has_separate_episodes:
        assert match.play_side_by_side(ROWS, range(4)).equals(expected)
        assert match.play_side_by_side(ROWS, range(2, 4)).equals(expected.query("episode >= 2").reset_index(drop=True))


class Tiring(Idle):
    """It passes one more cat in each episode, and says nothing of its memory."""

    view = "sight"

    def begin_participant(self, rows):
        self.episodes = 0

    def begin_episode(self, rows):
        self.episodes += 1

    def act(self, turn):
        return turn.obs.position >= self.episodes


def stating(carries):
    return match_of("stopping", type("Mine", (Tiring,), {"carries": carries}), seats=1)


def test_a_subclass_does_not_inherit_what_its_parent_carries(pausing):
    match = match_of("stopping", Tiring, seats=1)
    assert not match.has_separate_episodes
    assert pd.DataFrame(play_in_order(match, ROWS, None)).equals(match.play(ROWS))


def test_a_users_partner_pauses_once_it_names_its_memory(pausing):
    match = stating(("episodes",))
    assert not match.has_separate_episodes
    assert with_a_pause_after_each_episode(match).equals(match.play(ROWS))


@pytest.mark.parametrize(("carries", "message"), [("episodes", "must be a tuple"), (("typo",), "names typo")])
def test_a_wrong_statement_is_refused(pausing, carries, message):
    with pytest.raises(InputError, match=message):
        play_in_order(stating(carries), ROWS, None)


@pytest.mark.parametrize("memory", [[], {}, None, np.array([{}])])
def test_a_memory_that_is_no_array_of_numbers_is_never_taken(memory):
    kind = type("Mine", (Partner,), {"carries": ("memory",), "memory": memory, "act": Tiring.act})
    match = match_of("stopping", kind, seats=1)
    assert not match.has_separate_episodes and carried_by(match.team(ROWS)) is None


def test_an_interrupted_study_goes_on_from_its_pause(tmp_path, monkeypatch):
    (study := tmp_path / "study.toml").write_text(STUDY)
    expected, play, starts = run_study(study).scores, chunks.Chunk.play, []

    def interrupted(chunk):
        if chunk.pause and chunk.pause.episodes == 7:
            raise KeyboardInterrupt
        return play(chunk)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pauses, "SECONDS", -100)
        patch.setattr(chunks.Chunk, "play", interrupted)
        run_study(study, store=tmp_path)
    monkeypatch.setattr(chunks, "MOST_SIDE_BY_SIDE", 20)
    monkeypatch.setattr(chunks.Chunk, "play", lambda one: starts.append(one.pause and one.pause.episodes) or play(one))
    assert run_study(study, store=tmp_path).scores.equals(expected)
    assert 7 in starts and not list(tmp_path.glob("*.npz"))


def test_a_damaged_or_pickled_pause_is_not_read(pausing, tmp_path):
    pause = play_in_order(replace(stating(("episodes",)), episodes=2), ROWS, None)
    whole, pickled, path = pause.to_bytes(), io.BytesIO(), tmp_path / "pause.npz"
    np.savez(pickled, **{"lines episode": np.array([{}])})
    place = whole.index(pause.lines["row"].tobytes())
    for content in (b"", whole[:-30], whole[:place] + b"!" + whole[place + 1 :], pickled.getvalue()):
        path.write_bytes(content)
        assert Pause.read(path) is None
    path.write_bytes(whole)
    assert Pause.read(path).episodes == 1
