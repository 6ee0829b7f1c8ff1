"""Each method of teaching reaches an optimum that is known exactly, through `train`."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import brentq, minimize
from scipy.special import expit, log_expit, rel_entr, softmax

from hcai_agents.policy.network import Policy, read_about
from hcai_agents.policy.steps import log_probs
from hcai_agents.preferences.clips import clip_steps
from hcai_agents.preferences.comparisons import Comparisons
from hcai_agents.training.findings import read_findings
from hcai_agents.training.job import Job
from hcai_agents.training.train import checked_method, train
from hcai_envs.stopping import StoppingOptions
from support import bandit
from support.bandit import OBJECTIVES, REFERENCE, SCORE, soft_optimum, trained
from support.soft_stopping import advantages_at, soft_values

QUICK = {"kl_coef": 1, "keep_score": None, "learning_rate": 0.05, "eval_episodes": 8}
PPO = QUICK | {"steps": 40_960, "n_envs": 512, "n_steps": 2, "batch_size": 1024, "n_epochs": 2, "gamma": 1}
GRPO = QUICK | {"steps": 40_960, "starts": 128, "n_epochs": 2}
DPO = {"kl_coef": 1, "learning_rate": 0.05, "eval_episodes": 8, "n_epochs": 120}
ALONE = StoppingOptions(seats=1)


@pytest.fixture(autouse=True)
def start(monkeypatch, tmp_path):
    bandit.register(monkeypatch)
    return bandit.save_player(tmp_path / "reference")


def exact_ratings(reward=SCORE):
    """Every pair of arms in both orders, twice, with the chance that a Bradley-Terry rater prefers the first."""
    arms = list(permutations(range(3), 2)) * 2
    pairs = [(bandit.clip_of(a), bandit.clip_of(b)) for a, b in arms]
    return Comparisons.of(pairs, [expit(reward[a] - reward[b]) for a, b in arms], "exact")


def best_on_simplex(objective):
    return softmax(minimize(lambda logits: -objective(softmax(logits)), np.zeros(3), tol=1e-10).x)


def test_the_oracles_have_the_published_values():
    assert soft_optimum(SCORE) == pytest.approx([0.1790, 0.2919, 0.5291], abs=1e-4)
    assert soft_values(8, 0.1)[0] == pytest.approx(0.3390, abs=1e-3)
    assert soft_values(8, 1e-5)[0] == pytest.approx(0.6161, abs=2e-3)


@pytest.mark.parametrize(("method", "settings"), [("rlhf", PPO), ("grpo", GRPO | {"standardise": False})])
def test_a_reward_is_fitted_to_ratings_and_its_soft_optimum_is_reached(tmp_path, start, method, settings):
    found = trained(method, tmp_path / "out", exact_ratings(), start=start, **settings)
    assert found == pytest.approx(soft_optimum(SCORE), abs=0.015)
    assert read_findings(tmp_path / "out").figures["play"]["kl"] == pytest.approx(
        rel_entr(found, REFERENCE).sum(), 1e-3
    )


def test_standardised_grpo_ignores_the_rewards_scale_and_counts_beta_in_sds(tmp_path, start):
    settings = GRPO | {"start": start, "group_size": 64, "starts": 16}
    small, large = (trained("grpo", tmp_path / str(k), reward={"score": k}, **settings) for k in (1, 100))
    sd = np.sqrt(small @ SCORE**2 - (small @ SCORE) ** 2)
    assert large == pytest.approx(small, abs=1e-3)
    assert small == pytest.approx(soft_optimum(SCORE, sd), abs=0.02)


@pytest.mark.parametrize(("method", "settings"), [("rlhf", PPO), ("grpo", GRPO | {"standardise": False})])
def test_a_forbidden_arm_leaves_the_optimum_over_the_others(tmp_path, start, method, settings):
    low, _, high = trained(method, tmp_path / "out", start=start, reward={"score": 1}, forbidden="middle", **settings)
    best = soft_optimum(SCORE)
    assert high / (low + high) == pytest.approx(best[2] / (best[0] + best[2]), abs=0.015)


@pytest.mark.parametrize(("method", "settings"), [("rlhf", PPO), ("grpo", GRPO | {"standardise": False})])
def test_a_budget_gives_the_optimum_for_the_multiplier_that_meets_it(tmp_path, start, method, settings):
    cost, longer = OBJECTIVES["cost"], settings | {"steps": 80_000}
    multiplier = brentq(lambda price: soft_optimum(SCORE - price * cost) @ cost - 0.35, 0, 50)
    found = trained(method, tmp_path / "out", start=start, reward={"score": 1}, budget={"cost": 0.35}, **longer)
    assert found == pytest.approx(soft_optimum(SCORE - multiplier * cost), abs=0.025)
    assert read_about(tmp_path / "out").caveat == ""


@pytest.mark.parametrize(
    ("method", "settings", "expected"),
    [
        ("dpo", {}, soft_optimum(SCORE)),
        ("hypo", {"eta": 0}, soft_optimum(SCORE)),
        ("hypo", {"eta": 1}, [0.3787, 0.3158, 0.3055]),
    ],
)
def test_direct_methods_on_exact_preferences(tmp_path, start, method, settings, expected):
    found = trained(method, tmp_path / "out", exact_ratings(), start=start, **DPO, **settings)
    assert found == pytest.approx(expected, abs=0.003)


def test_a_bias_below_one_gives_the_minimum_of_the_cpl_loss(tmp_path, start):
    def fit(policy):
        h = np.log(policy / REFERENCE)
        return sum(expit(SCORE[a] - SCORE[b]) * log_expit(h[a] - 0.5 * h[b]) for a, b in permutations(range(3), 2))

    found = trained("dpo", tmp_path / "out", exact_ratings(), start=start, bias=0.5, **DPO)
    assert found == pytest.approx(best_on_simplex(fit), abs=0.003)


@pytest.mark.parametrize("p", [1, 0, -4])
def test_morlhf_reaches_the_best_power_mean(tmp_path, p):
    shares, rewards = np.array([0.3, 0.7]), np.array([OBJECTIVES["apples"], OBJECTIVES["pears"]])

    def mean(policy):
        values = np.maximum(rewards @ policy - 0.25 * rel_entr(policy, 1 / 3).sum(), 1e-9)
        return np.prod(values**shares) if p == 0 else (shares @ values**p) ** (1 / p)

    settings = PPO | {"kl_coef": 0.25, "net_arch": ()}
    found = trained("morlhf", tmp_path / "out", rewards="apples,pears", weights="0.3,0.7", p=p, **settings)
    assert found == pytest.approx(best_on_simplex(mean), abs=0.02)


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("rlhf", {"n_envs": 1024, "n_steps": 8, "gae_lambda": 0.8, "batch_size": 1024, "n_epochs": 2}),
        ("grpo", {"standardise": False, "starts": 512, "batch_size": 1024}),
    ],
)
def test_stopping_nears_its_regularised_value(tmp_path, method, settings):
    shared = {"start": None, "reward": {"score": 1}, "kl_coef": 0.1, "keep_score": None, "net_arch": (32, 32)}
    settings = settings | shared | {"steps": 100_000, "learning_rate": 0.02, "eval_episodes": 20_000}
    train(Job("stopping", method, ALONE, tmp_path / "out", settings=settings))
    play = read_findings(tmp_path / "out").figures["play"]
    assert play["reference"]["score"] == pytest.approx(1 / 8, abs=0.01)
    assert play["partner"]["score"] - 0.1 * play["kl"] == pytest.approx(0.3390, abs=0.025)


def test_dpo_on_labels_from_soft_advantages_nears_the_stopping_optimum(tmp_path):
    settings = {"start": None, "kl_coef": 0.1, "net_arch": (32, 32), "learning_rate": 0.02, "eval_episodes": 20_000}
    job = Job("stopping", "dpo", ALONE, tmp_path / "out", settings=settings | {"n_epochs": 30, "batch_size": 256})
    method = checked_method(job)
    pairs = method.clip_maker(job).pairs(2000, 0)
    steps = clip_steps([clip for pair in pairs for clip in pair], method.about(job))
    advantages = advantages_at(steps.seen, 8, 0.1)
    first, second = steps.sum_by_episode(advantages[steps.chosen]).reshape(-1, 2).T
    train(replace(job, ratings=Comparisons.of(pairs, expit(first - second), "exact")))
    play = read_findings(job.out).figures["play"]
    assert play["partner"]["score"] - 0.1 * play["kl"] == pytest.approx(0.3390, abs=0.025)
    errors = np.exp(log_probs(Policy.load(job.out), steps)) - softmax(advantages / 0.1, axis=1)
    assert abs(errors[steps.allowed.all(axis=1)]).mean() < 0.04
