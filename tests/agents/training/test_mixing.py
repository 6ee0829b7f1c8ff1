"""Soups, decoding and projection, on specialists of the bandit that are exact."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import rel_entr, softmax
from scipy.stats import pmean

from hcai_agents.policy.network import Policy
from hcai_agents.training.findings import read_findings
from hcai_agents.training.job import Job
from hcai_agents.training.train import checked_method, train
from hcai_agents.training.welfare import Target, marginal_weights, nearest_accepted, power_mean
from hcai_bench import match
from hcai_envs import InputError
from hcai_envs.stopping import StoppingOptions
from support import bandit
from support.bandit import OBJECTIVES, soft_optimum, trained

BETA, UNIFORM = 0.1, np.full(3, 1 / 3)
REWARDS = np.array([OBJECTIVES["apples"], OBJECTIVES["pears"]])
FIXTURE = {"weights": (0.4, 0.6), "p": -2, "level": 0.6}
OPPOSED = [{"weights": (0.9, 0.1), "p": -1, "level": 0.7}, {"weights": (0.2, 0.8), "level": 0.6, "share": 3}]
VALUES = st.lists(st.floats(0.01, 100), min_size=3, max_size=3).map(np.array)


@pytest.fixture
def specialists(monkeypatch, tmp_path):
    bandit.register(monkeypatch)
    folders = []
    for name in ("apples", "pears"):
        job = bandit.job("rlhf", tmp_path / name, reward={name: 1}, kl_coef=BETA, net_arch=())
        method = checked_method(job)
        about = method.about(job, taught=method.taught(job, np.array([0, name == "apples", name == "pears", 0], float)))
        logits = (OBJECTIVES[name] / BETA).astype(np.float32)
        replace(method.reference(job), about=about, biases=(logits,)).save(job.out)
        folders.append(str(job.out))
    return folders


def values_of(policy):
    return REWARDS @ policy - BETA * rel_entr(policy, UNIFORM).sum()


def least(targets, q=None):
    """The convex program, over a policy and a point in each set: the one set of consensus, or each group's."""
    sets = [targets] if q is None else [[target] for target in targets]
    shares = np.array([own[0].get("share", 1) for own in sets])

    def malfare(x):
        squares = ((x[3:].reshape(-1, 2) - values_of(softmax(x[:3]))) ** 2).sum(axis=1)
        return (shares @ squares ** (q or 1) / shares.sum()) ** (1 / (2 * (q or 1)))

    def slack(x):
        points = zip(sets, x[3:].reshape(-1, 2), strict=True)
        return [pmean(z, one.get("p", 1), weights=one["weights"]) - one["level"] for own, z in points for one in own]

    bounds = [(None, None)] * 3 + [(1e-6, None)] * 2 * len(sets)
    return minimize(malfare, np.ones(len(bounds)), bounds=bounds, constraints={"type": "ineq", "fun": slack}).fun


@pytest.mark.parametrize("method", ["soup", "mod"])
def test_tabular_specialists_mix_to_the_optimum_for_the_weighted_reward(tmp_path, specialists, method):
    found = trained(method, tmp_path / "out", specialists=specialists, weights="0.45,0.55")
    assert found == pytest.approx(soft_optimum([0.45, 0.55] @ REWARDS, BETA, UNIFORM), abs=1e-5)


def test_with_hidden_layers_decoding_is_the_product_and_a_soup_is_exact_only_at_the_ends(hcai):
    quick = "--steps=256", "--setting=n_envs=8", "--setting=n_steps=16", "--setting=learning_rate=0.05"
    for name, sign in (("a", 1), ("b", -1)):
        hcai("train", "stopping", "--method=rlhf", f'--setting=reward={{"cats_seen":{sign}}}', *quick, "--out", name)
    seen = np.random.default_rng(0).random((50, 8))

    def mixed(method, weights):
        out = f"{method}-{weights[0]}"
        hcai(
            "train",
            "stopping",
            "--method",
            method,
            "--setting=specialists=a,b",
            f"--setting=weights={weights}",
            "--out",
            out,
        )
        return Policy.load(Path(out)).logits(seen)

    a, b = (Policy.load(Path(name)).logits(seen) for name in "ab")
    assert mixed("mod", [0.3, 0.7]) == pytest.approx(0.3 * a + 0.7 * b, abs=1e-3)
    assert mixed("soup", [1, 0]) == pytest.approx(a, abs=1e-5)
    assert mixed("soup", [0.3, 0.7]) != pytest.approx(0.3 * a + 0.7 * b, abs=1e-2)


def test_projection_names_the_seat_that_its_specialists_need(tmp_path):
    job = Job("stopping", "rlhf", StoppingOptions(), tmp_path, settings={"seat": 0, "partners": "heuristic"})
    method = checked_method(job)
    replace(method.reference(job), about=method.about(job, taught=method.taught(job, np.ones(4)))).save(tmp_path)
    with pytest.raises(InputError, match=r"plays only seat 0\. Give --setting seat=0"):
        checked_method(replace(job, method="projection", settings={"specialists": [str(tmp_path)] * 2}))


