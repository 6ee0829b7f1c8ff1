import threading
from concurrent.futures import Future
from dataclasses import replace

import numpy as np
import pytest

from hcai_agents.policy.partner import TrainedPartner, network_in
from hcai_bench.live.game import LiveGame, Person
from hcai_bench.live.keyboard import HOLD, Keyboard
from hcai_bench.live.machine import StateMachine
from hcai_bench.live.seats import Background
from hcai_envs import Partner, Team, make_batch
from hcai_envs.kitchen import KitchenOptions, codes
from hcai_envs.population import Population
from hcai_envs.records import read_record
from hcai_envs.seeding import uniform
from support.bot import Bot
from support.live import played, playing, settled


@pytest.mark.parametrize(
    ("arguments", "kinds"),
    [
        ("kitchen --set horizon=12", "live ai"),
        ("kitchen --set horizon=12 --seat 1 --partner proxy", "simulated live"),
        ("kitchen --set horizon=12 --partner person --name a,b", "live live"),
        ("kitchen --set horizon=12 --partner none", "live"),
        ("cyber --set horizon=4 --partner random", "live ai"),
        ("cyber --set horizon=4 --seat 1", "ai live"),
        ("cyber --set horizon=4 --partner person", "live live"),
        ("cyber --set horizon=4 --partner none", "live"),
        ("cage2 --set horizon=4", "live"),
        ("stopping --partner optimal", "live ai"),
        ("stopping --seat 1 --set advice=estimate", "ai live"),
        ("stopping --partner person --set reading_noise=5", "live live"),
        ("stopping --partner none", "live"),
    ],
)
def test_each_way_to_play_is_recorded_and_replays_to_its_score(hcai, tmp_path, arguments, kinds):
    with Bot():
        printed = hcai("play", *arguments.split(), "--episodes", 2, "--step-ms", 1, "--seed", 1)
    [path] = (tmp_path / "hcai-results").iterdir()
    assert path.name in printed
    episodes = read_record(path)
    assert [episode.start.episode for episode in episodes] == [0, 1]
    for episode in episodes:
        assert [holder.kind for holder in episode.start.holders] == kinds.split()
        *_, batch = episode.replay()
        assert batch.finished[0] and batch.ledger.score[0] == episode.score
        assert list((episode.ms >= 0).any(axis=0)) == [kind == "live" for kind in kinds.split()]


