"""`irl` and `jepo` reach optima that are known exactly, through `train`, and read the kitchen's records rightly."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, rel_entr, softmax

from hcai_agents.kitchen.errand_keys import KITCHEN_ERRANDS
from hcai_agents.kitchen.errands import FETCH_ONION, FILL, SERVE, WAIT
from hcai_agents.kitchen.training import even_pairs, odd_pairs
from hcai_agents.policy.network import Policy, read_about
from hcai_agents.training import job as jobs
from hcai_agents.training.errand_model import Plans
from hcai_agents.training.errand_set import ErrandSet
from hcai_agents.training.feature_counts import count_people, feature_names
from hcai_agents.training.findings import read_findings
from hcai_agents.training.job import Job
from hcai_agents.training.recipe import Recipe
from hcai_agents.training.train import checked_method, train
from hcai_agents.training.trajectories import people_in, read_examples
from hcai_envs import InputError, Team, make_batch
from hcai_envs.kitchen import KitchenOptions
from hcai_envs.records import Episode, Holder, Start
from hcai_envs.stopping import StoppingOptions
from support import bandit
from support.bandit import OBJECTIVES, SCORE
from support.soft_stopping import advantages_at

ANN, AI = Holder(kind="live", name="ann"), Holder(kind="ai", name="ai")
PPO = {"steps": 61_440, "n_envs": 512, "n_steps": 2, "batch_size": 1024, "n_epochs": 2, "gamma": 1, "eval_episodes": 8}
BRIEF_PPO = {"steps": 64, "n_envs": 8, "n_steps": 8, "eval_episodes": 2}
JEPO = {"steps": 38_400, "net_arch": [8], "learning_rate": 0.03, "dropout": 0, "weight_decay": 0, "slips": 0.3}
PRIOR, PLANS = np.array([0.2, 0.3, 0.5, 0]), np.array([[1, 0, 0], [0.5, 0.5, 0], [0, 0, 1], [1, 0, 0]])
DECODER = 0.7 * PLANS + 0.1


@pytest.fixture(autouse=True)
def bandit_with_errands(monkeypatch):
    def follow(batch, seat):
        yield np.broadcast_to(PRIOR[:, None] * PLANS, (batch.games, *PLANS.shape))

    bandit.register(monkeypatch)
    recipe, real = Recipe(errands=ErrandSet(("a", "b", "c", "impossible"), follow)), jobs.recipe_for
    monkeypatch.setattr(jobs, "recipe_for", lambda task, options: recipe if task == "bandit" else real(task, options))


def pulls(counts, name="ann"):
    start = Start(task="bandit", rules_version=1, options={}, seed=0, holders=[Holder(kind="live", name=name)])
    return tuple(Episode(start, np.array([[arm]]), SCORE[arm], 1) for arm in np.repeat(range(3), counts))


def taught(method, out, records, **settings):
    train(replace(bandit.job(method, out, **settings), records=records))
    return read_findings(out)


def cooked(holders, horizon, team=("heuristic", "heuristic")):
    """A record of scripted cooks, who pass for these holders, and each seat's objectives."""
    batch = make_batch("kitchen", 1, seed=0, horizon=horizon)
    batch.count_objectives()
    players, actions = Team(batch, list(team)), []
    players.reset()
    for _ in range(horizon):
        players.play_turn()
        actions.append(batch.ledger.actions[0].copy())
    return Episode(Start.of(batch, holders), np.array(actions), batch.ledger.score[0], horizon), batch.objectives()[0]


def test_irl_matches_the_counts_with_the_soft_optimum_of_the_reward_that_it_prints(tmp_path):
    reference = np.array([0.1, 0.2, 0.7])
    start, shown = bandit.save_player(tmp_path / "reference", reference), np.array([0.6, 0.1, 0.3])
    found = taught("irl", tmp_path / "out", pulls([6, 1, 3]), start=start, learning_rate=0.1, **PPO)
    table, features = found.figures["reward"], {"score": SCORE} | OBJECTIVES
    reward = sum(table[name]["weight"] * pay for name, pay in features.items())
    assert bandit.chances(tmp_path / "out") == pytest.approx(shown, abs=0.02)
    assert bandit.soft_optimum(reward, 1, reference) == pytest.approx(shown, abs=0.03)
    for name, pay in features.items():
        assert table[name]["people"] == pytest.approx(shown @ pay)
        assert table[name]["learner"] == pytest.approx(shown @ pay, abs=0.08)


