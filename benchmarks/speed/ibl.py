"""IBL's decisions a second on one core, beside PyIBL and SpeedyIBL. Run: python benchmarks/speed/ibl.py"""

import random
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyibl
import speedyibl
from timing import cores, rate, show

from hcai_agents.ibl import IBL, Discounted, Feature
from hcai_envs import Team, make_batch

AGENTS, BINARY_TRIALS, PARTIAL_TRIALS = 1000, 100, 300
PLAYERS, EPISODES = 16, (200, 800, 3200)


def binary(agents: int, trials: int, optimized_learning: bool | int = False) -> float:
    """The share of risky choices, between 4 with a chance of 0.8 and a sure 3."""
    minds = IBL(agents, 2, default_utility=4.4, optimized_learning=optimized_learning, seed=0)
    chance, risky = np.random.default_rng(0), 0
    for _ in range(trials):
        choices = minds.choose()
        minds.respond(np.where(choices, 4.0 * (chance.random(agents) < 0.8), 3.0))
        risky += choices.sum()
    return risky / (agents * trials)


def partial_matching(agents: int, trials: int) -> float:
    """The accuracy in saying whether x exceeds y."""
    minds = IBL(agents, 2, [Feature("x", "linear"), Feature("y", "linear")], mismatch_penalty=10, seed=0)
    for action in (0, 1):
        minds.populate([0.5, 0.5], action, 1)
    chance, right = np.random.default_rng(0), 0
    for _ in range(trials):
        points = chance.random((agents, 2))
        correct = minds.choose(points) == (points[:, 0] > points[:, 1])
        minds.respond(correct)
        right += correct.sum()
    return right / (agents * trials)


def peer_binary(make: Callable, agents: int, trials: int) -> float:
    chance, risky = random.Random(0), 0
    for _ in range(agents):
        mind = make(default_utility=4.4, noise=0.25, decay=0.5)
        for _ in range(trials):
            gambles = mind.choose(["safe", "risky"]) == "risky"
            mind.respond(4 * (chance.random() < 0.8) if gambles else 3)
            risky += gambles
    return risky / (agents * trials)


def pyibl_partial(agents: int, trials: int) -> float:
    chance, right = random.Random(0), 0
    for _ in range(agents):
        mind = pyibl.Agent(["action", "x", "y"], mismatch_penalty=10)
        mind.similarity(["x", "y"], lambda one, other: 1 - abs(one - other))
        mind.populate([(0, 0.5, 0.5), (1, 0.5, 0.5)], 1)
        for _ in range(trials):
            x, y = chance.random(), chance.random()
            correct = int(mind.choose([(0, x, y), (1, x, y)])[0] == (x > y))
            mind.respond(correct)
            right += correct
    return right / (agents * trials)


def shared_memory() -> None:
    """1,024 agents start from one agent's 25,000 decisions, each among 40 options with 6 exact features."""
    chance = np.random.default_rng(0)

    def play(minds: IBL, trials: int) -> None:
        for trial in range(trials):
            minds.choose(situations[trial % len(situations), : minds.agents])
            minds.respond(-1.0 * (chance.random(minds.agents) < 0.2))

    situations = chance.integers([5, 13, 2, 2, 2, 2], size=(25, 1024, 40, 6)).astype(float)
    credit = Discounted(5, 0.8, round_to=0.1)
    teacher = IBL(1, 40, list("abcdef"), match_action=False, default_utility=0, credit=credit, seed=0)
    play(teacher, 25_000)
    with tempfile.TemporaryDirectory() as folder:
        teacher.save(path := Path(folder) / "memory")
        crowd, size = IBL.load(path, agents=1024, seed=0), path.stat().st_size
    speed = rate(lambda: play(crowd, 25), 25 * 1024, 3)
    print(f"\nShared memory: {speed:,.0f} decisions a second, from a file of {size / 1e6:.1f} MB")


def long_lives() -> None:
    """The stopping player meets a new weight at every decision, so its instances recur only if it rounds them."""

    def team_of(player: str) -> Team:
        return Team(make_batch("stopping", PLAYERS, seed=0, seats=1), [player])

    print(f"\n| Stopping, {PLAYERS} players |", *(f"Seconds for {count:,} episodes |" for count in EPISODES), "Wins")
    for player in ("ibl", "ibl:optimized_learning=true", "ibl:round_to=5", "ibl:round_to=5:optimized_learning=true"):
        team_of(player).play_episode()
        team, wins, seconds, began = team_of(player), 0.0, [], time.perf_counter()
        for episode in range(1, EPISODES[-1] + 1):
            wins += team.play_episode().mean()
            if episode in EPISODES:
                seconds.append(f"{time.perf_counter() - began:.2f} |")
        print(f"| {player} |", *seconds, f"{wins / EPISODES[-1]:.3f}", flush=True)


def compare(title: str, *entries: tuple[str, Callable[[int, int], float], int, int, int]) -> None:
    """Each entry is a name, a workload, agents, trials and repeats. The first is the baseline."""
    print(f"\n| {title} | Decisions a second | Against PyIBL | Check figure")
    baseline = 0.0
    for name, workload, agents, trials, repeats in entries:
        figures: list[float] = []
        speed = rate(lambda: figures.append(workload(agents, trials)), agents * trials, repeats)  # noqa: B023
        baseline = baseline or speed
        show(f"{name}, {agents:,} agents, {trials:,} trials", speed, baseline, f"{figures[0]:.3f}")


if __name__ == "__main__":
    with cores(1):
        compare(
            "Binary",
            ("PyIBL", partial(peer_binary, pyibl.Agent), 100, BINARY_TRIALS, 2),
            ("SpeedyIBL", partial(peer_binary, speedyibl.Agent), 100, BINARY_TRIALS, 2),
            ("Ours", binary, AGENTS, BINARY_TRIALS, 7),
            ("Ours", binary, 10 * AGENTS, BINARY_TRIALS, 2),
            ("Ours", binary, AGENTS, 10 * BINARY_TRIALS, 2),
            ("Ours", binary, 1, BINARY_TRIALS, 7),
            ("Ours, optimised learning", partial(binary, optimized_learning=True), AGENTS, BINARY_TRIALS, 7),
            ("Ours, optimised learning", partial(binary, optimized_learning=True), AGENTS, 10 * BINARY_TRIALS, 2),
        )
        compare(
            "Partial",
            ("PyIBL", pyibl_partial, 3, PARTIAL_TRIALS, 3),
            ("Ours", partial_matching, AGENTS, PARTIAL_TRIALS, 3),
            ("Ours", partial_matching, 10 * AGENTS, PARTIAL_TRIALS, 1),
            ("Ours", partial_matching, AGENTS // 10, 10 * PARTIAL_TRIALS, 1),
        )
        shared_memory()
        long_lives()
