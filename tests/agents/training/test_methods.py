import shlex
import shutil
from dataclasses import replace
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest
from pydantic import Field

from hcai_agents.policy.network import Policy, read_about
from hcai_agents.training.job import Job
from hcai_agents.training.method import find_method
from hcai_agents.training.methods.human_aware import HumanAware
from hcai_agents.training.methods.selfplay import SelfPlay
from hcai_agents.training.ppo_method import PPOMethod
from hcai_agents.training.train import checked_method, train
from hcai_envs import InputError
from hcai_envs.kitchen import KitchenOptions
from hcai_envs.registry import find_task, method_entries, partner_entries, shipped_folder, task_names
from hcai_envs.stopping import StoppingOptions
from support.paths import DATA

TINY = {"steps": 256, "n_envs": 8, "n_steps": 16, "batch_size": 128, "eval_episodes": 2}
TINY_FLAGS = [f"--setting={name}={value}" for name, value in TINY.items()]


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.suffix != ".svg"}


@pytest.mark.parametrize("name", method_entries())
def test_every_setting_is_described_and_every_recipe_is_valid(name):
    method = find_method(name)
    assert all(field.description for field in method.model_fields.values())
    for task in (task for task in task_names() if "heuristic" in partner_entries(task)):
        job = Job(task, name, find_task(task).options_type(), Path())
        assert method.for_job(job).about(job).method == name


def test_the_job_comes_before_the_recipe_and_the_recipe_before_the_method():
    def settings(name, **given):
        return find_method(name).for_job(Job("cyber", name, find_task("cyber").options_type(), Path(), settings=given))

    assert (SelfPlay().gamma, settings("selfplay").gamma, settings("selfplay", gamma=0.5).gamma) == (0.98, 0.97, 0.5)
    assert (settings("clone").gamma, settings("clone").reward_scale) == (0.995, 0.3)
    assert settings("human_aware", steps=1_500_000).selfplay_steps == 350_000
    assert settings("human_aware", steps=1_500_000, selfplay_steps=9).selfplay_steps == 9


def test_every_setting_of_ppo_changes_what_is_learned(tmp_path):
    def learned(name, **changes):
        base = TINY | {
            "n_envs": 32,
            "steps": 1024,
            "training_options": {"horizon": 10, "random_starts": 1},
            "learning_rate": 0.05,
        }
        train(Job("kitchen", "selfplay", KitchenOptions(horizon=2), tmp_path / name, settings=base | changes))
        return (tmp_path / name / "partner.safetensors").read_bytes()

    changes = {
        **dict.fromkeys(["gamma", "gae_lambda", "ent_coef", "final_ent_coef", "vf_coef", "clip_range"], 0.01),
        **dict.fromkeys(["learning_rate", "max_grad_norm", "shaping", "min_reward", "reward_scale"], 0.01),
        **dict.fromkeys(["steps", "n_envs", "n_steps", "n_epochs", "net_arch"], 4),
        "batch_size": 64,
        "shaping_until": None,
        "observation": "history",
        "bootstrap_at_horizon": True,
        **dict.fromkeys(["shared_layers", "team_shaping"], False),
        "event_rewards": {"stay": 1},
        "start": "selfplay",
        "temperature": 0.5,
        "forbidden": "stay",
        "budget": {"blocked": -1},
        "floor": {"useful_work": 9},
        "training_options": {"horizon": 9, "random_starts": 1},
    }
    untried = {"greedy", "eval_episodes"} | {"general", "games_at_once", "seat"}  # after learning; in other games
    assert set(PPOMethod.model_fields) - set(changes) == untried
    usual = learned("usual")
    assert [name for name, value in changes.items() if learned(name, **{name: value}) == usual] == []


def test_the_stored_command_repeats_the_training_and_resuming_needs_the_same_settings(hcai):
    command = "train", "stopping", "--set", "length=3", *TINY_FLAGS, "--setting", "net_arch=5,7", "--out", "a/mine"
    hcai(*command, "--setting", "gamma=0.5")
    policy, before = Policy.load(Path("a/mine")), files("a/mine")
    assert [len(bias) for bias in policy.biases[:-1]] == [5, 7]
    hcai(*shlex.split(policy.about.command)[1:])
    assert files("mine") == before
    with pytest.raises(SystemExit, match=r"trained with gamma=0\.5, not 1\.0"):
        hcai(*command, "--resume")
    hcai(*command, "--setting", "gamma=0.50", "--resume")
    assert files("a/mine") == before


def test_a_released_training_resumes(hcai, tmp_path):
    before = files(shutil.copytree(DATA / "released/c5a1438/stopping-player", tmp_path / "stopping-player"))
    command = *shlex.split(read_about(tmp_path / "stopping-player").command)[1:], "--resume"
    assert "after 32,768 steps" in hcai(*command)
    with pytest.raises(SystemExit, match=r"trained with gamma=1\.0, not 0\.5"):
        hcai(*command, "--setting", "gamma=0.5")
    assert files("stopping-player") == before