def test_irl_recovers_a_soft_optimal_stopping_player_from_two_counts(tmp_path):
    batch, rng, actions, seen = (
        make_batch("stopping", 1500, seed=0, seats=1, length=3),
        np.random.default_rng(0),
        [],
        [],
    )
    step, beta = batch.reset(), 0.25
    for _ in range(3):
        selects = expit(np.diff(advantages_at(step.obs[:, 0], 3, beta))[:, 0] / beta)
        seen.append((step.obs[step.to_act], selects[step.to_act[:, 0]]))
        actions.append((rng.random(batch.games) < selects)[:, None] * 1)
        step = batch.step(actions[-1])
    rounds, actions = batch.ledger.round, np.array(actions)
    records = [Episode(Start.of(batch, [ANN], k), actions[: rounds[k], k], step.score[k]) for k in range(batch.games)]
    settings = {"steps": 200_000, "n_steps": 4, "learning_rate": 0.02, "net_arch": [32], "reward_learning_rate": 1}
    train(Job("stopping", "irl", batch.options, tmp_path, 0, PPO | settings, tuple(records)))
    table, policy = read_findings(tmp_path).figures["reward"], Policy.load(tmp_path)
    assert set(table) == {"score", "cats_seen"} and all(row["met"] for row in table.values())
    assert table["score"]["weight"] == pytest.approx(1 / beta, rel=0.25)
    assert table["cats_seen"]["weight"] == pytest.approx(0, abs=0.2)
    for states, selects in seen[:2]:
        assert abs(softmax(policy.logits(states), axis=1)[:, 1] - selects).mean() < 0.05


def test_people_are_counted_in_their_own_seat_and_for_the_games_length():
    record, objectives = cooked([AI, ANN], 120)
    game = make_batch("kitchen", 1, horizon=40)
    people = count_people([record], game)
    counts, units = (dict(zip(feature_names(game), one, strict=True)) for one in (people.mean, people.unit))
    assert (objectives[1] != objectives[0]).any() and people.in_a_row == 3
    assert people.mean[:4] == pytest.approx(objectives[1] / 3)
    assert counts["stay"] == pytest.approx((record.actions[:, 1] == 4).sum() / 3)
    assert counts["fill"] + counts["plate"] + counts["serve"] == pytest.approx(counts["useful_work"])
    assert (units["score"], units["fill"]) == (20, 1)
    cut_short = replace(record, actions=record.actions[:60], score=None)
    assert count_people([cut_short], game).mean[4] == pytest.approx((record.actions[:60, 1] == 4).sum() / 1.5)


def test_irl_takes_the_persons_seat_and_owns_up_to_counts_that_do_not_match(tmp_path):
    record, _ = cooked([AI, ANN], 60)
    train(Job("kitchen", "irl", KitchenOptions(horizon=4), tmp_path, 0, BRIEF_PPO, (record,)))
    about, found = read_about(tmp_path), read_findings(tmp_path)
    assert (about.seat, about.steps) == (1, 64) and "ann" in about.trained_on
    assert found.figures["reward"]["fill"]["weight"] > 0
    assert "do NOT match" in found.remarks["reward"][-1] and "fill" in about.caveat


def test_irl_learns_a_seat_that_has_fewer_actions_than_another(tmp_path):
    batch = make_batch("stopping", 1, seed=0)
    batch.reset()
    record = Episode(Start.of(batch, [ANN, AI]), np.ones((2, 2), int), 0.0, 1)
    train(Job("stopping", "irl", batch.options, tmp_path, 0, BRIEF_PPO, (record,)))
    assert read_findings(tmp_path).figures["reward"]["cats_seen"]["weight"] < 0


def test_irl_resumes_to_the_same_weights(tmp_path):
    def interrupt(stage, done, total):
        if done == 15:
            raise KeyboardInterrupt

    whole = replace(
        bandit.job("irl", tmp_path / "whole", **PPO | {"steps": 640, "n_envs": 16}), records=pulls([3, 1, 0])
    )
    broken = replace(whole, out=tmp_path / "broken")
    train(whole)
    with pytest.raises(KeyboardInterrupt):
        train(broken, interrupt)
    train(broken, resume=True)
    assert Policy.load(broken.out).digest == Policy.load(whole.out).digest
    assert read_findings(broken.out) == read_findings(whole.out)


def first_term(errands, samples, labels):
    """E log mean p(a | c), by enumerating the draws."""
    draws = np.array(list(product(range(3), repeat=samples)))
    return errands[draws].prod(axis=1) @ np.log(DECODER[draws].mean(axis=1)) @ labels


def test_with_one_draw_and_one_label_the_errands_are_bayes_posterior(tmp_path):
    found = taught("jepo", tmp_path, pulls([1, 0, 0]), samples=1, kl_coef=1, **JEPO)
    posterior = PRIOR * DECODER[:, 0] / (PRIOR @ DECODER[:, 0])
    assert list(found.figures["errands"]["shares"].values()) == pytest.approx(posterior, abs=0.015)
    assert bandit.chances(tmp_path) == pytest.approx(posterior @ DECODER, abs=0.015)
    assert "not checked" in found.remarks["held_out"][0]


