"""The strategies' accuracy on the German cities: python benchmarks/quality/cues.py FOLDER"""

import argparse
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.special import logit

from hcai_agents.cues import strategies
from hcai_bench.cues.figures import accuracy_by_training
from hcai_bench.cues.objects import read_objects
from hcai_envs import Team
from hcai_envs.cues import Cues, CuesOptions, Objects, learn, orient

ORDERS, SPLITS = 500, 4000
EPISODES, TRUST = 4, 0.7  # a study's default; and the log odds that a remembered win is assumed to be worth


def fitted(cities: Objects) -> dict[str, float]:
    """On every pair, with the cues learned from all the cities."""
    known, pairs = learn([cities.values], [cities.scores]), np.array(list(combinations(range(len(cities.scores)), 2)))
    cues, validities = orient([cities.values], known)[0][0, pairs], known.validity[0]
    shares = {
        "take_the_best": strategies.take_the_best(cues, validities),
        "tally": strategies.tally(cues),
        "weighted_additive": strategies.weighted_additive(cues, validities),
        "minimalist": sum(strategies.minimalist(cues, seed) for seed in range(ORDERS)) / ORDERS,
    }
    larger = np.arange(len(pairs)), np.array(cities.scores)[pairs].argmax(axis=1)
    found = {name: round(float(chosen[larger].mean()), 4) for name, chosen in shares.items()}
    return found | {"cues read by take_the_best": round(float(strategies.search(cues, validities)[1].sum(1).mean()), 2)}


def with_memory(cities: Objects) -> dict[str, float]:
    """Naive Bayes alone, and with a count of each city's wins less its losses in the feedback so far."""
    batch, games = Cues.create(CuesOptions.parse({"objects": cities, "seats": 1}), SPLITS, 0), np.arange(SPLITS)
    assert isinstance(batch, Cues)
    team, wins, plain, remembering = Team(batch, ["heuristic"]), np.zeros((SPLITS, len(cities.scores))), [], []
    for _ in range(EPISODES):
        plain.append(team.play_episode())
        log = batch.log()
        for_b = logit(log.final_confidence.clip(0.501, 0.99)) * (2 * log.final - 1)
        for (a, b), odds, truth in zip(batch.dealt.objects.transpose(1, 2, 0), for_b.T, log.truth.T, strict=True):
            remembering.append((odds + TRUST * (wins[games, b] - wins[games, a]) > 0) == truth)
            wins[games, a] -= 2 * truth - 1
            wins[games, b] += 2 * truth - 1
    return {"naive Bayes": round(float(np.mean(plain)), 3), "with memory": round(float(np.mean(remembering)), 3)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it holds cities_original.csv.gz and cities.csv.gz")
    folder = parser.parse_args().folder
    original, corrected = (
        read_objects(folder / f"{name}.csv.gz", "population") for name in ("cities_original", "cities")
    )
    print("Original:", fitted(original), "\nCorrected:", fitted(corrected))
    print(accuracy_by_training(CuesOptions.parse({"objects": original}), (41, 10), splits=SPLITS).T.round(3))
    print(with_memory(original))


if __name__ == "__main__":
    main()
