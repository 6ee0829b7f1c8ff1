import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_equal

from hcai_agents.cyber.ibl import IBLDefender, WholeTableDefender
from hcai_envs import Team, make_batch
from hcai_envs.cyber import action_id
from hcai_envs.cyber.actions import APPROVE, MONITOR
from hcai_envs.cyber.team_rules import REVIEW

FORMS = ["ibl", "ibl:pretrained=false", "ibl_table"]


def team_of(*partners, games=3, seed=5, **options):
    return Team(make_batch("cyber", games, seed=seed, seats=len(partners), **options), partners)


def losses(team, episodes):
    return -np.array([team.play_episode() for _ in range(episodes)])


def test_the_shipped_memory_loses_at_most_8_alone():
    assert losses(team_of("ibl", games=200), 1).mean() <= 8


@pytest.mark.parametrize(("shown", "own", "other"), [(True, "shown", "hidden"), (False, "hidden", "shown")])
def test_it_starts_with_the_memory_of_its_own_game(shown, own, other):
    default, same, wrong = (
        losses(team_of(name, games=40, show_privileged=shown), 1)
        for name in ("ibl", f"ibl:memory={own}", f"ibl:memory={other}")
    )
    assert_equal(default, same)
    assert default.mean() < wrong.mean()


def test_an_empty_memory_starts_badly_and_learns():
    curve = losses(team_of("ibl:pretrained=false", games=8), 70)
    assert curve[0].mean() > 50
    assert curve[-10:].mean() < curve[:10].mean() / 2


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("approval", [True, False])
def test_a_game_does_not_depend_on_its_batch_and_each_round_is_one_decision(form, seat, approval):
    partners = (form, "proxy") if seat == 0 else ("proxy", form)
    together = team_of(*partners, approval=approval)
    minds = together.partners[seat].minds
    before = minds.memory.clock.copy()
    alone = team_of(*partners, approval=approval, games=1, first_row=2)
    assert_equal(losses(together, 2)[:, 2:], losses(alone, 2))
    assert_equal(minds.memory.clock - before, 50)


@pytest.mark.parametrize("form", FORMS)
def test_it_keeps_learning_until_a_new_participant_sits_down(form):
    team = team_of("proxy", form)
    first = losses(team, 2)
    assert team.partners[1].minds.memory.own.events().time.max() == team.partners[1].minds.memory.clock[0]
    team.reset()
    team.play_turn()  # broken off
    team.batch.seeds.reseed(5, np.ones(3, bool))
    assert_equal(losses(team, 2), first)


def test_it_learns_from_what_was_done_in_place_of_its_intention():
    defender, replacement = IBLDefender(pretrained=False), action_id("cyber", "Remove", "Op_Host2")
    team, done = team_of(None, defender, games=1), []
    team.reset()
    while not team.batch.finished.all():
        reviewing = team.batch.talk.phase[0] == REVIEW
        team.play_turn(np.array([[replacement if reviewing else APPROVE, MONITOR]]))
        if team.batch.ledger.round[0] > len(done):
            done.append(team.batch.talk.done[0, 1])
    events = defender.minds.memory.own.events()
    decisions = events.take(events.time > 0)
    assert done.count(replacement) > 5
    assert_equal(decisions.key[decisions.time.argsort(), 0], done)


def test_utility_is_the_discounted_loss_beyond_what_was_already_running():
    defender = IBLDefender(pretrained=False)
    team, rewards, prices = team_of(defender, games=1), [], []
    team.reset()
    for _ in range(25):
        team.play_turn()
        rewards.append(team.batch.ledger.reward[0, 0])
        kind = team.batch.action_names[0][team.batch.talk.done[0, 0]].split()[0]
        prices.append({"Restore": 1, "Misinform": 0.5}.get(kind, 0))
    running = np.append(0, np.add(rewards, prices))
    expected = [sum(0.8**k * (r - running[t]) for k, r in enumerate(rewards[t : t + 5])) for t in range(25)]
    events = defender.minds.memory.own.events()
    decisions = events.take(events.time > 0)
    assert_allclose(decisions.utility[decisions.time.argsort()], expected, atol=0.0501)


def test_the_whole_table_form_gives_every_decision_the_episodes_score():
    defender = WholeTableDefender()
    team = team_of("proxy", defender, games=1)
    scores = [team.play_episode()[0] for _ in range(2)]
    events = defender.minds.memory.own.events()
    assert_allclose(events.utility[events.time.argsort()], np.repeat(scores, 25))
