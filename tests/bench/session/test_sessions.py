import errno
import getpass
import json
import os
import random
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import hcai_agents
import hcai_envs
from hcai_bench.session.site import Site
from hcai_bench.study.participants.notes import END, answers_in
from hcai_bench.study.planning.from_file import plan_study
from hcai_bench.study.planning.from_records import plan_scoring
from hcai_envs import InputError
from hcai_envs.records import RecordWriter
from support.bot import Bot, usual_answer
from support.paths import ROOT
from support.stored import files_naming
from support.studies import OPTIONS, STUDY, quitting, record_of, scored


@pytest.mark.parametrize("task", OPTIONS)
def test_whole_sessions_replay_and_give_a_live_rho(hcai, write, sit, tmp_path, task):
    write(task)
    for seed, name in enumerate("ab"):
        assert "Finished" in sit(name, seed=seed)
        record = record_of(name)
        assert len(record.episodes) == 6 and len(scored(record)) == 4 and len(answers_in(record)) == 3
        for episode in record.episodes:
            *_, batch = episode.replay()
            assert batch.finished[0] and batch.ledger.score[0] == episode.score
            assert (episode.ms[:, 0] >= 0).any()
    (result,) = json.loads(hcai("score", "out", "--json"))["results"]
    assert result["human_seat"] == {"human": "live", "team": "live"} and result["versus_human"]["paired_units"] == 2
    team = [e.score for name in "ab" for e in scored(record_of(name)) if len(e.start.holders) == 2]
    assert result["arms"]["team"]["mean"] == pytest.approx(sum(team) / 4)
    text = (tmp_path / "out/participant-a.jsonl").read_text()
    assert not any(f'"{secret}' in text for secret in (tmp_path, getpass.getuser(), socket.gethostname()))


def test_declining_stores_nothing_even_if_the_other_of_a_pair_agreed(write, sit, tmp_path):
    assert "declined" in sit("a", consent=False)
    write(edit=('arms = "within"', ""))
    study = tmp_path / "study.toml"
    study.write_text(study.read_text().replace('["person"]\noptions = { seats = 1 }', '["person", "person"]'))
    assert "declined" in sit("a", "b", consent=lambda person: person == "a")
    assert not (tmp_path / "out").exists()
    sit("a", "b")
    assert {answer.participant for answer in answers_in(record_of("a+b"))} == {"a", "b"}


@pytest.mark.parametrize("name", ["../a", "a/b", "", ".", "a b", "a" * 41, "a\n"])
def test_an_id_cannot_leave_the_folder(sit, tmp_path, name):
    with pytest.raises(SystemExit, match="not allowed"):
        sit(name)
    assert [path.name for path in tmp_path.iterdir()] == ["study.toml"]


def test_a_finished_id_and_a_changed_study_are_refused(write, sit, tmp_path):
    sit("ann")
    before = (tmp_path / "out/participant-ann.jsonl").read_bytes()
    with pytest.raises(SystemExit, match="has finished"):
        sit("ANN")
    write(episodes=3)
    with pytest.raises(SystemExit, match="another study"):
        sit("bo")
    assert (tmp_path / "out/participant-ann.jsonl").read_bytes() == before


def test_two_sessions_at_once_get_their_own_places_and_never_one_id(write, tmp_path):
    site, other = (Site(plan_study(tmp_path / "study.toml", live=True), tmp_path / "out") for _ in range(2))
    assert site.records.find(["a"], site.fingerprint) is None  # as both would find, before consent
    with site.open_record(["a"], False, {}) as (first, _), other.open_record(["b"], False, {}) as (second, _):
        assert [record.notes[0]["place"] for record in (first, second)] == [0, 1]
        with pytest.raises(InputError, match="in a session now"), other.open_record(["a"], False, {}):
            pass
        with pytest.raises(InputError, match="in a session now"):
            other.records.withdraw("a")


