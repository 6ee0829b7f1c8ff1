"""The peer: JaxMARL 0.2.0 on its fastest path. Runs in an environment of its own, and prints steps a second.

`step_env` is jitted, vmapped and scanned. Both observations are carried through the scan, and one entry of each is
read at every step, at a place that the compiler cannot foresee, so they must be computed in full.
"""

import sys
import time

import jax
from jaxmarl.environments.overcooked import Overcooked, overcooked_layouts

games, steps, repeats = map(int, sys.argv[1:])
env = Overcooked(layout=overcooked_layouts["cramped_room"])
keys = jax.random.split(jax.random.key(0), games)
actions = jax.random.randint(jax.random.key(1), (steps, 2, games), 0, 6)


def step(carry, both):
    last, state = carry
    kept = [planes[both[0, 0], 1, 1, both[1, 0]] for planes in last.values()]
    observations, state, rewards, *_ = jax.vmap(env.step_env)(keys, state, dict(zip(env.agents, both, strict=True)))
    return (observations, state), (rewards, kept)


rollout = jax.jit(lambda start: jax.lax.scan(step, start, actions))
start = jax.vmap(env.reset)(keys)
seconds = []
for _ in range(1 + repeats):
    began = time.perf_counter()
    jax.block_until_ready(rollout(start))
    seconds.append(time.perf_counter() - began)
print(games * steps / min(seconds[1:]))
