import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from hcai_envs import InputError, Team, make_batch
from hcai_envs.gambles import DRAW_A, DRAW_B, A, B, GamblesOptions, Problem, Problems, draw_of_each
from hcai_envs.records import Episode, Holder, Start, replay_together
from hcai_envs.trials import PASS, encode_answer

HERTWIG = {"a": [(4, 0.8), (0, 0.2)], "b": [(3, 1)]}
TAKE_A, TAKE_B = encode_answer([A, B], 0.5).tolist()


def started(games=1, seed=0, **options):
    batch = make_batch("gambles", games, seed=seed, **{"seats": 1} | options)
    batch.reset()
    return batch


def play(batch, *actions):
    for action in actions:
        step = batch.step(np.full((batch.games, batch.seats), action))
    return step


def test_the_score_has_no_luck_and_rewards_are_the_payoffs():
    batch = started(2000, paradigm="repeated", horizon=4, **HERTWIG)
    paid = 4 * play(batch, TAKE_A).reward[:, 0]
    assert set(paid) == {0, 4} and stats.binomtest(int((paid == 4).sum()), 2000, 0.8).pvalue > 0.001
    assert np.array_equal(batch.view("knowledge", 0).last_payoff, paid)
    assert play(batch, TAKE_B, TAKE_A, PASS).score == pytest.approx((0.2 + 0 + 0.2 + 0.1) / 4)
    measures = {name: values.mean() for name, values in batch.measures().items()}
    assert measures["chose_a"] == measures["chose_riskier"] == pytest.approx(2.5 / 4, abs=0.01)  # a coin for the pass
    assert measures["alternation"] == pytest.approx(2.5 / 3, abs=0.02)


def test_a_pass_is_worth_half_the_gap_as_a_first_answer_too():
    batch = started(seats=2, a=10, b=0)
    batch.step([[PASS, TAKE_A]])
    assert batch.step([[PASS, PASS]]).score == 10
    assert (batch.measures()["first_alone"], batch.measures()["advice_alone"]) == (5, 10)


def test_draws_follow_the_chances_are_unpaid_and_run_out():
    batch = started(500, paradigm="sampling", a="-1:0.1 2:0.6 7:0.3", b=3, most_draws=23)
    step = play(batch, draw_of_each(10), DRAW_A, DRAW_B)
    known = batch.view("knowledge", 0)
    assert not step.reward.any() and (known.draws == 11).all()
    counts = [(known.seen_outcome == outcome).sum() for outcome in (-1, 2, 7)]
    assert stats.chisquare(counts, 5500 * np.array([0.1, 0.6, 0.3])).pvalue > 0.001
    assert known.seen_option[:, 0].mean() == pytest.approx(0.5, abs=0.07)
    for row in range(20):
        own = known.seen_outcome[row, :22][known.seen_option[row, :22] == A]
        assert known.pairs(row, A) == tuple(zip(*np.unique(own, return_counts=True), strict=True))
    assert batch.action_mask(0)[0, DRAW_A:].tolist() == [True, True] + [False] * 30
    assert play(batch, draw_of_each(1)).terminated.all()  # too many, so it is a pass
    assert (batch.measures()["draws"] == 22).all()


def test_one_seats_draws_change_nothing_for_the_other():
    def seen(of_the_ai):
        batch = started(50, seats=2, paradigm="sampling", **HERTWIG)
        batch.step(np.tile([draw_of_each(5), of_the_ai], (50, 1)))
        views = [batch.view("knowledge", seat).seen_outcome.copy() for seat in (0, 1)]
        play(batch, TAKE_A, TAKE_A)
        return *views, batch.account.payoff

    (person, ai, paid), (same, _, same_paid) = seen(draw_of_each(5)), seen(DRAW_B)
    assert np.array_equal(person, same) and np.array_equal(paid, same_paid) and not np.array_equal(person, ai)


@pytest.mark.parametrize(
    ("options", "seat"),
    [
        ({"paradigm": "sampling"}, 0),
        ({"paradigm": "sampling"}, 1),
        ({"paradigm": "repeated"}, 0),
        ({"ai_samples": 3}, 1),
    ],
)
def test_an_outcome_that_was_never_seen_shows_nowhere(options, seat):
    """In one game A is the better option, and in the other far the worse."""

    def shown(a):
        batch = started(seats=2, horizon=3, a=a, b=3, **options)
        told, seen = Team(batch, ["idle", "idle"]).partners[seat].seat, []
        for action in [draw_of_each(3)] * (batch.options.paradigm == "sampling") + [TAKE_A] * 5:
            step = play(batch, action)
            views = (*batch.view("knowledge", seat), *batch.view("sight", seat), step.obs[:, seat], step.reward)
            seen.append([batch.scene(0, seat), *(view.tobytes() for view in views)])
        return seen, told.options, told.action_names, told.observations["features"].names

    assert shown(4) == shown([(4, 1 - 2e-7), (-1e9, 1e-7), (-9e8, 1e-7)])
    assert shown(4) != shown(5)


def test_without_feedback_no_payoff_shows():
    batch = started(20, horizon=3, feedback=False)
    assert not play(batch, TAKE_A).reward.any()
    assert np.isnan(batch.view("knowledge", 0).last_payoff).all() and "paid" not in batch.text()


