"""Made-up objects and people for the cues task."""

import numpy as np
import pandas as pd

from hcai_envs import Team, make_batch
from hcai_envs.cues import Cue, Objects

VALIDITIES = (0.9, 0.85, 0.78, 0.75, 0.7, 0.6)


def towns(count=30, **changes):
    """A cue that points up, a number that points down, and three categories."""
    random, size = np.random.default_rng(0), np.arange(count)
    noisy = size / count + random.normal(0, 0.2, (3, count))
    fields = {
        "name": "towns",
        "criterion": "size",
        "cues": [Cue(name="port"), Cue(name="farms", levels=()), Cue(name="soil", levels=("clay", "rock", "sand"))],
        "scores": size.tolist(),
        "values": np.column_stack([noisy[0] > 0.5, (-100 * noisy[1]).round(), (3 * noisy[2]).clip(0, 2) // 1]).tolist(),
        "names": [f"Town {number}" for number in size],
    }
    return Objects(**fields | changes)


def lab_table(partner, people, trials=168, validities=VALIDITIES, seed=0):
    """What a partner chose, in the layout of a lab's file."""
    batch = make_batch("cues", people, seed=seed, seats=1, horizon=trials, training="all", validities=validities)
    Team(batch, [partner]).play_episode()
    cues, log = np.stack([batch.cases(0, trial).positive for trial in range(trials)], axis=1), batch.log()
    person, trial = np.indices(log.final.shape).reshape(2, -1) + 1
    columns = {
        f"{letter}{cue + 1}": cues[:, :, option, cue].ravel().astype(int)
        for option, letter in enumerate("ab")
        for cue in range(len(validities))
    }
    answers = {"chose_b": log.final.ravel(), "b_correct": log.truth.ravel()}
    return pd.DataFrame({"person": person, "trial": trial} | columns | answers)
