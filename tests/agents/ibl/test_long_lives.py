"""Optimised learning."""

import numpy as np
import pytest
import safetensors.numpy
from safetensors import safe_open

from hcai_agents.ibl import IBL, Discounted, Feature
from hcai_envs import InputError, Team, make_batch
from hcai_envs.registry import make_partner

FORMS = [True, 1, 3]
FEATURES = ["kind", Feature("x", "linear", 3)]


def new(agents=2, **settings):
    return IBL(agents, 2, FEATURES, mismatch_penalty=2, default_utility=3, seed=0, **settings)


def play(minds, trials=80):
    """Every agent meets the same situations, and takes the same actions. Returns (trials, agents, actions) values."""
    chance, values = np.random.default_rng(1), []
    for _ in range(trials):
        values.append(minds.evaluate(np.tile(chance.integers(2, size=2), (minds.agents, 1))))
        minds.commit(chance.integers(2))
        minds.respond(chance.integers(2))
    return np.array(values)


@pytest.mark.parametrize("form", [*FORMS, 200])
@pytest.mark.parametrize("decay", [0, 0.3, 0.9])
@pytest.mark.filterwarnings("ignore")
def test_activations_and_values_are_those_of_pyibl(form, decay):
    pyibl = pytest.importorskip("pyibl")
    settings = {"noise": 0, "temperature": 0.6, "decay": decay, "mismatch_penalty": 2, "default_utility": 3}
    minds = IBL(1, 2, FEATURES, optimized_learning=form, **settings)
    mind = pyibl.Agent(["action", "kind", "x"], optimized_learning=form, **settings)
    mind.similarity(["x"], pyibl.bounded_linear_similarity(0, 3))
    for _ in range(2):  # a shared instance, which goes on to recur
        minds.populate([0, 0], 1, 1)
        mind.populate([(1, 0, 0)], 1)
    for trial, (kind, x, taken, outcome) in enumerate(np.random.default_rng(0).integers(2, size=(100, 4)).tolist()):
        values, options, mind.details = minds.evaluate([[kind, x]])[0], [(0, kind, x), (1, kind, x)], True
        mind.choose(options)
        minds.commit(taken)
        minds.respond(outcome)
        mind.respond(outcome, options[taken])
        assert values == pytest.approx([detail["blended"] for detail in mind.details[-1]], abs=1e-9)
        if trial % 20 == 19:
            theirs = [one["activation"] for detail in mind.details[-1] for one in detail["activations"]]
            assert sorted(minds.explain().activation) == pytest.approx(sorted(theirs), abs=1e-9)


def size_of(minds):
    """In bytes, of every array that it holds."""
    if isinstance(minds, np.ndarray):
        return minds.nbytes
    return sum(map(size_of, minds if isinstance(minds, tuple | list) else getattr(minds, "__dict__", {}).values()))


@pytest.mark.parametrize(("form", "grows"), [(True, False), (3, False), (False, True)])
def test_an_old_memory_takes_no_more_room_than_a_young_one(form, grows, tmp_path):
    minds, sizes = new(optimized_learning=form), []
    for trials in (300, 1200):
        play(minds, trials)
        minds.save(tmp_path / "memory")
        sizes.append((size_of(minds), (tmp_path / "memory").stat().st_size))
    assert np.greater(sizes[1], sizes[0]).tolist() == [grows, grows]


@pytest.mark.parametrize("form", FORMS)
def test_an_agent_does_not_depend_on_those_beside_it(form):
    assert np.array_equal(play(new(optimized_learning=form)), play(new(3000, optimized_learning=form))[:, :2])


