import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hcai_agents.policy.network import Policy, read_about
from hcai_agents.policy.partner import TrainedPartner, network_in
from hcai_agents.preferences.comparisons import Comparisons
from hcai_agents.training import loop
from hcai_agents.training.findings import read_findings
from hcai_agents.training.job import Job
from hcai_agents.training.reward_network import fit_if_better
from hcai_agents.training.rollouts import TrainingEnv
from hcai_agents.training.train import checked_method, train
from hcai_envs import InputError, Team, make_batch
from hcai_envs.kitchen import KitchenOptions, codes
from hcai_envs.population import Population
from hcai_envs.stopping import StoppingOptions
from support import bandit

TINY = {"steps": 256, "n_envs": 8, "n_steps": 16, "batch_size": 128, "eval_episodes": 2}
SHORT = KitchenOptions.parse({"layout": "coordination_ring", "horizon": 20})


def flags(settings):
    return [f"--setting={name}={value}" for name, value in settings.items()]


def test_a_forbidden_action_is_never_played_in_a_million_steps():
    """Its outputs are turned to the way that it faces, and the first game's mask allows a resting cook only to stay."""
    options = KitchenOptions.parse({"pace": [0.5, 1]})
    general = network_in("kitchen", KitchenOptions(), "selfplay:general=true", 0)
    job = Job("kitchen", "selfplay", options, Path(), settings={"forbidden": "North,stay"})
    policy = general.adapted(checked_method(job).about(job))
    team = Team(make_batch("kitchen", 1250, seed=0, pace=[0.5, 1]), [TrainedPartner(policy)] * 2)
    team.reset()
    played = np.zeros(6, int)
    for _ in range(400):
        team.play_turn()
        played += np.bincount(team.batch.ledger.actions.ravel(), minlength=6)
    assert played.sum() == 1_000_000 and np.flatnonzero(played == 0).tolist() == [codes.NORTH, codes.STAY]


def test_a_forbidden_action_is_never_played_in_training_and_stays_forbidden_in_later_training(tmp_path, monkeypatch):
    played, advance = [], (task := type(make_batch("cyber", 1))).advance

    def watched(batch, *arguments):
        advance(batch, *arguments)
        played.extend(np.array(batch.action_names[1])[batch.ledger.actions[:, 1]])

    monkeypatch.setattr(task, "advance", watched)
    settings = TINY | {"seat": 1, "forbidden": "restore"}
    train(job := Job("cyber", "best_response", task.options_type(horizon=5), tmp_path / "a", settings=settings))
    assert {name.split()[0] for name in played} == {"Monitor", "Remove", "Misinform"}
    later = replace(job, settings={"seat": 1, "start": str(job.out)})
    assert len(checked_method(later).about(later).forbidden) == 13


def test_the_random_actions_in_a_clip_are_never_forbidden_ones():
    job = Job("kitchen", "dpo", SHORT, Path(), settings={"forbidden": "north", "clip_epsilon": 0.5})
    clips = [clip for pair in checked_method(job).clip_maker(job).pairs(10, 0) for clip in pair]
    assert {action for clip in clips for action in clip.episode.actions[:, clip.seat]} == {*range(6)} - {codes.NORTH}


def test_the_learner_is_paid_for_every_count_of_an_episode_even_on_its_last_step():
    job = Job("stopping", "best_response", StoppingOptions(), Path(), settings=TINY)
    weights = np.array([10, 1, 0.1, 0.01])
    env = TrainingEnv(job.batch(), checked_method(job), range(6), Population("stopping", ["random"]), None, 1, weights)
    env.seed(0)
    env.reset()
    paid, rng = np.zeros(8), np.random.default_rng(0)
    for _ in range(30):
        _, rewards, dones, _ = env.step(rng.integers(6, size=8))
        paid += rewards
        assert paid[dones] == pytest.approx(env.games.batch.last_objectives[dones, 0] @ weights)
        paid[dones] = 0


