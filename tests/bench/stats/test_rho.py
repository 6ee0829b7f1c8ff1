import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from hcai_bench import complementarity
from hcai_envs import InputError

seeds = st.integers(0, 2**32 - 1)
SPREAD = np.linspace(-1, 1, 9)


def table_of(human, ai, team, paired=False):
    """One episode for each unit."""
    rows = [
        (arm, unit if paired else f"{arm}{unit}", score)
        for arm, scores in {"human": human, "ai": ai, "team": team}.items()
        for unit, score in enumerate(scores)
    ]
    return pd.DataFrame(rows, columns=["arm", "unit", "score"])


def around(human, ai, team, spread=1):
    return table_of(*(mean + spread * SPREAD for mean in (human, ai, team)))


def random_table(seed):
    """Uneven episodes, and units that partly overlap."""
    rng = np.random.default_rng(seed)
    arms = np.repeat(["human", "ai", "team"], 30)
    return pd.DataFrame({"arm": arms, "unit": rng.integers(20, size=90), "score": rng.normal(100, 20, 90)})


def figures(result):
    return [result.rho, *result.ci, *result.versus_human.ratio_ci, result.versus_ai.g]


def test_cramped_room_is_augmentation_only():
    result = complementarity(around(97.5, 199, 153, spread=20))
    assert (round(result.rho, 2), round(result.versus_human.ratio, 2)) == (0.77, 1.57)
    assert (result.verdict, result.better_alone) == ("augmentation only", "ai")


def test_one_defence_on_three_scales():
    returns = around(-300, -159, -69)
    assert complementarity(returns, zero=-1141).rho == approx(1072 / 982)
    losses = complementarity(around(300, 159, 69), higher_is_better=False)
    assert (losses.rho, losses.versus_ai.difference) == approx((159 / 69, 90))
    plain = complementarity(returns)
    assert plain.rho is plain.ci is plain.versus_ai.ratio is None
    assert "higher_is_better=False" in plain.undefined
    assert plain.verdict == losses.verdict == "complementarity"


@pytest.mark.parametrize(
    ("means", "verdict"),
    [
        ((10, 12, 15), "complementarity"),
        ((10, 20, 15), "augmentation only"),
        ((20, 10, 15), "neither"),
        ((20, 20, 15), "neither"),
        ((10, 15.1, 15), "not enough evidence"),
        ((14.9, 10, 15), "not enough evidence"),
        ((15, 20, 15), "no complementarity"),
        ((15, 15, 15), "not enough evidence"),
    ],
)
def test_verdicts(means, verdict):
    assert complementarity(around(*means)).verdict == verdict


@given(seeds, st.booleans())
def test_intervals_invert_scipys_t_tests(seed, paired):
    rng = np.random.default_rng(seed)
    team = rng.normal(120, 10, 12)
    human = team / 2 + rng.normal(40, 9, 12) if paired else rng.normal(100, 20, 7)
    result = complementarity(table_of(human, [50, 50], team, paired), confidence=0.9)

    def t_test(ratio):
        if paired:
            return stats.ttest_rel(team, ratio * human)
        return stats.ttest_ind(team, ratio * human, equal_var=False)

    assert result.versus_human.paired_units == 12 * paired
    assert result.versus_human.difference_ci == approx(t_test(1).confidence_interval(0.9))
    assert [t_test(end).pvalue for end in result.versus_human.ratio_ci] == approx([0.1, 0.1])
    one_sample = np.array(stats.ttest_1samp(team, 0).confidence_interval(0.9))
    assert result.arms["team"].ci == approx(one_sample)
    assert result.versus_ai.ratio_ci == approx(one_sample / 50)


def test_hedges_g():
    assert complementarity(table_of([1, 2, 3], [1, 1], [3, 4, 5])).versus_human.g == approx(2 * 0.8)


@pytest.mark.parametrize("copies", [1, 2, 24, 200])
def test_a_fixed_ai_is_a_one_sample_comparison_however_often_it_is_copied(copies):
    team = np.arange(102, 123, 4)
    result = complementarity(table_of(team - 32, [100] * copies, team))
    assert result.ci == approx(np.array(stats.ttest_1samp(team, 0).confidence_interval()) / 100)
    assert result.versus_ai.g == approx((1 - 3 / 19) * 12 / team.std(ddof=1))
    assert result.arms["ai"].ci == (100, 100)


