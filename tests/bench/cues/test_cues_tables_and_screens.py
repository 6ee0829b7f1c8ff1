import json
from pathlib import Path

import pytest

from hcai_bench.cues.figures import accuracy_by_training
from hcai_bench.cues.objects import read_objects
from hcai_bench.cues.screens import CuesControls
from hcai_bench.live.game import Person
from hcai_bench.window.front_end import Window
from hcai_envs import InputError, Team, make_batch
from hcai_envs.cues import CuesOptions
from hcai_envs.records import read_record
from hcai_envs.trials import encode_answer, first_look
from support.bot import Bot
from support.cue_tables import towns
from support.live import played, playing
from support.window import WatchedDisplay, tap

CASES = """Patient ID,name,ill,fever,age,pain
11,Ann,yes,1,61.5,sharp
12,Bo,yes,1,30,Dull
13,Cy,yes,0,70,sharp
14,Di,no,0,41,none
15,Ed,no,0,35,dull
16,Flo,no,0,80,none
"""


@pytest.fixture
def cases(tmp_path):
    (tmp_path / "cases.csv").write_text(CASES)
    return tmp_path / "cases.csv"


def test_a_table_of_objects(cases):
    table = read_objects(cases, "Ill")
    assert [(cue.name, cue.levels) for cue in table.cues] == [
        ("fever", ("no", "yes")),
        ("age", ()),
        ("pain", ("dull", "none", "sharp")),
    ]
    assert (table.classes, table.scores[2:4], table.names[0]) == (("no", "yes"), (1, 0), "Ann")
    assert table.values[:2] == ((1, 61.5, 2), (1, 30, 0))
    options = CuesOptions.parse({"objects": cases, "criterion": "age", "columns": "pain, ill"})
    assert [cue.name for cue in options.cues] == ["pain", "ill"] and not options.classifies


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (",ill,", ",sick,", "No column is named ill"),
        (",41,", ",4l,", "Line 5: age"),
        (",dull", ",", "Line 6: pain is empty"),
        ("Di,no", "Di,maybe", "numbers or two classes"),
        (",no,", ",yes,", "nothing to judge"),
        ("Flo", "Total", "Line 7: name"),
    ],
)
def test_bad_tables_of_objects(cases, old, new, message):
    cases.write_text(CASES.replace(old, new))
    with pytest.raises(InputError, match=message):
        read_objects(cases, "ill")


def test_any_two_numbers_are_classes(cases):
    words = read_objects(cases, "ill")
    cases.write_text(CASES.replace(",yes,", ",10,").replace(",no,", ",2,"))
    table = read_objects(cases, "ill")
    assert (table.classes, table.scores) == (("2", "10"), words.scores)
    assert read_objects(cases, "ill", like=table).scores == words.scores


def test_validities_may_be_written_as_for_a_fit():
    assert CuesOptions.parse({"validities": "0.9, 0.8"}).validities == (0.9, 0.8)
    with pytest.raises(InputError, match="numbers from 0 to 1"):
        CuesOptions.parse({"validities": "high"})


def test_a_tree_is_built_tested_and_drawn(hcai, cases):
    Path("new.csv").write_text("ill,pain,age,fever\nyes,dull,50,1\nno,sharp,50,0\nno,dull,50,0\n")
    arguments = "tree", cases, "--criterion", "ill", "--columns", "fever,pain", "--test", "new.csv"
    found = json.loads(hcai(*arguments, "--json", "--out", "tree.svg"))
    assert found["fitted"]["accuracy"] == pytest.approx(5 / 6) and found["tested"]["cases"] == 3
    assert found["questions"][0]["words"] == "fever is yes" and "fever is yes?" in Path("tree.svg").read_text()
    with pytest.raises(SystemExit, match="holds another picture"):
        hcai("tree", cases, "--criterion", "ill", "--out", "tree.svg")


def test_a_record_replays_without_its_table(tmp_path, cases):
    [episode] = played(tmp_path / "record", "cues", {"objects": str(cases), "criterion": "ill"}, [Person("p"), "tree"])
    cases.unlink()
    *_, batch = episode.replay()
    assert batch.ledger.score[0] == episode.score and str(tmp_path) not in (tmp_path / "record").read_text()


