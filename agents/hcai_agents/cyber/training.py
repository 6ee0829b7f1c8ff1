"""How defenders are trained."""

from pathlib import Path

from hcai_agents.training.methods.human_aware import HumanAware
from hcai_agents.training.ppo_method import PPOMethod
from hcai_agents.training.recipe import Recipe
from hcai_envs import Options
from hcai_envs.cyber import CyberOptions, action_id, actions
from hcai_envs.cyber import network as net

TRAINED_PARTNERS = Path(__file__).with_name("data")
_ON_THE_PATH = ("Enterprise0", "Enterprise1", "Enterprise2", "Op_Server0", "User1", "User2", "User3", "User4")
_PPO = {
    "observation": "history",
    "greedy": True,
    "n_envs": 512,
    "n_steps": 30,
    "batch_size": 1024,
    "gamma": 0.97,
    "gae_lambda": 0.9,
    "ent_coef": 0.01,
    "min_reward": -3,
    "reward_scale": 0.3,
    "bootstrap_at_horizon": False,  # the observation tells how near the end is
}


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


def cage2_recipe(options: Options) -> Recipe:
    return Recipe({PPOMethod: {"steps": 15_000_000, **_PPO}}, actions=_useful_cage2_actions())


def cyber_recipe(options: CyberOptions) -> Recipe:
    flags = range(actions.FIRST_FLAG, len(actions.NAMES["cyber"])) if options.can_flag else ()
    scripted = "heuristic", "heuristic:misinforms=0", "random", "idle"
    return Recipe(
        {
            PPOMethod: {"steps": 3_000_000, **_PPO},
            HumanAware: {"selfplay_steps": 700_000, "scripted_partners": scripted},
        },
        actions=(*range(actions.APPROVE), *flags),
    )
