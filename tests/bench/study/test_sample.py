"""Every command takes the same people, and refuses the same records."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

from hcai_bench.stopping.choices import read_choices
from hcai_bench.study.participants.reader import RecordReader
from hcai_bench.study.planning.from_file import plan_study
from support.bot import usual_answer
from support.studies import IN_AN_ARM, quitting, record_of


def scored_by(hcai, *options):
    output = json.loads(hcai("score", "out", "--json", *options))
    scores = pd.read_parquet(Path(output["report"]).with_name("scores.parquet"))
    return scores[scores.human_seat == "live"], output


def exported_by(hcai, *options):
    Path("all.csv").unlink(missing_ok=True)
    hcai("export", "out", "--out", "all.csv", *options)
    return pd.read_csv("all.csv").query("kind == 'episode' and scored == True")


def test_one_rule_decides_who_is_scored(hcai, write, sit):
    for name in ("a", "b", "pilot"):
        sit(name)
    sit("careless", answer=lambda question: "red" if question.name == "check" else usual_answer(question))
    sit("left", watch=quitting("question"))
    assert any(episode.score is not None and not episode.practice for episode in record_of("left").episodes)
    write(edit=("step_ms = 1", 'step_ms = 1\nexclude.ids = ["pilot"]'))
    sit("z")  # only this record's copy of the study has the exclusion
    scores, output = scored_by(hcai)
    exported = exported_by(hcai)
    assert sorted(zip(exported.participant, exported.arm, exported.score, strict=True)) == sorted(
        zip(scores.unit, scores.arm, scores.score, strict=True)
    )
    Path("arm.toml").write_text(IN_AN_ARM)
    assert (
        set(scores.unit)
        == set(plan_study("arm.toml").settings[0].arms[0].recorded.unit)
        == set(read_choices(Path("out")).participant)
        == {episode.unit for episode in RecordReader(Path()).episodes(["out"], "stopping")}
        == {"a", "b", "z"}
    )
    reasons = pd.read_csv("all.csv").query("excluded").groupby("participant").why_excluded.first()
    assert dict(reasons) == {"careless": "by an attention check", "left": "for not finishing", "pilot": "by id"}
    assert "person: assigned 6, scored 3, who did not finish 1" in " ".join(output["caveats"])

    write(edit=("step_ms = 1", 'step_ms = 1\nexclude = { ids = ["A"], dropouts = false }'))
    scores, exported = scored_by(hcai, "--study", "study.toml")[0], exported_by(hcai, "--study", "study.toml")
    assert set(scores.unit) == set(exported.participant) == {"b", "left", "pilot", "z"}


@pytest.mark.parametrize("stored", [True, False], ids=["assignment stored", "release 0.1.0"])
def test_a_dropout_counts_in_the_arm_that_they_were_assigned(hcai, write, sit, stored):
    write(edit=('arms = "within"', ""))
    for name in "abcd":
        sit(name)
    sit("practised", watch=quitting("turn"))
    sit("at_once", watch=quitting("explain"))
    (arm,) = {episode.start.label.arm for episode in record_of("practised").episodes}
    (other,) = {"person", "person + heuristic"} - {arm}
    for path in () if stored else Path("out").glob("*.jsonl"):
        path.write_text(re.sub(r',"assigned":.*"nonce":"\w+"', "", path.read_text()))
    arms = scored_by(hcai)[1]["attendance"]["arms"]
    assert {one["arm"]: (one["assigned"], one["scored"], one["who_did_not_finish"]) for one in arms} == (
        {arm: (3, 2, 1), other: (3, 2, 1)} if stored else {arm: (3, 2, 1), other: (2, 2, 0), "unknown": (1, 0, 1)}
    )


def test_a_damaged_record_is_refused_by_every_command(hcai, sit):
    sit("a")
    sit("b")
    Path("arm.toml").write_text(IN_AN_ARM)
    path = Path("out/participant-b.jsonl")
    lines = path.read_text().splitlines(keepends=True)
    start = max(number for number, line in enumerate(lines) if line.startswith('{"start"'))
    end = max(number for number, line in enumerate(lines) if line.startswith('{"score"'))
    ending = json.loads(lines[end])
    for damaged in (
        [*lines[:end], json.dumps(ending | {"score": 1 - ending["score"]}) + "\n", *lines[end + 1 :]],
        [*lines[:end], json.dumps(ending | {"rounds": 9}) + "\n", *lines[end + 1 :]],
        lines[: end - 1] + lines[end:],
        lines[:start] + lines[end + 1 :],
        lines[: end + 1] + lines[start:],
    ):
        path.write_text("".join(damaged))
        for command in ("score out", "export out --out all.csv", "bench arm.toml", "fit stopping out"):
            with pytest.raises(SystemExit, match=r"participant-b\.jsonl.*damaged"):
                hcai(*command.split())
    assert not Path("all.csv").exists()


def test_the_ai_that_people_met_is_a_baseline(hcai, write, sit):
    write(partner="optimal", edit=('team = ["heuristic"]', 'team = ["random"]'))
    sit("a")
    sit("b")
    assert scored_by(hcai)[1]["results"][0]["arm_names"]["ai"].startswith("optimal")


def test_an_exclusion_outlives_the_only_record_that_held_it(hcai, write, sit):
    for name in ("a", "b", "pilot"):
        sit(name)
    write(edit=("step_ms = 1", 'step_ms = 1\nexclude.ids = ["pilot"]'))
    sit("z")
    hcai("session", "study.toml", "--out", "out", "--withdraw", "z")
    assert set(exported_by(hcai).participant) == {"a", "b"}
