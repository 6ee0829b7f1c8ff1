"""Print how DAgger's learners score, beside their experts and plain cloning. It takes about two minutes."""

import tempfile
import time
from pathlib import Path

import numpy as np

from hcai_agents.training.findings import read_findings
from hcai_agents.training.job import Job
from hcai_agents.training.train import train
from hcai_envs import Team, make_batch
from hcai_envs.registry import find_task

SEEDS, TEST_SEED = (0, 1, 2), 2011
# The task, its options, the expert, who else plays the test, and its episodes in each seat.
GAMES: list[tuple[str, dict, str, list[str], int]] = [
    ("stopping", {"seats": 1}, "optimal", [], 200_000),
    ("kitchen", {"layout": "coordination_ring"}, "heuristic", ["proxy"], 200),
]
CLONING_EPOCHS = {5_000: 20, 200_000: 11}  # by steps. They give as many updates as DAgger's ten rounds


def scores(task: str, options: dict, player: str | Path, others: list[str], episodes: int) -> np.ndarray:
    teams = ([*others[:seat], player, *others[seat:]] for seat in range(len(others) + 1))
    return np.concatenate(
        [Team(make_batch(task, episodes, seed=TEST_SEED, **options), one).play_episode() for one in teams]
    )


def main() -> None:
    for task, options, expert, others, episodes in GAMES:
        best = scores(task, options, expert, others, episodes)
        print(f"{task} | {expert} | {best.mean():.4g} | standard error {best.std() / np.sqrt(len(best)):.2g}")
        for steps, epochs in CLONING_EPOCHS.items():
            for name, settings in (("cloning", {"rounds": 1, "n_epochs": epochs}), ("dagger", {})):
                means, agreements, seconds = [], [], []
                for seed in SEEDS:
                    with tempfile.TemporaryDirectory() as folder:
                        out, game, began = (
                            Path(folder),
                            find_task(task).options_type.parse(options),
                            time.process_time(),
                        )
                        train(Job(task, "dagger", game, out, seed, settings | {"steps": steps}))
                        seconds.append(time.process_time() - began)
                        means.append(scores(task, options, out, others, episodes).mean())
                        agreements.append(read_findings(out).figures["expert"]["agreement"])
                spread = f"{np.mean(means):.4g} ({min(means):.4g} to {max(means):.4g})"
                figures = f"{steps:,}", name, spread, f"{np.mean(agreements):.1%}", f"{np.median(seconds):.0f} s"
                print(task, *figures, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
