import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hcai_agents.gambles.choices import described, knowledge_of
from hcai_agents.gambles.prospect import advantage
from hcai_agents.gambles.recall import chance_by_recall
from hcai_agents.ibl import IBL
from hcai_bench import match
from hcai_envs import InputError, Team, make_batch
from hcai_envs.conformance import check_partner
from hcai_envs.gambles.options import PARADIGMS
from hcai_envs.gambles.problems import as_gamble

RARE_GAIN, RARE_LOSS = {"a": "32:0.1 0:0.9", "b": 3}, {"a": "-32:0.1 0:0.9", "b": -3}
gambles = st.dictionaries(st.integers(-9, 9), st.integers(1, 9), min_size=1, max_size=5).map(
    lambda counts: as_gamble([(outcome, count / sum(counts.values())) for outcome, count in counts.items()])
)


def alone(partner, paradigm, episodes=2000, **options):
    return match("gambles", [partner], episodes, seats=1, paradigm=paradigm, **options).mean()


def textbook_value(gamble, alpha, gamma, loss_aversion):
    def w(chance):
        chance = round(chance, 12)
        return chance**gamma / (chance**gamma + (1 - chance) ** gamma) ** (1 / gamma)

    total = 0
    for x, p in gamble:
        beyond = sum(q for y, q in gamble if (y > x if x > 0 else y < x))
        total += (w(beyond + p) - w(beyond)) * (x**alpha if x > 0 else -loss_aversion * (-x) ** alpha)
    return total


@given(gambles, gambles, st.floats(0.3, 2), st.floats(0.3, 2), st.floats(0.5, 3))
def test_prospect_theory_agrees_with_the_textbook(a, b, alpha, gamma, loss_aversion):
    traits = alpha, gamma, loss_aversion
    best = tuple(as_gamble([(max(a[-1][0], b[-1][0]) + 1, 1)]))
    scaled = [tuple((100 * x, p) for x, p in gamble) for gamble in (a, b)]
    lead, swapped, in_cents, dominant, same = advantage(
        described([(a, b), (b, a), scaled, (best, b), (a, a)]), *traits, True
    )
    assert (swapped, in_cents, dominant, same) == pytest.approx((-lead, lead, 1, 0), abs=1e-9)

    def beyond(gamble, x):  # the weighted chance of passing x, away from 0
        passes = [(np.sign(x) * ((y - x) * x > 0), p) for y, p in gamble]
        return textbook_value(as_gamble(passes), 1, gamma, loss_aversion)

    stretches = [(x, abs((abs(x) + 0.5) ** alpha - (abs(x) - 0.5) ** alpha)) for x in np.arange(-8.5, 9)]
    area = sum(abs(beyond(a, x) - beyond(b, x)) * length for x, length in stretches)
    assert lead * area == pytest.approx(textbook_value(a, *traits) - textbook_value(b, *traits), abs=1e-6)


@pytest.mark.parametrize(("decay", "noise", "hope"), [(0.5, 0.75, np.nan), (5, 1.5, 0.5), (2, 0.25, 2)])
def test_recall_agrees_with_the_engine(decay, noise, hope):
    options, outcomes = np.array([0, 1, 0, 0, 1, 0, 0, 1]), np.array([4.0, 3, 0, 4, 3, -2, 4, 2])
    hoped = 0 if np.isnan(hope) else 4 + 4 * hope
    engine = IBL(1, 2, decay=decay, noise=noise, default_utility=hoped, store_default=bool(hoped), seed=0)
    for option, outcome in zip(options, outcomes, strict=True):
        engine.choose(taken=option)
        engine.respond(outcome)
    known = knowledge_of(pd.DataFrame({"paradigm": "repeated", "seen_option": [options], "seen_outcome": [outcomes]}))
    [ours] = chance_by_recall(known, decay, noise, hope, 50_000, np.ones(1, np.uint64), True)
    assert 0.1 < ours < 0.9 and ours == pytest.approx(engine.probabilities(samples=4000)[0, 0], abs=0.025)


@pytest.mark.parametrize(("problem", "sign"), [(RARE_GAIN, 1), (RARE_LOSS, -1)])
def test_the_gap_has_the_right_sign(problem, sign):
    described, *experienced = (alone("proxy", paradigm, 1000, **problem).chose_a for paradigm in PARADIGMS)
    assert (sign * (described - np.array(experienced)) > 0.05).all()


@pytest.mark.parametrize("partner", ["proxy", "heuristic", "ibl"])
@pytest.mark.parametrize("paradigm", PARADIGMS)
def test_neither_side_is_favoured_and_better_options_are(partner, paradigm):
    horizon = 12 if paradigm != "sampling" else 1
    for same in ("4:0.5 0:0.5", 3):
        assert alone(partner, paradigm, a=same, b=same, horizon=horizon).chose_a == pytest.approx(0.5, abs=0.04)
    assert alone(partner, paradigm, 200, a=1, b="9:0.8 2:0.2", horizon=2 * horizon).chose_a < 0.3


@pytest.mark.parametrize("paradigm", PARADIGMS)
def test_the_proxy_does_not_mind_the_unit_of_money(paradigm):
    in_cents = alone("proxy", paradigm, 100, a="3200:0.1 0:0.9", b=300)
    assert in_cents.chose_a == alone("proxy", paradigm, 100, **RARE_GAIN).chose_a


