"""Studies with no person."""

import json

import pytest
from scipy import stats

from hcai_bench import run_study
from hcai_bench.study.planning.from_file import plan_study
from hcai_envs import InputError

STUDY = """
source = "A paper"
ai_runs = 200
episodes = 1
total = true
arms = [{ role = "ai", team = ["heuristic"] }, { role = "ai", team = ["idle"] }]

[[tasks]]
task = "cage2"
name = "short"
options = { horizon = 8 }
leaders = { "<first>" = -0.25, second = -3 }

[[tasks]]
task = "cage2"
name = "long"
options = { horizon = 9 }
leaders = { "<first>" = -0.5 }
"""


@pytest.fixture
def study(tmp_path):
    def write(*edits):
        text = STUDY
        for old, new in edits:
            text = text.replace(old, new)
        (tmp_path / "study.toml").write_text(text)
        return tmp_path / "study.toml"

    return write


def standings(result):
    return {one.name: one for one in result.leaderboard.standings}


def test_a_total_is_the_sum_of_means_and_its_interval_allows_for_shared_seeds(study):
    result = run_study(study())
    found, runs = standings(result), result.scores.query("arm == 'heuristic'")
    sums = runs.groupby("unit").score.sum()
    assert found["heuristic"].means == pytest.approx(dict(runs.groupby("setting").score.mean()))
    assert found["heuristic"].total.score == pytest.approx(sums.mean())
    reach = stats.t.ppf(0.975, 199) * stats.sem(sums)
    assert found["heuristic"].total.ci == pytest.approx((sums.mean() - reach, sums.mean() + reach), abs=0.1 * reach)
    assert found["<first>"].total.score == -0.75 and found["second"].total is None
    assert not result.comparisons and "heuristic" in repr(result)


def test_totals_are_only_given_where_they_mean_something(study):
    assert not any(one.total for one in standings(run_study(study(("total = true", "")))).values())
    uneven = run_study(study(("ai_runs = 200", ""), ('name = "long"', 'name = "long"\nparticipants = 5')))
    assert standings(uneven)["idle"].total.ci is None
    assert list(standings(run_study(study(), options={"green": True}))) == ["heuristic", "idle"]


def test_the_terminal_the_report_and_the_json_show_it(study, hcai, tmp_path):
    said = hcai("bench", study(), "--out", "out", "--workers", 1)
    for words in ("<first>*", "A paper", "-0.75, by <first>", "no rho"):
        assert words in said
    report = (tmp_path / "out/report.html").read_text()
    assert "&lt;first&gt;" in report and "<first>" not in report and "<td>-0.75" in report
    stored = json.loads((tmp_path / "out/results.json").read_text())
    assert [one["published"] for one in stored["leaderboard"]] == [False, False, True, True]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (('role = "ai", team = ["idle"]', 'role = "human", team = ["idle"]'), "rho needs one arm"),
        (("arms = ", "# "), "rho needs one arm"),
        (("options = { horizon = 9 }", "sweep = { horizon = [9, 10] }"), "without a sweep"),
        (("-0.5", "nan"), "finite"),
    ],
)
def test_mistakes(study, edit, message):
    with pytest.raises(InputError, match=message):
        plan_study(study(edit))


def test_a_total_needs_something_to_add(tmp_path):
    (tmp_path / "study.toml").write_text('total = true\ninclude = ["kitchen"]')
    with pytest.raises(InputError, match="total adds up"):
        plan_study(tmp_path / "study.toml")