def test_a_budget_that_cannot_be_met_is_reported_and_follows_the_partner(hcai):
    budget = '--setting=budget={"cats_seen":0.5}', '--setting=floor={"cats_seen":0.2}'
    printed = hcai("train", "stopping", *flags(TINY), *budget, "--out", "mine")
    assert "budget of 0.5 on cats_seen is NOT met" in printed and "floor of 0.2 on cats_seen is met" in printed
    assert "misses its budget of 0.5 on cats_seen" in hcai("match", "stopping", "--team", "mine,mine")


def test_a_partner_is_taught_in_the_game_that_people_play_where_it_can_learn_to_ask_less(tmp_path):
    settings = {"reward": {"reviews": -1}, "keep_score": None, "steps": 20_000, "n_envs": 64, "n_steps": 10}
    options = make_batch("cyber", 1, horizon=10).options
    train(Job("cyber", "rlhf", options, tmp_path, settings=settings | {"eval_episodes": 2}))
    play = read_findings(tmp_path).figures["play"]
    assert play["partner"]["reviews"] < 0.3 * play["reference"]["reviews"]


def test_what_must_be_said_of_a_partner_passes_to_those_made_from_it(hcai):
    quick = "train", "stopping", "--method=rlhf", *flags(TINY)
    hcai(*quick, "--setting=labels=30", "--out=taught")
    hcai(*quick, '--setting=reward={"score":1}', '--setting=budget={"cats_seen":8}', "--out=limited")
    assert "reference is taught" in hcai(*quick, '--setting=reward={"score":1}', "--start=taught", "--out=child")
    assert "simulated raters" in read_about(Path("child")).caveat
    printed = hcai("train", "stopping", "--method=mod", "--setting=specialists=taught,limited", "--out=mix")
    assert "simulated raters" in printed and "does not keep its specialists' limits on cats_seen" in printed


def test_a_folder_is_free_again_after_a_refusal_that_only_the_ratings_could_show(hcai):
    raters = '--setting=raters=[{"weights":{"cats_seen":-1}}]', "--setting=groups=1", "--setting=labels=30"
    with pytest.raises(SystemExit, match="p-norm needs"):
        hcai("train", "stopping", "--method=morlhf", *raters, *flags(TINY | {"p": 0}), "--out=mine")
    assert "Trained mine" in hcai("train", "stopping", "--method=morlhf", *raters, *flags(TINY), "--out=mine")


def test_the_score_has_a_floor_by_default(monkeypatch, tmp_path):
    bandit.register(monkeypatch)
    settings = {"reward": {"cost": -1}, "steps": 40_000, "n_envs": 256, "n_steps": 2, "net_arch": (), "kl_coef": 0.2}
    kept, lost = (
        bandit.trained("rlhf", tmp_path / str(len(floor)), learning_rate=0.05, **settings, **floor) @ bandit.SCORE
        for floor in ({}, {"keep_score": None})
    )
    assert kept == pytest.approx(0.8, abs=0.06) and lost < 0.4


def test_an_interrupted_run_with_a_budget_and_a_p_norm_resumes_to_the_same_weights(monkeypatch, tmp_path):
    bandit.register(monkeypatch)
    settings = {"rewards": "apples,pears", "p": -1, "budget": {"cost": 0.2}, "steps": 432, "n_envs": 8, "n_steps": 2}
    train(bandit.job("morlhf", tmp_path / "whole", **settings))
    job, save = bandit.job("morlhf", tmp_path / "broken", **settings), loop.save_checkpoint

    def save_and_stop(model, curve, *more):
        save(model, curve, *more)
        if len(curve) == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "save_checkpoint", save_and_stop)
        train(job)
    train(job, resume=True)
    assert Policy.load(job.out).digest == Policy.load(tmp_path / "whole").digest


@pytest.mark.parametrize(("task", "method"), [("cyber", "dpo"), ("cage2", "hypo"), ("advice", "grpo")])
def test_without_ratings_a_simulated_rater_teaches_and_is_named_so(hcai, task, method):
    game = "--set", "horizon=5"
    hcai("train", task, "--method", method, *game, *flags({"steps": 500, "labels": 30, "eval_episodes": 2}), "--out=a")
    assert "simulated raters" in read_about(Path("a")).caveat and read_findings(Path("a")).figures["play"]["kl"] > 0
    hcai(*shlex.split(read_about(Path("a")).command)[1:-1], "b")
    assert Policy.load(Path("a")).digest == Policy.load(Path("b")).digest