def test_the_runs_of_a_varying_ai_do_not_move_its_effect_size():
    few, many = (complementarity(table_of(80 + SPREAD, [90, 110] * runs, 120 + 9 * SPREAD)) for runs in (1, 100))
    assert few.versus_ai.g == many.versus_ai.g


def test_the_episodes_of_a_lone_ai_are_its_runs():
    table = table_of(80 + SPREAD, [90, 110, 95, 140], 120 + SPREAD)
    lone = table.assign(unit=table.unit.mask(table.arm == "ai", "model"))
    assert complementarity(lone) == complementarity(table)


def test_one_person_is_one_unit_however_the_id_is_stored():
    table = table_of([1, 2, 4], [9], [2, 4, 5], paired=True).astype({"unit": object})
    table.loc[table.arm == "team", "unit"] = ["0.0", 1.0, " 2"]
    assert complementarity(table).versus_human.paired_units == 3


@pytest.mark.parametrize("human", [[0, 0, 0], [-1, 0, 2], [-5, -6, -7]])
def test_a_weak_baseline_at_zero_leaves_rho_defined(human):
    result = complementarity(table_of(human, 100 + SPREAD, 120 + SPREAD))
    assert result.versus_human.ratio is result.versus_human.ratio_ci is None
    assert (result.rho, result.ci) == (approx(1.2), result.versus_ai.ratio_ci)


def test_a_noisy_weak_baseline_still_lowers_the_interval():
    result = complementarity(table_of([-90, 10, 110], 100 + SPREAD, 120 + SPREAD))
    assert result.ci[0] < 1 < result.versus_ai.ratio_ci[0]
    assert result.verdict == "not enough evidence"


@pytest.mark.parametrize(
    ("scores", "higher", "reason"),
    [
        (([0, 0], [0, 0], [5, 6]), True, "at the scale's zero"),
        (([-3, 4], [-2, 5], [5, 6]), True, "no upper limit"),
        (([5, 6], [5, 6], [-5, -6]), True, "The team averages -5.5"),
        (([5, 6], [5, 6], [0, 0]), False, "team's loss"),
    ],
)
def test_undefined_has_a_reason(scores, higher, reason):
    result = complementarity(table_of(*scores), higher_is_better=higher)
    assert result.rho is result.ci is None
    assert reason in result.undefined and reason in str(result)


def test_rounding_is_no_evidence():
    result = complementarity(table_of([330.0] * 7, [330.0] * 3, [1.1 * 300] * 11))
    assert (result.verdict, result.versus_ai.difference, result.versus_ai.g) == ("not enough evidence", 0, None)


def test_each_unit_counts_once():
    table = table_of([1, 3], [1, 1], [2, 2])
    human = complementarity(pd.concat([table, *[table[:1]] * 8])).arms["human"]
    assert (human.mean, human.units, human.episodes) == (2, 2, 10)


@given(seeds, st.floats(1, 1e6))
def test_units_of_measure_order_and_copies_change_nothing(seed, factor):
    table = random_table(seed)
    expected = approx(figures(complementarity(table)))
    assert figures(complementarity(table.assign(score=table.score * factor))) == expected
    assert figures(complementarity(table.assign(score=table.score - 500), zero=-500)) == expected
    assert figures(complementarity(pd.concat([table, table]))) == expected
    assert figures(complementarity(table.sample(frac=1, random_state=seed))) == expected


def test_awkward_tables_give_finite_and_consistent_results():
    rng = np.random.default_rng(0)
    for _ in range(500):
        scores = [rng.integers(-2, 9) + rng.integers(rng.integers(1, 5), size=rng.integers(2, 6)) for _ in "hat"]
        table = table_of(*scores, paired=rng.random() < 0.5)
        result = complementarity(table, higher_is_better=rng.random() < 0.5)
        assert json.loads(json.dumps(result.to_dict(), allow_nan=False)) == result.to_dict()
        assert (result.rho is None) == (result.ci is None) == bool(result.undefined)
        if result.ci:
            assert 0 <= result.ci[0] <= result.rho <= result.ci[1]
            assert (result.ci[0] > 1) == (result.verdict == "complementarity")


