"""What participants answered, and how they were connected, in results and exports."""

import json
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from hcai_bench.study.file import find_study
from hcai_bench.study.participants.notes import Connection, opening_of
from hcai_envs.records import RecordWriter, read_whole_record
from support.bot import usual_answer

MORE = """step_ms = 1
quiz = [{ name = "goal", text = "Goal?", choices = ["wrong", "right"], answer = "right" }]

[[session.questions]]
name = "effort"
text = "Hard <b>work</b>?"
after = "episode"

[[session.questions]]
name = "games"
text = "Games?"
kind = "choice"
choices = ["never", "daily"]
after = "consent"
"""


@pytest.fixture
def rate(sit, write):
    write(edit=("step_ms = 1", MORE))

    def rate(*names, seed=0, **fixed):
        chance = np.random.default_rng(seed)

        def answer(question):
            if own := fixed.get(question.name):
                return own.pop(0)
            return int(chance.integers(1, 8)) if question.style == "likert" else usual_answer(question)

        sit(*names, answer=answer, seed=seed)

    return rate


def as_if_online(path, trips):
    """`trips` has each person's round trip in each episode."""
    notes = [
        Connection(participant=name, episode=number, round_trip_ms=ms, hidden=1, blurred=2, dropped=0)
        for name, own in trips.items()
        for number, ms in enumerate(own)
    ]
    path.write_text(path.read_text().replace('"window"', '"browser"'))
    with RecordWriter(path, new=False) as writer:
        for note in notes:
            writer.note(note.model_dump())


def test_ratings_are_of_scored_people_and_go_with_a_withdrawal(rate, hcai):
    for seed, name in enumerate(("ann", "bob", "cy")):
        rate(name, seed=seed, comment=["a private remark"])
    rate("careless", check=["red"])
    rate("lost", goal=["wrong", "wrong"])
    printed = hcai("score", "out", "--out", "report")
    hcai("export", "out", "--out", "all.csv")
    found, page = json.loads(Path("report/results.json").read_text()), Path("report/report.html").read_text()
    ratings = {rating["question"]: rating for rating in found["ratings"]}
    assert list(ratings) == ["effort", "games", "trust"]

    rows = pd.read_csv("all.csv").query("question == 'effort' and not excluded and practice == False")
    means = rows.astype({"answer": int}).pivot_table("answer", "participant", "arm")
    effort = ratings["effort"]
    assert [(arm["units"], arm["answers"]) for arm in effort["arms"]] == [(3, 6), (3, 6)]
    assert {arm["arm"]: arm["mean"] for arm in effort["arms"]} == pytest.approx(means.mean().to_dict())
    assert effort["p_holm"] == pytest.approx(stats.ttest_rel(*means.to_numpy().T).pvalue)
    assert [(arm["arm"], arm["counts"]) for arm in ratings["games"]["arms"]] == [("everyone", {"never": 0, "daily": 3})]
    assert ratings["trust"]["test"] is None and "daily: 3" in printed
    assert found["attendance"]["excluded_for_failing_the_quiz"] == 1 and "lag" not in found["attendance"]
    assert "Paired t test" in page and "Hard &lt;b&gt;" in page and "private" not in page + json.dumps(found)

    assert Path("report/plots/rating-1.svg").exists()
    hcai("session", "study.toml", "--out", "out", "--withdraw", "ann")
    assert not Path("report").exists() and not Path("all.csv").exists()


def test_the_export_has_quiz_tries_consent_and_each_answers_episode(rate, hcai):
    rate("ann", goal=["wrong", "right"])
    hcai("export", "out", "--out", "all.csv")
    table = pd.read_csv("all.csv")
    quiz = table[table.kind == "quiz"]
    assert quiz[["attempt", "answer", "right"]].to_numpy().tolist() == [[1, "wrong", False], [2, "right", True]]
    assert set(table.front_end) == {"window"} and table.round_trip_ms.isna().all()
    assert abs((date.fromisoformat(*set(table.consented)) - date.today()).days) <= 1
    place = ["setting", "arm", "block", "practice", "episode"]
    asked, played = table[table.question == "effort"], table[(table.kind == "episode") & table.scored]
    assert asked[place].to_numpy().tolist() == played[place].to_numpy().tolist()


def test_a_pair_is_one_unit_and_lag_is_reported(sit, hcai, capsys):
    text = find_study("kitchen-session").read_text().replace("episodes = 20", "episodes = 2")
    text = text.replace('"cramped_room"', '"cramped_room", horizon = 8').replace("selfplay", "heuristic")
    Path("study.toml").write_text("ai_runs = 4\n" + text.replace("[session]", "[session]\nstep_ms = 1"))
    for names, ratings in ((("a", "b"), [1, 2]), (("c", "d"), [3, 6]), (("e",), [7]), (("f",), [5])):
        sit(*names, answer=lambda asked, own=ratings: own.pop() if asked.style == "likert" else usual_answer(asked))
    (pair,) = (
        path for path in Path("out").glob("*.jsonl") if "a" in opening_of(read_whole_record(path).notes).participants
    )
    as_if_online(pair, {"a": [900, 30, 80], "b": [900, 50, None]})
    as_if_online(Path("out/participant-e.jsonl"), {"e": [900, 60, None]})

    found = json.loads(hcai("score", "out", "--json"))
    teamwork = found["ratings"][0]
    assert [(arm["units"], arm["answers"], arm["mean"]) for arm in teamwork["arms"]] == [(2, 2, 6), (2, 4, 3)]
    assert teamwork["test"]["p"] == pytest.approx(stats.ttest_ind([1.5, 4.5], [7, 5], equal_var=False).pvalue)
    assert found["attendance"]["lag"] == {"episodes": 4, "median_round_trip_ms": 60}
    assert "60 ms. Lag lowers people's scores" in " ".join(found["caveats"])

    hcai("export", "out", "--out", "all.csv")
    table = pd.read_csv("all.csv")
    ends = table.query("kind == 'episode' and participant == 'a & b'")
    assert ends[["round_trip_ms", "hidden", "blurred", "dropped"]].to_numpy().tolist() == [
        [ms, 2, 4, 0] for ms in (900, 50, 80)
    ]
    assert table.hidden.count() == 6 and set(table.front_end[table.participant == "f"]) == {"window"}

    as_if_online(Path("out/participant-f.jsonl"), {"f": [1, 2, 3, 4]})
    with pytest.raises(SystemExit) as stop:
        hcai("score", "out")
    assert "damaged" in f"{stop.value.code} {capsys.readouterr().err}"
