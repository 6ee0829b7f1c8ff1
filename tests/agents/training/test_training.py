import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy
import torch
from stable_baselines3 import PPO

from hcai_agents.kitchen.training import even_pairs, odd_pairs
from hcai_agents.policy.network import Policy, read_about
from hcai_agents.training.job import Job
from hcai_agents.training.ppo import export, own_generators
from hcai_agents.training.train import train
from hcai_bench import match
from hcai_envs import InputError, Team, make_batch
from hcai_envs.adapters.sb3 import VecEnv
from hcai_envs.kitchen import CLASSIC_LAYOUTS, KitchenOptions, generate_layouts
from hcai_envs.registry import shipped_folder
from hcai_envs.stopping import StoppingOptions

CRAMPED = shipped_folder("kitchen") / "selfplay-cramped_room"


def weights(folder):
    return (folder / "partner.safetensors").read_bytes()


def test_the_command_trains_a_partner_and_overwrites_nothing(hcai, tmp_path):
    command = "train", "stopping", "--set", "seats=1", "--set", "length=4", "--steps", 150_000, "--out", "mine"
    assert "curve.svg" in hcai(*command)
    played = hcai(
        "match", "stopping", "--team", "mine", "--set", "seats=1", "--set", "length=4", "--episodes", 2000, "--json"
    )
    assert json.loads(played)["mean"] > 0.5
    before = weights(tmp_path / "mine")
    for more, message in (((), "--resume"), (("--seed", 1, "--resume"), "not from this training")):
        with pytest.raises(SystemExit, match=message):
            hcai(*command, *more)
    assert weights(tmp_path / "mine") == before
    assert str(tmp_path) not in (tmp_path / "mine/partner.json").read_text()


def test_an_interrupted_run_leaves_a_partner_and_resumes_to_the_same_end(tmp_path):
    def job(name, seed=0):
        return Job("stopping", "selfplay", StoppingOptions(), tmp_path / name, seed, {"steps": 230_000})

    def press_control_c(activity, done, total):
        if done == 10:
            raise KeyboardInterrupt

    state = torch.get_rng_state()
    with pytest.raises(KeyboardInterrupt):
        train(job("broken"), press_control_c)
    assert 0 < read_about(tmp_path / "broken").steps < 230_000
    assert len(match("stopping", [tmp_path / "broken"] * 2, 5)) == 5
    assert train(job("broken"), resume=True) == train(job("whole"))
    train(job("other", seed=1))
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole") != weights(tmp_path / "other")
    assert torch.equal(torch.get_rng_state(), state)


def test_human_aware_trains_beside_clones_and_checkpoints(tmp_path):
    options = KitchenOptions(horizon=40)
    train(
        Job(
            "kitchen",
            "human_aware",
            options,
            tmp_path / "a",
            settings={"steps": 16_000},
            records=tuple(even_pairs()[:2]),
        )
    )
    about = read_about(tmp_path / "a")
    assert about.observation == "egocentric" and len(about.trained_with) > 3
    assert about.trained_with[0] == "training_proxy" and about.trained_with[1].startswith("clones of")
    assert len(match("kitchen", ["heuristic", tmp_path / "a"], 2, horizon=40)) == 2


def test_a_saved_network_gives_torchs_outputs(tmp_path):
    with own_generators():
        env = VecEnv("kitchen", 50, "self", random_starts=1)
        model = PPO("MlpPolicy", env, policy_kwargs={"activation_fn": torch.nn.ReLU}, seed=0)
        for parameter in model.policy.parameters():
            torch.nn.init.normal_(parameter, std=0.2)
    export(model, read_about(CRAMPED)).save(tmp_path)
    seen = env.reset()
    ours = torch.log_softmax(torch.from_numpy(Policy.load(tmp_path).logits(seen)), dim=1)
    assert torch.allclose(ours, model.policy.get_distribution(torch.from_numpy(seen)).distribution.logits, atol=1e-4)


