import base64
import gzip
import io
import json
import os
import re
import shutil
from itertools import count
from pathlib import Path

import pandas as pd
import pytest

from hcai_agents.policy.network import Policy, Taught
from hcai_agents.training.train import MARKER, checked_method
from hcai_bench.session.folder import ParticipantFolder
from hcai_bench.study.participants.outputs import register_output
from hcai_bench.study.participants.withdrawals import Withdrawals
from hcai_bench.study.running import run
from hcai_envs.files import write_atomically
from hcai_envs.registry import make_partner
from support.stored import files_naming
from support.studies import IN_AN_ARM


@pytest.fixture
def withdraw(hcai):
    return lambda name="gone", *more, out="out": hcai("session", "study.toml", "--out", out, "--withdraw", name, *more)


@pytest.fixture
def people(sit):
    for name in ("gone", "b", "c"):
        sit(name)


def traces(folder="."):
    return files_naming("gone", folder)


def test_a_trace_is_found_in_an_embedded_plot_and_not_in_the_letters_that_encode_one(tmp_path):
    for name, picture in {"plot": b"<text>gone</text>", "chance": base64.b64decode("AAgoneAA")}.items():
        (tmp_path / name).write_bytes(b'<img src="data:image/png;base64,%s">' % base64.b64encode(picture))
    assert "gone" in (tmp_path / "chance").read_text() and traces(tmp_path) == [str(tmp_path / "plot")]


def test_a_withdrawal_reaches_every_output_and_the_folder_reveals_no_path(hcai, people, sit, withdraw, own_settings):
    Path("arm.toml").write_text(IN_AN_ARM)
    hcai("score", "out")
    hcai("bench", "arm.toml", "--out", "alice/bench", "--workers", 1)
    hcai("export", "out", "--out", "alice/secret/all.csv")
    hcai("export", "out/participant-b.jsonl", "--out", "only-b.csv")
    Path("alice/bench/notes.txt").write_text("Mine")
    assert not [path for path in Path("out").iterdir() if "alice" in path.read_text() or "secret" in path.read_text()]
    assert withdraw().count("Deleted the") == 4
    assert traces() == traces(own_settings) == []
    assert [path.name for path in Path("alice").rglob("*") if path.is_file()] == ["notes.txt"]
    assert Path("only-b.csv").exists() and not any(Path("hcai-results").iterdir())


def test_a_withdrawal_reaches_a_fit(hcai, people, withdraw):
    hcai("fit", "stopping", "out", "--out", "far/fits")
    assert "Deleted the fit" in withdraw() and traces() == []


def test_what_was_changed_moved_copied_or_trained_is_named_and_kept(hcai, people, withdraw):
    hcai("score", "out", "--out", "report")
    for name in ("edited", "moved"):
        hcai("export", "out", "--out", f"{name}.csv")
    for path in (Path("edited.csv"), Path("report/scores.csv")):
        path.write_text(path.read_text() + "My remark\n")
    Path("moved.csv").rename("renamed.csv")
    Path("clone").mkdir()
    register_output(Path("clone"), "partner", ["out"])
    said = withdraw()
    assert traces() == ["edited.csv", "renamed.csv", "report/scores.csv"]
    assert all(str(Path(name).resolve()) in said for name in (*traces(), "moved.csv", "clone"))
    assert "Moved earlier results" in hcai("score", "out", "--out", "report")
    assert Path("report/earlier-1/scores.csv").read_text().endswith("My remark\n")


def test_partners_that_were_made_from_theirs_are_named_too(hcai, people, withdraw, monkeypatch):
    def save_untrained(job, *_):
        method = checked_method(job)
        taught = Taught(reference="", kl_coef=1)
        for folder in (job.out, job.out / "at-25"):
            Policy.uniform(method.about(job).model_copy(update={"taught": taught})).save(folder)
        (job.out / MARKER).touch()
        return []

    def train(name, *arguments, seats=1):
        hcai("train", "stopping", "--set=length=4", f"--set=seats={seats}", *arguments, "--out", name)
        return name

    monkeypatch.setattr("hcai_agents.policy.loading.require_training_extra", lambda: None)
    monkeypatch.setattr("hcai_agents.training.train.train", save_untrained)
    Path("fit").mkdir()
    register_output(Path("fit"), "fit", ["out"])
    monkeypatch.setattr("hcai_agents.stopping.advice_use.make_partner", lambda task, _: make_partner(task, "optimal"))
    train("innocent", "--method=dagger", "--records=out/participant-b.jsonl")
    train("selfplay", "--method=dagger", "--records=out")
    theirs = [
        train("hcai-results/tuned", "--start=./selfplay", "--method=dagger"),
        train("far/away/pupil", "--method=dagger", "--setting=expert=hcai-results/tuned/at-25"),
        train("again", "--method=rlhf", "--start=far/away/pupil/partner.json"),
        train("soup", "--method=soup", f"--setting=specialists={train('plain', '--method=rlhf')},again"),
        train("beside", "--method=rlhf", "--setting=partners=advice_taker:person=fit", seats=2),
    ]
    hcai("train", "stopping", "--start=selfplay", "--out=from-the-shipped-one")
    shutil.rmtree("again")
    shutil.copytree("selfplay", "copy")
    named = re.findall(r"(?:the partner|Not deleted:) (/[^,.\s]+)", withdraw())
    assert sorted(named) == sorted(str(Path(name).resolve()) for name in (*theirs, "selfplay", "copy"))


