"""PPO (Schulman et al. 2017) from SB3, run in legs.

Each leg is seeded by its number and starts from fresh games, and the weights and the optimiser are saved after it.
So a run that was interrupted and resumed equals one that was not.
"""

import json
import math
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from gymnasium import spaces
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnvWrapper

from hcai_agents.policy.network import About, Policy
from hcai_agents.policy.partner import TrainedPartner
from hcai_agents.training.job import Curve, Job, Recipe
from hcai_envs import InputError, Partner, Team
from hcai_envs.adapters.sb3 import SELF, VecEnv
from hcai_envs.files import write_atomically
from hcai_envs.progress import Progress

CHECKPOINT = "checkpoint.safetensors"
MOST_LEGS, ROLLOUTS_IN_LEG = 20, 13  # a leg should outlast an episode


class Coach(VecEnvWrapper):
    """Gives the learner the recipe's actions and rewards."""

    def __init__(self, venv: VecEnv, recipe: Recipe, actions: Sequence[int]) -> None:
        super().__init__(venv, action_space=spaces.Discrete(len(actions)))
        self.games, self.recipe, self.actions = venv, recipe, np.array(actions)
        self.shaping = 0.0

    def reset(self) -> Any:
        return self.games.reset()

    def step_async(self, actions: np.ndarray) -> None:
        self.games.step_async(self.actions[actions])

    def step_wait(self) -> Any:
        observations, rewards, dones, infos = self.games.step_wait()
        rewards = np.maximum(rewards + self.shaping * self.games.shaped, self.recipe.worst_reward)
        if not self.recipe.looks_past_horizon:
            for slot in np.flatnonzero(dones):
                infos[slot]["TimeLimit.truncated"] = False
        return observations, (self.recipe.reward_scale * rewards).astype(np.float32), dones, infos