def test_a_given_clone_is_known_by_its_weights_and_its_path_is_not_stored(tmp_path):
    clone = shutil.copytree(shipped_folder("kitchen") / "clone-cramped_room", tmp_path / "people")
    settings = TINY | {"clone": clone, "selfplay_seeds": 1}
    job = Job("kitchen", "human_aware", KitchenOptions(horizon=2), tmp_path / "out", settings=settings)
    train(job)
    assert "--setting clone=people" in read_about(job.out).command
    assert not any(str(tmp_path) in path.read_text() for path in job.out.rglob("*.json"))
    other = Policy.load(clone)
    replace(other, biases=(other.biases[0] + 1, *other.biases[1:])).save(clone)
    with pytest.raises(InputError, match="not from this training"):
        train(job, resume=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("stopping --method selfpay", "Did you mean 'selfplay'"),
        ("stopping --method DPO", "Did you mean 'dpo'"),
        ("stopping --method ppo", r"(?s)^(?!.*dpo)(?=.*\n  rlhf: Fits).*\n  selfplay: PPO with the learner"),
        ("stopping --method Soups", r"names all:\n  soup: Rewarded Soups[^\n]*$"),
        ("stopping --setting gama=1", "Unknown setting 'gama'. Did you mean 'gamma'"),
        ("stopping --setting gamma=2", "gamma: .*less than or equal to 1"),
        ("stopping --setting gamma=NaN", "gamma"),
        ("stopping --setting gamma", "--setting takes KEY=VALUE"),
        ("stopping --set gamma=1", "Give it with --setting"),
        ("stopping --setting length=4", r"Give it with --set\."),
        ("stopping --steps 0", "steps"),
        ("stopping --steps 5 --setting steps=6", "only one"),
        ("stopping --setting n_envs=16000 --setting n_steps=16000", "at most 1,048,576"),
        ("stopping --setting observation=x", "Unknown observation"),
        ('stopping --setting training_options={"x":1}', "training_options: Unknown option"),
        ('stopping --setting training_options={"seats":1}', "may not change"),
        ('kitchen --setting training_options={"observation":"history"}', "may not change"),
        ("stopping --method clone", "No recorded people"),
        ("kitchen --method clone --setting net_arch=[]", "net_arch"),
        ("kitchen --method clone --start selfplay", "Leave start and general out"),
        ("kitchen --method clone --setting general=true", "Leave start and general out"),
        ("kitchen --set signals=1 --setting general=true", "do not have the option signals"),
        ("kitchen --method best_response --setting seat=2", "seats run from 0 to 1"),
        ("kitchen --start heuristic", "start: heuristic is not a trained AI"),
        ("kitchen --start selfplay --setting net_arch=8", "has net_arch=.64,64."),
        ("kitchen --method e3t --set seats=1", "one seat"),
        ('kitchen --setting event_rewards={"fil":1}', "Did you mean 'fill'"),
        ("stopping --setting general=true", "No games can be generated"),
        ("kitchen --records people-2019", "learns from no records"),
        ("stopping --method human_aware --set seats=1", "one seat"),
        ("stopping --method human_aware --setting scripted_partners=optimal,x", "scripted_partners: .*Unknown"),
        ("stopping --method human_aware --setting clone=nowhere", "clone: .*No such partner"),
    ],
)
def test_a_bad_job_is_refused_before_anything_is_written(hcai, tmp_path, arguments, message):
    with pytest.raises(SystemExit, match=message):
        hcai("train", *arguments.split(), "--out", "mine")
    assert not list(tmp_path.iterdir())


class BesideOne(HumanAware):
    """A method from another package."""

    partner: str = Field("random", description="Whom to train beside")

    def train(self, job, progress):
        from hcai_agents.training.loop import train_ppo
        from hcai_envs.registry import make_partner

        return train_ppo(self, job, progress, make_partner(job.task, self.partner), [self.partner])


def test_another_packages_method_is_listed_and_trained(hcai, monkeypatch):
    for name, target in (("beside_one", f"{__name__}:BesideOne"), ("broken", "pathlib:Path")):
        monkeypatch.setitem(method_entries(), name, EntryPoint(name, target, "hcai.methods"))
    with pytest.raises(InputError, match="must be a subclass"):
        find_method("broken")
    monkeypatch.delitem(method_entries(), "broken")
    assert "beside_one" in hcai("list") and "Whom to train beside" in hcai("list", "beside_one")
    assert checked_method(Job("stopping", "beside_one", StoppingOptions(), Path())).gamma == 1
    hcai("train", "stopping", "--method", "beside_one", *TINY_FLAGS, "--setting", "partner=idle", "--out", "mine")
    assert read_about(Path("mine")).trained_with == ("idle",)
