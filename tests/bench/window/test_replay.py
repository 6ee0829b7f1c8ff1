import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from hcai_bench.report.gif import gif_bytes
from hcai_bench.window.display import Quit
from hcai_bench.window.replay import ReplayViewer
from hcai_envs import make_batch
from hcai_envs.records import Episode, Holder, Start, write_record
from support.window import WatchedDisplay, click, close_window, tap


@pytest.fixture
def episode():
    batch = make_batch("kitchen", 1, seed=0, horizon=20)
    batch.restart()
    start = Start.of(batch, [Holder(kind="ai", name="random")] * 2)
    return Episode(start, np.random.default_rng(0).integers(6, size=(20, 2)), 0.0, 20)


def test_stepping_and_seeking_show_the_recorded_states(episode):
    episodes = [episode, replace(episode, actions=episode.actions[:4], score=None)]
    states = [batch.text() for batch in episode.replay()]
    moves, visited = iter(["left", "right", "end", "left", "5", "bar", "home", "down"]), []

    def watch(display):
        move = next(moves, None)
        assert viewer.batch.text() == states[viewer.turn]
        visited.append((viewer.index, viewer.turn))
        if move == "bar":
            click(display.page.rect((24 + 1232 / 4, 629, 0, 0)).topleft)
        else:
            tap(move) if move else close_window()

    with WatchedDisplay(watch) as display, pytest.raises(Quit):
        viewer = ReplayViewer(display, episodes)
        viewer.run()
    assert visited == [(0, turn) for turn in (0, 0, 1, 20, 19, 10, 5, 0)] + [(1, 1)]


def test_a_gif_has_every_turn_up_to_its_limit(episode):
    assert Image.open(io.BytesIO(gif_bytes(episode))).n_frames == 21
    gif = Image.open(io.BytesIO(gif_bytes(episode, most_frames=5)))
    assert gif.n_frames == 5
    gif.seek(4)
    *_, batch = episode.replay()
    assert np.abs(np.asarray(gif.convert("RGB"), int) - batch.picture()).mean() < 4
    assert Image.open(io.BytesIO(gif_bytes(replace(episode, actions=episode.actions[:0]), size=100))).width == 100


def test_the_command_writes_a_gif_only_once(hcai, tmp_path, episode):
    write_record(tmp_path / "r.jsonl", [episode])
    hcai("replay", "r.jsonl", "--gif", "a.gif")
    assert Image.open(tmp_path / "a.gif").is_animated
    with pytest.raises(SystemExit, match="already exists"):
        hcai("replay", "r.jsonl", "--gif", "a.gif")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("people2019", "Did you mean"), ("people-2019 --episode 0", "--episode must be"), ("empty.jsonl", "no episode")],
)
def test_a_mistake_is_named(hcai, tmp_path, arguments, message):
    write_record(tmp_path / "empty.jsonl", [])
    with pytest.raises(SystemExit, match=message):
        hcai("replay", *arguments.split())
