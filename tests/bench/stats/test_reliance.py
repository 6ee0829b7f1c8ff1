import numpy as np
import pandas as pd
import pytest
from scipy import stats

from hcai_bench.stats import reliance
from hcai_bench.stats.items import Clusters, covering_items
from hcai_bench.stats.rho import complementarity
from hcai_bench.stats.samples import ARMS

PEOPLE, ITEMS = np.divmod(np.arange(30 * 20), 20)


def crossed(random, item_sd=1.0):
    return random.normal(0, 1, 30)[PEOPLE] + random.normal(0, item_sd, 20)[ITEMS] + random.normal(0, 1, len(PEOPLE))


def test_with_equal_trials_a_mean_has_the_t_interval_of_peoples_means():
    values = crossed(np.random.default_rng(0))
    expected = stats.ttest_1samp(values.reshape(30, 20).mean(axis=1), 0).confidence_interval()
    assert reliance.mean(values, np.ones(600), Clusters(PEOPLE)).ci == pytest.approx(tuple(expected))


def test_a_share_that_nobody_varied_on_rests_on_the_people_and_not_the_trials():
    estimate = reliance.share(np.zeros(600), np.ones(600), Clusters(PEOPLE))
    assert estimate.ci == pytest.approx(tuple(stats.binomtest(0, 30).proportion_ci()))


def test_a_measure_with_no_trials_or_one_person_says_so():
    assert reliance.share(np.ones(600), np.zeros(600), Clusters(PEOPLE)) == (None, None, 0)
    assert reliance.share(ITEMS < 5, PEOPLE == 3, Clusters(PEOPLE)) == (0.25, None, 20)


def test_shares_cover_the_truth_when_people_differ():
    random, covered = np.random.default_rng(0), 0
    for _ in range(300):
        followed = random.random(600) < random.beta(0.5, 2, 30)[PEOPLE]
        low, high = reliance.share(followed, random.random(600) < 0.3, Clusters(PEOPLE)).ci
        covered += low < 0.2 < high
    assert 0.92 < covered / 300 < 0.995


def test_the_variance_over_items_is_that_of_resampling_people_and_items():
    random = np.random.default_rng(0)
    values = crossed(random)
    people, items = (random.multinomial(size, np.full(size, 1 / size), 5000) for size in (30, 20))
    resampled = np.einsum("bp,pi,bi->b", people, values.reshape(30, 20), items) / 600
    assert Clusters(PEOPLE, ITEMS).variance((values - values.mean()) / 600) == pytest.approx(resampled.var(), rel=0.1)


@pytest.mark.parametrize("higher_is_better", [True, False])
def test_covering_items_widens_every_interval_and_keeps_rho_and_the_verdict_in_step(higher_is_better):
    random, wins = np.random.default_rng(0), 0
    for gain in np.linspace(0, 3, 12):
        scores = {arm: 30 + crossed(random) for arm in ARMS}
        scores["team"] += gain if higher_is_better else -gain
        trials = pd.DataFrame({"unit": PEOPLE, "item": ITEMS} | scores)
        table = trials.melt("unit", list(ARMS), "arm", "score")
        narrow = complementarity(table, higher_is_better=higher_is_better)
        wide = covering_items(narrow, table, trials)
        assert wide.rho == narrow.rho and wide.ci[0] < narrow.ci[0] and wide.ci[1] > narrow.ci[1]
        assert wide.arms["ai"].ci[0] < narrow.arms["ai"].ci[0]
        assert (wide.ci[0] > 1) == (wide.verdict == "complementarity")
        wins += wide.ci[0] > 1
    assert 0 < wins < 12


@pytest.mark.parametrize("confidence", [0.6, 0.95])
def test_with_one_confidence_the_intervals_of_calibration_follow_from_that_of_accuracy(confidence):
    measures = reliance.calibration(np.full(600, confidence), (ITEMS < 17).astype(float), Clusters(PEOPLE))
    ends = np.array(measures["accuracy"].ci)
    assert measures["overconfidence"].ci == pytest.approx(sorted(confidence - ends))
    assert measures["calibration error"].ci == pytest.approx(sorted(abs(confidence - ends)))
    assert measures["Brier score"].ci == pytest.approx(sorted(confidence**2 + (1 - 2 * confidence) * ends))