def test_a_table_as_people_type_it():
    table = random_table(0)
    typed = table.astype(str)
    typed.loc[::2, "arm"] = " " + typed.arm.str.upper()
    typed.loc[::3, "unit"] += " "
    typed.columns = ["Arm ", " UNIT", "Score"]
    for variant in (typed, table.convert_dtypes(), table.astype("category")):
        assert figures(complementarity(variant)) == approx(figures(complementarity(table)))


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("arm", "teem", "Did you mean 'team'"),
        ("arm", None, "Row 4 has no arm"),
        ("unit", None, "Row 4 has no unit"),
        ("unit", " ", "Row 4 has no unit"),
        *[("score", value, "score in row 4") for value in (None, np.nan, np.inf, "1,5", 1e200)],
    ],
)
def test_a_bad_cell_is_named(column, value, message):
    table = around(1, 2, 3).astype(object)
    table.loc[4, column] = value
    with pytest.raises(InputError, match=message):
        complementarity(table)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (around(1, 2, 3).drop(columns="unit"), {}, "no 'unit' column"),
        (around(1, 2, 3).assign(Score=1), {}, "2 columns named 'score'"),
        (around(1, 2, 3)[:0], {}, "no rows"),
        (table_of([1, 2], [], [1, 2]), {}, "no rows for the 'ai' arm"),
        (table_of([1], [1, 2], [1, 2]), {}, "'human' arm has one unit"),
        ("scores.csv", {}, "DataFrame"),
        (around(1, 2, 3), {"confidence": 95}, "between 0 and 1"),
        (around(1, 2, 3), {"zero": np.nan}, "zero must be"),
        (around(1, 2, 3), {"human_seat": "live"}, "must map arms"),
        (around(1, 2, 3), {"human_seat": {"ai": "live"}}, "human, team"),
        (around(1, 2, 3), {"human_seat": {"team": "real"}}, "recorded, live, simulated"),
    ],
)
def test_bad_tables_and_options_are_named(table, options, message):
    with pytest.raises(InputError, match=message):
        complementarity(table, **options)


def test_labels_are_shown_and_stay_text():
    assert str(complementarity(around(10, 12, 15))).count("not stated") == 4
    seats = {"human": "recorded", "team": "simulated"}
    result = complementarity(around(10, 12, 15), scale="<i>soups", alone="one", human_seat=seats)
    for text in (str(result), result._repr_html_()):
        assert all(word in text for word in ("1.25", "soups", "Alone: one", "recorded", "simulated"))
    assert "<i>" not in result._repr_html_()


def test_importing_the_package_loads_no_statistics():
    code = "import sys, hcai_bench; assert not {'pandas', 'scipy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("ai", "shared", "fixed_ai"),
    [(70, 0, False), (100, 0, False), (100, 18, False), (70, 9, False), (100, 0, True)],
    ids=["apart", "tied", "paired", "half paired", "fixed AI"],
)
def test_coverage_with_episodes_clustered_in_people(ai, shared, fixed_ai):
    people, episodes, replications = 18, 5, 2000
    first_units = [0, 2 * people, people - shared]
    units = np.concatenate([first + np.arange(people) for first in first_units]).repeat(episodes)
    arms = np.repeat(["human", "ai", "team"], people * episodes)
    means = np.repeat([100, ai, 110], people * episodes)
    varies = ~(fixed_ai & (arms == "ai"))
    table = pd.DataFrame({"arm": arms, "unit": units})
    rng = np.random.default_rng(0)
    covered = 0
    for _ in range(replications):
        table["score"] = means + varies * (rng.normal(0, 20, 3 * people)[units] + rng.normal(0, 15, len(units)))
        low, high = complementarity(table).ci
        covered += low <= 1.1 <= high
    print(f"coverage {covered / replications:.2%}")
    assert 0.93 <= covered / replications <= 0.99
