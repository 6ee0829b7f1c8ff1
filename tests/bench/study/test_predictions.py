"""Simulated results are worded as predictions, carry their checks, and stand beside real ones."""

import json
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

from hcai_bench import match, run_study
from hcai_bench.advice.datasets import cards_table
from hcai_bench.study.file import find_study, parse_study
from hcai_bench.study.planning.from_file import plan_study
from hcai_envs import InputError, Partner, Team, make_batch
from hcai_envs.registry import make_partner, partner_entries, task_names

STUDY = """
participants = 40
episodes = 1

[[tasks]]
task = "advice"
ENTRY

[[arms]]
role = "team"
team = ["person", "heuristic"]
"""
ROLES = ("human", "person"), ("ai", "optimal")


@pytest.fixture
def study(tmp_path):
    def write(entry="", more=""):
        (tmp_path / "study.toml").write_text(STUDY.replace("ENTRY", entry) + more)
        return tmp_path / "study.toml"

    return write


def test_one_team_arm_holds_all_three_paired(study):
    result = run_study(study())
    (found,), team = result.comparisons, result.scores.query("role == 'team'")
    means = [found.result.arms[role].mean for role in ("human", "ai", "team")]
    assert means == approx([team.first_alone.mean(), team.advice_alone.mean(), team.score.mean()])
    assert found.result.versus_human.paired_units == found.result.versus_ai.paired_units == 40
    assert means[1] == approx(match("advice", ["heuristic"], seats=1).score.mean())


def test_each_team_has_its_own_baselines_unless_people_alone_are_listed(study):
    weak = '[[arms]]\nrole = "team"\nname = "weak"\nteam = ["person", "heuristic"]\noptions = { ai_cards = 3 }\n'
    usual, weaker = run_study(study(more=weak)).comparisons
    assert weaker.result.arms["ai"].mean < usual.result.arms["ai"].mean - 0.01
    alone = '[[arms]]\nrole = "human"\nname = "apart"\nteam = ["person"]\noptions = { seats = 1 }'
    assert {one.human.name for one in run_study(study(more=weak + alone)).comparisons} == {"apart"}


def test_without_a_first_answer_people_alone_must_be_listed(study):
    with pytest.raises(InputError, match='one arm with role "human"'):
        plan_study(study('options = { order = "advice_first" }'), live=True)


def test_the_check_and_the_real_rho_are_in_the_terminal_the_json_and_the_report(hcai, study):
    printed = " ".join(hcai("bench", study("real = { rho = 0.971 }"), "--out", "out", "--workers", 1).split())
    (result,) = json.loads(Path("out/results.json").read_text())["results"]
    (check,), report = result["checks"], Path("out/report.html").read_text().replace("&#39;", "'")
    assert result["predicted"] and result["real"]["rho"] == 0.971 and "Predicted" in result["explanation"]
    for text in (printed, report):
        assert check in text and "real: 0.971" in text and "Predicted" in text


def test_the_shipped_summaries_are_those_of_the_real_rows(study, shared, tmp_path):
    cards_table(pd.read_csv(shared / "data/cards/trials.csv.gz")).to_csv(tmp_path / "rows.csv", index=False)
    stored = [entry.real for entry in parse_study(find_study("advice").read_text()).tasks if entry.real]
    assert len(stored) == 4
    for summary in stored:
        (setting,) = plan_study(study(f'real = {{ data = "rows.csv", condition = "{summary.condition}" }}')).settings
        assert (setting.real.rho, *setting.real.ci) == approx((summary.rho, *summary.ci), abs=0.0015)
        assert setting.real.people == summary.people


def test_a_data_set_that_is_not_fetched_needs_a_summary(study):
    with pytest.raises(InputError, match="hcai data cards"):
        plan_study(study('real = { data = "cards" }'))
    assert plan_study(study('real = { data = "cards", rho = 0.9 }')).settings[0].real.data is None


def test_a_swept_number_gets_a_curve(hcai, study):
    hcai("bench", study("sweep = { ai_cards = [3, 9, 21] }"), "--out", "out", "--workers", 1)
    assert "ai_cards" in Path("out/plots/sweep-1.svg").read_text()


def test_a_rehearsed_person_heeds_advice_on_stopping(tmp_path):
    (tmp_path / "cats.toml").write_text(
        STUDY.replace("ENTRY", "")
        .replace("advice", "stopping")
        .replace("heuristic", "optimal")
        .replace("= 1\n", "= 50\n")
        + "".join(f'[[arms]]\nrole = "{r}"\nteam = ["{p}"]\noptions = {{ seats = 1 }}\n' for r, p in ROLES)
    )
    (found,) = run_study(tmp_path / "cats.toml").comparisons
    assert found.result.versus_human.difference_ci[0] > 0 and "borrow" in " ".join(found.team.checks)


@pytest.mark.parametrize("task", task_names())
def test_every_shipped_model_of_people_carries_its_check(task):
    people = [name for name in partner_entries(task) if make_partner(task, name).simulates_person]
    for name in people:
        (check,) = Team(make_batch(task, 1), [name, None]).checks
        assert not check.startswith("Nobody has checked the simulated person"), name


def test_a_model_without_a_check_is_said_to_have_none():
    class Guess(Partner):
        simulates_person = True

        def act(self, turn):
            return [0]

    assert Team(make_batch("stopping", 1), [Guess(), None]).checks == [
        "Nobody has checked the simulated person Guess against real people."
    ]


def test_an_ai_that_stands_in_for_the_person_is_said_to_be_unchecked(study):
    plan = plan_study(study(more='[[arms]]\nrole = "team"\nteam = ["random", "heuristic"]\nperson = 0'))
    assert "Nobody has checked the simulated person random against real people." in plan.caveats


def test_a_lone_player_in_a_game_for_two_is_told_the_option(study):
    with pytest.raises(InputError, match="seats = 1"):
        plan_study(study(more='[[arms]]\nrole = "human"\nteam = ["person"]'))