def test_screens_show_neither_closed_cues_nor_the_truth(tmp_path):
    def screens(name, table):
        game = {"objects": table, "training": 10, "cost": 0.01, "feedback": False, "horizon": 1, "seats": 1}
        with playing(tmp_path / name, "cues", game, [Person("p")]) as machine:
            (bot := Bot(watch=lambda screen: screen.kind == "turn")).drive(machine)
        return [screen for _, screen in bot.seen]

    batch = make_batch("cues", 1, seed=5, first_row=2, objects=towns(), training=10)
    batch.reset()
    trained = batch.view("training", 0).criterion[0]
    values = [row if size in trained else (1 - row[0], 0, 0) for size, row in enumerate(towns().values)]
    other = towns(scores=[size if size in trained else -size for size in range(30)], values=values)
    assert screens("one", towns()) == screens("other", other) != screens("third", towns(scores=[0, 1, 2] * 10))


@pytest.mark.parametrize(
    ("team", "keys", "answer"),
    [([Person("p")], ["w", "w q", "b"], [0.5]), ([Person("p"), "idle"], ["w", "q", "b 8 0 return", "k"], [0.8, 0.8])],
)
def test_keys_open_cues_and_answer(tmp_path, team, keys, answer):
    steps, game = iter(keys), {"cost": 0.01, "horizon": 1, "feedback": False, "seats": len(team)}

    def watch(display):
        if display.showing == "turn":
            tap(*next(steps).split())

    with playing(tmp_path / "record", "cues", game, team) as machine, WatchedDisplay(watch, (640, 360)) as display:
        Window(display, machine).run()
    expected = [first_look(2) + 1, first_look(2), *encode_answer([1] * len(answer), answer)]
    assert read_record(tmp_path / "record")[0].actions[:, 0].tolist() == expected


def test_a_session_practises_in_its_own_world_and_is_scored_without_the_table(hcai, cases):
    study = """episodes = 1
        tasks = [{ task = "cues", options = { objects = "cases.csv", criterion = "ill", horizon = 3 } }]
        arms = [{ role = "team", team = ["person", "tree"] }]
        session = { consent = "May we?", practice = 1 }"""
    Path("study.toml").write_text(study)
    with Bot(), pytest.raises(SystemExit, match=r"could remember .* Set feedback = false"):
        hcai("session", "study.toml", "--out", "out", "--participant", "a")
    Path("study.toml").write_text(study.replace("horizon = 3", "horizon = 3, feedback = true"))
    for person in "ab":
        with Bot():
            hcai("session", "study.toml", "--out", "out", "--participant", person)
    cases.unlink()
    practice, scored = read_record(Path("out/participant-a.jsonl"))
    assert practice.practice and practice.start.options == scored.start.options
    printed = " ".join(hcai("score", "out").split())
    assert "scored 2" in printed and "can remember the answers for objects of cases.csv" in printed


def test_a_long_table_shows_each_open_cue_once():
    batch = make_batch("cues", 1, seed=0, seats=1, cost=0, validities=[0.7] * 11)
    batch.reset()
    for opened in range(1, 12):
        batch.step([[batch.first_look + opened - 1]])
        [table] = CuesControls(batch, 0).view().tables
        names = [cell.partition(",")[0] for row in table.rows for cell in row.cells if str(cell).startswith("cue")]
        assert sorted(names) == sorted(f"cue {rank + 1}" for rank in range(opened)) and len(table.rows) <= 7


def test_the_figure_is_of_the_partners_own_play():
    table = accuracy_by_training(CuesOptions(objects=towns()), (3, 20, 40), ["tally", "tree"], splits=50)
    batch = make_batch("cues", 50, seed=0, objects=towns(), training=20, seats=1, horizon=50)
    assert table.index.tolist() == [3, 20] and table.tree[20] == Team(batch, ["tree"]).play_episode().mean()


def test_a_report_names_each_world_and_hides_no_strategy(hcai):
    Path("study.toml").write_text(
        """participants = 4
        episodes = 1
        controls = false
        figures = ["cues.teams", "cues.accuracy", "cues.people"]
        tasks = [{ task = "cues", name = "Two cues", options = { validities = [0.9, 0.6], horizon = 2 } }]
        arms = [{ role = "team", team = ["person", "tally"] }, { role = "team", team = ["person", "tree"] }]"""
    )
    hcai("bench", "study.toml", "--workers", 1, "--out", "out")
    report = Path("out/report.html").read_text()
    assert "<h3>Validities .9 .6 (2 options)</h3>" in report and report.count('<td rowspan="2">Two cues') == 1
    assert "<td>rieskamp_otto<td>stored summary<td>30" in report
    assert "tally and majority" in Path("out/plots/figure-2.svg").read_text()
