import numpy as np
import pytest

from hcai_agents.advice.fitted import FORECASTER, shipped_fits
from hcai_envs import InputError, Team, make_batch
from hcai_envs.advice.cards import BIAS, PILE
from hcai_envs.conformance import check_partner
from support.banks import bank

PATTERNS = ["ignore_advice", "accept_advice", "accept_if_ai_surer", "accept_if_unsure"]
PLAIN_BANK = {"items": bank(12, ai_confidence=None, explanation=""), "horizon": 12}


def played(partners, games=900, task="advice", **options):
    team = Team(make_batch(task, games, seed=0, **options), partners)
    return team, team.play_episode()


@pytest.mark.parametrize(
    ("partner", "options"),
    [
        *((name, {}) for name in ["proxy", "heuristic", "ibl", "accept_if_ai_surer"]),
        *((name, {"decider": "ai"}) for name in ["pool", "defer", "average", "ibl"]),
        *((name, PLAIN_BANK) for name in ["proxy", "accept_if_unsure"]),
        *((name, {"items": bank(5), "on_request": True, "order": "advice_first"}) for name in ["heuristic", "ibl"]),
    ],
)
def test_partners_keep_the_contracts(partner, options):
    assert check_partner("advice", partner, **options | {"horizon": 3})


@pytest.mark.parametrize("person", ["proxy", *PATTERNS])
@pytest.mark.parametrize(
    ("options", "fix"),
    [
        ({"order": "advice_first"}, "order=answer_first"),
        ({"on_request": True}, "on_request=false"),
        ({"show_confidence": False}, "show_confidence=true"),
        ({"feedback": False}, "feedback=true"),
        ({"feedback": False, "seats": 1}, "feedback=true"),
        ({"items": bank(4, ai_confidence=None)}, "show_explanation=false"),
        ({"items": bank(4, people_accuracy=None)}, "people_accuracy=0.6"),
        ({"seats": 1, "evidence": "ai"}, "heuristic"),
    ],
)
def test_a_simulated_person_refuses_what_it_has_no_model_of(person, options, fix):
    with pytest.raises(InputError, match=fix):
        played([person, "heuristic"][: options.get("seats", 2)], **options)


@pytest.mark.parametrize(
    ("options", "fix"),
    [
        ({"order": "advice_first"}, "order=answer_first"),
        ({"on_request": True}, "on_request=false"),
        ({"items": bank(4)}, "show_explanation=false"),
    ],
)
def test_ibl_refuses_what_it_has_no_model_of_only_where_it_is_advised(options, fix):
    with pytest.raises(InputError, match=fix):
        played(["ibl", "heuristic"], 2, **options)
    assert np.isfinite(played(["heuristic", "ibl"], 2, **options)[1]).all()
    assert np.isfinite(played(["ibl"], 2, seats=1, evidence="ai", **options)[1]).all()


def test_ibl_plays_either_seat_reads_confidence_and_says_that_it_is_unchecked():
    (team, shown), (_, hidden) = (played(["ibl", "ibl"], 50, show_confidence=show) for show in (True, False))
    assert not np.array_equal(shown, hidden)
    assert "Nobody has compared it with people" in team.check_of(0)


def test_on_a_bank_the_proxy_is_borrowed_and_as_accurate_as_it_is_told():
    with pytest.raises(InputError, match="show_confidence=false"):
        played(["proxy", "heuristic"], items=bank(4), show_explanation=False)
    team, scores = played(["proxy", "heuristic"], people_accuracy=0.2, **PLAIN_BANK)
    log = team.batch.log()
    assert team.batch.measures()["first_alone"].mean() == pytest.approx(0.2, abs=0.015)
    assert 0.3 < scores.mean() < 0.75
    assert (log.final < log.option_count).all()
    assert "borrowed" in team.checks[0]


@pytest.mark.parametrize(("options", "people"), [({}, 452), (PLAIN_BANK, 89)])
def test_copies_never_count_as_more_people_than_were_fitted(options, people):
    team, _ = played(["proxy", "heuristic"], 2000, **options)
    assert len(set(team.people()[0])) == people


def test_each_simulated_person_keeps_their_own_habits():
    team, _ = played(["proxy", "heuristic"], 2 * 452, horizon=200)
    for name in ("switch_rate", "first_alone"):
        one, copy = team.batch.measures()[name].reshape(2, 452)
        assert np.corrcoef(one, copy)[0, 1] > 0.7


def test_the_proxy_switches_with_the_models_chance():
    log = played(["proxy", "heuristic"], 4520)[0].batch.log()
    switch, conflict = shipped_fits().cards.switch, log.first != log.advice
    chance = switch.mean_chance(np.abs(2 * log.first_confidence - 1), 2 * log.advice_confidence - 1)
    expected = (1 - switch.noise) * chance + switch.noise / 2
    for part in (conflict & (chance > 0.5), conflict & (chance <= 0.5)):
        assert (log.final == log.advice)[part].mean() == pytest.approx(expected[part].mean(), abs=0.025)
    assert (log.final != log.first)[~conflict].mean() == pytest.approx(switch.noise / 2, abs=0.003)


