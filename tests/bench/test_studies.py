import json

import numpy as np
import pandas as pd
import pytest

from hcai_bench import match, run_study
from hcai_bench.plan import plan_study
from hcai_envs import InputError

STUDY = """
participants = 6
episodes = 2

[[tasks]]
task = "kitchen"
options = { horizon = 120 }

[[arms]]
role = "human"
team = ["proxy", "proxy"]

[[arms]]
role = "ai"
team = ["heuristic", "heuristic"]

[[arms]]
role = "team"
team = ["proxy", "heuristic"]
"""


@pytest.fixture
def study(tmp_path):
    def write(*edits, extra=""):
        text = STUDY + extra
        for old, new in edits:
            text = text.replace(old, new)
        (tmp_path / "study.toml").write_text(text)
        return tmp_path / "study.toml"

    return write


def test_the_default_study_sets_recorded_people_beside_simulated_teams(hcai, tmp_path):
    output = json.loads(hcai("bench", "kitchens", "--json"))
    people = [result["arms"]["human"] for result in output["results"][::2]]
    assert [arm["mean"] for arm in people] == pytest.approx([118.4, 175.8, 102.2, 112.9, 81.5], abs=0.05)
    assert [arm["units"] for arm in people] == [16, 17, 16, 12, 15]
    for result in output["results"]:
        means = {role: arm["mean"] for role, arm in result["arms"].items()}
        assert result["rho"] == pytest.approx(means["team"] / max(means["human"], means["ai"]))
        assert result["ci"][0] < result["rho"] < result["ci"][1]
        assert result["human_seat"] == {"human": "recorded", "team": "simulated"}
    report = tmp_path / output["report"]
    assert report.read_text().count("data:image/png") == 5
    assert "://" not in report.read_text()
    assert set(pd.read_parquet(report.with_name("scores.parquet")).human_seat) == {"recorded", "simulated", "none"}


def test_the_seed_decides_the_result(study):
    first, again = run_study(study()), run_study(study())
    other = run_study(study(("episodes = 2", "episodes = 2\nseed = 1")))
    assert first.scores.equals(again.scores) and not first.scores.equals(other.scores)


def test_copies_of_a_fitted_person_are_one_unit(study):
    units = [
        run_study(study(("participants = 6", f"participants = {count}"))).comparisons[0].result.arms["team"].units
        for count in (6, 100, 200)
    ]
    assert units[0] == 6 and units[1] == units[2] < 100


def test_the_best_ai_is_chosen_on_other_seeds_than_it_is_reported_on(study):
    alone = run_study(study()).comparisons[0]
    chosen = run_study(study(extra='[[arms]]\nrole = "ai"\nteam = ["random", "random"]')).comparisons[0]
    assert chosen.ai.name == "heuristic + heuristic" and chosen.result == alone.result
    # Between two equal teams, the choice must sometimes fall on the one that is then reported lower.
    rivals = '[[arms]]\nrole = "ai"\nteam = ["random", "heuristic"]\n'
    picked_higher = set()
    for seed in range(12):
        edits = (
            ('["heuristic", "heuristic"]', '["heuristic", "random"]'),
            ("episodes = 2", f"episodes = 1\nseed = {seed}"),
        )
        result = run_study(study(*edits, extra=rivals))
        means = result.scores[result.scores.role == "ai"].groupby("arm").score.mean()
        picked_higher.add(means[result.comparisons[0].ai.name] == means.max())
    assert picked_higher == {True, False}


def test_the_person_follows_a_change_of_seats(study):
    scores = run_study(study(extra="both_seats = true")).scores
    assert scores.person_seat.value_counts().to_dict() == {0: 12, 1: 12}


def test_alone_may_mean_one(study):
    edits = [(f'["{name}", "{name}"]', '["heuristic"]\noptions = { seats = 1 }') for name in ("proxy", "heuristic")]
    edits.append(('role = "ai"', 'role = "ai"\nname = "AI"'))
    assert run_study(study(*edits)).comparisons[0].result.alone == "one"


