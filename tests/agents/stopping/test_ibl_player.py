import numpy as np
import pandas as pd
import pytest

from hcai_agents.stopping.ibl import IBLPlayer, make_minds
from hcai_agents.stopping.problems import CONDITION
from hcai_agents.stopping.replay import play_freely
from hcai_bench.stopping.choices import read_choices
from hcai_envs import InputError, Team, make_batch
from hcai_envs.stopping.codes import FIRST_SELECT, PASS, SELECT


def team_of(*partners, games=400, **options):
    return Team(make_batch("stopping", games, seed=0, seats=len(partners), **options), partners)


def scores(team, episodes):
    """(episodes, games)"""
    return np.array([team.play_episode() for _ in range(episodes)])


@pytest.mark.parametrize("partners", [("ibl",), ("accept_advice", "ibl"), ("ignore_advice:person=ibl", "random")])
def test_it_learns_alone_as_an_adviser_and_when_wrapped(partners):
    won = scores(team_of(*partners), 40)
    assert won[-10:].mean() > won[:2].mean() + 0.05


def test_a_new_participant_starts_afresh_and_rows_are_independent():
    team = team_of("ibl", games=20)
    first = scores(team, 10)
    team.play_turn()
    team.reset(seed=0)
    while team.batch.ledger.to_act.any():
        team.play_turn()
    assert (scores(team, 9) == first[1:]).all()
    assert (scores(team_of("ibl", games=5, first_row=15), 10) == first[:, 15:]).all()


def test_it_remembers_what_was_done_rather_than_what_it_wanted():
    player = IBLPlayer()
    team = team_of(player, games=1, sequences=[[30, 20, 60, 90]])
    team.reset()
    for action in (PASS, PASS, SELECT):
        turn = team.turn(0, np.ones(1, bool))
        player.judge(turn.obs, turn.rows)
        player.commit(np.array([action == SELECT]), turn.rows)
        team.batch.advance(np.array([[action]]), turn.rows)
        team.tell()
    player.minds.choose([[50, 1]])
    memories = player.minds.explain()[["action", "weight", "to_come", "utility"]].query("weight != 50")
    assert memories.to_numpy().tolist() == [[PASS, 30, 3, 0], [SELECT, 60, 1, 0]]


def test_it_never_advises_a_cat_lighter_than_an_earlier_one():
    team = team_of("idle", "ibl", sequences=[[90, 89, 10, 5]])
    team.play_episode()
    advice = team.batch.state.advice
    assert (advice[:, 1:3] < FIRST_SELECT).all()
    assert (advice[:, 0] >= FIRST_SELECT).mean() == pytest.approx(0.5, abs=0.1)  # it knows nothing yet


def test_settings_are_passed_on_and_checked():
    assert (scores(team_of("ibl:decay=3"), 8) != scores(team_of("ibl"), 8)).any()
    with pytest.raises(InputError, match="ibl:noise"):
        team_of("ibl:noise=0")


def test_the_replay_is_the_same_model_as_the_player():
    sequences = np.random.default_rng(0).uniform(0, 100, (15, 6))
    choices = pd.DataFrame({"participant": "a", "length": 6, "weights": list(sequences)})
    replayed = play_freely(make_minds(3000), choices) == sequences.argmax(axis=1)
    played = scores(team_of("ibl", games=3000, sequences=sequences), 15)
    assert played.mean(axis=1) == pytest.approx(replayed.mean(axis=0), abs=0.045)


def test_it_stops_as_the_held_out_people_do(shared):
    choices = read_choices(shared / "data/guan2020/stopping.csv")
    choices = choices[choices.participant.astype(int) % 2 == 0]
    heaviest, stops = choices.weights.map(np.argmax).to_numpy(), play_freely(make_minds(28 * 5), choices)
    errors = [
        (np.sign(stops - heaviest)[:, rows] == kind).mean()
        - (np.sign(choices.stop - heaviest).iloc[rows] == kind).mean()
        for rows in choices.groupby(CONDITION).indices.values()
        for kind in (-1, 0, 1)
    ]
    assert np.sqrt(np.mean(np.square(errors))) < 0.05
