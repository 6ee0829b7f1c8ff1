import re
from pathlib import Path

import pytest
from PIL import Image

from hcai_bench.session.session import Session
from hcai_bench.study.planning.from_file import plan_study
from hcai_envs import InputError
from hcai_envs.records import read_whole_record
from support.bot import Bot

TEAM = '[[arms]]\nrole = "team"\nteam = ["person", "heuristic"]\n'
SECOND_TEAM = TEAM + 'name = "second"\noptions = { %s }\n'


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_bank(scored, practice=0, name="items.csv", advice="AB"):
    rows = [f"Item {number}?,p|q|r,A,{advice[number % 2]},0.7," for number in range(scored)]
    rows += [f"Trial run {number}?,p|q|r,A,A,0.7,yes" for number in range(practice)]
    Path(name).write_text("\n".join(["question,options,truth,advice,confidence,practice", *rows]))


def write_study(episodes, arms=TEAM, options=""):
    task = f'[[tasks]]\ntask = "advice"\noptions = {{ items = "items.csv"{options} }}\n'
    Path("study.toml").write_text(f'episodes = {episodes}\n{task}{arms}[session]\nconsent = "?"\narms = "within"\n')


def sit(name, leave_at=None):
    """The questions that were shown, in order."""
    shown = []

    def watch(screen):
        if screen.kind == "turn" and "first answer" in screen.prompt.text:
            shown.append(screen.view.text)
        return len(shown) == leave_at

    with Session(plan_study("study.toml", live=True), [name], "out") as session:
        Bot(watch=watch).drive(session)
    assert session.completed == (leave_at is None)
    return shown


@pytest.mark.parametrize("second", ["show_confidence = false", 'items = "other.csv"'])
@pytest.mark.parametrize(("episodes", "horizon"), [(4, 1), (2, 2)])
def test_blocks_split_the_bank_anew_for_each_person(second, episodes, horizon):
    write_bank(8, 2 * horizon)
    write_bank(8, 2 * horizon, "other.csv", advice="CC")
    write_study(episodes, TEAM + SECOND_TEAM % second, f", horizon = {horizon}")
    people = [sit(name) for name in "abc"]
    for shown in people:
        assert len(set(shown)) == len(shown) == 8 + 2 * horizon
        assert [text.startswith("Trial") for text in shown] == ([True] * horizon + [False] * 4) * 2
    assert len({frozenset(shown[horizon : horizon + 4]) for shown in people}) > 1


@pytest.mark.parametrize(("bank", "scored"), [(6, 4), (7, 5), (30, 6)])
def test_an_interrupted_item_is_never_shown_again(hcai, bank, scored):
    write_bank(bank, 1)
    write_study(6)
    shown = sit("a", leave_at=1) + sit("a", leave_at=2) + sit("a", leave_at=2) + sit("a")
    assert len(set(shown)) == len(shown) == 1 + scored + 2
    episodes = read_whole_record(Path("out/participant-a.jsonl")).episodes
    assert sum(episode.score is not None for episode in episodes) == scored
    hcai("export", "out", "--out", "all.csv")  # the record counts as whole


@pytest.mark.parametrize(
    ("bank", "message"),
    [((7, 0), r"needs 8 different items \(4 \+ 4.* has 7"), ((8, 1), r"needs 2 different practice items.* has 1")],
)
def test_too_small_a_bank_is_refused_before_consent(bank, message):
    write_bank(*bank)
    write_study(4, TEAM + SECOND_TEAM % "feedback = false")
    with pytest.raises(InputError, match=message):
        sit("a")
    assert not Path("out").exists()


def test_records_hold_only_what_was_shown_and_are_scored_without_the_bank(hcai, tmp_path):
    write_bank(30)
    write_study(5)
    for name in "ab":
        shown, record = sit(name), Path(f"out/participant-{name}.jsonl").read_text()
        assert re.findall(r"Item \d+\?", record) == shown and len(shown) == 5
        assert str(tmp_path) not in record
    Path("items.csv").unlink()
    assert "scored 2" in hcai("score", "out", "--out", "report")


def test_an_arm_of_ai_alone_needs_the_study(hcai):
    write_bank(6)
    write_study(4, TEAM + '[[arms]]\nrole = "ai"\nteam = ["heuristic"]\noptions = { seats = 1 }\n')
    sit("a"), sit("b")
    with pytest.raises(SystemExit, match="Add --study"):
        hcai("score", "out", "--out", "report")
    assert "scored 2" in hcai("score", "out", "--out", "report", "--study", "study.toml")


def test_a_changed_picture_changes_the_study():
    Path("items.csv").write_text("picture,options,truth,advice\ncat.png,p|q,A,B\n")
    write_study(1)
    Image.new("RGB", (4, 4), "red").save("cat.png")
    sit("a")
    Image.new("RGB", (4, 4), "blue").save("cat.png")
    with pytest.raises(InputError, match="another study"):
        sit("b")