def test_a_partner_cannot_write_to_what_it_knows():
    with pytest.raises(ValueError, match="read-only"):
        started().view("knowledge", 0).kinds[0] = 99


def generated(problems):
    table = started(6000, horizon=1, problems=problems).problems
    rows, risky = np.arange(6000), table.riskier
    columns = *table.outcomes[rows, risky].T, table.chances[rows, risky, 1], table.outcomes[rows, 1 - risky, 0], risky
    return pd.DataFrame(dict(zip(("low", "high", "p_high", "safe", "side"), columns, strict=True)))


def gap(problems):
    return problems.safe - problems.low - problems.p_high * (problems.high - problems.low)


def test_generated_problems_favour_neither_side_nor_kind():
    close, varied = generated("close"), generated("varied")
    for problems in (close, varied):
        assert problems.side.mean() == pytest.approx(0.5, abs=0.02)
        assert (problems.high > problems.low).all()
        assert (gap(problems) > 0).mean() == pytest.approx(0.5, abs=0.03)
        assert [(problems.high < 0).mean(), (problems.p_high < 0.1).mean()] == pytest.approx([1 / 3] * 2, abs=0.02)
    assert gap(varied).abs().mean() > 1.5 * gap(close).abs().mean()


def test_close_problems_are_like_the_tournaments(shared):
    real, ours = pd.read_csv(shared / "data/technion/problems.csv.gz"), generated("close")
    for measure in (gap, lambda one: one.high - one.low, lambda one: one.safe, lambda one: one.p_high):
        assert stats.ks_2samp(measure(real), measure(ours)).pvalue > 0.01


@given(st.lists(st.tuples(st.integers(-50, 50), st.integers(0, 9)), min_size=1, max_size=20).filter(lambda p: p[0][1]))
def test_any_gamble_is_scored_by_its_mean_and_stored_as_it_is(counts):
    outcomes, weights = np.array(counts).T
    batch = started(a=np.column_stack([outcomes, weights / weights.sum()]), b=-60)
    assert play(batch, TAKE_A).score == pytest.approx(np.average(outcomes, weights=weights) + 60)
    assert GamblesOptions.parse(batch.options.model_dump(mode="json")) == batch.options


def test_chances_may_be_off_by_floating_point():
    options = GamblesOptions.parse({"a": [(4, 0.8), (0, 0.2), (9, 1 - 0.8 - 0.2)], "b": [(3, 0.33 + 0.56 + 0.11)]})
    assert (options.a, options.b) == (((0, 0.2), (4, 0.8)), ((3, 1),))
    assert GamblesOptions.parse({"a": [(4, 0.7), (0, 0.3), (9, 1 - 0.7 - 0.3)], "b": 3}).a == ((0, 0.3), (4, 0.7))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"a": [(4, 1), (0, -0.001)], "b": 3}, "runs from 0 to 1"),
        ({"a": [(4, 0.8)], "b": 3}, "add up to 0.8"),
        ({"a": [(0.8, 4), (0.2, 0)], "b": 3}, "comes after its outcome"),
        ({"a": "4:x", "b": 3}, "each outcome with its chance"),
        ({"a": [], "b": 3}, "each outcome with its chance"),
        ({"a": float("nan"), "b": 3}, "An outcome lies"),
        ({"a": [(k, 1 / 21) for k in range(21)], "b": 3}, "up to 20 outcomes"),
        ({"a": 0}, "Give b too"),
        (HERTWIG | {"problems": "close"}, "not both"),
        ({"paradigm": "repeated", "feedback": False}, "feedback=true"),
        ({"problems": "clsoe"}, "Give varied, close"),
        ({"problems": [HERTWIG | {"id": "x"}] * 2}, "own id"),
        ({"problems": [HERTWIG, {"a": 1}]}, "problem 2: b is missing"),
    ],
)
def test_bad_problems_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        started(**options)


@pytest.mark.parametrize("paradigm", ["description", "repeated"])
def test_a_record_holds_only_its_own_problems_and_replays(paradigm):
    problems = Problems(items=[Problem(a=[(k, 0.5), (0, 0.5)], b=0) for k in range(1, 9)])
    batch, met, episodes = started(2, problems=problems, horizon=2, paradigm=paradigm), [], []
    for _ in range(8 // batch.options.problems_an_episode):
        score = play(batch, TAKE_A, TAKE_A).score
        met += set(batch.item_ids(batch.log().item[0]))
        for row in (0, 1):
            start = Start.model_validate_json(Start.of(batch, [Holder(kind="ai", name="x")], row).model_dump_json())
            assert len(start.options["problems"]["items"]) == batch.options.problems_an_episode
            episodes.append(Episode(start, np.full((2, 1), TAKE_A), score[row], 2))
        batch.reset()
    assert sorted(met) == list("12345678")
    [(_, (*_, replayed))] = replay_together(episodes)
    assert replayed.ledger.score.tolist() == [episode.score for episode in episodes]
    with pytest.raises(InputError, match="only the problems that were met"):
        replayed.reset()
