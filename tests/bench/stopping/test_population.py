"""A folder of fits as a simulated population."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from hcai_bench import match, run_study
from hcai_bench.study.planning.from_file import plan_study
from hcai_bench.study.running.versions import Version
from hcai_envs import InputError
from support.paths import DATA

RELEASED = DATA / "released/c5a1438"
STUDY = """participants = 60
episodes = 2
ai_runs = 200
[[tasks]]
task = "stopping"
options = {{ length = 4 }}
arms = [
  {{ role = "human", team = ["{alone}"], options = {{ seats = 1 }} }},
  {{ role = "ai", team = ["optimal"], options = {{ seats = 1 }} }},
  {{ role = "team", team = ["{in_team}", "optimal"] }},
]
"""


@pytest.fixture
def fits(hcai):
    """The released fits of three people, for 4 neutral cats."""
    return shutil.copytree(RELEASED / "cats-fits", Path("lab/fits"))


def study(alone="fits", in_team="fits"):
    Path("lab/study.toml").write_text(STUDY.format(alone=alone, in_team=in_team))
    return "lab/study.toml"


def units(result):
    scores = result.scores
    return [set(scores.unit[scores.role == role]) for role in ("human", "team")]


def edit(folder, change):
    content = json.loads((folder / "fits.json").read_text())
    change(content)
    (folder / "fits.json").write_text(json.dumps(content))


def test_released_fits_play_as_simulated_people_and_carry_their_check(hcai, fits):
    for name in ("lab/fits", "lab/fits/fits.json", "pool_advice:person=lab/fits"):
        said = hcai("match", "stopping", "--team", f"{name},optimal", "--set", "length=4")
        assert f"{name} (simulated person)" in said
        assert "bfo was fitted to 3 people, who played 30 problems" in said
        assert "20.0% of held-out choices (optimal 26.7%)" in said


def test_a_game_that_nobody_played_is_refused(fits):
    with pytest.raises(InputError, match=r"not fitted for 8 neutral cats\. Set length=4 and distribution=neutral"):
        match("stopping", [fits, "optimal"])
    with pytest.raises(InputError, match="It plays stopping, not kitchen"):
        match("kitchen", [fits, "idle"])


@pytest.mark.parametrize("models", [(), ("bfo", "wobbly"), ("ibl",)])
def test_the_first_model_plays_the_people_of_each_condition(hcai, models):
    rows = [("ann", 2, 1), ("bo", 3, 1), ("cy", 3, 3)] * 20
    table = pd.DataFrame(rows, columns=["participant", "length", "choice"])
    table = table.assign(distribution="neutral", value1=50, value2=60, value3=table.length.map({3: 70}))
    table.to_csv("choices.csv", index=False)
    arguments = [word for name in models for word in ("--model", name)]
    result = json.loads(hcai("fit", "stopping", "choices.csv", "--out", "mine", "--json", *arguments))
    assert [row["model"] for row in result["comparison"]] == [
        *(models or ("wobbly", "bfo", "ibl")),
        "optimal",
        "chance",
    ]
    said = hcai("match", "stopping", "--team", "mine", "--set", "seats=1", "--set", "length=3")
    assert f"The model {models[0] if models else 'wobbly'} was fitted" in said and result["check"] in said
    wins = match("stopping", ["mine"], 400, seats=1, sequences=[[50, 60, 70]]).groupby("person_0").score.mean()
    assert wins.index.tolist() == [1, 2]
    assert models == ("ibl",) or wins.tolist() == pytest.approx([0, 1], abs=0.15)


def test_edges_are_marked_in_the_terminal_and_the_json(hcai):
    shutil.copytree(RELEASED / "cats", "cats")
    said = hcai("fit", "stopping", "cats", "--out", "mine")
    content = json.loads(Path("mine/fits.json").read_text())
    assert "0.10*" in said and "0.25*" not in said
    assert "ibl's decay is on the edge of its range in 3 of 3 fits: 3 at the lowest value (0.1)." in said
    assert content["ibl"][0]["on_edge"] == ["decay", "mismatch_penalty", "first_utility"]
    assert [row["on_edge"] for row in content["bfo"]] == [[]] * 3
    released = json.loads((RELEASED / "cats-fits/fits.json").read_text())
    for name in ("ibl", "bfo", "summary"):
        for before, now in zip(released[name], content[name], strict=True):
            assert {key: now[key] for key in before} == pytest.approx(before, abs=1e-3)


def test_copies_are_one_unit_and_only_one_population_is_paired(fits):
    shutil.copytree(fits, "lab/copy")
    result = run_study(study(in_team="pool_advice:person=copy"))  # beside the study, not in the folder at hand
    alone, in_team = units(result)
    assert alone == in_team and len(alone) == 3
    assert not any("p01" in unit for unit in alone)  # so that a report keeps no id past a withdrawal
    assert any("The people of copy are simulated" in caveat for caveat in result.plan.caveats)
    edit(Path("lab/copy"), lambda content: content["bfo"][0].update(beta=1))
    for other in ("proxy", "copy"):
        alone, in_team = units(run_study(study(in_team=other)))
        assert alone.isdisjoint(in_team)


@pytest.mark.parametrize("form", ["{}", "{}/fits.json", "pool_advice:person={}"])
def test_fits_count_in_the_version_and_the_fingerprint(fits, form):
    name = form.format(fits.resolve())

    def marks():
        return plan_study(study("proxy", name)).fingerprint(), Version.of("stopping", (name,)).digest

    before = marks()
    assert marks() == before
    edit(fits, lambda content: content["bfo"][0].update(beta=1))
    assert set(marks()).isdisjoint(before)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda content: content.update(version=2), "version"),
        (lambda content: content.update(task="chess"), "Unknown task with models"),
        (lambda content: content.update(plays="best"), "Unknown stopping model"),
        (lambda content: content.update(bfo=[]), "bfo: List should have at least 1"),
        (lambda content: content.pop("summary"), "summary is missing"),
        (lambda content: content["bfo"][1].update(alpha=7), r"bfo\[1\].alpha"),
        (lambda content: content["bfo"][1].update(beta=None), r"bfo\[1\].beta"),
        (lambda content: content["bfo"][1].update(length=[4]), r"bfo\[1\].length"),
        (lambda content: content["bfo"][1].update(participant="p01"), "exactly one row for each person"),
        (lambda content: content.update(people=[content["bfo"][0] | {"length": 5}]), "exactly one row"),
    ],
)
def test_damaged_fits_are_refused(fits, change, message):
    edit(fits, change)
    with pytest.raises(InputError, match=f"fit the choices again: .*{message}"):
        match("stopping", [fits], seats=1, length=4)


def test_a_file_that_is_cut_short_is_refused(fits):
    (fits / "fits.json").write_text('{"format": "hcai-fits"')
    with pytest.raises(InputError, match="Invalid JSON"):
        match("stopping", [fits], seats=1, length=4)
