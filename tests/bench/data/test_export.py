import tracemalloc
from importlib.metadata import EntryPoint

import numpy as np
import pandas as pd
import pytest

from hcai_bench.data import export
from hcai_bench.data.safe_csv import write_parts
from hcai_envs import Team, make_batch, registry
from hcai_envs.kitchen import codes
from hcai_envs.records import Episode, Holder, Record, Start, write_record
from support.bot import Bot

GAMES = {
    "stopping": {"length": 5, "reading_noise": 9},
    "cyber": {"horizon": 6},
    "cage2": {"horizon": 4},
    "kitchen": {"horizon": 12, "random_starts": 1.0},
    "pile": {},
}


@pytest.fixture(autouse=True)
def a_users_task(monkeypatch):
    monkeypatch.setitem(
        registry._entries("hcai.tasks"), "pile", EntryPoint("pile", "support.toy_task:Pile", "hcai.tasks")
    )


def played(task, games=5, **options):
    batch = make_batch(task, games, seed=3, **GAMES[task] | options)
    team, turns, lengths = Team(batch, ["random"] * batch.seats), [], np.zeros(games, int)
    team.reset()
    while not batch.finished.all():
        lengths += ~batch.finished
        team.play_turn()
        turns.append(batch.ledger.actions.copy())
    holders = [Holder(kind="recorded", name="ann"), Holder(kind="ai", name="random")][: batch.seats]
    ends = zip(batch.ledger.score.tolist(), batch.ledger.round.tolist(), strict=True)
    actions = np.array(turns)
    starts = (Start.of(batch, holders, row) for row in range(games))
    return [Episode(next(starts), actions[: lengths[row], row], *end) for row, end in enumerate(ends)]


@pytest.fixture
def exported(hcai, tmp_path):
    def exported(episodes, name="all.csv"):
        write_record(tmp_path / "a.jsonl", episodes)
        hcai("export", "a.jsonl", "--out", name)
        table = pd.read_csv(tmp_path / name)
        return [part for _, part in table.groupby((table.kind == "episode").shift(fill_value=False).cumsum())]

    return exported


def beside_the_game(episode, table):
    """Each action's row, with the one game as it stood before that action."""
    for turn, batch in enumerate(episode.replay()):
        for row in table[table.turn == turn].to_dict("records"):
            yield row, int(row["seat"]), batch


@pytest.mark.parametrize("task", GAMES)
def test_each_seats_actions_are_there_and_its_rewards_add_up_to_the_score(exported, task):
    episodes = played(task)
    for episode, table in zip(episodes, exported(episodes), strict=True):
        assert table.score.iloc[-1] == pytest.approx(episode.score)
        assert list(table.groupby("seat").reward.sum()) == pytest.approx([episode.score] * len(episode.start.holders))
        assert len(table) - 1 == sum(batch.ledger.to_act.sum() for batch in episode.replay())
        for row, seat, batch in beside_the_game(episode, table):
            assert batch.ledger.to_act[0, seat] and row["round"] == batch.ledger.round[0]
            assert row["action_name"] == batch.action_names[seat][episode.actions[int(row["turn"]), seat]]


def test_the_size_of_the_parts_changes_nothing(exported, monkeypatch, tmp_path):
    episodes = [episode for task in GAMES for episode in played(task, 2)]
    episodes.insert(3, Episode(episodes[3].start, episodes[3].actions[:2]))
    episodes.append(Episode(episodes[0].start, episodes[0].actions[:0]))
    exported(episodes, "whole.csv")
    monkeypatch.setattr(export, "CELLS_AT_ONCE", 1000)
    tables = exported(episodes, "parts.csv")
    assert (tmp_path / "whole.csv").read_text() == (tmp_path / "parts.csv").read_text()
    assert [table.scored.all() for table in tables] == [episode.score is not None for episode in episodes]


def test_stopping_shows_a_seats_own_readings_and_the_weights_only_at_the_end(exported):
    episodes = played("stopping")
    for episode, table in zip(episodes, exported(episodes), strict=True):
        for row, seat, batch in beside_the_game(episode, table):
            assert row["saw_reading"] == pytest.approx(batch.state.reading[0, seat, row["saw_cat"] - 1])
            assert row["saw_phase"] == ("decide", "advise")[seat] and pd.isna(row["saw_weights"])
        assert list(table[table.seat == 0].saw_advice) == list(table[table.seat == 1].action_name)
        assert list(map(float, table.saw_weights.iloc[-1].split())) == batch.state.weight[0].tolist()


def test_cyber_shows_the_table_and_the_kind_of_turn(exported):
    episodes = played("cyber")
    tables = exported(episodes)
    assert {"intend", "review"} <= set(pd.concat(tables).saw_phase)
    for episode, table in zip(episodes, tables, strict=True):
        for row, seat, batch in beside_the_game(episode, table):
            scene = batch.scene(0, seat)
            for _, host, activity, compromised in (line.cells() for line in scene.lines):
                assert row[f"saw_{host}_activity"] == activity.replace("None", "Quiet")
                assert row[f"saw_{host}_compromised"] == compromised
            if row["saw_phase"] != "intend":
                assert row["saw_partner_intends"] == dict(scene.spoken)["Partner intends"]


def test_the_kitchen_shows_cooks_and_pots(exported):
    episodes = played("kitchen")
    for episode, table in zip(episodes, exported(episodes), strict=True):
        for row, seat, batch in beside_the_game(
            episode, table.fillna({"saw_self_holds": "nothing", "saw_pot_2_0": ""})
        ):
            scene = batch.scene()
            assert (row["saw_partner_x"], row["saw_partner_y"]) == scene.cooks[1 - seat].position
            assert row["saw_self_holds"].startswith(codes.ITEM_NAMES[min(scene.cooks[seat].held, codes.SOUP)])
            (pot,) = scene.pots
            assert row["saw_pot_2_0"].count("o") == pot.recipe // 4
            np.testing.assert_equal(row["saw_pot_2_0_steps_left"], pot.steps_left if pot.started else np.nan)


def test_a_users_task_shows_its_observation_with_no_code_of_its_own(exported):
    (episode,) = played("pile", 1)
    (table,) = exported([episode])
    assert list(table.saw_stones) == [batch.stones[0] for batch in episode.replay()]


def test_only_response_times_are_in_the_column_ms(hcai):
    with Bot():
        hcai("play", "kitchen", "--set", "horizon=20", "--step-ms", 1, "--out", "play")
        hcai("play", "stopping", "--out", "play")
    hcai("export", "play", "--out", "all.csv")
    timed = pd.read_csv("all.csv").groupby("task")[["ms", "key_ms"]].count() > 0
    assert timed.to_dict("index") == {
        "kitchen": {"ms": False, "key_ms": True},
        "stopping": {"ms": True, "key_ms": False},
    }


def test_memory_does_not_grow_with_the_number_of_episodes(monkeypatch, tmp_path):
    monkeypatch.setattr(export, "CELLS_AT_ONCE", 20_000)
    episodes, peaks = played("kitchen", 40, horizon=50), []
    for games in (4, 4, 40):  # the first loads what is loaded once
        tracemalloc.start()
        write_parts(export.tidy_parts([Record(episodes[:games], [])]), tmp_path / "all.csv")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 2 * peaks[1]
