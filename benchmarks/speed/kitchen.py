"""Kitchen steps a second beside JaxMARL: python benchmarks/speed/kitchen.py"""

import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium
import numpy as np
from timing import GAMES, HERE, REPEATS, STEPS, cores, jaxmarl_rate, random_play, rate, released_python, show

import hcai_envs


def kitchen(games: int = GAMES, observation: str = "lossless") -> hcai_envs.Batch:
    return hcai_envs.make_batch("kitchen", games, seed=0, observation=observation)


def memory(games: int) -> str:
    tracemalloc.start()
    batch = kitchen(games)
    batch.reset()
    batch.step(np.zeros((games, 2), int))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return f"{peak / 1e6:.1f} MB"


def vector_env() -> float:
    env = gymnasium.make_vec("hcai/Kitchen-v0", GAMES, partner="heuristic")
    env.reset(seed=0)
    actions = np.random.default_rng(0).integers(6, size=(STEPS, GAMES))
    return rate(lambda: [env.step(chosen)[1] for chosen in actions], GAMES * STEPS)


def team(partner: str, games: int = GAMES) -> float:
    """Whole episodes, with both cooks observing and choosing."""
    cooks = hcai_envs.Team(hcai_envs.make_batch("kitchen", games, seed=0), [partner, partner])
    return rate(cooks.play_episode, games * STEPS)


def pettingzoo_game(python: Path | str) -> float:
    command = [python, "-I", HERE / "pettingzoo_game.py", *map(str, (STEPS, 10 * REPEATS))]
    return float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def two_threads() -> float:
    plays = [random_play(kitchen()) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        return rate(lambda: list(pool.map(lambda play: play(), plays)), 2 * GAMES * STEPS)


def main() -> None:
    with cores(1):
        peer = jaxmarl_rate("network")
        show("JaxMARL 0.2.0, a network for both cooks", peer, peer)
        for partner in ("selfplay", "human_aware", "proxy"):
            show(f"two `{partner}` cooks", team(partner), peer)

        peer = jaxmarl_rate()
        show("JaxMARL 0.2.0, random actions", peer, peer)
        show("`batch.step`", one_thread := rate(random_play(kitchen()), GAMES * STEPS), peer, memory(GAMES))
        show("a reset every 24 steps", rate(random_play(kitchen(), 24), GAMES * STEPS), peer)
        show("10x the games", rate(random_play(kitchen(10 * GAMES)), 10 * GAMES * STEPS), peer, memory(10 * GAMES))
        show("`features`", rate(random_play(kitchen(observation="features")), GAMES * STEPS), peer)
        show("`make_vec`, `features`, `heuristic` partner", vector_env(), peer)

        show("two `heuristic` cooks, 1,024 games", many := team("heuristic"), many)
        show("two `heuristic` cooks, 64 games", team("heuristic", 64), many)
        show("one game through PettingZoo, release 0.1.0", released := pettingzoo_game(released_python()), released)
        show("one game through PettingZoo", pettingzoo_game(sys.executable), released)
    with cores(2):
        show("two threads with a batch each, against one", two_threads(), one_thread)


if __name__ == "__main__":
    main()
