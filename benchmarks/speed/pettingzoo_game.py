"""Prints the steps a second of one kitchen through PettingZoo, with whichever release this Python has."""

import sys
import timeit

import numpy as np

import hcai_envs

steps, repeats = map(int, sys.argv[1:])
env = hcai_envs.parallel_env("kitchen", observation="lossless")
pairs = np.random.default_rng(0).integers(6, size=(steps, 2))
actions = [dict(zip(env.possible_agents, pair, strict=True)) for pair in pairs]
print(steps / min(timeit.repeat(lambda: [env.reset(), *map(env.step, actions)], number=1, repeat=repeats)))
