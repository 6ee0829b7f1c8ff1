from collections import defaultdict

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import pearsonr

from hcai_agents.kitchen.people import pair_of, recorded_games
from hcai_agents.kitchen.proxy.calibration import calibrate
from hcai_agents.kitchen.proxy.cook import ProxyCook, SimulatedCook, TrainingProxyCook
from hcai_agents.kitchen.proxy.fitting import Term, fit_habits, fit_logit
from hcai_agents.kitchen.proxy.habits import shipped_habits
from hcai_agents.kitchen.proxy.moments import read_moments
from hcai_envs import Team, make_batch
from hcai_envs.kitchen import CLASSIC_LAYOUTS
from hcai_envs.kitchen.codes import STAY
from hcai_envs.records import Episode, Holder, Start
from support.random_layouts import solvable_options

THREE_ONIONS = [{"ingredients": ["onion"] * 3}]


def team_of(partners, games=16, **options):
    return Team(make_batch("kitchen", games, seed=0, **options), partners)


def play(team, steps):
    """(steps, games, seats) actions."""
    return np.array([team.play_turn() or team.batch.ledger.actions.copy() for _ in range(steps)])


def recorded(team, habits):
    """The team's next episodes, as if its people were real."""
    team.reset()
    actions, batch = play(team, team.batch.options.horizon), team.batch
    names = np.array([person.name for person in habits.people])[np.column_stack(list(team.people().values()))]
    starts = [Start.of(batch, [Holder(kind="live", name=name) for name in pair]) for pair in names.tolist()]
    return [Episode(start, actions[:, row], batch.ledger.score[row]) for row, start in enumerate(starts)]


def test_the_two_halves_are_the_odd_and_the_even_pairs():
    for cook, parity in ((ProxyCook(), 1), (TrainingProxyCook(), 0)):
        names = {one.name for game in recorded_games() if pair_of(game) % 2 == parity for one in game.start.holders}
        assert set(cook.fitted_to) == names
        assert [name[:-1] for name in cook.fitted_to[::2]] == [name[:-1] for name in cook.fitted_to[1::2]]
        assert f"{len(names)} recorded people" in cook.check
        assert cook.train_with_instead == ("training_proxy" if parity else "")


@pytest.mark.parametrize("name", ["proxy", "training_proxy"])
def test_four_seats_get_four_people(name):
    team = team_of([name] * 4, 40, layout={"grid": ["XXPXX", "O1 2S", "D3 4X", "XXXXX"]})
    team.reset()
    assert all(len(set(people)) == 4 for people in zip(*team.people().values(), strict=True))


def test_each_person_presses_keys_and_scores_much_as_the_real_one():
    names, real, simulated = np.array(ProxyCook().fitted_to), defaultdict(list), defaultdict(list)
    for layout in CLASSIC_LAYOUTS:
        games = [one for one in recorded_games() if pair_of(one) % 2 and one.start.options["layout"]["name"] == layout]
        team = team_of(["proxy", "proxy"], 32, **games[0].start.options | {"horizon": 1200})
        team.reset()
        pressed = np.mean(play(team, 1200)[..., 0] != STAY, axis=0)
        assert team.batch.ledger.score.mean() == pytest.approx(np.mean([game.score for game in games]), rel=0.15)
        for game in games:
            for holder, keys in zip(game.start.holders, game.actions.T, strict=True):
                real[holder.name].append(np.mean(keys != STAY))
                simulated[holder.name].append(pressed[names[team.people()[0]] == holder.name].mean())
    ours, theirs = ([np.mean(rates[name]) for name in names] for rates in (simulated, real))
    assert ours == pytest.approx(theirs, abs=0.03) and np.ptp(theirs) > 0.15


def test_practice_lasts_for_a_participant_and_has_a_limit():
    team = team_of(["proxy", "proxy"], 160, horizon=300)
    first, *_, fourth, fifth = (team.play_episode().mean() for _ in range(5))
    assert fourth > 1.15 * first and fifth == pytest.approx(fourth, rel=0.06)
    team.reset(seed=0)
    play(team, 300)
    assert team.batch.ledger.score.mean() == first


@pytest.mark.parametrize("cooks", [1, 2, 3, 4])
def test_it_cooks_in_random_kitchens(cooks):
    drawn = solvable_options(1, 4, cooks)  # in a few, cooks cannot get past each other
    kitchens = [options for options in drawn if team_of(["heuristic"] * cooks, **options).play_episode().mean() >= 60]
    assert kitchens and all(team_of(["proxy"] * cooks, **options).play_episode().mean() >= 10 for options in kitchens)


@pytest.mark.parametrize(
    ("picture", "partners"),
    [
        pytest.param("XXXXXXXSX/X   DXP1X/X O X   X/X3X     X/X 2XX   X/XXXXXXXXX", ["proxy"] * 3, id="dead ends"),
        pytest.param("XXXXX/O1X2P/D XXX/XSXXX", ["proxy"] * 2, id="one hatch, both ways"),
        pytest.param("XXXXX/O 2 P/X X X/D1  S/XXXXX", ["proxy", "idle"], id="a still partner to go round"),
    ],
)
def test_nobody_stays_stuck(picture, partners):
    layout = {"grid": picture.split("/"), "start_all_orders": THREE_ONIONS}
    team = team_of(partners, layout=layout, horizon=1400)
    team.reset()
    play(team, 700)
    before = team.batch.ledger.score.copy()
    play(team, 700)
    assert (team.batch.ledger.score > before).all()


def test_it_helps_more_than_random_over_random_kitchens():
    kitchens = solvable_options(2, 6)
    proxy, chance = (
        np.mean([team_of([name, "heuristic"], **options).play_episode().mean() for options in kitchens])
        for name in ("proxy", "random")
    )
    assert proxy > chance


def test_starting_pots_by_hand_costs_it_little():
    auto, manual = (team_of(["proxy"] * 2, 64, cooking=rule).play_episode().mean() for rule in ("auto", "manual"))
    assert manual > 0.85 * auto


def test_the_logit_recovers_known_weights():
    chance, weights = np.random.default_rng(0), np.array([1.0, -0.5])
    values, counts = chance.normal(size=(2, 8000, 3)), chance.integers(0, 3, (8000, 3))
    counts[:, 0] = 1
    chances = counts * softmax(np.tensordot(weights, values, 1), axis=1)
    chosen = chance.multinomial(1, chances / chances.sum(axis=1, keepdims=True)).argmax(axis=1)
    found = fit_logit([Term(1, 0, value, 10.0) for value in values], counts, chosen)
    assert np.concatenate(found) == pytest.approx(weights, abs=0.06)


def test_fitting_recovers_the_people_who_played():
    truth = shipped_habits().even_pairs
    episodes = recorded(team_of([SimulatedCook(truth)] * 2, 18, layout="coordination_ring", horizon=500), truth)
    found = fit_habits(read_moments(episodes))
    assert [person.name for person in found.people] == [person.name for person in truth.people]
    assert pearsonr(*([person.tempo for person in one.people] for one in (truth, found))).statistic > 0.9


def test_calibration_restores_tempos_that_were_lowered():
    truth = shipped_habits().even_pairs
    episodes = recorded(team_of([SimulatedCook(truth)] * 2, 18, horizon=300), truth)
    slow = [person.model_copy(update={"tempo": person.tempo - 0.6}) for person in truth.people]
    found = calibrate(truth.model_copy(update={"people": slow}), episodes)
    errors = [ours.tempo - theirs.tempo for ours, theirs in zip(found.people, truth.people, strict=True)]
    assert abs(np.mean(errors)) < 0.15
