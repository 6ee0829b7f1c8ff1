"""The peer: JaxMARL 0.2.0 on its fastest path. Runs in an environment of its own, and prints steps a second.

`step_env` is jitted, vmapped and scanned. With `random`, both observations are carried through the scan, and one entry
of each is read at every step, at a place that the compiler cannot foresee, so they must be computed in full. With
`network`, one 64 x 64 network reads both cooks' observations together, and their actions are sampled from it.
"""

import sys
import time
from itertools import pairwise

import jax
import jax.numpy as jnp
from jaxmarl.environments.overcooked import Overcooked, overcooked_layouts

players, (games, steps, repeats) = sys.argv[1], map(int, sys.argv[2:])
env = Overcooked(layout=overcooked_layouts["cramped_room"])
keys = jax.random.split(jax.random.key(0), games)
start = jax.vmap(env.reset)(keys)
sizes = start[0][env.agents[0]][0].size, 64, 64, 6
layers = [
    (0.1 * jax.random.normal(key, shape), jnp.ones(shape[1])) for key, shape in zip(keys, pairwise(sizes), strict=False)
]


def advance(state, both):
    observations, state, rewards, *_ = jax.vmap(env.step_env)(keys, state, dict(zip(env.agents, both, strict=True)))
    return (observations, state), rewards


def random_step(carry, both):
    last, state = carry
    kept = [planes[both[0, 0], 1, 1, both[1, 0]] for planes in last.values()]
    carry, rewards = advance(state, both)
    return carry, (rewards, kept)


def network_step(carry, key):
    last, state = carry
    values = jnp.concatenate([last[agent].reshape(games, -1) for agent in env.agents]).astype(jnp.float32)
    for number, (weight, bias) in enumerate(layers):
        values = (jax.nn.relu(values) if number else values) @ weight + bias
    return advance(state, jax.random.categorical(key, values).reshape(2, games))


step, inputs = {
    "random": (random_step, jax.random.randint(jax.random.key(1), (steps, 2, games), 0, 6)),
    "network": (network_step, jax.random.split(jax.random.key(1), steps)),
}[players]
rollout = jax.jit(lambda start: jax.lax.scan(step, start, inputs))
seconds = []
for _ in range(1 + repeats):
    began = time.perf_counter()
    jax.block_until_ready(rollout(start))
    seconds.append(time.perf_counter() - began)
print(games * steps / min(seconds[1:]))