@pytest.mark.parametrize("form", FORMS)
def test_the_order_in_which_outcomes_are_settled_does_not_matter(form):
    prompt, late = new(optimized_learning=form), new(optimized_learning=form, credit="equal")
    for length in (3, 9, 5):
        for minds in (prompt, late):
            for _ in range(length):
                minds.choose(np.ones((2, 2)), taken=0)
                if minds is prompt:
                    minds.respond(length % 2)
        late.end_episode(length % 2)
    late.streams = prompt.streams.copy()
    assert np.array_equal(late.evaluate(np.ones((2, 2))), prompt.evaluate(np.ones((2, 2))))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("agent", [None, 0])
@pytest.mark.parametrize("converted", [False, True])
def test_a_saved_memory_goes_on_as_it_would_have(form, agent, converted, tmp_path):
    minds, source = new(optimized_learning=form), new(optimized_learning=False if converted else form)
    for one in (minds, source):
        one.populate([0, 0], 1, 1)
        play(one)
    for _ in range(2):  # the second file has a shared part that has itself dropped times
        source.save(tmp_path / "memory", agent)
        source = IBL.load(tmp_path / "memory", 2, optimized_learning=form if converted else None)
        source.streams = minds.streams.copy()
        assert play(source) == pytest.approx(play(minds), abs=1e-12)


@pytest.mark.parametrize(("name", "value"), [("undated", -1), ("undated", 2**31 - 1), ("clock", 2**31 - 1)])
def test_damaged_counts_are_refused(name, value, tmp_path):
    minds, path = new(optimized_learning=True), tmp_path / "memory"
    play(minds)
    minds.save(path)
    with safe_open(path, "numpy") as file:
        metadata = file.metadata()
    tensors = safetensors.numpy.load(path.read_bytes())
    safetensors.numpy.save_file(tensors | {name: np.full_like(tensors[name], value)}, path, metadata)
    with pytest.raises(InputError, match="counts"):
        IBL.load(path)


def test_what_it_cannot_do_is_refused(tmp_path):
    for settings, message in [
        ({"optimized_learning": True, "decay": [0.5, 1]}, "decay below 1"),
        ({"optimized_learning": 0}, "True or False"),
        ({"optimized_learning": 1.5}, "whole number"),
    ]:
        with pytest.raises(InputError, match=message):
            new(**settings)
    with pytest.raises(InputError, match="respond_later"):
        new(optimized_learning=2).respond_later()
    with pytest.raises(InputError, match="only end_episode"):
        new(optimized_learning=2, credit="equal").respond(1)
    ancient = new(optimized_learning=True)
    ancient.memory.clock[1] = 10**9 - 3
    assert np.isfinite(play(ancient, 3)).all()
    with pytest.raises(InputError, match="Agent 1 has made the limit"):
        play(ancient, 1)
    new(optimized_learning=2, credit=Discounted()).save(tmp_path / "memory")
    for form in (False, 3):
        with pytest.raises(InputError, match="kept only the 2 latest"):
            IBL.load(tmp_path / "memory", optimized_learning=form)


@pytest.mark.parametrize(
    ("task", "options", "partner", "episodes"),
    [
        ("stopping", {"seats": 1}, "ibl:round_to=20", 40),
        ("cyber", {"seats": 1}, "ibl", 2),
        ("cyber", {"seats": 1}, "ibl:pretrained=false", 4),
        ("advice", {"seats": 1, "evidence": "ai"}, "ibl", 2),
        ("kitchen", {"horizon": 200}, "ibl", 2),
    ],
)
def test_each_partner_takes_the_setting(task, options, partner, episodes):
    def scores(setting):
        batch = make_batch(task, 64, seed=0, **options)
        team = Team(batch, [partner + setting] * batch.seats)
        return [team.play_episode().tolist() for _ in range(episodes)]

    assert scores("") != scores(":optimized_learning=true")


@pytest.mark.parametrize(("text", "setting"), [("false", False), ("0", False), ("true", True), ("1", 1), ("5", 5)])
def test_a_partner_tells_a_number_from_true(text, setting):
    assert repr(make_partner("cyber", f"ibl:optimized_learning={text}").optimized_learning) == repr(setting)
