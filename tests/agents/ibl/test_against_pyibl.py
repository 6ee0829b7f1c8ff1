import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hcai_agents.ibl import IBL, Feature

pyibl = pytest.importorskip("pyibl")

FEATURES = [
    Feature("colour"),
    Feature("x", "linear", scale=4, weight=0.5),
    Feature("y", "quadratic", scale=5, weight=0.3),
    Feature("arrow", "cosine", size=2, weight=0.2),
]


def oracle(decay, penalty, default):
    mind = pyibl.Agent(
        ["action", "colour", "x", "y", "arrow"],
        noise=0,
        temperature=0.6,
        decay=decay,
        mismatch_penalty=penalty,
        default_utility=default,
    )
    mind.similarity(["x"], pyibl.bounded_linear_similarity(0, 4), weight=0.5)
    mind.similarity(["y"], pyibl.bounded_quadratic_similarity(0, 5), weight=0.3)
    mind.similarity(["arrow"], lambda a, b: min(1, np.dot(a, b) / np.hypot(*a) / np.hypot(*b)), weight=0.2)
    return mind


def option(action, row):
    return action, *map(float, row[:3]), tuple(map(float, row[3:]))


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=12)
@given(seed=st.integers(0, 10**6), each_option=st.booleans(), levels=st.sampled_from([1, 2, 4]))
def test_random_histories_with_partial_matching_and_delayed_feedback(seed, each_option, levels):
    chance, agents, actions = np.random.default_rng(seed), 2, 3
    decay, penalty = chance.uniform(0.1, 1.5, agents), chance.uniform(0.5, 5, agents)
    minds = IBL(
        agents, actions, FEATURES, decay=decay, noise=0, temperature=0.6, mismatch_penalty=penalty, default_utility=2.5
    )
    oracles = [oracle(*traits, 2.5) for traits in zip(decay, penalty, strict=True)]
    minds.populate([1, 1, 1, 1, 1], 0, 1)
    for mind in oracles:
        mind.populate([option(0, [1] * 5)], 1)
    delayed = []
    for _ in range(30):
        features = chance.integers(1, levels + 1, (agents, actions if each_option else 1, 5))
        features[..., 0] %= 2
        described = np.broadcast_to(features, (agents, actions, 5))
        values = minds.evaluate(features if each_option else features[:, 0])
        taken = []
        for agent, mind in enumerate(oracles):
            mind.details = True
            options = [option(action, row) for action, row in enumerate(described[agent])]
            taken.append(mind.choose(options)[0])
            table = minds.explain(agent)
            for action, detail in enumerate(mind.details[-1]):
                assert values[agent, action] == pytest.approx(detail["blended"], abs=1e-9)
                if detail["activations"]:
                    theirs = sorted(one["activation"] for one in detail["activations"])
                    ours = sorted(table.activation[table.action == action])
                    assert ours == pytest.approx(theirs, abs=1e-9)
        minds.commit(taken)
        if chance.random() < 0.4:
            # Both store PyIBL's stand-in: a difference in its last bit would split an instance in two.
            theirs = [mind.respond() for mind in oracles]
            delayed.append((minds.respond_later([one.expectation for one in theirs]), theirs))
        else:
            outcomes = chance.integers(3, size=agents)
            minds.respond(outcomes)
            for mind, outcome in zip(oracles, outcomes, strict=True):
                mind.respond(int(outcome))
        if delayed and chance.random() < 0.4:
            ours, theirs = delayed[chance.integers(len(delayed))]
            outcomes = chance.integers(3, size=agents)
            ours.update(outcomes)
            for one, outcome in zip(theirs, outcomes, strict=True):
                one.update(int(outcome))


def test_noise_gives_the_same_choice_probabilities():
    minds, mind = IBL(1, 2, seed=0), pyibl.Agent()
    for action, utility in [(0, 0), (0, 4), (0, 4), (1, 3)]:
        minds.populate(None, action, utility)
        mind.populate([action + 1], utility)
    wins = 0
    for _ in range(2000):
        wins += mind.choose([1, 2]) == 1
        mind.respond(0)
        mind.reset(preserve_prepopulated=True)
    assert minds.probabilities(samples=4000)[0, 0] == pytest.approx(wins / 2000, abs=0.06)
