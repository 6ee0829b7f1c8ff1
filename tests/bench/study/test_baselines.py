"""What a team is compared with: its own AI, enough runs of it, controls for the person, and the scale."""

import json

import pytest
from pytest import approx
from rich.console import Console

from hcai_bench import match, run_study
from hcai_bench.study.planning.from_file import plan_study
from hcai_envs import InputError


@pytest.fixture
def study(tmp_path):
    def write(task, human, ai, *teams, top="", entry=""):
        text = f"{top}\n[[tasks]]\ntask = '{task}'\n{entry}\n"
        for role, arm in [("human", human), ("ai", ai), *(("team", team) for team in teams)]:
            partners, _, more = arm.partition(";")
            names = partners.split()
            text += f"[[arms]]\nrole = '{role}'\nteam = {names}\n{more.strip()}\n"
            text += "options = { seats = 1 }\n" if len(names) == 1 else ""
        (tmp_path / "study.toml").write_text(text)
        return tmp_path / "study.toml"

    return write


SHORT = {"top": "episodes = 1", "entry": "options = { horizon = 200 }"}


def test_a_weak_baseline_makes_no_complementarity(study):
    path = study("kitchen", "proxy proxy", "random random", "proxy heuristic", "proxy random", **SHORT)
    strong, weak = run_study(path).comparisons
    assert (strong.ai.name, weak.ai.name) == ("heuristic + heuristic", "random + random")
    assert strong.result.rho < 1 and strong.result.verdict == "augmentation only"


def test_the_own_ai_is_alone_as_the_study_means_it_or_else_as_it_can(study):
    (setting,) = plan_study(study("kitchen", "heuristic", "idle", "proxy heuristic", "proxy selfplay")).settings
    assert [(arm.name, arm.baseline_of) for arm in setting.arms if arm.baseline_of] == [
        ("heuristic alone", ("proxy + heuristic",)),
        ("selfplay + selfplay", ("proxy + selfplay",)),
    ]


def test_an_ai_that_is_listed_is_not_played_twice(study):
    team = "optimal proxy; options = { advice = 'estimate' }"
    assert len(plan_study(study("stopping", "proxy", "optimal", team, "proxy optimal")).settings[0].arms) == 4


def test_the_own_ai_keeps_its_own_senses(study):
    entry = "options = { reading_noise = [40, 0], length = 4 }"
    (found,) = run_study(study("stopping", "proxy", "optimal", "accept_advice optimal", entry=entry)).comparisons
    assert found.result.arms["ai"].mean == approx(0.655, abs=0.015)  # Gilbert and Mosteller's, with no noise


@pytest.mark.parametrize("seed", range(4))
def test_a_simulated_ai_gets_enough_runs(study, seed):
    keys = {"top": f"episodes = 10\nseed = {seed}", "entry": "options = { length = 4 }"}
    (found,) = run_study(study("stopping", "proxy", "optimal", "proxy optimal", **keys)).comparisons
    assert found.result.arms["ai"].mean == approx(0.655, abs=0.012)


def test_a_study_may_set_the_runs_of_its_ai(study):
    (found,) = run_study(study("stopping", "proxy", "optimal", "proxy optimal", top="ai_runs = 7")).comparisons
    assert found.result.arms["ai"].units == 7


def test_a_person_who_acts_at_random_is_shown_to_add_nothing(hcai, study):
    path = study(
        "kitchen", "random random", "heuristic heuristic", "random heuristic; person = 0", "proxy heuristic", **SHORT
    )
    printed = hcai("bench", path, "--out", "out", "--workers", 1)
    assert "random + heuristic: The simulated person is not shown to add anything over random." in printed
    aimless, person = json.loads((path.parent / "out/results.json").read_text())["results"]
    assert aimless["verdict"] == "augmentation only" and aimless["controls"]["random"]["person_adds"] == 0
    idle = person["controls"]["idle"]
    assert idle["mean"] == approx(match("kitchen", ["idle", "heuristic"], horizon=200).score.mean(), abs=5)
    assert idle["person_adds"] == approx(person["arms"]["team"]["mean"] - idle["mean"]) and idle["ci"][0] > 0


def test_losses_are_shown_as_a_ratio_and_a_study_may_choose_its_scale(hcai, study, tmp_path):
    def found(entry):
        path = study("cyber", "proxy", "selfplay", "proxy selfplay", top="ai_runs = 16", entry=entry)
        return run_study(path).comparisons[0]

    own = found("")
    ai, team = (own.result.arms[role].mean for role in ("ai", "team"))
    assert own.result.rho > 0.9 and own.to_dict()["loss_ratio"] == approx(ai / team)
    printed = hcai("bench", "study.toml", "--out", "out", "--workers", 1)
    assert f"loss ratio {ai / team:.2f}" in printed and "Paired: 16 units" in printed
    assert "Scale: loss prevented" in (tmp_path / "out/plots/rho.svg").read_text()
    assert found("scale = 'loss'").result.rho == approx(ai / team)
    assert found("scale = 'loss'\nzero = -1").result.rho == approx((ai + 1) / (team + 1))
    assert found("zero = -50").result.rho == approx((team + 50) / (ai + 50))
    assert "scale = 'loss'" in found("scale = 'score'").result.undefined


def test_a_study_that_cannot_fit_is_refused_at_once(study):
    path = study("stopping", "proxy", "optimal", "proxy optimal", top="participants = 10000000\nepisodes = 1000000")
    with pytest.raises(InputError, match=r"30,000,000,000,000 episodes.*fewer participants"):
        plan_study(path)


def test_a_verdict_is_never_broken_in_a_narrow_terminal(hcai, study, monkeypatch):
    monkeypatch.setattr("hcai_bench.cli.summary.console", lambda: Console(width=80))
    path = study("stopping", "proxy", "optimal", "accept_advice optimal", top="participants = 56\nepisodes = 40")
    assert "augmentation only" in hcai("bench", path, "--workers", 1)