def test_a_moved_project_still_finds_its_outputs_and_names_another_users(hcai, people, withdraw, own_settings):
    hcai("export", "out", "--out", "near.csv")
    hcai("export", "out", "--out", "far/away/all.csv")
    Path("project").mkdir()
    for name in ("out", "near.csv"):
        shutil.move(name, "project")
    (own_settings / "outputs.json").unlink()
    assert "Cannot reach the export" in withdraw(out="project/out")
    assert traces() == ["far/away/all.csv"]


def test_scoring_again_works_as_people_come_and_go_but_not_for_other_people(hcai, people, sit, write, withdraw):
    def units(*options):
        said = hcai("score", "out", "--out", "report", *options)
        return said, set(pd.read_parquet("report/scores.parquet").query("human_seat == 'live'").unit)

    units()
    sit("d")
    said, scored = units()
    assert scored == {"gone", "b", "c", "d"} and "Replaced the earlier results" in said
    write(edit=("step_ms = 1", 'step_ms = 1\nexclude.ids = ["c"]'))
    assert units("--study", "study.toml")[1] == {"gone", "b", "d"}
    withdraw()
    assert units()[1] == {"b", "c", "d"} and traces() == []
    sit("b", out="elsewhere")
    sit("d", out="elsewhere")
    with pytest.raises(SystemExit, match="another study's results"):
        hcai("score", "elsewhere", "--out", "report")


def test_a_teammates_play_is_deleted_only_if_the_researcher_agrees(write, sit, withdraw, monkeypatch):
    study = Path("study.toml")
    write(edit=('arms = "within"', ""))
    study.write_text(study.read_text().replace('["person"]\noptions = { seats = 1 }', '["person", "person"]'))
    sit("gone", "b")
    sit("c", "d")
    for answer in ("", "n\n"):
        monkeypatch.setattr("sys.stdin", io.StringIO(answer))
        with pytest.raises(SystemExit, match=r"Nothing was deleted.*with b.*--yes"):
            withdraw()
    assert traces() == ["out/participant-gone+b.jsonl"]
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert "record of gone and b" in withdraw() and "record of c and d" in withdraw("d", "--yes")
    assert Withdrawals.of(Path("out")) == Withdrawals(withdrawn=2, companions=2)


def test_copies_and_archives_of_a_record_go_too(people, withdraw):
    record = Path("out/participant-gone.jsonl")
    Path("out/spare.jsonl.gz").write_bytes(gzip.compress(record.read_bytes()))
    withdraw("GONE")
    assert sorted(path.name for path in Path("out").glob("*.jsonl*")) == ["participant-b.jsonl", "participant-c.jsonl"]
    assert Withdrawals.of(Path("out")).withdrawn == 1


def test_no_report_is_left_of_someone_who_withdraws_while_it_is_made(hcai, people, monkeypatch):
    real = run.play_settings
    monkeypatch.setattr(
        run,
        "play_settings",
        lambda *given, **more: ParticipantFolder(Path("out")).withdraw("gone") and real(*given, **more),
    )
    with pytest.raises(SystemExit, match="withdrawn"):
        hcai("score", "out", "--out", "report")
    assert traces() == []


class Crash(BaseException):
    pass


def test_a_withdrawal_that_crashes_at_any_step_is_completed_by_running_it_again(hcai, people, withdraw, monkeypatch):
    hcai("score", "out", "--out", "report")
    hcai("export", "out", "--out", "all.csv")
    home = Path.cwd()
    for survived in count():
        monkeypatch.chdir(shutil.copytree(home, home.with_name(f"{home.name}-{survived}")))
        steps = count()

        def fragile(real, steps=steps, survived=survived):
            def step(*given, **more):
                if not str(given[0]).endswith(".lock") and next(steps) >= survived:
                    raise Crash
                return real(*given, **more)

            return step

        try:
            with monkeypatch.context() as patch:
                for name in ("unlink", "replace", "rmdir"):
                    patch.setattr(Path, name, fragile(getattr(Path, name)))
                withdraw()
            break
        except Crash:
            if survived:
                with pytest.raises(SystemExit, match="withdrawal from out was interrupted"):
                    hcai("score", "out")
            withdraw()
        finally:
            assert traces() == [] and not list(Path().glob("report/re*"))
            assert json.loads(Path("out/withdrawals.json").read_text())["withdrawn"] == 1
    assert survived > 10


@pytest.fixture
def disk(monkeypatch):
    """What reached the disk, in order: ("sync", inode), and ("replace" or "delete", the file's inode, its folder's)."""
    events, sync, replace, unlink = [], os.fsync, Path.replace, Path.unlink

    def noting(kind, real):
        def change(path, *target, **more):
            if path.exists() and path.suffix != ".lock":
                events.append((kind, path.stat().st_ino, Path(*target or [path]).parent.stat().st_ino))
            return real(path, *target, **more)

        return change

    monkeypatch.setattr(os, "fsync", lambda file: (events.append(("sync", os.fstat(file).st_ino)), sync(file)))
    monkeypatch.setattr(Path, "replace", noting("replace", replace))
    monkeypatch.setattr(Path, "unlink", noting("delete", unlink))
    return events


def test_every_replaced_file_and_every_deleted_record_is_synced(hcai, sit, withdraw, disk):
    write_atomically(Path("any.txt"), b"text")
    sit("gone")
    hcai("export", "out", "--out", "all.csv")
    withdraw()
    changes = [(number, *event) for number, event in enumerate(disk) if event[0] != "sync"]
    assert len(changes) >= 9
    for number, kind, file, folder in changes:
        assert disk[number + 1] == ("sync", folder)
        assert kind == "delete" or disk[number - 1] == ("sync", file)
