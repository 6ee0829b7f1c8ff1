import copy
import pickle

import numpy as np
import pytest
import safetensors.numpy
from safetensors import safe_open

from hcai_agents.ibl import IBL, Discounted, Feature, TemporalDifference
from hcai_envs.errors import InputError


def remembered(minds, agent=0):
    """{time: utility} of an agent's own decisions."""
    events = minds.memory.own.events()
    events = events.take((events.agent == agent) & (events.time > 0))
    assert len(set(events.time)) == len(events.time)
    return dict(zip(events.time.tolist(), events.utility.tolist(), strict=True))


def new(agents=3, seed=0, **settings):
    features = ["kind", Feature("x", "linear", 3)]
    return IBL(agents, 3, features, mismatch_penalty=2, default_utility=3, seed=seed, **settings)


def play(minds, trials=60, rows=None):
    """Every agent meets the same situations. Returns (trials, agents, actions) values."""
    chance, values = np.random.default_rng(1), []
    for _ in range(trials):
        values.append(minds.evaluate(np.tile(chance.integers(4, size=2), (minds.agents, 1)), rows=rows))
        chosen = minds.pick(values[-1], rows)
        minds.commit(chosen, rows)
        minds.respond(chance.integers(3, size=3)[chosen], rows)
    return np.array(values)


def test_the_binary_workload():
    minds, chance, risky = IBL(4000, 2, default_utility=4.4, seed=0), np.random.default_rng(0), []
    for _ in range(100):
        risky.append(minds.choose())
        minds.respond(np.where(risky[-1], 4 * (chance.random(4000) < 0.8), 3))
    assert np.mean(risky) == pytest.approx(0.835, abs=0.015)


def test_the_partial_workload():
    minds = IBL(200, 2, [Feature("x", "linear"), Feature("y", "linear")], mismatch_penalty=10, seed=0)
    minds.populate([0.5, 0.5], 0, 1)
    minds.populate([0.5, 0.5], 1, 1)
    correct = []
    for points in np.random.default_rng(0).random((300, 200, 2)):
        correct.append(minds.choose(points) == (points[:, 0] > points[:, 1]))
        minds.respond(correct[-1])
    assert np.mean(correct) == pytest.approx(0.915, abs=0.005)


def test_an_agent_does_not_depend_on_those_beside_it():
    assert np.array_equal(play(new(2)), play(new(50))[:, :2])
    assert not np.array_equal(play(new(2)), play(new(2, seed=1)))


def test_agents_outside_rows_and_probabilities_are_untouched():
    minds = new()
    play(minds, rows=[True, False, True])
    chances = minds.probabilities(np.ones((3, 2)), mask=[[1, 1, 0]] * 3)
    assert chances.sum(axis=1) == pytest.approx(1) and not chances[:, 2].any()
    assert chances[1] == pytest.approx([0.5, 0.5, 0])
    assert np.array_equal(play(minds)[:, 1], play(new())[:, 1])


def test_ties_are_even_and_masks_hold():
    chosen = IBL(9000, 4, default_utility=1, seed=0).choose(mask=np.tile([1, 0, 1, 1], (9000, 1)))
    assert np.bincount(chosen) / 9000 == pytest.approx([1 / 3, 0, 1 / 3, 1 / 3], abs=0.02)


def test_model_tracing_learns_from_what_was_taken():
    minds = IBL(1, 2, default_utility=0, store_default=False)
    minds.choose(taken=[1])
    minds.respond(7)
    assert minds.evaluate().tolist() == [[0, 7]]


def test_options_known_by_their_features_alone():
    minds = IBL(1, 3, ["host"], match_action=False, default_utility=0, noise=0, temperature=1)
    minds.choose([[[5], [6], [5]]], taken=[0])
    minds.respond(1)
    share = 1 / (1 + 2**-0.5)  # beside one default, though two options asked for it
    assert minds.evaluate([[[6], [5], [-0.0]]])[0] == pytest.approx([0, share, 0])


