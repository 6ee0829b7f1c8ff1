"""Text features, and users' own functions for a similarity and for the default utility."""

import copy
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from hcai_agents.ibl import IBL, Feature
from hcai_envs import InputError

SHAPES, COLOURS = ["ring", "bar", "3", "3.0", ""], ["red", "pink", "blue", "grün"]
NAMES = ["shape", "colour", "size", "x", "place"]


def colour_likeness(one, other):
    return 0.7 if {one, other} == {"red", "pink"} else 0.1


def size_likeness(one, other):
    return min(one, other) / max(one, other)


def place_likeness(one, other):
    return 1 / (1 + np.hypot(*np.subtract(one, other)))


def hope(action, features):
    return action + len(features["shape"]) + features["size"] * features["place"][1]


FUNCTIONS = {"colour": colour_likeness, "size": size_likeness, "place": place_likeness}


def new(agents=2, functions=FUNCTIONS, **settings):
    features = [
        Feature("shape", text=True),
        Feature("colour", functions["colour"], weight=0.4, text=True),
        Feature("size", functions["size"], weight=0.3),
        Feature("x", "linear", 4, weight=0.2),
        Feature("place", functions["place"], weight=0.1, size=2),
    ]
    return IBL(agents, 2, features, **{"mismatch_penalty": 3, "default_utility": hope, "seed": 0} | settings)


def situation(chance):
    return [str(chance.choice(SHAPES)), str(chance.choice(COLOURS)), *chance.integers(1, 4, 4).tolist()]


def play(minds, trials=30, seed=0):
    """An agent's situations follow from its number. Returns (trials, agents, actions) values."""
    chances, values = [np.random.default_rng([seed, agent]) for agent in range(minds.agents)], []
    for trial in range(trials):
        values.append(minds.evaluate([situation(chance) for chance in chances]))
        minds.commit(chosen := minds.pick(values[-1]))
        minds.respond((chosen + trial) % 3)
    return np.array(values)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("each_option", [False, True])
@pytest.mark.parametrize(("store_default", "optimized_learning"), [(True, False), (False, False), (True, 2)])
def test_values_are_those_of_pyibl(each_option, store_default, optimized_learning):
    pyibl = pytest.importorskip("pyibl")
    settings = {"noise": 0, "temperature": 0.6, "mismatch_penalty": 3, "optimized_learning": optimized_learning}
    minds, oracles, chance = new(store_default=store_default, **settings), [], np.random.default_rng(0)
    minds.populate(["ring", "red", 1, 1, 1, 1], 0, 1)
    for _ in range(minds.agents):
        mind = pyibl.Agent(["action", *NAMES], default_utility_populates=store_default, **settings)
        mind.default_utility = lambda choice: hope(choice[0], dict(zip(NAMES, choice[1:], strict=True)))
        for feature in minds.features[1:]:
            function = FUNCTIONS.get(feature.name, pyibl.bounded_linear_similarity(0, 4))
            mind.similarity([feature.name], function, weight=feature.weight * (1 - 1e-15))  # its sum must not pass 1
        mind.populate([(0, "ring", "red", 1, 1, (1, 1))], 1)
        oracles.append(mind)
    for _ in range(60):
        rows = [[situation(chance), situation(chance)] if each_option else [situation(chance)] * 2 for _ in oracles]
        values = minds.evaluate(rows if each_option else [pair[0] for pair in rows])
        taken, outcomes = chance.integers(2, size=(2, minds.agents))
        for agent, mind in enumerate(oracles):
            options = [(action, *row[:4], tuple(row[4:])) for action, row in enumerate(rows[agent])]
            mind.details = True
            mind.choose(options)
            assert values[agent] == pytest.approx([detail["blended"] for detail in mind.details[-1]], abs=1e-9)
            mind.respond(int(outcomes[agent]), options[taken[agent]])
        minds.commit(taken)
        minds.respond(outcomes)


def test_a_function_is_asked_each_question_once_however_many_agents_there_are():
    asked = Counter()

    def counted(function):
        return lambda *question: asked.update([(function, repr(question))]) or function(*question)

    play(new(200, {name: counted(one) for name, one in FUNCTIONS.items()}, default_utility=counted(hope)), 10)
    assert set(asked.values()) == {1}
    assert sum(function is colour_likeness for function, _ in asked) == len(COLOURS) * (len(COLOURS) - 1)


