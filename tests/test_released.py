"""What users stored with a released version still opens, and gives what tests/data/released/README.md says."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hcai_agents.ibl import IBL
from hcai_bench import match
from hcai_envs.records import read_record
from support.bot import Bot
from support.paths import DATA
from support.stored import files_naming

RELEASED = DATA / "released/c5a1438"


@pytest.fixture(autouse=True)
def copy(hcai, tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.name not in (".lock", "study.json")}


def join(hcai, name):
    with Bot():
        assert "Finished" in hcai("session", "cats.toml", "--participant", name, "--out", "cats")


def test_the_copy_is_whole(shared):
    def files(folder):
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    assert files(RELEASED) == files(shared / "released" / RELEASED.name)


@pytest.mark.parametrize("options", [[], ["--study", "cats.toml"]])
def test_the_session_gives_its_means(hcai, options):
    assert [len(read_record(path)) for path in Path("cats").glob("*.jsonl")] == [22, 22, 22]
    output = json.loads(hcai("score", "cats", "--json", *options))
    arms = output["results"][0]["arms"]
    assert (arms["human"]["mean"], arms["team"]["mean"]) == pytest.approx((4 / 30, 0.2))
    assert (output["attendance"]["scored"], output["attendance"]["withdrawn"]) == (3, 1)
    hcai("export", "cats", "--out", "cats.csv", *options)
    means = pd.read_csv("cats.csv").query("kind == 'episode' and scored == True").groupby("arm").score.mean()
    assert dict(means) == pytest.approx({"person": 4 / 30, "person + optimal": 0.2})


def test_a_new_participant_can_join_and_the_old_report_is_kept(hcai):
    join(hcai, "p05")
    assert len(read_record("cats/participant-p05.jsonl")) == 22
    assert "Moved earlier results to cats-report/earlier-1" in hcai("score", "cats", "--out", "cats-report")
    assert json.loads(Path("cats-report/results.json").read_text())["attendance"]["scored"] == 4
    assert contents("cats-report/earlier-1") == contents(RELEASED / "cats-report")


def test_an_unfinished_session_resumes_with_a_fresh_game(hcai):
    path = Path("cats/participant-p01.jsonl")
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:13]))
    *_, broken = read_record(path)
    join(hcai, "p01")
    same = [one for one in read_record(path) if one.start == broken.start]
    assert [one.score for one in same] == [None] and len(read_record(path)) == 23
    assert json.loads(hcai("score", "cats", "--json"))["results"][0]["arms"]["team"]["episodes"] == 30


def test_the_report_opens_and_is_never_overwritten_in_silence(hcai):
    options = ["--arm-column", "role", "--json"]
    for name in ("scores.csv", "scores.parquet"):
        arms = json.loads(hcai("score", f"cats-report/{name}", *options))["results"][0]["arms"]
        assert [arms[role]["mean"] for role in ("human", "ai", "team")] == pytest.approx([4 / 30, 0.69375, 0.2])
    with pytest.raises(SystemExit, match="another study's results"):
        hcai("bench", "cats.toml", "--out", "cats-report")
    assert contents("cats-report") == contents(RELEASED / "cats-report")
    assert "Moved earlier results" in hcai("score", "cats", "--out", "cats-report")
    assert contents("cats-report/earlier-1") == contents(RELEASED / "cats-report")


def test_the_fits_are_found_again_and_never_overwritten(hcai):
    before, now = (
        json.loads(Path("cats-fits/fits.json").read_text()),
        json.loads(hcai("fit", "stopping", "cats", "--json")),
    )
    assert [one["beta"] for one in now["bfo"]] == pytest.approx([one["beta"] for one in before["bfo"]], abs=1e-3)
    join(hcai, "p05")
    with pytest.raises(SystemExit, match="holds other results"):
        hcai("fit", "stopping", "cats", "--out", "cats-fits")
    assert contents("cats-fits") == contents(RELEASED / "cats-fits")


def test_a_withdrawal_finds_outputs_that_are_on_no_list(hcai):
    default = shutil.copytree("cats-report", Path("hcai-results/score-31e5d272"))
    said = hcai("session", "cats.toml", "--withdraw", "p03", "--out", "cats")
    assert not files_naming("p03", default)
    for name in (default, "cats-report", "cats-fits"):
        assert str(Path(name).resolve()) in said
    assert all(contents(name) == contents(RELEASED / name) for name in ("cats-report", "cats-fits"))
    assert json.loads(hcai("score", "cats", "--out", "cats-report", "--json"))["attendance"]["withdrawn"] == 2
    assert str(default) in hcai("session", "cats.toml", "--withdraw", "p02", "--out", "cats")


@pytest.mark.parametrize(("task", "score"), [("kitchen", 0), ("cyber", -21.8), ("stopping", 0)])
def test_play_replays(task, score):
    (episode,) = read_record(f"play/play-{task}-1.jsonl")
    *_, batch = episode.replay()
    assert batch.finished[0] and batch.ledger.score[0] == episode.score == pytest.approx(score)


def test_the_trained_partners_play_as_they_did():
    assert match("kitchen", ["kitchen-cook"] * 2, 200, layout="cramped_room").score.mean() == pytest.approx(109, abs=6)
    assert match("stopping", ["stopping-player", "optimal"], 4000, length=4).score.mean() == pytest.approx(
        0.25, abs=0.03
    )


def test_the_mind_chooses_as_it_did():
    assert np.mean(IBL.load("mind.safetensors", agents=4000, seed=0).choose()) == pytest.approx(0.85, abs=0.03)


def test_a_read_only_folder_of_records_gains_no_file(hcai):
    folder = Path("cats")
    before = set(folder.iterdir())
    folder.chmod(0o555)
    hcai("export", folder, "--out", "all.csv")
    folder.chmod(0o755)
    assert set(folder.iterdir()) == before