@pytest.mark.parametrize("meanwhile", [None, 0, 5])
def test_equal_credit(meanwhile):
    minds = IBL(2, 1, default_utility=9, credit="equal")
    for _ in range(3):
        minds.choose()
        if meanwhile is not None:
            minds.respond(meanwhile)
    minds.end_episode([5, np.nan], [True, False])
    assert remembered(minds) == {1: 5, 2: 5, 3: 5}
    assert remembered(minds, 1) == ({} if meanwhile is None else dict.fromkeys([1, 2, 3], meanwhile))


def test_a_delayed_response_holds_the_blended_value_until_updated():
    minds = IBL(2, 1, default_utility=9)
    minds.choose()
    delayed = minds.respond_later()
    assert remembered(minds) == {1: 9}
    minds.forget([False, True])
    for outcome in (2, 4):
        delayed.update(outcome)
        assert (remembered(minds), remembered(minds, 1)) == ({1: outcome}, {})


def test_discounted_return():
    minds = IBL(1, 1, default_utility=0, credit=Discounted(2, 0.5, round_to=0.1))
    for outcome in (1, 2.06, 4):
        minds.choose(baseline=3)
        minds.respond(outcome)
    assert remembered(minds) == pytest.approx({1: -1, 2: 1.1})
    minds.end_episode()
    assert remembered(minds)[3] == pytest.approx(4 - 3 / 1.5)


def test_temporal_difference():
    minds = IBL(1, 2, ["state"], credit=TemporalDifference(rate=0.5, discount=0.9))
    for state, action, utility in [(0, 0, 2), (0, 1, 1), (1, 0, 4), (1, 1, 10)]:
        minds.populate([state], action, utility)
    minds.choose([[0]])
    minds.respond(1)
    minds.choose([[1]], taken=[0])
    minds.end_episode(6)
    assert remembered(minds) == pytest.approx({1: 2 + 0.5 * (1 + 0.9 * 10 - 2), 2: 4 + 0.5 * (6 - 4)})


def test_forgetting_returns_to_what_was_populated():
    minds = new()
    minds.populate([1, 1], 0, 2)
    minds.populate([[1, 2]] * 3, [0, 1, 2], [4, 5, 6], rows=[True, True, False])
    streams, first = minds.streams.copy(), play(minds)
    minds.forget()
    minds.streams = streams
    assert np.array_equal(play(minds), first)


def test_explain_adds_up_and_never_shows_a_changed_memory():
    minds = new()
    play(minds, 30)
    values = minds.evaluate(np.ones((3, 2)))
    minds.commit([0, 0, 0])
    minds.respond(1)
    table = minds.explain(2)
    assert (table.utility * table.probability).groupby(table.action).sum().tolist() == pytest.approx(values[2])
    minds.choose(np.ones((3, 2)))
    delayed = minds.respond_later()
    minds.choose(np.ones((3, 2)))
    delayed.update(50)
    with pytest.raises(InputError, match="before giving"):
        minds.explain(2)


def test_copies_go_on_alike():
    minds = new(credit=Discounted(3))
    play(minds, 20)
    copies = copy.deepcopy(minds), pickle.loads(pickle.dumps(minds))
    expected = play(minds)
    assert all(np.array_equal(play(one), expected) for one in copies)


def test_saving_all_or_sharing_one(tmp_path):
    minds = new(decay=[0.3, 0.5, 0.9])
    minds.populate([1, 1], 0, 2)
    play(minds)
    minds.save(tmp_path / "all")
    minds.save(tmp_path / "one", agent=2)
    everyone, crowd = IBL.load(tmp_path / "all"), IBL.load(tmp_path / "one", agents=40)
    assert not crowd.memory.own.used.any()
    streams = minds.streams.copy()
    expected = play(minds)
    for _ in range(2):
        everyone.streams, crowd.streams = streams.copy(), streams[2].repeat(40)
        assert play(everyone) == pytest.approx(expected)
        assert play(crowd)[:, 39] == pytest.approx(expected[:, 2])
        everyone.forget()
        crowd.forget()