def test_a_wrong_study_is_refused_before_any_screen(hcai, write):
    write(partner="heuristik")
    with Bot() as bot, pytest.raises(SystemExit, match="Did you mean 'heuristic'"):
        hcai("session", "study.toml", "--participant", "a")
    assert bot.seen == []


def test_withdrawals_and_exclusions_are_counted(hcai, write, sit, tmp_path):
    for name in ("gone", "b", "c", "d"):
        sit(name)
    sit("careless", answer=lambda question: "red" if question.name == "check" else usual_answer(question))
    hcai("session", "study.toml", "--withdraw", "gone", "--out", "out")
    assert not files_naming("gone", "out")
    write(edit=("step_ms = 1", 'step_ms = 1\nexclude.ids = ["d"]'))
    output = json.loads(hcai("score", "out", "--study", "study.toml", "--json"))
    assert [(arm["assigned"], arm["scored"]) for arm in output["attendance"].pop("arms")] == [(4, 2), (4, 2)]
    assert output["attendance"] == {
        "scored": 2,
        "withdrawn": 1,
        "excluded_by_id": 1,
        "excluded_by_an_attention_check": 1,
    }
    assert "withdrawn 1" in (tmp_path / output["report"]).read_text()
    sit("next")
    assert record_of("next").notes[0]["place"] == 0


def test_answers_stay_text_and_records_feed_the_other_commands(hcai, sit, tmp_path):
    sit("a", answer=lambda question: "=1+1" if question.style == "text" else usual_answer(question))
    sit("b", seed=1)
    hcai("export", "out", "--out", "all.csv")
    table = pd.read_csv(tmp_path / "all.csv")
    assert "'=1+1" in set(table.answer)
    assert table[table.kind == "episode"].score.sum() == table[table.seat == 0].reward.sum()
    with pytest.raises(SystemExit, match="exists"):
        hcai("export", "out", "--out", "all.csv")
    assert "fits.json" in hcai("fit", "stopping", "out")
    hcai("train", "stopping", "--method", "clone", "--records", "out", "--steps", 1000, "--out", "clone")
    assert "clone (simulated person)" in hcai("match", "stopping", "--team", "clone,optimal")


def test_free_play_is_scored_against_the_partner_alone(hcai):
    for name in "ab":
        for partner in ("none", "optimal"):
            with Bot():
                hcai("play", "stopping", "--partner", partner, "--name", name, "--episodes", 3, "--out", "play")
    (result,) = json.loads(hcai("score", "play", "--json"))["results"]
    assert result["arm_names"] == {"human": "people", "ai": "optimal", "team": "people + optimal"}


def test_a_full_disk_stops_the_session_and_it_resumes(sit, monkeypatch):
    class Filling:
        def __init__(self, file):
            self.file, self.room = file, 1500

        def write(self, content):
            if not self.room:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            written = self.file.write(content[: self.room])
            self.room -= written
            return written

        def __getattr__(self, name):
            return getattr(self.file, name)

    class FillingWriter(RecordWriter):
        def __init__(self, path, new=True):
            super().__init__(path, new)
            self._file = self._file if new else Filling(self._file)

    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="No space left"):
        patch.setattr("hcai_bench.session.folder.RecordWriter", FillingWriter)
        sit("a")
    assert record_of("a").episodes
    sit("a")
    assert len(scored(record_of("a"))) == 4


KILLED = """
from hcai_bench.cli import main
from hcai_envs.records import RecordWriter
from support.bot import Bot

write_turn = RecordWriter.turn
RecordWriter.turn = lambda *turn: (print("turn", flush=True), write_turn(*turn))
with Bot():
    main()
"""


