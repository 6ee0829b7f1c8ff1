"""CybORG's rules and quirks, one by one."""

import numpy as np
import pytest

from hcai_bench import match
from hcai_envs import InputError, make_batch
from hcai_envs.cyber import action_id
from hcai_envs.cyber.network import HOST_NAMES, hosts, ports
from hcai_envs.cyber.observe import ACTIVITY_NAMES, COMPROMISE_NAMES


class Games:
    """Beeline's games that enter by one host, played by action names."""

    def __init__(self, entry="User1", **options):
        self.batch = make_batch("cage2", 2000, seed=0, horizon=100, **options)
        self.batch.reset()
        self.batch.boards["entry"] = HOST_NAMES.index(entry)

    def play(self, *names):
        for name in names:
            self.step = self.batch.step(np.full((2000, 1), action_id("cage2", *name.split())))
        return self

    def sleep(self, steps):
        return self.play(*["Sleep"] * steps)

    def shown(self, host):
        """The share of games with each (Activity, Compromised), to the nearest 0.05."""
        sight, column = self.batch.view("sight", 0), HOST_NAMES.index(host)
        pairs, counts = np.unique([sight.activity[:, column], sight.compromised[:, column]], axis=1, return_counts=True)
        return {
            f"{ACTIVITY_NAMES[activity]} {COMPROMISE_NAMES[compromised]}": round(count / 100) / 20
            for (activity, compromised), count in zip(pairs.T, counts, strict=True)
        }

    def share(self, field, host):
        return (self.batch.boards[field] & hosts(host) != 0).mean()


def test_action_ids_are_cyborgs():
    named = ["Sleep", "Monitor", "Analyse Defender", "Remove User4", "DecoyFemitter User2", "restore op_server0"]
    assert [action_id("cage2", *name.split()) for name in named] == [0, 1, 2, 27, 51, 139]


def test_the_first_observation_is_52_zeros_and_a_scan_sets_its_hosts_first_bit():
    games = Games()
    assert games.batch.observe().shape == (2000, 1, 52) and not games.batch.observe().any()
    assert np.flatnonzero(games.sleep(2).step.obs.any(axis=(0, 1))).tolist() == [4 * 9]


def test_the_best_port_is_tried_three_times_in_four_and_rarely_goes_unseen():
    games = Games().sleep(3)
    assert games.share("privileged", "User1") == pytest.approx(0.75, abs=0.03)
    assert games.share("hidden", "User1") == pytest.approx(0.25, abs=0.03)
    assert games.shown("User1") == {"Exploit User": 0.95, "Scan No": 0.05}


def test_remove_ends_only_detected_user_access():
    games = Games("User3").sleep(3)
    before = games.batch.boards.copy()
    privileged = games.play("Remove User3").batch.boards["privileged"] & hosts("User3") != 0
    assert set(privileged[before["removable"] != 0]) == {False}
    assert set(privileged[before["hidden"] != 0]) == {True}
    assert games.shown("User3")["None Unknown"] > 0.8


def test_analyse_finds_files_and_so_misses_ssh_access():
    assert Games().sleep(3).play("Analyse User1").shown("User1") == {"None Privileged": 0.75, "None User": 0.25}


def test_restore_costs_one_beats_an_escalate_and_wipes_decoys():
    games = Games().sleep(2).play("DecoyApache User1", "Restore User1")
    assert (games.step.reward == -1).all() and not games.batch.boards["decoys"].any()
    assert games.shown("User1") == {"None No": 1}
    assert games.play("Restore User0").share("privileged", "User0") == 1


def test_impact_is_a_state_and_one_restore_disables_it_for_good():
    assert Games().sleep(60).step.reward.max() == pytest.approx(-13.1)
    assert Games().play("Restore Op_Server0").sleep(60).step.reward.min() == pytest.approx(-3.1)


def test_a_decoy_counts_only_if_it_was_there_for_the_scan():
    early = Games("User2").play("DecoyFemitter User2").sleep(2)
    late = Games("User2").sleep(2).play("DecoyFemitter User2")
    assert early.shown("User2")["Scan No"] == 0.75
    assert late.share("privileged", "User2") == pytest.approx(0.75, abs=0.03)


def test_a_new_decoy_hides_a_scan_of_few_ports():
    assert Games("User3").sleep(4).play("DecoyApache Enterprise0").shown("Enterprise0").keys() == {"None No"}


@pytest.mark.parametrize(
    ("actions", "host", "decoys"),
    [
        (["DecoyFemitter"], "Enterprise0", []),  # needs Windows
        (["DecoyFemitter"], "User1", []),  # the port is taken
        (["DecoyVsftpd"], "Enterprise0", [80]),
        (["DecoyVsftpd"], "User3", []),  # behind a real listener
        (["DecoySSHD", "DecoyTomcat"], "User2", [22, 443]),
    ],
)
def test_where_decoys_work(actions, host, decoys):
    games = Games().play(*(f"{action} {host}" for action in actions))
    assert games.batch.boards["decoys"][0, HOST_NAMES.index(host)] == ports(*decoys)


def test_green_users_change_only_what_is_seen():
    step = Games(green=True).sleep(1).step
    assert step.obs.any(axis=2).mean() == pytest.approx(0.5, abs=0.04) and not step.reward.any()


def test_meander_spreads_widely_but_cannot_take_the_defenders_host():
    games = Games(attacker="meander").sleep(100)
    assert games.share("privileged", "Defender") == 0 and games.share("privileged", "User4") > 0.8
    assert games.batch.boards["stopped"].mean() > 0.99


def test_against_the_sleeping_attacker_only_restores_cost_and_nothing_shows():
    batch = make_batch("cage2", 50, seed=0, attacker="sleep")
    batch.restart()
    played = np.random.default_rng(0).integers(145, size=(30, 50, 1))
    for actions in played:
        batch.advance(actions)
        assert not batch.view("bits", 0).any()
    assert (batch.ledger.score == -(played >= 132).sum(axis=(0, 2))).all() and batch.zero_score() == 0


def test_memory_is_history_without_the_length_of_the_episode():
    short, long = (make_batch("cage2", 50, seed=0, attacker="either", horizon=rounds) for rounds in (30, 100))
    kept = [short.observations["history"].names.index(name) for name in short.observations["memory"].names]
    short.restart(), long.restart()
    for actions in np.random.default_rng(0).integers(145, size=(25, 50, 1)):
        short.advance(actions), long.advance(actions)
        assert (short.view("memory", 0) == long.view("memory", 0)).all()
        assert (short.view("memory", 0) == short.view("history", 0)[:, kept]).all()
    assert (short.view("history", 0) != long.view("history", 0)).any()


@pytest.mark.parametrize(("attacker", "at_least"), [("beeline", -8), ("meander", -9)])
def test_the_heuristic_defends(attacker, at_least):
    assert match("cage2", ["heuristic"], 500, attacker=attacker).score.mean() > at_least


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: action_id("cage2", "Restore", "Server0"), "Did you mean 'Op_Server0'.*User4"),
        (lambda: action_id("cyber", "Analyse", "User1"), "Choose from: Monitor, Remove, Restore, Misinform"),
        (lambda: action_id("cyber", "Monitor", "User1"), "takes no host"),
        (lambda: make_batch("cage2", 1, attacker="B_line"), "Choose from: beeline, meander"),
        (lambda: Games().batch.step(np.full((2000, 1), 145)), "132 Restore Defender to 144 Restore User4"),
    ],
)
def test_mistakes_list_the_valid_names(call, message):
    with pytest.raises(InputError, match=message):
        call()
