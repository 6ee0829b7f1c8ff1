"""How defenders are trained."""

from pathlib import Path
from typing import Any

import numpy as np

from hcai_agents.training.methods.dagger import DAgger
from hcai_agents.training.methods.human_aware import HumanAware
from hcai_agents.training.ppo_method import PPOMethod
from hcai_agents.training.rated import Rated
from hcai_agents.training.rated_rewards import SeveralRewards
from hcai_agents.training.recipe import Recipe
from hcai_agents.training.teaching import Teaching
from hcai_envs import Options
from hcai_envs.cyber import Cage2Options, CyberOptions, action_id, actions
from hcai_envs.cyber import network as net
from hcai_envs.cyber.team_rules import AI, PERSON, REVIEW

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

# For a defender of CAGE-2 that is not told how long an episode is.
ANY_HORIZON = {
    "observation": "memory",
    "bootstrap_at_horizon": True,
    "n_envs": 1024,
    "n_steps": 24,
    "batch_size": 2048,
}
_TEACHING = {"observation": "history", "soften": 3.0, "eval_episodes": 256}
_HORIZONS = (30, 50, 100)
_ATTACKER_SHARES = {"beeline": 0.45, "meander": 0.45, "sleep": 0.1}  # there is little to learn against Sleep


def _rater(**weights: float) -> dict[str, object]:
    """A simulated rater for trying the methods out. Its weights are assumed."""
    return {"weights": {"score": 0.3, **weights}, "mistakes": 0.1}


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


def _challenge_game(rng: np.random.Generator) -> Cage2Options:
    attacker = rng.choice(list(_ATTACKER_SHARES), p=list(_ATTACKER_SHARES.values()))
    return Cage2Options.parse({"attacker": str(attacker), "horizon": int(rng.choice(_HORIZONS))})


def cage2_recipe(options: Options) -> Recipe:
    return Recipe(
        {
            PPOMethod: {"steps": 15_000_000, **_PPO},
            Teaching: {"steps": 2_000_000, "start": "selfplay", **_TEACHING},
            DAgger: {"greedy": True},
            Rated: {"raters": [_rater(restores=-1)]},
            SeveralRewards: {"raters": [_rater(restores=-1), _rater()]},
        },
        actions=_useful_cage2_actions(),
        generate_game=_challenge_game,
        general_defaults={PPOMethod: {"steps": 25_000_000, "games_at_once": 16, "ent_coef": 0.02, **ANY_HORIZON}},
    )


def _overrides(batch: Any, said: np.ndarray) -> np.ndarray:
    """What the reviewer puts in place of an intention. A Flag counts as Monitor there."""
    verdict, replaced = said[:, PERSON], np.full(said.shape, -1)
    rejects = (batch.talk.phase == REVIEW) & (verdict != actions.APPROVE) & (verdict != batch.talk.intended[:, AI])
    replaced[rejects, -1] = np.where(verdict >= actions.FIRST_FLAG, actions.MONITOR, verdict)[rejects]
    return replaced


def cyber_recipe(options: CyberOptions) -> Recipe:
    flags = range(actions.FIRST_FLAG, len(actions.NAMES["cyber"])) if options.can_flag else ()
    scripted = "heuristic", "heuristic:misinforms=0", "random", "idle"
    return Recipe(
        {
            PPOMethod: {"steps": 3_000_000, **_PPO},
            HumanAware: {"selfplay_steps": 700_000, "scripted_partners": scripted},
            Teaching: {
                "start": "human_aware" if options.seats == 2 else "selfplay",
                "seat": options.seats - 1,
                "partners": ["proxy"],
                **_TEACHING,
            },
            DAgger: {"expert": "heuristic:misinforms=0", "greedy": True},
            Rated: {"raters": [_rater(reviews=-0.5)]},
            SeveralRewards: {"raters": [_rater(reviews=-0.5), _rater(reviews=0.5)]},
        },
        actions=(*range(actions.APPROVE), *flags),
        overrides=_overrides,
    )