@pytest.mark.parametrize("pattern", PATTERNS)
def test_each_pattern_does_what_its_name_says(pattern):
    log = played([pattern, "heuristic"], 50)[0].batch.log()
    own = np.maximum(log.first_confidence, 1 - log.first_confidence).round(2)
    accepts = dict(zip(PATTERNS, [False, True, own < log.advice_confidence, own < 0.75], strict=True))[pattern]
    assert np.array_equal(log.final, np.where(accepts, log.advice, log.first))


def test_without_a_confidence_the_ai_is_as_sure_as_it_is_said_to_be():
    team, _ = played(["accept_if_ai_surer:ai_accuracy=0.6", "heuristic"], 50, **PLAIN_BANK)
    log = team.batch.log()
    assert np.array_equal(log.final, np.where(log.first_confidence < 0.6, log.advice, log.first))


@pytest.mark.parametrize(("options", "least"), [({}, 0.735), ({"show_confidence": False}, 0.73), ({"seats": 1}, 0.735)])
def test_the_heuristic_is_near_the_ceiling(options, least):
    assert played(["heuristic"] * options.get("seats", 2), **options)[1].mean() > least


def test_the_heuristic_asks_only_when_it_is_unsure():
    log = played(["heuristic", "heuristic"], 50, on_request=True)[0].batch.log()
    assert np.array_equal(log.advice_seen, log.first_confidence < 0.75)


@pytest.mark.parametrize("accuracy", [0.05, 0.95])
def test_ibl_learns_alone_whether_its_hunch_is_any_good(accuracy):
    items = bank(6, options=["yes", "no"], truth=0, ai_answer=0)
    log = played(["ibl"], 300, seats=1, items=items, people_accuracy=accuracy, horizon=40)[0].batch.log()
    right = log.chance_of(log.final).mean(axis=0)
    assert right[0] < 0.6 < 0.85 < right[-10:].mean()


@pytest.mark.parametrize(("adviser", "low", "high"), [("heuristic", 0.7, 1), ("random", 0, 0.3)])
def test_ibl_learns_whom_to_trust(adviser, low, high):
    options = {"people_accuracy": 0.4 if adviser == "heuristic" else 0.9, "horizon": 60, "show_explanation": False}
    log = played(["ibl", adviser], 200, items=bank(6, truth=1, ai_answer=1), **options)[0].batch.log()
    late = (log.first != log.advice) & (log.advice >= 0) & (np.arange(60) >= 40)
    assert low < (log.final == log.advice)[late].mean() <= high


def test_every_condition_and_ai_has_rules_of_its_own():
    rules = shipped_fits().card_rules
    assert set(rules) == set(BIAS)
    assert all(set(own) == {FORECASTER, *map(str, range(1, PILE + 1))} for own in rules.values())
    for condition, cards in (("against", None), ("fair", 3), ("towards", 41)):
        team, _ = played(["proxy", "pool"], 1, decider="ai", condition=condition, ai_cards=cards)
        assert team.partners[1].rules == rules[condition][str(cards or FORECASTER)]


@pytest.mark.parametrize("options", [{"condition": "against"}, {"ai_cards": 3}])
def test_pooling_beats_both_members(options):
    team, scores = played(["proxy", "pool"], 4520, decider="ai", **options)
    assert scores.mean() > 1.003 * max(team.batch.measures()[name].mean() for name in ("first_alone", "advice_alone"))


@pytest.mark.parametrize("rule", ["pool", "defer", "average"])
def test_a_decider_is_the_ai_alone_beside_nobody_and_refuses_to_be_a_mere_adviser(rule):
    alone = played([rule], 20, seats=1, evidence="ai")[1]
    assert played(["idle", rule], 20, decider="ai")[1] == pytest.approx(alone)
    with pytest.raises(InputError, match="decider=ai"):
        played(["proxy", rule])
    with pytest.raises(InputError, match="hcai fit advice FILE"):
        played(["proxy", rule], decider="ai", **PLAIN_BANK)


def test_averaging_needs_no_fit_where_both_sides_state_a_confidence():
    log = played(["proxy", "average"], 100, decider="ai", items=bank(6), horizon=6)[0].batch.log()
    clear = np.abs(log.first_confidence - log.own_confidence) > 0.005
    surer = np.where(log.first_confidence > log.own_confidence, log.first, log.own_advice)
    assert np.array_equal(log.final[clear], surer[clear])


@pytest.mark.parametrize(
    ("team", "options"), [(["X"], {"seats": 1}), (["optimal", "X"], {}), (["optimal", "X"], {"advice": "estimate"})]
)
def test_on_stopping_the_advice_taker_is_the_proxy_unless_it_decides_with_advice(team, options):
    proxy, taker = (
        played([name.replace("X", person) for name in team], task="stopping", **options)
        for person in ("proxy", "advice_taker")
    )
    assert np.array_equal(proxy[1], taker[1])
    assert proxy[0].checks == taker[0].checks


def test_on_stopping_the_advice_taker_gains_from_advice_and_says_that_it_is_borrowed():
    names = "ignore_advice", "person", "accept_advice"
    teams, scores = zip(*(played([name, "optimal"], 20_000, task="stopping") for name in names), strict=True)
    assert scores[0].mean() + 0.015 < scores[1].mean() < scores[2].mean()
    assert "borrowed from another task" in teams[1].checks[0]
    assert len(set(teams[1].people()[0])) == 56
