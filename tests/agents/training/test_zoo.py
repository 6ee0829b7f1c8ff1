"""General partners, warm starts, and the methods mep, e3t and best_response."""

import json
import shlex
import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import entropy

from hcai_agents.kitchen.training import odd_pairs
from hcai_agents.policy.network import Policy, read_about
from hcai_agents.training.job import Job
from hcai_agents.training.methods.e3t import NoisyCopy
from hcai_agents.training.methods.mep import PopulationEntropy, priorities
from hcai_agents.training.methods.selfplay import SelfPlay
from hcai_agents.training.rollouts import ChangingEnvs, TrainingEnv
from hcai_agents.training.train import train
from hcai_agents.training.trajectories import read_examples
from hcai_bench import match
from hcai_envs import InputError, Team, make_batch
from hcai_envs.kitchen import KitchenOptions, codes, generate_layouts
from hcai_envs.registry import shipped_folder
from hcai_envs.stopping import StoppingOptions
from support.paths import DATA

TINY = {"steps": 256, "n_envs": 8, "n_steps": 16, "batch_size": 128, "eval_episodes": 2}
TOMATOES = {"grid": ["XPXTX", "O1 2S", "X   X", "XXDXX"], "start_all_orders": [{"ingredients": ["tomato"] * 3}]}
SHIPPED = shipped_folder("kitchen")


def weights(folder):
    return (folder / "partner.safetensors").read_bytes()


def test_a_general_partner_plays_any_kitchen_with_its_number_of_cooks(tmp_path):
    settings = TINY | {"general": True, "games_at_once": 2, "training_options": {"horizon": 10}}
    train(Job("kitchen", "selfplay", KitchenOptions(), tmp_path, settings=settings))
    assert len(match("kitchen", [tmp_path, "idle"], 1, layout=TOMATOES, cooking="manual", horizon=5)) == 1
    with pytest.raises(InputError, match="number of seats: 2, not 3"):
        match("kitchen", [tmp_path] * 3, 1, **generate_layouts(1, 0, cooks=3)[0])


def test_a_game_gives_way_to_a_new_one_when_it_ends():
    settings, horizons = SelfPlay(n_envs=4, observation="egocentric"), iter([9, 2, 3, 9, 9])

    def draw(rng):
        options = generate_layouts(1, int(rng.integers(1000)))[0]
        return TrainingEnv(make_batch("kitchen", 1, horizon=next(horizons), **options), settings, range(6))

    env = ChangingEnvs(draw, 2)
    env.reset()
    first, second = env.parts
    env.step(np.zeros(8, int))
    seen, _, dones, _ = env.step(np.zeros(8, int))
    assert dones.tolist() == [True] * 4 + [False] * 4 and env.parts[0] is not first and env.parts[1] is second
    assert np.array_equal(seen[:4], env.parts[0].games.batch.observe().reshape(4, -1))


def test_event_rewards_are_the_learners_own_and_team_shaping_is_everyones():
    def rewards(**settings):
        env = TrainingEnv(make_batch("kitchen", 1), SelfPlay(n_envs=2, shaping=1, **settings), range(6))
        env.reset()
        keys = codes.EAST, codes.INTERACT, codes.WEST, codes.NORTH, codes.INTERACT
        return sum(env.step(np.array([codes.STAY, key]))[1] for key in keys).tolist()

    assert rewards() == [0, 3]
    assert rewards(team_shaping=True) == [3, 3]
    assert rewards(event_rewards={"stay": -1, "take_ingredient": 10}) == [-5, 13]


def test_training_starts_from_the_general_partner(hcai, tmp_path):
    (tmp_path / "mine.layout").write_text(json.dumps(TOMATOES))
    flags = [f"--setting={name}={value}" for name, value in (TINY | {"learning_rate": 1e-9}).items()]
    hcai("train", "kitchen", "--set", "layout=mine.layout", "--start", "selfplay", *flags, "--out", "mine")
    mine, general = Policy.load(tmp_path / "mine"), Policy.load(SHIPPED / "selfplay-general")
    assert mine.about.general_seats is None and "--setting start=selfplay" in mine.about.command
    assert all(np.allclose(one, other, atol=1e-5) for one, other in zip(mine.weights, general.weights, strict=True))


def test_training_starts_from_a_network_with_other_dials_and_plays_as_it_did(tmp_path):
    settings = TINY | {"learning_rate": 1e-9, "seat": 1, "training_options": {"horizon": 5}}
    for name, start, dials in (
        ("first", "selfplay:general=true", {"signals": 2}),
        ("second", str(tmp_path / "first"), {"view_radius": 32}),
    ):
        options = KitchenOptions(horizon=5, **dials)
        train(Job("kitchen", "best_response", options, tmp_path / name, settings=settings | {"start": start}))
        usual, dialled = (
            make_batch("kitchen", 8, seed=0, observation="egocentric", random_starts=1, **more).reset().obs[:, 0]
            for more in ({}, dials)
        )
        expected = Policy.load(SHIPPED / "selfplay-general").logits(usual)
        assert np.allclose(Policy.load(tmp_path / name).logits(dialled)[:, :6], expected, atol=1e-3)