def test_closing_the_window_keeps_the_unfinished_episode_and_nothing_is_overwritten(hcai, tmp_path):
    frames = []

    def close_soon(screen):
        frames.append(screen.kind)
        return frames.count("real_time") == 8

    for _ in range(2):
        frames.clear()
        with Bot(watch=close_soon):
            hcai("play", "kitchen", "--step-ms", 1, "--out", "mine")
    episodes = [read_record(path)[0] for path in (tmp_path / "mine").iterdir()]
    assert [episode.score for episode in episodes] == [None, None]
    assert all(len(episode.actions) == 7 for episode in episodes)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("kitchen --seat 2", "--seat must be"),
        ("kitchen --partner heuristik", "Did you mean 'heuristic'"),
        ("cage2 --partner person", "needs a game of 2"),
        ("cage2 --partner random", "no room for a partner"),
        ("kitchen --partner person --name a,a", "two different"),
        ("kitchen --step-ms 0", "step_ms must be"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(hcai, tmp_path, arguments, message):
    with Bot(), pytest.raises(SystemExit, match=message):
        hcai("play", *arguments.split())
    assert not list(tmp_path.iterdir())


def test_a_held_move_repeats_but_a_slow_tap_or_a_held_use_does_not():
    keyboard = Keyboard({"up": 0, "left": 3, "space": 5}, repeating={0, 3})
    assert keyboard.take({"up": 0.0, "left": 0.1}, 0.9, 1.0) == (3, 0)
    assert keyboard.take({"up": 0.0}, 0, HOLD / 2) is None
    assert keyboard.take({"space": 0.0}, 0.9, 1.0) is None


def test_a_partner_plays_live_as_it_does_in_a_benchmark(tmp_path):
    episodes = played(tmp_path / "r", "cyber", {"horizon": 6}, [Person("p"), "ibl:pretrained=false"], episodes=2)
    team = Team(make_batch("cyber", 1, seed=5, first_row=2, horizon=6), [None, "ibl:pretrained=false"])
    for episode in episodes:
        team.reset()
        for actions in episode.actions:
            team.play_turn(actions[None] * [1, 0])
            assert list(team.batch.ledger.actions[0]) == list(actions)


class Diarist(Partner):
    """Writes down all that it is told. With a gate, it answers only when let through."""

    def __init__(self, gate=None):
        self.diary, self.gate = [], gate

    def begin_episode(self, rows):
        self.diary.append("begin")

    def act(self, turn):
        if self.gate:
            self.gate.acquire(timeout=0.3)
        draw = uniform(self.seat.streams, turn.rows)
        self.diary.append(("act", turn.obs.tolist(), draw[0]))
        return (4 * draw).astype(int)

    def learn(self, feedback):
        self.diary.append(("learn", feedback.obs.tolist(), feedback.finished[0]))

    def end_episode(self, rows):
        self.diary.append("end")


def test_a_slow_partner_stays_put_and_catching_up_restores_its_memory(tmp_path):
    slow, options, frames = Diarist(threading.Semaphore(0)), {"horizon": 30}, []

    def let_through_now_and_then(screen):
        frames.append(screen.kind)
        if len(frames) % 5 == 0:
            slow.gate.release()

    team = [Person("p"), slow]
    episodes = played(tmp_path / "r", "kitchen", options, team, episodes=3, watch=let_through_now_and_then)
    late = episodes[0].late[:, 1]
    assert late.any() and not late.all()
    assert (episodes[0].actions[late, 1] == codes.STAY).all()
    answers = [int(4 * entry[2]) for entry in slow.diary if entry[0] == "act"]
    assert list(episodes[0].actions[~late, 1]) == answers[: (~late).sum()]

    resumed = Diarist()
    [third] = played(tmp_path / "s", "kitchen", options, [Person("p"), resumed], before=episodes[:2])
    known = [place for place, entry in enumerate(slow.diary) if entry == "begin"][2] + 2
    assert resumed.diary[:known] == slow.diary[:known]
    assert third.start == episodes[2].start


def test_a_stuck_partner_holds_up_no_step(tmp_path):
    gate = threading.Event()
    with playing(tmp_path / "r", "kitchen", {"horizon": 9}, [Person("p"), lambda obs: [int(gate.wait())]]) as machine:
        settled(machine)
        for _ in range(9):
            machine.step({})
        assert machine.screen("p").kind == "outcome"
    gate.set()
    [episode] = read_record(tmp_path / "r")
    assert episode.late[:, 1].all() and (episode.actions == codes.STAY).all() and np.isnan(episode.ms).all()


@pytest.mark.parametrize("in_a_population", [False, True])
def test_a_slow_partner_that_may_not_stay_put_is_waited_for(tmp_path, monkeypatch, in_a_population):
    cook = network_in("kitchen", KitchenOptions(), "selfplay", 1)
    partner = TrainedPartner(replace(cook, about=cook.about.model_copy(update={"forbidden": ("stay",)})))
    monkeypatch.setattr(Future, "done", lambda _: False)  # no answer is ever ready in time
    monkeypatch.setattr(Background, "idle", lambda *_: True)
    team = [Person("p"), Population("kitchen", [partner]) if in_a_population else partner]
    [episode] = played(tmp_path / "r", "kitchen", {"horizon": 9}, team)
    assert not episode.late.any() and codes.STAY not in episode.actions[:, 1]


def test_warming_up_leaves_the_partner_untouched():
    partner = Diarist()
    game = LiveGame("kitchen", {"horizon": 5}, [Person("p"), partner], seed=0)
    Bot().drive(StateMachine(game.people, game.warm_up()))
    assert partner.diary == []


def test_a_partners_failure_is_raised_in_the_game(tmp_path):
    with pytest.raises(ZeroDivisionError):
        played(tmp_path / "r", "stopping", {}, [Person("p"), lambda obs: 1 / 0])


def test_a_record_names_a_saved_partner_without_its_path(tmp_path, monkeypatch):
    monkeypatch.setattr("hcai_bench.live.seats.make_partner", lambda *_: Diarist())
    assert Background("kitchen", str(tmp_path / "mine")).holder.name == "mine"
    assert Background("kitchen", f"ibl:memory={tmp_path}/mind:decay=0.3").holder.name == "ibl:memory=mind:decay=0.3"