def test_the_first_term_rises_with_the_draws_and_each_optimum_is_reached(tmp_path):
    labels, terms = np.array([0.5, 0.1, 0.4]), []
    for samples in (1, 2, 6):

        def loss(logits, samples=samples):
            return 0.2 * rel_entr(softmax(logits), PRIOR[:3]).sum() - first_term(softmax(logits), samples, labels)

        found = taught("jepo", tmp_path / str(samples), pulls([500, 100, 400]), samples=samples, kl_coef=0.2, **JEPO)
        figures = found.figures["errands"]
        errands = np.array(list(figures["shares"].values()))[:3]
        assert errands == pytest.approx(softmax(minimize(loss, np.zeros(3)).x), abs=0.03)
        assert figures["bound"] == pytest.approx(first_term(errands, samples, labels), abs=0.08)
        assert figures["log_likelihood"] == pytest.approx(np.log(errands @ DECODER[:3]) @ labels, abs=1e-4)
        terms.append(figures["bound"])
    assert terms[0] < terms[1] < terms[2] < figures["log_likelihood"] < terms[2] + 0.12


def test_held_out_people_play_no_part_in_the_check(tmp_path):
    found = taught("jepo", tmp_path, pulls([5, 0, 0]) + pulls([0, 0, 5], "bo"), **JEPO | {"steps": 300})
    held_out = found.figures["held_out"]
    assert [held_out["errands"], held_out["partner"]] == pytest.approx([np.log(0.1)] * 2, abs=0.1)
    assert held_out["cloning"] < -4 and found.figures["errands"]["log_likelihood"] > -1


@pytest.mark.parametrize("observation", ["features", "egocentric"])
def test_errands_explain_the_keys_of_a_cook_who_runs_them_and_not_those_of_a_random_one(tmp_path, observation):
    records = [cooked([AI, ANN], 150)[0], cooked([ANN, AI], 60, ("random", "heuristic"))[0]]
    job = Job("kitchen", "jepo", KitchenOptions(), tmp_path, 0, {"observation": observation}, tuple(records))
    about = checked_method(job).about(job)
    chosen, plans = read_examples(records, about).choices.chosen, Plans.read(records, about, KITCHEN_ERRANDS)
    explains = (plans.weights * chosen[:, None]).any(axis=2)
    planner, aimless = (explains[plans.episode == number] for number in range(2))
    assert planner.any(axis=1).mean() > 0.9 and aimless.any(axis=1).mean() < 0.7
    assert planner[:, [FETCH_ONION, FILL, SERVE]].any(axis=0).all()
    assert np.array_equal(plans.weights[:, WAIT] > 0, plans.idle)
    assert np.isin(plans.weights.sum(axis=2).round(5), (0, 1)).all() and (plans.weights > 0).sum(axis=2).max() <= 3


def test_jepo_makes_an_ordinary_cook(tmp_path):
    settings = {"steps": 20, "eval_episodes": 2, "forbidden": ["stay"]}
    train(Job("kitchen", "jepo", KitchenOptions(horizon=20), tmp_path, 0, settings, (cooked([ANN, AI], 20)[0],)))
    assert (read_about(tmp_path).steps, read_about(tmp_path).trained_on) == (20, ("ann",))
    assert 4 not in cooked([AI, AI], 40, (str(tmp_path), "idle"))[0].actions[:, 0]


@pytest.mark.parametrize("method", ["irl", "jepo"])
def test_without_records_they_learn_from_the_cooks_who_are_not_kept_for_testing(tmp_path, method):
    job = Job("kitchen", method, KitchenOptions(), tmp_path)
    named = set(checked_method(job).about(job).trained_on)
    training, test = ({name for one in half() for name in people_in(one).values()} for half in (even_pairs, odd_pairs))
    assert len(named) > 10 and named <= training and not named & test


@pytest.mark.parametrize(
    ("method", "options", "settings", "holders", "message"),
    [
        ("irl", StoppingOptions(), {}, None, "none ship for this game of stopping. Give your own with --records"),
        ("jepo", StoppingOptions(), {}, None, "stopping has none. Use --method clone"),
        ("jepo", KitchenOptions(seats=1), {}, None, "none ship for this game"),
        ("irl", KitchenOptions(), {}, [AI, AI], "No person plays in these records"),
        ("jepo", KitchenOptions(layout="coordination_ring"), {}, [ANN, AI], "Give the records' options with --set"),
        ("irl", KitchenOptions(), {"seat": 1}, [ANN, AI], "took seat 1"),
        ("irl", KitchenOptions(), {"budget": {"blocked": 1}}, [ANN, AI], "Leave budget out"),
        ("jepo", KitchenOptions(), {"start": "selfplay"}, [ANN, AI], "Leave start out"),
    ],
)
def test_a_job_that_does_not_suit_is_refused(tmp_path, method, options, settings, holders, message):
    task = "kitchen" if isinstance(options, KitchenOptions) else "stopping"
    records = (cooked(holders, 2)[0],) if holders else ()
    with pytest.raises(InputError, match=message):
        train(Job(task, method, options, tmp_path / "out", 0, settings, records))
    assert not (tmp_path / "out").exists()
