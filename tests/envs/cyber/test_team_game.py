import copy
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_equal

from hcai_bench import match
from hcai_bench.study.file import find_study
from hcai_envs import make_batch
from hcai_envs.adapters.common import infos
from hcai_envs.cyber import action_id
from hcai_envs.cyber.observe import PRIVILEGED
from support.games import random_actions

RESTORE, REMOVE, LURE = "Restore User1", "Remove User1", "Misinform User2"


def play(*turns, games=1, **options):
    batch = make_batch("cyber", games, seed=0, **options)
    batch.reset()
    for turn in turns:
        batch.step([[action_id("cyber", *name.split()) for name in turn]] * games)
    return batch


@pytest.mark.parametrize(
    ("intended", "replies", "done", "loss", "agreement"),
    [
        ((RESTORE, "Remove User2"), [], (RESTORE, "Remove User2"), 1, np.nan),
        (("Monitor", RESTORE), ["Approve"], ("Monitor", RESTORE), 1, 1),
        (("Monitor", LURE), [LURE], ("Monitor", LURE), 0.5, 1),
        ((LURE, RESTORE), ["Monitor"], (LURE, "Monitor"), 0.5, 0),
        ((RESTORE, REMOVE), [LURE], (RESTORE, LURE), 1.5, 0),  # the overlap is gone
        ((RESTORE, RESTORE), ["Approve", "Monitor"], ("Monitor", RESTORE), 1, 1),
        ((RESTORE, RESTORE), ["Approve", "Approve"], (RESTORE, RESTORE), 2, 1),  # both are paid for
        (("Approve", "Approve"), [], ("Monitor", "Monitor"), 0, np.nan),  # out of turn
    ],
)
def test_a_round(intended, replies, done, loss, agreement):
    turns = [intended, *((reply, "Restore User4") for reply in replies)]  # seat 1 speaks out of turn
    for length in range(1, len(turns)):
        unfinished = play(*turns[:length])
        assert unfinished.ledger.to_act.tolist() == [[True, False]] and not unfinished.ledger.round[0]
        assert unfinished.action_mask(0).all()
    batch = play(*turns)
    assert batch.ledger.round[0] == 1 and batch.ledger.to_act.all() and not batch.action_mask(0).all()
    assert tuple(batch.action_names[0][action] for action in batch.view("sight", 1).done[0]) == done
    assert batch.ledger.reward.tolist() == [[-loss, -loss]]
    assert_equal(batch.measures()["agreement"][0], agreement)


def test_the_ais_action_runs_first():
    lure = "Misinform User1"
    untouched = play().boards["ports"]
    assert_equal(play((RESTORE, lure), approval=False).boards["ports"], untouched)
    assert (play((lure, RESTORE), approval=False).boards["ports"] != untouched).any()


def test_always_approving_is_the_game_without_approval():
    scores = [match("cyber", ["heuristic", "random"], 200, approval=approval).score for approval in (True, False)]
    assert scores[0].equals(scores[1])


def test_ai_alone_plays_without_approval_unless_asked():
    assert match("cyber", ["random", "random"], 5).agreement.isna().all()
    assert match("cyber", ["random", "random"], 5, approval=True).agreement.notna().all()
    assert match("cyber", ["proxy:approves=1", "random"], 5).agreement.eq(1).all()
    assert match("cyber", ["proxy:approves=0", "random"], 50).agreement.mean() < 0.15


@pytest.mark.parametrize("shown", [True, False])
def test_privileged_shows_from_an_escalate_until_a_restore(shown):
    batch = play(*[["Monitor"]] * 25, seats=1, games=50, horizon=40, show_privileged=shown)
    for action in ("Remove", "Restore"):
        assert (batch.view("sight", 0).compromised[:, 3] == PRIVILEGED).all() == shown
        batch.step([[action_id("cyber", action, "Enterprise2")]] * 50)
    assert (batch.view("sight", 0).compromised[:, 3] != PRIVILEGED).all()


def test_restoring_the_server_gives_no_immunity():
    assert play(["Restore Op_Server0"], *[["Monitor"]] * 59, seats=1, games=50, horizon=60).ledger.reward.max() < -10


def test_measures_of_one_intrusion_that_is_ended_and_one_that_is_not():
    batch = play(seats=1, games=400, green=False, horizon=7)
    batch.boards["entry"] = 9
    for name in ["Monitor"] * 4 + [RESTORE] + ["Monitor"] * 2:
        batch.step([[action_id("cyber", *name.split())]] * 400)
    measures = batch.measures()
    # User1 is held for one round or two, and Enterprise1 from the sixth or seventh, if at all, to the end.
    assert set(measures["recovery_time"]) == {1, 1.5, 2} and set(measures["unrecovered"]) == {0, 1}
    assert (measures["effort"] == 1).all()
    assert measures["efficiency"] == pytest.approx(-batch.zero_score() - measures["loss"])


def test_the_scales_zero_is_the_score_of_no_defence():
    assert play().zero_score() == pytest.approx(match("cyber", ["idle", "idle"], 4000, seed=1).score.mean(), abs=1)


TABLE = {"active", "attacked", "doubtful", "flagged", "recently_active", "ever_active", "ever_attacked"}


def all_that_is_shown(batch, seat):
    views = [copy.deepcopy(batch.view(name, seat)) for name in (*batch.observations, "sight")]
    return views, infos(batch, seat, batch.ledger.shaped[:, seat]), batch.text(0, seat), batch.picture(0, seat)


@given(
    st.sampled_from(["cyber", "cage2"]), st.sampled_from(["beeline", "meander"]), st.integers(0, 24), st.integers(0, 99)
)
def test_nothing_shows_more_than_the_table(task, attacker, turns, seed):
    batch = make_batch(task, 3, seed=seed, attacker=attacker)
    batch.reset()
    for actions in random_actions(batch, turns, seed):
        batch.step(actions)
    before = [all_that_is_shown(batch, seat) for seat in range(batch.seats)]
    known = TABLE | {"decoys"} if task == "cage2" else TABLE  # a CAGE-2 defender's decoys follow from its actions
    for field in set(batch.boards.dtype.names) - known:
        batch.boards[field] = np.random.default_rng(seed).integers(1 << 12, size=batch.boards[field].shape)
    assert_equal([all_that_is_shown(batch, seat) for seat in range(batch.seats)], before)


def test_only_a_spectator_sees_the_attacker():
    batch = play(spectator=True)
    before = batch.text(), batch.picture()
    batch.boards["hidden"] = 2
    assert batch.text() != before[0] and (batch.picture() != before[1]).any()


def test_the_shipped_study_reports_five_measures_and_says_that_its_person_is_unfitted(hcai, tmp_path):
    smaller = find_study("team-defense").read_text().replace("participants = 52", "participants = 4\nai_runs = 4")
    (tmp_path / "smaller.toml").write_text(smaller)
    output = json.loads(hcai("bench", "smaller.toml", "--json", "--workers", 1))
    assert "No public data" in (tmp_path / output["report"]).read_text()
    assert len(output["results"]) == 6
    for result in output["results"]:
        assert {"loss", "recovery_time", "effort", "efficiency", "agreement"} <= result["measures"].keys()
        prevented = {role: arm["mean"] - result["zero"] for role, arm in result["arms"].items()}
        assert result["rho"] == pytest.approx(prevented["team"] / max(prevented["human"], prevented["ai"]))