def test_a_reward_network_is_kept_only_if_the_rater_wants_what_no_objective_counts():
    job = Job("stopping", "rlhf", StoppingOptions(), Path(), settings={"start": None})
    method, rng = checked_method(job), np.random.default_rng(0)
    pairs = method.clip_maker(job).pairs(300, 0)
    boasts = np.array([[np.isin(clip.episode.actions[:, 1], [5]).sum() for clip in pair] for pair in pairs])
    counted = method.raters[0].rate(pairs, 300, rng)
    modest = Comparisons.of(pairs, method.raters[0].choose(-3.0 * boasts, rng), "modest")
    network, _ = fit_if_better(modest, method.about(job), 0)
    assert network.logits(rng.random((100, 8))).mean(axis=0).argmin() == 5
    assert fit_if_better(counted, method.about(job), 0)[0] is None


def test_ratings_that_do_not_suit_the_job_are_refused(tmp_path):
    job = Job("kitchen", "dpo", SHORT, tmp_path / "out")
    ratings = Comparisons.of(checked_method(job).clip_maker(job).pairs(12, 0), [0, 1] * 6, "p1")
    for changes, cause in [
        ({"options": KitchenOptions()}, "another game: kitchen with .*coordination_ring"),
        ({"ratings": replace(ratings, pairs=None)}, "only the clips' counts"),
        ({"ratings": ratings.subset(np.arange(4))}, "too few ratings"),
        ({"task": "stopping", "options": StoppingOptions()}, "but stopping has score, cats_seen"),
        ({"settings": {"seat": 0}}, "judge the AI in seat 1"),
        ({"method": "selfplay"}, "learns from no ratings"),
        ({"method": "morlhf"}, "2 groups need as many raters"),
        ({"method": "rlhf", "settings": {"reward": {"score": 1}}}, "no ratings would be read"),
    ]:
        with pytest.raises(InputError, match=cause):
            train(replace(job, **{"ratings": ratings} | changes))
    assert not job.out.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            'kitchen --method rlhf --setting reward={"blokced":-1}',
            "Unknown objective 'blokced'. Did you mean 'blocked'",
        ),
        ('kitchen --method rlhf --setting reward={"score":0}', "Every weight is 0"),
        ('kitchen --method dpo --setting raters=[{"weights":{"fun":1}}]', "raters: Unknown objective"),
        ("kitchen --method dpo --setting raters=[{}]", "either weights"),
        ("kitchen --method dpo --setting raters=[]", "Give --ratings"),
        ('kitchen --setting budget={"fun":1}', "budget: Unknown objective"),
        ('kitchen --setting budget={"blocked":1} --setting floor={"blocked":2}', "above its budget"),
        ("kitchen --setting forbidden=nort", "Did you mean 'north'"),
        ("kitchen --setting forbidden=north,south,east,west,stay,interact", "Every action"),
        ("kitchen --method clone --setting forbidden=stay", "as its people did"),
        ("stopping --setting forbidden=surely", "different actions"),
        ("stopping --method morlhf --setting weights=0.2,0.3,0.5", "3 weights for 2 rewards"),
        (
            "stopping --method morlhf --setting rewards=score,-cats_seen --setting p=0",
            "p-norm needs every reward to be pos",
        ),
        ("stopping --method projection --setting rewards=score", "two or more rewards"),
        ('stopping --method projection --setting specialist_settings={"gama":1}', "specialist_settings: .*'gamma'"),
        ('stopping --method projection --setting specialist_settings={"forbidden":"maybe"}', "Give it with --setting"),
        ('stopping --method projection --setting specialist_settings={"budget":{}}', "Leave it out"),
        ("stopping --method soup", "two or more partners"),
    ],
)
def test_a_bad_job_is_refused_before_anything_is_written(hcai, tmp_path, arguments, message):
    with pytest.raises(SystemExit, match=message):
        hcai("train", *arguments.split(), "--out", "mine")
    assert not list(tmp_path.iterdir())