def test_an_agent_depends_neither_on_others_nor_on_which_answers_are_kept(monkeypatch):
    few = play(new(2))
    assert np.array_equal(few, play(new(40))[:, :2])
    monkeypatch.setattr("hcai_agents.ibl.functions.MOST_ANSWERS", 3)
    assert np.array_equal(few, play(new(2)))


def test_texts_come_in_any_container_and_are_explained_as_text():
    minds = IBL(2, 1, [Feature("word", text=True), "n"], default_utility=0, store_default=False)
    minds.choose(pd.DataFrame({"word": ["a", "b"], "n": [1, 1]}))
    minds.respond([5, 7])
    assert minds.evaluate(np.array([["a", 1], ["a", 1]])).tolist() == [[5], [0]]
    assert [minds.explain(agent).word.item() for agent in (0, 1)] == ["a", "a"]
    assert minds.evaluate([[None, None], ["b", 1]], rows=[False, True])[1] == 7


def test_a_masked_action_is_expected_to_give_its_own_default():
    minds = IBL(1, 3, default_utility=lambda action, features: 10 * action)
    minds.choose(mask=[[1, 1, 0]], taken=2)
    minds.respond_later()
    assert minds.memory.own.events().utility.tolist() == [0, 10, 20]


def test_loading_asks_for_the_functions_and_then_goes_on_alike(tmp_path):
    minds, path = new(), tmp_path / "memory"
    play(minds)
    minds.save(path)
    assert b"likeness" not in path.read_bytes()
    for given, message in [
        ({}, "no code. Give similarities= .*'colour', 'size', 'place'"),
        ({"similarities": FUNCTIONS | {"x": max}}, "no other name"),
        ({"similarities": FUNCTIONS | {"size": "linear"}}, "a function for each"),
        ({"similarities": FUNCTIONS}, "Give default_utility="),
    ]:
        with pytest.raises(InputError, match=message):
            IBL.load(path, **given)
    loaded, copied = IBL.load(path, similarities=FUNCTIONS, default_utility=hope), copy.deepcopy(minds)
    loaded.streams = minds.streams.copy()
    expected = play(minds, seed=1)
    assert np.array_equal(play(loaded, seed=1), expected) and np.array_equal(play(copied, seed=1), expected)


def test_a_file_with_a_damaged_vocabulary_or_no_need_of_functions(tmp_path):
    minds, path = IBL(1, 1, [Feature("word", text=True)], default_utility=0), tmp_path / "memory"
    minds.evaluate([["aaa"]])
    minds.evaluate([["bbb"]])
    minds.save(path)
    for given in ({"similarities": {"word": max}}, {"default_utility": hope}):
        with pytest.raises(InputError, match="Leave"):
            IBL.load(path, **given)
    good = path.read_bytes()
    for content in (good.replace(b"bbb", b"aaa"), good.replace(b',\\"bbb\\"', b" " * 8)):
        path.write_bytes(content)
        with pytest.raises(InputError, match="texts"):
            IBL.load(path)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: IBL(1, 2, ["colour"]).choose([["red"]]), "text=True"),
        (lambda: new(1).choose([[1, "red", 1, 1, 1, 1]]), "shape must be text; got 1"),
        (lambda: new(1).choose([[{}, "red", 1, 1, 1, 1]]), "shape must be text"),
        (lambda: new(1).choose([["bar", "red", "big", 1, 1, 1]]), "size must be numbers"),
        (lambda: new(2).choose([["bar"], ["bar", "red"]]), "must have shape"),
        (lambda: new(1).populate(["bar", "red"], 0, 1), "must have shape"),
        (lambda: Feature("colour", "linear", text=True), "Give it a function"),
        (lambda: new(mismatch_penalty=None), "mismatch_penalty"),
        (lambda: play(new(1, FUNCTIONS | {"size": max})), "similarity of size must be a number from 0 to 1"),
        (lambda: play(new(1, FUNCTIONS | {"colour": max})), "similarity of colour"),
        (lambda: play(new(default_utility=lambda action, features: np.nan)), "finite number"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()