def test_the_convex_program_has_the_published_least_distance():
    assert least([FIXTURE]) == pytest.approx(0.1696, abs=2e-4)


@pytest.mark.parametrize(
    ("targets", "q", "oracle"),
    [
        ([FIXTURE], None, ([FIXTURE], None)),
        ([FIXTURE, FIXTURE], None, ([FIXTURE], None)),
        ([FIXTURE], 2, ([FIXTURE], None)),
        (OPPOSED, None, (OPPOSED, None)),
        (OPPOSED, 2, (OPPOSED, 2)),
    ],
)
def test_projection_comes_as_near_as_the_convex_program(tmp_path, specialists, targets, q, oracle):
    rule = {"rule": "malfare", "q": q} if q else {}
    settings = {"scaled": False, "net_arch": (), "rounds": 100, "targets": targets} | rule
    train(job := bandit.job("projection", tmp_path / "out", specialists=specialists, **settings))
    partner = Policy.load(job.out)
    members = np.arange(len(partner.about.mixture))
    chances = softmax(partner.logits(np.ones((len(members), 1)), member=members), axis=1)
    distance = checked_method(job).distance(np.mean([values_of(one) for one in chances], axis=0))
    assert distance == pytest.approx(least(*oracle), abs=0.005)
    assert read_findings(job.out).figures["projection"]["projection"]["distance"] == pytest.approx(distance, abs=0.03)
    played = match("bandit", [job.out], 20_000).score.astype(int)
    assert np.bincount(played, minlength=3) / len(played) == pytest.approx(chances.mean(axis=0), abs=0.015)


def test_projection_trains_a_specialist_for_each_group_of_raters(tmp_path, specialists):
    raters = [{"weights": {fruit: 4}} for fruit in ("apples", "pears", "apples")]
    quick = {"n_envs": 256, "n_steps": 2, "learning_rate": 0.1}
    settings = {"raters": raters, "labels": 60, "steps": 5120, "net_arch": (), "kl_coef": 1, "rounds": 5}
    train(job := bandit.job("projection", tmp_path / "out", specialist_settings=quick, **settings))
    assert sorted(bandit.chances(job.out / f"specialist-{k}").argmax() for k in (1, 2)) == [0, 1]
    assert "120 comparisons by 2 simulated raters" in str(read_findings(job.out).remarks)
    for folder in (job.out, job.out / "specialist-1", job.out / "specialist-2"):
        assert Policy.load(folder).about.caveat.count("simulated raters") == 1


def test_specialists_that_do_not_belong_together_are_refused(tmp_path, specialists):
    def refusal(method="mod", **settings):
        with pytest.raises(InputError) as error:
            train(bandit.job(method, tmp_path / "out", **{"specialists": specialists} | settings))
        assert not (tmp_path / "out").exists()
        return str(error.value)

    other, plain = tmp_path / "other", bandit.save_player(tmp_path / "plain")
    train(bandit.job("rlhf", other, start=plain, reward={"pears": 1}, kl_coef=BETA, steps=1, n_envs=2, n_steps=2))
    assert "different references" in refusal(specialists=[specialists[0], str(other)])
    assert "not taught from a reference" in refusal(specialists=[specialists[0], plain])
    assert "two or more" in refusal(specialists=specialists[:1])
    assert "3 weights for 2 specialists" in refusal(weights="0.2,0.2,0.6")
    assert "add up to 1" in refusal(weights="1,1")
    assert "may play low" in refusal("projection", forbidden="low", net_arch=())
    assert "another reference" in refusal("projection", start=plain)
    assert "3 weights for 2 rewards" in refusal("projection", targets=[{"weights": [0.2, 0.2, 0.6], "level": 1}])


@given(VALUES, st.floats(-20, 1))
def test_a_power_mean_is_scipys_and_its_gradient_is_its_slope(values, p):
    shares, p = np.array([0.2, 0.3, 0.5]), round(p, 2)
    assert power_mean(values, shares, p) == pytest.approx(pmean(values, p, weights=shares))
    slopes = [
        (power_mean(values + 1e-7 * step, shares, p) - power_mean(values, shares, p)) / 1e-7 for step in np.eye(3)
    ]
    assert marginal_weights(values, shares, p) == pytest.approx(slopes, rel=1e-3, abs=1e-3)
    assert power_mean(values, shares, -1000) == pytest.approx(values.min(), rel=0.002)


@given(VALUES, st.floats(-5, 1), VALUES)
def test_no_accepted_point_is_nearer_than_the_projection(values, p, other):
    target, values = Target(p=round(p, 2), level=60), values - 30
    nearest, other = nearest_accepted(values, [target]), other * 60 / power_mean(other, UNIFORM, target.p)
    assert target.slack(nearest) > -1e-4
    assert (nearest >= values - 1e-6).all()
    assert np.linalg.norm(nearest - values) <= np.linalg.norm(other - values) + 1e-3
