"""How defenders are trained."""

from dataclasses import replace

from hcai_agents.training.job import Recipe
from hcai_envs.cyber import Cage2Options, action_id, actions
from hcai_envs.cyber import network as net
from hcai_envs.cyber.options import BoardOptions

_ON_THE_PATH = ("Enterprise0", "Enterprise1", "Enterprise2", "Op_Server0", "User1", "User2", "User3", "User4")


def _useful_cage2_actions() -> tuple[int, ...]:
    """Sleep; and on the attackers' path Analyse, Remove, Restore and the decoys that open a new port there."""
    useful = [action_id("cage2", "Sleep")]
    for host in (host for host in net.HOSTS if host.name in _ON_THE_PATH):
        fitting = [
            d for d in net.DECOYS if d.windows in (None, host.windows) and not {d.port, d.needs_free} & {*host.ports}
        ]
        decoys = {decoy.port: decoy.name for decoy in reversed(fitting)}.values()
        useful += [action_id("cage2", kind, host.name) for kind in ("Analyse", "Remove", "Restore", *decoys)]
    return tuple(sorted(useful))


def recipe(method: str, options: BoardOptions) -> Recipe:
    shared = Recipe(
        observation="history",
        slots=512,
        rollout=30,
        minibatch=1024,
        entropy=0.01,
        discount=0.97,
        gae_lambda=0.9,
        reward_scale=0.3,
        worst_reward=-3,
        looks_past_horizon=False,
        greedy=True,
    )
    if isinstance(options, Cage2Options):
        return replace(shared, steps=15_000_000, actions=_useful_cage2_actions())
    return replace(
        shared,
        steps=3_000_000,
        actions=tuple(range(actions.APPROVE)),
        selfplay_steps=700_000,
        scripted_partners=("heuristic", "heuristic:misinforms=0", "random", "idle"),
    )