@pytest.mark.parametrize(("method", "pace", "seat"), [("selfplay", [0.5], None), ("best_response", [1, 0.5], 1)])
def test_the_learner_gets_the_ais_values_and_its_partners_the_persons(hcai, tmp_path, method, pace, seat):
    flags = [f"--setting={name}={value}" for name, value in TINY.items()]
    hcai("train", "kitchen", "--method", method, "--set", "pace.ai=0.5", "--set", "horizon=5", *flags, "--out", "mine")
    about = read_about(tmp_path / "mine")
    assert (about.options["pace"], about.seat) == (pace, seat)


def test_a_partner_has_met_whom_its_start_had_met_and_knows_the_start_by_its_weights(tmp_path):
    start = shutil.copytree(SHIPPED / "human_aware-general", tmp_path / "start")
    settings = TINY | {"start": str(start), "partners": ["proxy"]}
    job = Job("kitchen", "best_response", KitchenOptions(horizon=2), tmp_path / "out", settings=settings)
    train(job)
    assert {int(name[:-1]) % 2 for name in read_about(job.out).trained_on} == {0, 1}
    assert not any(str(tmp_path) in path.read_text() for path in job.out.rglob("*.json"))
    other = Policy.load(start)
    replace(other, weights=(other.weights[0] + 1, *other.weights[1:])).save(start)
    with pytest.raises(InputError, match="not from this training"):
        train(job, resume=True)


def test_a_version_1_partner_names_the_people_whom_it_trained_with(tmp_path):
    about = json.loads((SHIPPED / "clone-cramped_room/partner.json").read_text())
    about |= {"version": 1, "trained_with": ["clones of 0a, 0b", "selfplay-1000 at-15%"]}
    (tmp_path / "partner.json").write_text(json.dumps(about))
    assert read_about(tmp_path).trained_on == ("0a", "0b")


@pytest.mark.parametrize("method", ["mep", "e3t"])
def test_an_interrupted_run_resumes_to_the_same_end(tmp_path, method):
    def job(name):
        settings = TINY | {"steps": 5000, "n_steps": 8} | ({"selfplay_seeds": 2} if method == "mep" else {})
        return Job("stopping", method, StoppingOptions(length=3), tmp_path / name, settings=settings)

    def press_control_c(activity, done, total):
        if activity.startswith(method) and done == 50:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(job("broken"), press_control_c)
    assert train(job("broken"), resume=True) == train(job("whole"))
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole")


def test_a_run_of_mep_with_fewer_checkpoints_than_stages_ends(tmp_path):
    assert len(train(Job("stopping", "mep", StoppingOptions(), tmp_path, settings=TINY | {"selfplay_seeds": 1}))) == 2


def test_resuming_overwrites_no_partner_that_it_cannot_go_on_from(hcai, tmp_path):
    folder = shutil.copytree(DATA / "released/c5a1438/kitchen-cook", tmp_path / "kitchen-cook")
    before, command = weights(folder), (*shlex.split(read_about(folder).command)[1:], "--resume")
    with pytest.raises(SystemExit, match="no checkpoint"):
        hcai(*command)
    train(
        Job("kitchen", "selfplay", KitchenOptions(horizon=2), tmp_path / "b", settings=TINY | {"shared_layers": False})
    )
    shutil.copy(tmp_path / "b/checkpoint.safetensors", folder)
    with pytest.raises(SystemExit, match="not this training's"):
        hcai(*command)
    assert weights(folder) == before


def test_meps_bonus_averages_to_the_populations_entropy():
    policies = [Policy.load(SHIPPED / f"selfplay-cramped_room{seed}") for seed in ("", "-1", "-2")]
    seen = make_batch("kitchen", 20, seed=0, random_starts=1).reset().obs[:, 0]
    mean = softmax([policy.logits(seen) for policy in policies], axis=2).mean(axis=0)
    bonus = PopulationEntropy(policies[0], policies[1:], alpha=0.5)
    expected = sum(mean[:, action] * bonus(seen, np.full(20, action)) for action in range(6))
    assert expected == pytest.approx(0.5 * entropy(mean, axis=1), abs=1e-5)


def test_mep_meets_its_hardest_partners_most():
    assert priorities([200, 10, 50], 3) == pytest.approx(np.array([1, 27, 8]) / 36)
    assert priorities([200, 10, 50], 0) == pytest.approx([1 / 3] * 3)


def test_e3ts_partner_follows_the_latest_network_but_for_a_share_of_random_actions():
    about = read_about(SHIPPED / "selfplay-cramped_room")
    networks = [Policy.uniform(about)]
    team = Team(make_batch("kitchen", 40_000, seed=0), [NoisyCopy(lambda: networks[0], 0.3), "idle"])
    team.reset()
    networks[0] = replace(Policy.uniform(about), biases=(50 * np.eye(6, dtype=np.float32)[codes.STAY],))
    team.play_turn()
    shares = np.bincount(team.batch.ledger.actions[:, 0]) / 40_000
    assert shares == pytest.approx([0.05, 0.05, 0.05, 0.05, 0.75, 0.05], abs=0.015)


def test_a_clone_can_learn_from_the_egocentric_view():
    game = odd_pairs()[0]
    choices = read_examples([game], read_about(SHIPPED / "selfplay-general")).choices
    space = game.start.batch().observations["egocentric"]
    assert np.array_equal(space.turned(choices.seen, choices.chosen.argmax(axis=1)), game.actions.ravel())
