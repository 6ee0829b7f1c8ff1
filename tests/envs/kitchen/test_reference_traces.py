"""Episodes recorded from Overcooked-AI itself must match in every field."""

import gzip
import hashlib
import json

import numpy as np
import pytest

from hcai_envs import make_batch
from hcai_envs.kitchen import codes
from support.paths import DATA


@pytest.fixture(scope="module")
def traces():
    with gzip.open(DATA / "reference/kitchen/traces.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def name_of(item):
    if item >= codes.SOUP:
        return f"soup:{codes.onions_in(item - codes.SOUP)}:{codes.tomatoes_in(item - codes.SOUP)}"
    return codes.ITEM_NAMES[item] if item else None


def describe(batch):
    plan, (cells, facings, hands, counters, pots, ticks, _) = batch.plan, (a[0].tolist() for a in batch.state)
    return {
        "players": [[*plan.position(c), f, name_of(h)] for c, f, h in zip(cells, facings, hands, strict=True)],
        "counters": [[*plan.position(cell), name_of(item)] for cell, item in enumerate(counters) if item],
        "pots": [
            [*plan.position(cell), codes.onions_in(recipe), codes.tomatoes_in(recipe), tick]
            for cell, recipe, tick in zip(plan.pot_cells, pots, ticks, strict=True)
            if recipe
        ],
    }


@pytest.mark.parametrize("number", range(45))
def test_trace_matches(traces, number):
    trace = traces[number]
    options = {key: trace[key] for key in ("layout", "cooking", "horizon")}
    batch = make_batch("kitchen", 1, observation="lossless", **options)
    seen = [batch.reset().obs[0].copy()]
    assert describe(batch) == trace["states"][0]
    for t, actions in enumerate(trace["actions"]):
        step = batch.step([actions])
        seen.append(step.obs[0].copy())
        assert describe(batch) == trace["states"][t + 1]
        assert step.reward[0].tolist() == [trace["rewards"][t]] * batch.seats
        assert batch.earned[0].tolist() == trace["sparse_by_player"][t]
        assert step.shaped[0].tolist() == trace["shaped_by_player"][t]
        assert step.truncated[0] == (t == 399)
    if batch.seats == 2:
        assert hashlib.sha256(np.array(seen)[1:, 0].tobytes()).hexdigest() == trace["obs_sha"]
    for t, expected in trace.get("obs", {}).items():
        assert seen[int(t)].tolist() == expected