def test_kills_at_random_moments_lose_at_most_the_turn_in_hand(write, sit, tmp_path):
    write("kitchen", episodes=12)
    chance, turns, kept = random.Random(0), 0, b""
    command = [sys.executable, "-c", KILLED, "session", "study.toml", "--participant", "a", "--out", "out"]
    for kills in range(1, 5):
        environment = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
        with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE) as session:
            turns += sum(session.stdout.readline() == b"turn\n" for _ in range(chance.randrange(1, 90)))
            time.sleep(chance.random() / 200)
            session.kill()
            turns += session.stdout.read().count(b"turn")
        assert turns - kills <= sum(len(episode.actions) for episode in record_of("a").episodes) <= turns
        now = (tmp_path / "out/participant-a.jsonl").read_bytes()
        assert now.startswith(kept)
        kept = now[: now.rfind(b"\n")]
    sit("a")
    record = record_of("a")
    assert END in record.notes and len(scored(record)) == 24
    assert all(episode.rounds == 40 for episode in scored(record))


def test_no_path_reaches_a_record_or_a_result(hcai, sit, tmp_path):
    home = tmp_path / "alice"
    shipped = Path(hcai_agents.__file__).parent / "kitchen/data/selfplay-cramped_room"
    shutil.copytree(shipped, home / "heuristic")  # a shipped partner's name, which it must not pass for
    shutil.copy(next(Path(hcai_envs.__file__).parent.rglob("cramped_room.layout")), home / "mine.layout")
    text = STUDY.format(task="kitchen", options="{}", partner=home / "heuristic", episodes=1)
    text = text.replace("options = {}", f"options = {{ horizon = 9 }}\nsweep = {{ layout = ['{home}/mine.layout'] }}")
    text = text.replace('["heuristic"]\noptions = { seats = 1 }', f"['{home}/heuristic', '{home}/heuristic']")
    (tmp_path / "study.toml").write_text(text.replace('["person"]', '["random"]'))  # no proxy cooks alone
    sit("a")
    sit("b")
    assert record_of("a").notes[0]["study"]["tasks"][0]["name"] == "kitchen, horizon 9, layout mine.layout"
    assert {holder.name for episode in record_of("a").episodes for holder in episode.start.holders} == {
        "a",
        "./heuristic",
    }
    with pytest.raises(SystemExit, match="Add --study"):
        hcai("score", "out")
    hcai("score", "out", "--study", "study.toml", "--out", "out/scored")
    hcai("bench", "study.toml", "--out", "out/rehearsed", "--workers", 1)
    hcai("export", "out", "--out", "out/all.csv")
    assert not [path for path in Path("out").rglob("*.*") if b"/alice" in path.read_bytes()]


def test_records_are_not_scored_against_another_game_or_twice(hcai, write, sit, tmp_path):
    write(edit=("length = 4 }", "length = 4 }\nname = 'Cats'"))
    sit("a")
    sit("b")
    write(edit=("length = 4 }", "length = 8 }\nname = 'Cats'"))
    with pytest.raises(SystemExit, match="differ in length"):
        hcai("score", "out", "--study", "study.toml")
    shutil.copytree("out", "elsewhere")
    with pytest.raises(SystemExit, match="2 records have the id a"):
        hcai("score", "out", "elsewhere")


def test_someone_who_left_in_practice_is_not_counted_as_scored(hcai, sit):
    sit("a")
    sit("b")
    sit("c", watch=quitting("turn"))
    attendance = json.loads(hcai("score", "out", "--json"))["attendance"]
    assert [arm["who_did_not_finish"] for arm in attendance.pop("arms")] == [1, 1]
    assert attendance == {"scored": 2, "withdrawn": 0, "who_did_not_finish": 1}


def test_after_free_play_the_ai_alone_has_its_usual_options(hcai):
    for name, partner in (("a,b", "person"), ("c,d", "person"), ("e", "heuristic"), ("f", "heuristic")):
        with Bot():
            hcai("play", "cyber", "--partner", partner, "--name", name, "--set", "horizon=2", "--out", "play")
    (ai,) = plan_scoring(["play"], None).settings[0].arms_with("ai")
    assert ai.seats == 2 and ai.options.horizon == 2 and not ai.options.approval