def test_a_layout_is_found_beside_the_study(study, tmp_path):
    (tmp_path / "mine.layout").write_text('{"grid": ["XPXDX", "O1 2S", "X   X", "XXXXX"]}')
    plan = plan_study(study(("horizon = 120", 'layout = "mine.layout"'), ("proxy", "person")), live=True)
    assert plan.settings[0].options.layout.name == "mine"


RECORDED = 'team = ["proxy", "proxy"]', 'records = ["people-2019"]'


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ([("participants", "participant")], "Did you mean 'participants'"),
        ([("participants = 6", "participants = 1")], "participants: .* 2"),
        ([("participants = 6", "participants 6")], "not valid TOML.*line 2"),
        ([("horizon", "horizons")], r"tasks\[0\]: .*Did you mean 'horizon'"),
        ([('"ai"', '"AI"')], r"arms\[1\].role: .*Did you mean 'ai'"),
        ([('role = "ai"', 'role = "human"')], "found 2 human, 0 ai"),
        ([('["proxy", "heuristic"]', '["proxy", "heuristik"]')], "Did you mean 'heuristic'"),
        ([('["proxy", "heuristic"]', '["idle", "heuristic"]')], "needs a person"),
        ([('["heuristic", "heuristic"]', '["heuristic", "proxy"]')], "not AI alone"),
        ([RECORDED], "1204 rounds and the horizon is 120"),
        ([RECORDED, ("horizon = 120", 'cooking = "manual"')], "differs in cooking"),
        ([RECORDED, ("horizon = 120", 'layout = "counter_circuit_o_1order"')], "differs in start_cells"),
        ([RECORDED, ("people-2019", "people")], "Did you mean 'people-2019'"),
    ],
)
def test_mistakes_are_refused_before_any_work(study, edits, message):
    with pytest.raises(InputError, match=message):
        plan_study(study(*edits))


def test_names_stay_text(hcai, study, tmp_path):
    name = "<script>[bold]$\\frac$"
    printed = hcai("bench", study(('task = "kitchen"', f"task = 'kitchen'\nname = '{name}'")), "--out", "out")
    assert name in printed and "(simulated)" in printed
    assert "<script>" not in (tmp_path / "out/report.html").read_text()


def test_only_the_same_study_writes_over_results(hcai, study, tmp_path):
    for _ in range(2):
        hcai("bench", study(), "--out", "out")
    before = (tmp_path / "out/results.json").read_text()
    with pytest.raises(SystemExit, match="another study's results"):
        hcai("bench", study(("episodes = 2", "episodes = 3")), "--out", "out")
    assert (tmp_path / "out/results.json").read_text() == before


def test_match_prints_the_mean_and_sd(hcai):
    arguments = "match", "kitchen", "--team", "proxy,random", "--episodes", 30, "--seed", 4, "--set", "horizon=150"
    scores = match("kitchen", ["proxy", "random"], episodes=30, seed=4, horizon=150).score
    output = json.loads(hcai(*arguments, "--json"))
    assert (output["mean"], output["sd"]) == pytest.approx((np.mean(scores), np.std(scores, ddof=1)))
    assert "proxy (simulated person) + random" in hcai(*arguments)


def test_list_names_everything(hcai):
    printed = hcai("list")
    assert all(name in printed for name in ("kitchen", "cooking", "forced_coordination", "heuristic", "people-2019"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("match kitchen --team random", "2 seat"),
        ("match kitchen --team random,random --set horizon", "KEY=VALUE"),
        ("match kitchen --team random,random --episodes 0", "--episodes"),
        ("match kitchen --team random,random --seed -1", "seed"),
        ("bench kitchen", "Did you mean 'kitchens'"),
        ("bench absent.toml", "No such file"),
    ],
)
def test_commands_fail_with_a_message(hcai, arguments, message):
    with pytest.raises(SystemExit, match=f"^Error: .*{message}"):
        hcai(*arguments.split())