def test_shipped_partners_play_and_training_explains_itself_without_torch():
    code = """
import sys
from contextlib import suppress
sys.modules["stable_baselines3"] = None
from hcai_bench import match
from hcai_bench.cli import main
print(match("kitchen", ["human_aware", "proxy"], 4).score.mean())
for name in ([], ["clone"], ["selfplay"]):
    sys.argv = ["hcai", "list", *name]
    with suppress(SystemExit):
        main()
assert "torch" not in sys.modules
sys.argv = ["hcai", "train", "kitchen", "--out", "never"]
main()
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert float(done.stdout.splitlines()[0]) > 100 and done.returncode == 1
    assert all(words in done.stdout for words in ("projection", "gae_lambda", "0.995", "n_steps=30"))
    assert done.stderr.startswith("Error: ") and 'pip install ".[train]"' in done.stderr


def edit(folder, **changes):
    about = json.loads((folder / "partner.json").read_text())
    (folder / "partner.json").write_text(json.dumps(about | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "partner.safetensors").write_bytes(weights(folder)[:-8]), "safetensors: .*cut short"),
        (lambda folder: (folder / "partner.json").write_text('{"format": "hc'), "partner.json: .*cut short"),
        (lambda folder: (folder / "partner.json").write_text("[]"), "not a partner"),
        (lambda folder: edit(folder, version=3), "Upgrade"),
        (lambda folder: edit(folder, rules_version=0), "version 0 of the rules"),
        (lambda folder: edit(folder, task="cyber"), "task cyber"),
        (lambda folder: edit(folder, features=["x"]), "do not fit"),
        (lambda folder: edit(folder, actions=[0, 1, 2, 3, 4, 99]), "actions that this game lacks"),
    ],
)
def test_a_damaged_or_foreign_partner_is_refused(tmp_path, damage, message):
    damage(folder := shutil.copytree(CRAMPED, tmp_path / "copy"))
    with pytest.raises(InputError, match=message):
        match("kitchen", [folder, "idle"], 1)


def test_foreign_weights_in_a_clones_folder_are_refused(tmp_path):
    folder = shutil.copytree(shipped_folder("kitchen") / "clone-cramped_room", tmp_path / "copy")
    safetensors.numpy.save_file({"other": np.ones(2)}, folder / "partner.safetensors")
    with pytest.raises(InputError, match="do not fit"):
        Policy.load(folder)


def test_a_partner_trained_on_given_sequences_plays_them(tmp_path):
    options = {"seats": 1, "sequences": [[10, 90, 20], [80, 30, 40]]}
    train(Job("stopping", "selfplay", StoppingOptions(**options), tmp_path / "mine", settings={"steps": 1}))
    assert len(match("stopping", [tmp_path / "mine"], 2, **options)) == 2


def test_a_foreign_zip_is_refused(tmp_path):
    (tmp_path / "model.zip").write_text("not a model")
    with pytest.raises(InputError, match=r"model\.zip: It is cut short"):
        match("kitchen", [str(tmp_path / "model.zip"), "idle"], 1)


def test_another_layout_is_refused_with_the_command_that_trains_one(tmp_path):
    with pytest.raises(InputError, match="trained for another layout"):
        match("kitchen", [CRAMPED, "idle"], 1, layout="coordination_ring")
    (tmp_path / "mine.layout").write_text('{"grid": ["XPXDX", "O1 2S", "XXXXX"]}')
    for name, advice in (
        ("mep", r"hcai train kitchen --method mep --set layout=mine\.layout --out"),
        ("selfplay:seed=1", "seeds that ship for this game are: 0.*--seed 1"),
        ("clone", "Use proxy"),
    ):
        with pytest.raises(InputError, match=advice):
            match("kitchen", [name, "idle"], 1, layout=tmp_path / "mine.layout")


def test_a_specialist_is_used_where_one_ships():
    def plays(name, **options):
        return Team(make_batch("kitchen", 1, **options), [name, "idle"]).partners[0].policy.about

    for name in ("selfplay", "human_aware"):
        assert not plays(name).general_seats
        assert plays(f"{name}:general=true").general_seats and plays(name, cooking="manual").general_seats
    assert plays("selfplay:seed=2").seed == 2


def test_no_partner_trained_beside_the_people_whom_proxy_imitates():
    odd, even = ({holder.name for game in half() for holder in game.start.holders} for half in (odd_pairs, even_pairs))
    assert not odd & even
    for layout in CLASSIC_LAYOUTS:
        assert set(read_about(shipped_folder("kitchen") / f"clone-{layout}").people) <= odd
    met = {path.parent.name: read_about(path.parent).trained_on for path in shipped_folder("kitchen").glob("*/*.json")}
    assert all(set(people) == (even if name.startswith("human_aware") else set()) for name, people in met.items())
    for task in ("cyber", "stopping"):
        assert not any("proxy" in name for name in read_about(shipped_folder(task) / "human_aware-team").trained_with)


def test_the_shipped_partners_are_small():
    files = [path for task in ("kitchen", "cyber", "stopping") for path in shipped_folder(task).glob("*/partner.*")]
    assert len(files) == 2 * 77 and sum(path.stat().st_size for path in files) < 15e6


def mean_score(first, second, episodes, **options):
    teams = dict.fromkeys([(first, second), (second, first)])
    return np.mean([match("kitchen", team, episodes, seed=77, **options).score for team in teams])


@pytest.mark.parametrize(("layout", "best_known"), list(zip(CLASSIC_LAYOUTS, (260, 500, 360, 340, 280), strict=True)))
def test_the_shipped_cooks_reach_their_scores(layout, best_known):
    assert mean_score("selfplay", "selfplay", 64, layout=layout) >= 0.94 * best_known
    aware, scripted = (mean_score(name, "proxy", 192, layout=layout) for name in ("human_aware", "heuristic"))
    assert aware > (0.98 if layout == "forced_coordination" else 1) * scripted  # there, the person sets the pace


def test_the_general_cooks_play_kitchens_that_they_never_saw():
    def total(kitchens, *team):
        return sum(
            match("kitchen", team, 16, 2019, **options).score.mean() for options in generate_layouts(kitchens, 2019)
        )

    assert total(100, "selfplay", "selfplay") >= 0.95 * total(100, "heuristic", "heuristic")
    assert total(10, "human_aware", "proxy") >= 0.9 * total(10, "heuristic", "proxy")


def test_a_clone_interrupted_in_its_tuning_is_usable(tmp_path):
    def press_control_c(activity, done, total):
        if activity.startswith("Tuning"):
            raise KeyboardInterrupt

    games = tuple(game for game in odd_pairs() if game.start.options["layout"]["name"] == "cramped_room")[:2]
    with pytest.raises(KeyboardInterrupt):
        train(
            Job("kitchen", "clone", KitchenOptions(), tmp_path, settings={"steps": 10_000}, records=games),
            press_control_c,
        )
    assert len(match("kitchen", [tmp_path, "idle"], 2)) == 2