def train_ppo(
    job: Job,
    progress: Progress,
    partner: Partner | None = None,
    trained_with: Sequence[str] = (),
    keep: Sequence[float] = (),
) -> Curve:
    """Learn in every seat beside `partner`, or beside itself, going on from the checkpoint in `job.out`.

    `keep` lists the shares of training after which a copy is saved in a subfolder, as `at-25` for 0.25.
    """
    recipe, about = job.recipe, job.about(trained_with=trained_with)
    with own_generators():
        coach = Coach(_games(job, partner, about.observation), recipe, about.actions)
        rollout = coach.num_envs * recipe.rollout
        rollouts = math.ceil((job.steps or recipe.steps) / rollout)
        legs = min(MOST_LEGS, math.ceil(rollouts / ROLLOUTS_IN_LEG))
        model = _model(coach, recipe, job.seed)
        curve = _restore(model, job.out / CHECKPOINT)
        for leg in range(len(curve), legs + 1):  # leg 0 only saves the untrained network
            first, last = (max(end, 0) * rollouts // legs for end in (leg - 1, leg))
            model.set_random_seed(_seed_of(job.seed, leg))
            for done in range(first, last):
                progress(f"{job.method}: score {curve[-1][1]:.4g} after {curve[-1][0]:,} steps", done, rollouts)
                _anneal(model, coach, done / rollouts)
                model.learn(rollout, reset_num_timesteps=done == first, log_interval=None)  # type: ignore[arg-type]
            policy = export(model, about.model_copy(update={"steps": last * rollout}))
            curve.append((last * rollout, _trial(job, policy, partner)))
            for share in keep:
                if math.ceil(share * legs) == leg:
                    policy.save(job.out / f"at-{round(100 * share)}")
            policy.save(job.out)
            _save(model, curve, job.out / CHECKPOINT)
    return curve


def export(model: PPO, about: About) -> Policy:
    linear = [layer for layer in model.policy.mlp_extractor.policy_net if isinstance(layer, torch.nn.Linear)]
    layers: list[Any] = [*linear, model.policy.action_net]
    weights = tuple(layer.weight.detach().numpy().T.copy() for layer in layers)
    return Policy(about, weights, tuple(layer.bias.detach().numpy().copy() for layer in layers))


@contextmanager
def own_generators() -> Iterator[None]:
    """SB3 seeds the global generators, so put them back afterwards. One thread makes the result repeatable."""
    states, threads = (random.getstate(), np.random.get_state()), torch.get_num_threads()  # noqa: NPY002
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_num_threads(threads)
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002


def _seed_of(seed: int, leg: int) -> int:
    return int(np.random.SeedSequence([seed, leg]).generate_state(1)[0])


def _games(job: Job, partner: Partner | None, observation: str) -> VecEnv:
    recipe, batch = job.recipe, job.batch()
    options = dict(job.options.for_ai_alone()) | recipe.options
    options |= {"observation": observation} if observation != batch.observation else {}
    return VecEnv(
        job.task, recipe.slots // batch.seats, partner or SELF, range(batch.seats), step_infos=False, **options
    )


def _model(coach: Coach, recipe: Recipe, seed: int) -> PPO:
    model = PPO(
        "MlpPolicy",
        coach,
        n_steps=recipe.rollout,
        batch_size=coach.num_envs * recipe.rollout // max(1, round(recipe.slots * recipe.rollout / recipe.minibatch)),
        n_epochs=recipe.epochs,
        gamma=recipe.discount,
        gae_lambda=recipe.gae_lambda,
        policy_kwargs={"net_arch": list(recipe.hidden), "activation_fn": torch.nn.ReLU},
        seed=_seed_of(seed, 0),
        device="cpu",
    )
    model.set_logger(Logger(None, []))
    return model


def _anneal(model: PPO, coach: Coach, share_done: float) -> None:
    recipe = coach.recipe
    model.lr_schedule = lambda _: recipe.learning_rate * (1 - share_done)
    model.ent_coef = recipe.entropy + (recipe.last_entropy - recipe.entropy) * share_done
    coach.shaping = 1 - share_done / recipe.shaping_until if share_done < recipe.shaping_until else 0.0


def _trial(job: Job, policy: Policy, partner: Partner | None) -> float:
    """The mean score on the game as it was asked for, over the learner's seats."""
    seats = range(job.batch().seats)
    teams = [[partner if partner and other != seat else TrainedPartner(policy) for other in seats] for seat in seats]
    seed = _seed_of(job.seed, MOST_LEGS + 1)
    return float(
        np.mean(
            [
                Team(job.batch(job.recipe.trial_games, seed), team).play_episode()
                for team in teams[: None if partner else 1]
            ]
        )
    )


def _save(model: PPO, curve: Curve, path: Path) -> None:
    tensors = {f"policy.{name}": value.contiguous() for name, value in model.policy.state_dict().items()}
    for index, moments in model.policy.optimizer.state_dict()["state"].items():
        tensors |= {f"optimiser.{index}.{name}": value for name, value in moments.items()}
    write_atomically(path, safetensors.torch.save(tensors, {"curve": json.dumps(curve)}))


def _restore(model: PPO, path: Path) -> Curve:
    if not path.exists():
        return []
    optimiser, weights = model.policy.optimizer.state_dict(), {}
    try:
        with safetensors.safe_open(path, "pt") as file:
            curve = [(int(steps), float(score)) for steps, score in json.loads(file.metadata()["curve"])]
            for key in file.keys():  # noqa: SIM118 (it is not a dict)
                owner, _, name = key.partition(".")
                if owner == "policy":
                    weights[name] = file.get_tensor(key)
                else:
                    index, _, moment = name.partition(".")
                    optimiser["state"].setdefault(int(index), {})[moment] = file.get_tensor(key).clone()
        model.policy.load_state_dict(weights)
        model.policy.optimizer.load_state_dict(optimiser)
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError, RuntimeError):
        raise InputError(f"{path} is cut short or is not this training's. Delete it to start again.") from None
    return curve
