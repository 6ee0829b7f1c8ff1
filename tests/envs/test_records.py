import gzip

import numpy as np
import pytest
from numpy.testing import assert_equal

from hcai_envs import InputError, Team, make_batch
from hcai_envs.records import Episode, Holder, Start, read_record, write_record
from support.games import every_game


def played(task, options, partner):
    """The second episode of a row in the middle of a batch, and its last observation."""
    team = Team(batch := make_batch(task, 3, seed=8, first_row=5, **options), [partner] * batch.seats)
    team.play_episode()
    team.reset()
    start, actions = Start.of(batch, [Holder(kind="ai", name=partner)] * batch.seats, row=2), []
    while not batch.finished[2]:
        team.play_turn()
        actions.append(batch.ledger.actions[2].copy())
    episode = Episode(start, np.array(actions), float(batch.ledger.score[2]), int(batch.ledger.round[2]))
    return episode, batch.observe()[2]


@every_game
@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz"])
def test_a_record_replays_to_the_same_end(task, options, partner, tmp_path, name):
    episode, last_seen = played(task, options, partner)
    write_record(tmp_path / name, [Episode(episode.start, episode.actions[:1]), episode])
    unfinished, whole = read_record(tmp_path / name)
    *_, batch = whole.replay()
    assert unfinished.score is None
    assert batch.finished[0] and batch.ledger.score[0] == whole.score == episode.score
    assert_equal(batch.observe()[0], last_seen)


def test_a_record_needs_no_layout_file(tmp_path):
    layout = tmp_path / "mine.layout"
    layout.write_text("""{"grid": ["XPXX", "O12S", "XDXX"], "order_bonus": float('inf')}""")
    episode, last_seen = played("kitchen", {"layout": layout, "horizon": 9}, "random")
    write_record(tmp_path / "a.jsonl", [episode])
    layout.unlink()
    assert str(tmp_path) not in (tmp_path / "a.jsonl").read_text()
    *_, batch = read_record(tmp_path / "a.jsonl")[0].replay()
    assert_equal(batch.observe()[0], last_seen)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "arm,unit,score\n", "Line 1 is not"),
        (lambda text: "", "not an hcai record"),
        (lambda text: text.replace('"version":1', '"version":99'), "Upgrade"),
        (lambda text: text.replace('"rules_version":1', '"rules_version":0'), "version 0 of the kitchen rules"),
        (lambda text: text.replace('"actions":[[', '"actions":[[1,'), "line 3.*unequal"),
        (lambda text: text.replace('"actions":[[', '"actions":[[9,').replace("],[", "],[9,"), "out of range"),
        (lambda text: text + text.splitlines()[-1], "line 5.*damaged"),
        (lambda text: text + "[" * 100_000 + "\n", "Line 5"),
    ],
)
def test_damage_is_named(tmp_path, damage, message):
    write_record(path := tmp_path / "a.jsonl", [played("kitchen", {"horizon": 3}, "idle")[0]])
    path.write_text(damage(path.read_text()))
    with pytest.raises(InputError, match=message):
        list(read_record(path)[0].replay())


def test_a_cut_archive_is_named(tmp_path):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(b"{}" * 99)[:-9])
    with pytest.raises(InputError, match=r"a\.jsonl\.gz: Cannot read"):
        read_record(tmp_path / "a.jsonl.gz")