@pytest.mark.parametrize("paradigm", PARADIGMS)
@pytest.mark.parametrize(("a", "b"), [("0:0.9 -32:0.1", -3), ("0:0.5 -1:0.5", 0), ("1:0.33 2:0.33 9:0.33", 4)])
def test_the_proxy_does_not_mind_which_side_a_gamble_is_on(paradigm, a, b):
    size = {"episodes": 1000, "horizon": 10 if paradigm == "repeated" else 4}
    shares = (alone("proxy", paradigm, **size, a=one, b=other).chose_a for one, other in ((a, b), (b, a)))
    assert sum(shares) == pytest.approx(1, abs=0.035)


def test_one_seed_does_not_tilt_all_problems_alike():
    problems = [{"a": "8:0.5 0:0.5", "b": b} for b in np.linspace(2.5, 4, 8)]
    shares = [[alone("cpt", "description", 50, seed=seed, **one).chose_a for seed in range(15)] for one in problems]
    assert np.corrcoef(shares)[np.triu_indices(8, 1)].mean() < 0.3


def test_people_differ():
    team = Team(make_batch("gambles", 44, seed=0, seats=1, horizon=200, **RARE_GAIN), ["proxy"])
    team.play_episode()
    assert team.batch.measures()["chose_a"].std() > 3 * np.sqrt(0.25 / 200)


def test_the_classic_models():
    assert alone("expected_value", "description", 200).chose_better == 1
    assert alone("cpt:alpha=1:gamma=1:loss_aversion=1:sensitivity=1e6", "description", 200).chose_better == 1
    assert alone("natural_mean:draws=5", "sampling", **RARE_GAIN).chose_a == pytest.approx(1 - 0.9**5, abs=0.03)


def test_ibl_learns_over_described_problems():
    team = Team(make_batch("gambles", 300, seed=0, seats=1, horizon=2, a=1, b="9:0.8 2:0.2"), ["ibl"])
    first, *_, last = (team.play_episode().mean() for _ in range(10))
    assert last > 1.3 * first


@pytest.mark.parametrize("paradigm", ["description", "sampling"])
def test_bias_aware_advice_is_plain_advice_updated_by_the_persons_disagreement(paradigm):
    def advice_of(adviser):
        batch = make_batch("gambles", 600, seed=0, paradigm=paradigm, ai_samples=20, **RARE_GAIN)
        Team(batch, ["proxy", adviser]).play_episode()
        return batch.log(), batch.view("knowledge", 1)

    (plain, known), (aware, _) = advice_of("heuristic"), advice_of("bias_aware")
    assert np.array_equal(plain.advice, aware.advice) and np.array_equal(plain.first, aware.first)
    saw_one = known.weights[:, 0, 1] == 1  # so it believes that B leads by 1.4
    if_right = alone("proxy", paradigm, a="32:0.05 0:0.95", b=3).chose_a
    if_wrong = alone("proxy", paradigm, a="33.4:0.05 1.4:0.95", b=1.6).chose_a
    [sure] = np.unique(plain.advice_confidence[saw_one])
    by_bayes = sure * if_right / (sure * if_right + (1 - sure) * if_wrong)
    assert aware.advice_confidence[saw_one].mean() == pytest.approx(by_bayes, abs=0.02) and by_bayes < sure - 0.04


def test_a_team_can_beat_both_of_its_members():
    team = match("gambles", ["heuristic:draws=5", "heuristic"], 2000, paradigm="sampling", ai_samples=5).mean()
    assert team.score > 1.03 * max(team.first_alone, team.advice_alone)


def test_the_ways_of_taking_advice():
    teams = {way: match("gambles", [way, "heuristic"], 200) for way in ("ignore_advice", "accept_advice", "proxy")}
    assert np.allclose(teams["ignore_advice"].score, teams["ignore_advice"].first_alone)
    assert np.allclose(teams["accept_advice"].score, teams["accept_advice"].advice_alone)
    assert teams["proxy"].first_alone.mean() < teams["proxy"].score.mean() < teams["proxy"].advice_alone.mean()
    assert "borrowed from another task" in Team(make_batch("gambles", 1), ["proxy", "heuristic"]).checks[0]


@pytest.mark.parametrize(
    ("team", "options", "message"),
    [
        (["cpt"], {"paradigm": "sampling"}, "Set paradigm=description"),
        (["proxy", "expected_value"], {"ai_samples": 3}, "needs a description"),
        (["proxy", "bias_aware"], {"paradigm": "repeated"}, "no model"),
        (["proxy", "heuristic"], {"on_request": True}, "no model"),
        (["ibl"], {"feedback": False}, "feedback=true"),
    ],
)
def test_a_partner_refuses_what_it_has_no_model_of(team, options, message):
    with pytest.raises(InputError, match=message):
        Team(make_batch("gambles", 1, seats=len(team), **options), team)


@pytest.mark.parametrize(
    ("partner", "options"),
    [("ibl", {}), ("ibl", {"paradigm": "sampling", "most_draws": 6}), ("bias_aware", {"ai_samples": 3})],
)
def test_contracts(partner, options):
    assert check_partner("gambles", partner, horizon=2, **options)


@pytest.mark.parametrize(("paradigm", "limit"), [("description", 0.018), ("sampling", 0.022), ("repeated", 0.007)])
def test_the_proxy_is_near_the_people_of_the_technion_tournament(shared, paradigm, limit):
    table = pd.read_csv(shared / "data/technion/problems.csv.gz")
    problems = ({"a": [(one.high, one.p_high), (one.low, 1 - one.p_high)], "b": one.safe} for one in table.itertuples())
    played = pd.DataFrame(alone("proxy", paradigm, 300, seed=seed, **one) for seed, one in enumerate(problems))
    assert ((played.chose_a - table[paradigm]) ** 2).mean() <= limit
    if paradigm == "repeated":
        assert played.alternation.mean() == pytest.approx(0.14, abs=0.03)