def test_an_empty_memory_saves(tmp_path):
    new().save(tmp_path / "empty")
    assert np.array_equal(play(IBL.load(tmp_path / "empty", seed=0)), play(new()))


@pytest.mark.parametrize("name", ["agent", "count", "time", "clock", "key", "utility", "decay", "temperature"])
@pytest.mark.parametrize("damage", ["value", "short", "type", "gone"])
def test_damaged_arrays_are_refused(tmp_path, name, damage):
    minds, path = new(), tmp_path / "memory"
    play(minds, 5)
    minds.save(path)
    with safe_open(path, "numpy") as file:
        metadata = file.metadata()
    tensors = safetensors.numpy.load(path.read_bytes())
    array = tensors.pop(name).copy()
    if damage == "value":
        array[0] = np.nan if array.dtype == float else 2**31 - 1
    if damage != "gone":
        tensors[name] = {"value": array, "short": array[1:], "type": array.astype(np.float32)}[damage]
    safetensors.numpy.save_file(tensors, path, metadata)
    with pytest.raises(InputError, match="memory: "):
        IBL.load(path)


def test_foreign_files_are_refused(tmp_path):
    new().save(tmp_path / "good")
    good = (tmp_path / "good").read_bytes()
    later = good.replace(b'version\\":2', b'version\\":3')
    for content in (b"", b"hello", good[:-3], later, safetensors.numpy.save({"w": np.ones(2)})):
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(InputError, match="bad: "):
            IBL.load(tmp_path / "bad")
    with pytest.raises(InputError, match="Check the path"):
        IBL.load(tmp_path / "absent")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: new().choose(), r"shape \(3, 2\)"),
        (lambda: new().choose(np.full((3, 2), np.nan)), "nan"),
        (lambda: new().choose(np.ones((3, 2)), taken=[0, 1, 3]), "from 0 to 2"),
        (lambda: new().choose(np.ones((3, 2)), mask=np.zeros((3, 3), bool)), "no action"),
        (lambda: new().choose(np.ones((3, 2)), rows=[0, 2]), "booleans"),
        (lambda: new().respond(1), "choose first"),
        (lambda: new().commit([0, 0, 0]), "evaluate first"),
        (lambda: new().explain(0), "no decision"),
        (lambda: new(noise=0), "temperature"),
        (lambda: new(decay=[1, 2]), "decay"),
        (lambda: new(credit="equl"), "Did you mean 'equal'"),
        (lambda: IBL(1, 2).choose(), "default_utility"),
        (lambda: IBL(1, 2, [Feature("x", "linear")]), "mismatch_penalty"),
        (lambda: Feature("x", "linaer"), "Did you mean 'linear'"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


def test_arrays_of_any_layout_and_type_mean_the_same():
    def awkward(array):
        strided = np.asfortranarray(array.astype(np.float32).repeat(2, axis=0))[::2]
        strided.flags.writeable = False
        return strided

    plain, other, chance = new(credit=Discounted(2)), new(credit=Discounted(2)), np.random.default_rng(0)
    for trial in range(12):
        features, outcomes = chance.integers(2, size=(3, 3, 2) if trial % 2 else (3, 2)), chance.integers(3, size=3)
        given = features, np.tri(3, dtype=bool), np.array([1, trial % 3, 1], bool)
        assert np.array_equal(plain.choose(*given), other.choose(*map(awkward, given)))
        plain.respond(outcomes)
        other.respond(awkward(outcomes))
    assert remembered(plain) == remembered(other)
    other.streams = other.streams.repeat(2)[::2]
    with pytest.raises(InputError, match="contiguous"):
        other.choose(features)
