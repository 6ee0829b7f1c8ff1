"""Returns and observation bits measured on CybORG itself, by the test of tests/data/reference/cage2/README.md."""

import json

import numpy as np
import pytest

from hcai_envs import make_batch
from support.paths import DATA

EPISODES = 20_000


@pytest.fixture(scope="module")
def reference():
    return json.loads((DATA / "reference/cage2/returns.json").read_text())


def play(policy, cell):
    """The returns, and the bits after each step."""
    attacker = {"B_line": "beeline", "Meander": "meander"}[cell["attacker"]]
    batch = make_batch("cage2", EPISODES, seed=0, attacker=attacker, green=cell["green"], horizon=cell["steps"])
    chance, step, seen = np.random.default_rng(0), batch.reset(), []
    for t in range(cell["steps"]):
        if "uniform_random" in policy:
            actions = chance.integers(145, size=EPISODES)
        else:
            actions = np.full(EPISODES, policy["script"][t] if t < len(policy["script"]) else 0)
            for bit, action in reversed(policy["rules"]):
                actions[step.obs[:, 0, bit] == 1] = action
        step = batch.step(actions[:, None])
        seen.append(step.obs[:, 0].astype(bool))
    return step.score, np.array(seen)


def agree(ours, mean, sd, n):
    spread = np.maximum(ours.std(axis=0, ddof=1), sd)
    return np.abs(ours.mean(axis=0) - mean) <= 4 * spread * np.sqrt(1 / n + 1 / EPISODES) + 0.001


@pytest.mark.parametrize("number", range(28))
def test_cell_agrees(reference, number):
    cell = reference["cells"][number]
    returns, bits = play(reference["policies"][cell["policy"]], cell)
    assert agree(returns, cell["mean"], cell["sd"], cell["n"])
    assert agree(bits.mean(axis=0), cell["bit_mean"], cell["bit_sd"], cell["n"]).all()


@pytest.mark.parametrize("number", range(3))
def test_bits_agree_step_by_step(reference, number):
    cell = reference["bits_by_step"][number]
    _, bits = play(reference["policies"][cell["policy"]], cell)
    for seen, frequency in zip(bits, np.array(cell["frequency"]), strict=True):
        assert agree(seen, frequency, np.sqrt(frequency * (1 - frequency)), cell["n"]).all()
