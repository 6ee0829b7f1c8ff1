import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_equal
from scipy import stats

from hcai_envs import InputError, Team, make_batch
from hcai_envs.stopping import optimal_thresholds


@given(st.lists(st.integers(0, 100), min_size=1, max_size=9), st.integers(0, 9))
def test_only_a_heaviest_cat_wins_and_the_last_is_forced(weights, passes):
    batch = make_batch("stopping", 1, seats=1, sequences=[weights])
    batch.reset()
    for action in [0] * passes + [1]:
        step = batch.step([[action]])
    stop = min(passes, len(weights) - 1)
    assert step.terminated[0] and not step.truncated[0]
    assert step.score[0] == (weights[stop] == max(weights))
    measures = batch.measures()
    assert step.score + measures["early"] + measures["late"] == 1
    assert measures["early"] == (max(weights) not in weights[: stop + 1])


def test_the_adviser_speaks_first_and_the_decider_hears():
    batch = make_batch("stopping", 1, sequences=[[50, 90, 10]])
    assert batch.reset().to_act.tolist() == [[False, True]]
    step = batch.step([[1, 5]])  # the decider's early select is ignored
    assert step.to_act.tolist() == [[True, False]] and step.obs[0, 0, 5] == 1
    for actions in ([0, 0], [0, 0], [0, 0], [0, 5]):
        batch.step([actions])
    assert batch.action_mask(0).tolist() == [[False, True]]
    batch.step([[0, 0]])
    expected = {"early": 0, "late": 1, "agreement": 0.5, "followed_wrong_advice": 0.5, "overrode_right_advice": 0}
    assert {name: value[0] for name, value in batch.measures().items()} == expected


def test_given_sequences_go_by_row_and_episode_and_are_kept_from_partners():
    sequences = np.arange(12.0).reshape(3, 2, 2)
    team = Team(batch := make_batch("stopping", 2, first_row=1, seats=1, sequences=sequences), ["random"])
    for episode in (0, 1, 0):
        team.play_episode()
        assert_equal(batch.state.weight, sequences[1:, episode])
    assert team.partners[0].seat.options.sequences is None


@pytest.mark.parametrize(("distribution", "oracle"), [("neutral", stats.uniform), ("plentiful", stats.beta(4, 2))])
def test_weights_and_errors_have_their_distributions(distribution, oracle):
    batch = make_batch("stopping", 4000, seed=0, distribution=distribution, reading_noise=(5, 20))
    batch.reset()
    weights = batch.state.weight.ravel()
    errors = [(batch.state.reading[:, seat].ravel() - weights) / sd for seat, sd in enumerate((5, 20))]
    assert stats.kstest(weights / 100, oracle.cdf).pvalue > 0.001
    assert all(stats.kstest(error, "norm").pvalue > 0.001 for error in errors)
    assert np.abs(np.corrcoef([weights, *errors]) - np.eye(3)).max() < 0.03


@pytest.mark.parametrize("seat", [0, 1])
def test_a_seat_sees_only_its_own_readings_so_far(seat):
    def seen():
        return (
            batch.view("features", seat).copy(),
            batch.view("sight", seat),
            batch.text(0, seat),
            batch.picture(0, seat),
        )

    batch = make_batch("stopping", 1, seed=0, reading_noise=10)
    batch.reset()
    for _ in range(5):
        batch.step([[0, 1]])
    before = seen()
    batch.state.weight[:] = batch.state.reading[:, 1 - seat] = batch.state.reading[:, seat, 3:] = 1
    assert_equal(seen(), before)
    batch.state.reading[:, seat, 2] = 55
    assert not any(np.array_equal(now, then) for now, then in zip(seen(), before, strict=True))


def test_thresholds_match_gilbert_and_mosteller():
    table = [0.893910, 0.877807, 0.855949, 0.824590, 0.775845, 0.689898, 0.5, 0]
    assert optimal_thresholds(8, "neutral") / 100 == pytest.approx(table, abs=1e-6)
    assert stats.beta(4, 2).cdf(optimal_thresholds(8, "plentiful") / 100) == pytest.approx(table, abs=1e-6)
    assert (np.diff(optimal_thresholds(1000, "neutral")) < 0).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"distribution": "plenty"}, "Did you mean 'plentiful'"),
        ({"reading_noise": -1}, "reading_noise"),
        ({"sequences": [[1, 2], [3]]}, "one length"),
        ({"sequences": [[1, 200]]}, "from 0 to 100"),
        ({"sequences": [[1, 2]], "length": 4}, "length is 4"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        make_batch("stopping", 1, **options)
