import copy
import pickle

import numpy as np
import pytest
from PIL import Image
from scipy import stats

from hcai_envs import InputError, Team, make_batch
from hcai_envs.advice import AdviceOptions
from hcai_envs.records import Episode, Holder, Start, read_record, replay_together, write_record
from hcai_envs.records.checking import require_true_scores
from hcai_envs.trials import MOST_ITEMS, Bank, Item, Picture
from support.banks import bank, item


def met(items, games, episodes, **options):
    """(games, trials): the ids that each participant meets."""
    batch, ids = make_batch("advice", games, seed=1, items=items, **options), []
    for _ in range(episodes):
        batch.reset()
        ids.append(batch.item_ids(batch.log().item))
    return np.hstack(ids)


def recorded(items, games=5, episodes=2, **options):
    team, played = Team(make_batch("advice", games, seed=1, items=items, **options), ["random"] * 2), []
    batch, holders = team.batch, [Holder(kind="ai", name="random")] * 2
    for _ in range(episodes):
        team.reset()
        starts, turns = [Start.of(batch, holders, row) for row in range(games)], []
        while not batch.finished.all():
            team.play_turn()
            turns.append(batch.ledger.actions.copy())
        scores, rounds = batch.ledger.score.tolist(), batch.ledger.round.tolist()
        played += map(Episode, starts, np.stack(turns, axis=1), scores, rounds)
    return played


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"truth": 3}, "truth must be one of its options, 0 to 2"),
        ({"truth": None}, "either its truth or"),
        ({"truth": True}, "not true or false"),
        ({"ai_answer": -1}, "ai_answer must be one of"),
        ({"ai_confidence": 70}, "ai_confidence"),
        ({"truth": None, "chances": [0.5, 0.1, 0.1]}, "add up to 1"),
        ({"options": ["only"]}, "options"),
        ({"text": " "}, "neither text nor a picture"),
        ({"picture": {"name": "../a.png", "digest": "0" * 64}}, "picture.name"),
    ],
)
def test_a_bad_item_is_named(changes, message):
    with pytest.raises(InputError, match=f"item 2: .*{message}"):
        Bank.parse({"items": [item(0), item(1, **changes)]})


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ([], "at least one item"),
        ([item(0, practice=True)], "not for practice"),
        ([item(0), item(1), item(0)], "Items 1 and 3 are both called 'q0'"),
        ([item(0), item(1, ai_confidence=None)], "'q1' has no ai_confidence"),
        ([None] * (MOST_ITEMS + 1), "up to 100,000 items"),
    ],
)
def test_a_bad_bank_is_refused(items, message):
    with pytest.raises(InputError, match=message):
        make_batch("advice", 1, items=items)


def test_items_come_back_as_given():
    items = [Item(**item(number, text="=1+1 <b>é</b> 猫")) for number in range(4)]
    whole = Bank(items=items)
    assert list(whole.items) == items
    assert Bank.model_validate_json(whole.model_dump_json()) == whole


@pytest.mark.parametrize(("size", "horizon"), [(1, 1), (2, 3), (5, 2), (16, 4), (17, 1), (300, 40)])
def test_no_item_returns_until_the_bank_is_used_up(size, horizon):
    ids = met(bank(size), 20, -(-2 * size // horizon), horizon=horizon)
    for lap in (ids[:, :size], ids[:, size : 2 * size]):
        assert all(len(set(row)) == size for row in lap)


def test_every_order_is_as_likely_and_laps_differ():
    orders = met(bank(4), 24_000, 2, horizon=4)
    _, counts = np.unique(orders[:, :4].sum(axis=1), return_counts=True)
    assert len(counts) == 24
    assert stats.chisquare(counts).pvalue > 0.001
    assert (orders[:, :4] == orders[:, 4:]).all(axis=1).mean() == pytest.approx(1 / 24, abs=0.01)


def test_practice_items_are_dealt_only_from_their_own_subset():
    whole = Bank(items=[item(number, practice=number < 2) for number in range(5)])
    assert set(met(whole, 3, 9).flat) == {"q2", "q3", "q4"}
    assert set(met(whole.subset([0, 1]), 3, 9).flat) == {"q0", "q1"}


def test_a_subset_is_the_same_game_but_other_work():
    whole = bank(6)
    options = [AdviceOptions(items=one) for one in (whole, whole.subset([0]), whole.subset([1]), bank(6, text="New"))]
    assert [one.game() == options[0].game() for one in options] == [True, True, True, False]
    assert len({one.model_dump_json() for one in options}) == len(set(options)) == 4


def test_options_of_a_large_bank_stay_small():
    options = AdviceOptions(items=bank(2000))
    assert len(options.model_dump_json()) < 1000
    assert len(pickle.dumps(options.for_partners())) < 3000
    assert copy.deepcopy(options).bank.items is options.bank.items
    assert pickle.loads(pickle.dumps(options)) == options
    with pytest.raises(InputError, match="lack its items"):
        make_batch("advice", 1, **options.model_dump()).reset()


def test_records_hold_their_own_items_and_replay_as_one_batch(tmp_path):
    whole = bank(50)
    write_record(tmp_path / "play.jsonl", recorded(whole, horizon=3, on_request=True))
    episodes = read_record(tmp_path / "play.jsonl")
    held = [[one["id"] for one in episode.start.options["items"]["items"]] for episode in episodes]
    assert held == np.vstack(np.hsplit(met(whole, 5, 2, horizon=3), 2)).tolist()
    assert [numbers for numbers, _ in replay_together(episodes)] == [list(range(10))]
    require_true_scores(episodes)
    played, planned = AdviceOptions.parse(episodes[0].start.options), AdviceOptions(items=whole, on_request=True)
    assert (played.game(), played.rounds) == (planned.game(), 3)


def test_a_replay_has_the_same_evidence():
    batch = make_batch("advice", 4, seed=5, items=bank(30), horizon=5)
    batch.reset()
    batch.reset()
    again = Start.of(batch, [Holder(kind="ai", name="idle")] * 2, row=3).batch()
    for _ in range(10):
        assert np.array_equal(again.step([[0, 0]]).obs[0], batch.step(np.zeros((4, 2), int)).obs[3])


def test_a_records_items_cannot_stand_in_for_the_bank():
    start = recorded(bank(9))[0].start
    with pytest.raises(InputError, match="only the items that were shown"):
        make_batch("advice", 1, seed=0, **start.options).reset()
    with pytest.raises(InputError, match="only the items that were shown"):
        start.batch().reset()


def test_a_record_without_its_items_is_damaged():
    start = recorded(bank(9))[0].start
    del start.options["items"]["items"]
    with pytest.raises(InputError, match="damaged"):
        start.batch()


def test_a_record_names_a_picture_without_its_folder(tmp_path):
    path = tmp_path / "tabby.png"
    Image.new("RGB", (30, 20), (1, 200, 3)).save(path)
    items = [item(0, picture=Picture.of(path))]
    batch = make_batch("advice", 1, items=items)
    batch.reset()
    assert (batch.picture() == (1, 200, 3)).all(axis=2).any()
    assert "tabby" not in repr(batch.scene())  # a file's name may give the truth away
    start = recorded(items)[0].start
    assert "tabby.png" in start.model_dump_json()
    assert tmp_path.name not in start.model_dump_json()
    assert start.batch().picture().shape == batch.picture().shape
    Image.new("RGB", (30, 20)).save(path)
    with pytest.raises(InputError, match="has changed"):
        batch.picture()
