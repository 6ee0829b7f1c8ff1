"""Kitchen steps a second beside JaxMARL: python benchmarks/speed/kitchen.py"""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
from timing import GAMES, STEPS, cores, jaxmarl_rate, random_play, rate, show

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


def pettingzoo_game() -> float:
    env = hcai_envs.parallel_env("kitchen", observation="lossless")
    pairs = np.random.default_rng(0).integers(6, size=(STEPS, 2))
    actions = [dict(zip(env.possible_agents, pair, strict=True)) for pair in pairs]
    return rate(lambda: [env.reset(), *map(env.step, actions)], STEPS)


def two_threads() -> float:
    plays = [random_play(kitchen()) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        return rate(lambda: list(pool.map(lambda play: play(), plays)), 2 * GAMES * STEPS)


def main() -> None:
    with cores(1):
        peer = jaxmarl_rate()
        show("JaxMARL 0.2.0", peer, peer)
        show("`batch.step`", rate(random_play(kitchen()), GAMES * STEPS), peer, memory(GAMES))
        show("a reset every 24 steps", rate(random_play(kitchen(), 24), GAMES * STEPS), peer)
        show("10x the games", rate(random_play(kitchen(10 * GAMES)), 10 * GAMES * STEPS), peer, memory(10 * GAMES))
        show("`features`", rate(random_play(kitchen(observation="features")), GAMES * STEPS), peer)
        show("`make_vec`, `features`, `heuristic` partner", vector_env(), peer)
        show("one game through PettingZoo", pettingzoo_game(), peer)
    with cores(2):
        show("two threads, a batch each", two_threads(), peer)


if __name__ == "__main__":
    main()
