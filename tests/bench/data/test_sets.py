import json
import re
import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from hcai_agents.advice.table import TIE
from hcai_bench.advice.datasets import cards_table, quiz_table
from hcai_bench.data import sets
from hcai_bench.data.sets import data_set_names, find_data_set, named_table
from hcai_bench.stopping.choices import read_choices
from hcai_bench.stopping.datasets import GUAN2020
from hcai_envs import InputError
from support.data_sets import MADE_UP, PRIVATE, made_up_authors
from support.stored import files_in

each_set = pytest.mark.parametrize("name", MADE_UP)


@pytest.fixture
def authors(monkeypatch):
    with made_up_authors(monkeypatch) as server:
        yield server


@pytest.fixture
def scratch(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def put_by_hand(data_set, authors, originals):
    data_set.inbox.mkdir(parents=True, exist_ok=True)
    for path in originals:
        (data_set.inbox / Path(path).name).write_bytes(authors.files[path])


@pytest.mark.parametrize("name", data_set_names())
def test_a_set_is_pinned_to_a_commit_and_to_hashes(name):
    data_set = find_data_set(name)
    assert data_set.name == name
    assert re.fullmatch(r"https://.*/[0-9a-f]{40}", data_set.url)
    assert all(re.fullmatch("[0-9a-f]{64}", digest) for digest in data_set.originals.values())
    assert len({Path(path).name for path in data_set.originals}) == len(data_set.originals)


def test_nothing_is_fetched_or_written_unasked(authors, hcai, data_cache):
    listed = " ".join(hcai("data").split())
    for data_set in map(find_data_set, MADE_UP):
        assert data_set.citation in listed and data_set.licence in listed
    assert [(one["name"], one["fetched"]) for one in json.loads(hcai("data", "--json"))] == [
        (name, False) for name in sorted(MADE_UP)
    ]
    assert "Data sets: cards, guan2020, phishing, quiz" in hcai("list")
    with pytest.raises(SystemExit, match="Run `hcai data guan2020` first"):
        hcai("fit", "stopping", "guan2020")
    assert authors.asked == [] and list(data_cache.iterdir()) == []


@each_set
def test_a_set_is_fetched_once_and_no_id_stays(name, authors, hcai, data_cache, scratch):
    data_set = find_data_set(name)
    assert str(data_cache / name) in hcai("data", name)
    again = json.loads(hcai("data", name, "--json"))
    assert again["tables"] == {table: str(data_set.path(table)) for table in data_set.tables}
    assert authors.asked == list(data_set.originals)
    kept = files_in(data_cache)
    assert {path.name for path in kept} == {"NOTICE.txt", "hcai-data-set.json", *(f"{t}.csv" for t in data_set.tables)}
    assert not any(PRIVATE in path.read_text() for path in kept)
    assert data_set.licence in (data_set.folder / "NOTICE.txt").read_text()
    assert files_in(scratch) == []


@pytest.mark.parametrize(
    ("fault", "cause"), [("offline", "no connection"), ("gone", "error 404"), ("changed", "SHA-256 differs")]
)
def test_a_failed_download_keeps_nothing_and_says_where_to_put_which_files(fault, cause, authors, data_cache, scratch):
    cards = find_data_set("cards")
    *_, last = cards.originals
    authors.online = fault != "offline"
    authors.files[last] += b"\n"
    if fault == "gone":
        del authors.files[last]
    with pytest.raises(InputError, match=cause) as error:
        cards.fetch()
    lines = str(error.value).splitlines()
    assert [line.strip() for line in lines if line.startswith(" ")] == [
        *(f"{cards.url}/{path}" for path in cards.originals),
        str(cards.inbox),
    ]
    assert cards.inbox.is_dir() and not cards.is_fetched()
    assert files_in(data_cache) == files_in(scratch) == []


@each_set
def test_files_put_by_hand_are_used_and_then_deleted(name, authors):
    data_set = find_data_set(name)
    for _ in range(2):  # the second time, the set is already there
        put_by_hand(data_set, authors, data_set.originals)
        assert data_set.fetch().is_file()
        assert authors.asked == files_in(data_set.inbox) == []


def test_only_the_missing_files_are_asked_for(authors):
    cards, authors.online = find_data_set("cards"), False
    *some, last = cards.originals
    put_by_hand(cards, authors, some)
    with pytest.raises(InputError) as error:
        cards.fetch()
    assert re.findall(r"http://\S+", str(error.value)) == [f"{cards.url}/{last}"]
    assert len(files_in(cards.inbox)) == len(some)


def test_a_wrong_file_put_by_hand_is_refused_and_kept(authors):
    quiz = find_data_set("quiz")
    put_by_hand(quiz, authors, quiz.originals)
    [file] = files_in(quiz.inbox)
    file.write_text("mine")
    with pytest.raises(InputError, match=f"{file.name} is not the authors' file"):
        quiz.fetch()
    assert file.read_text() == "mine" and not quiz.is_fetched()


@pytest.mark.parametrize("file", ["trials.csv", "items.csv", "hcai-data-set.json"])
@pytest.mark.parametrize("damage", [lambda file: file.write_bytes(file.read_bytes()[:-9]), Path.unlink])
def test_a_damaged_cache_is_noticed_and_mended(file, damage, authors):
    quiz = find_data_set("quiz")
    quiz.fetch()
    whole = (quiz.folder / file).read_bytes()
    damage(quiz.folder / file)
    assert not quiz.is_fetched()
    with pytest.raises(InputError, match="Run `hcai data quiz`"):
        quiz.path()
    quiz.fetch()
    assert (quiz.folder / file).read_bytes() == whole


def test_tables_from_another_converter_or_other_originals_are_out_of_date(authors):
    quiz = find_data_set("quiz")
    quiz.fetch()
    for newer in (replace(quiz, version=2), replace(quiz, originals=dict.fromkeys(quiz.originals, "0" * 64))):
        with pytest.raises(InputError, match="out of date"):
            newer.path()


def test_half_a_set_is_never_used(authors, monkeypatch):
    quiz, write = find_data_set("quiz"), sets.write_atomically

    def interrupted(path, content):
        write(path, content)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(sets, "write_atomically", interrupted)
        quiz.fetch()
    assert not quiz.is_fetched()
    assert quiz.fetch().is_file()


def test_a_users_own_files_in_the_cache_are_left_alone(authors):
    quiz = find_data_set("quiz")
    quiz.folder.mkdir()
    (quiz.folder / "items.csv").write_text("mine")
    with pytest.raises(InputError, match=r"items\.csv is in the way"):
        quiz.fetch()
    assert [file.read_text() for file in files_in(quiz.folder)] == ["mine"]


def test_bad_names_and_folders_are_refused(authors, hcai, monkeypatch):
    with pytest.raises(SystemExit, match="Did you mean 'cards'"):
        hcai("data", "card")
    with pytest.raises(SystemExit, match="of the task advice, not stopping"):
        hcai("fit", "stopping", "cards")
    with pytest.raises(InputError, match="Unknown table of cards"):
        find_data_set("cards").path("items")
    Path("file").touch()
    monkeypatch.setenv("HCAI_DATA", "file")
    with pytest.raises(SystemExit, match="Set HCAI_DATA"):
        hcai("data", "cards")


def test_a_users_file_wins_over_a_set_but_the_sets_own_folder_does_not(authors, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = find_data_set("quiz").fetch()
    assert named_table("quiz", "advice") == table
    Path("quiz").touch()
    assert named_table("quiz", "advice") == Path("quiz")
    monkeypatch.chdir(table.parents[1])
    assert named_table("quiz", "advice") == table


def test_cards_are_converted(authors):
    table = pd.read_csv(find_data_set("cards").fetch())
    people = table.drop_duplicates("person")
    assert people.groupby("condition").fold.agg(sorted).to_dict() == {
        "against": [0, 0, 1, 1],
        "fair": [0, 1],
        "realigned": [0, 1],
        "towards": [0, 1],
    }
    assert table.trial.tolist() == [1, 2] * 10
    assert table[table.condition == "realigned"].iloc[1].drop(["person", "fold", "condition"]).to_dict() == (
        pytest.approx(
            {"trial": 2, "item": 1, "truth": 0, "first": 1, "advice": 0, "final": 0, "advice_confidence": 0.59}
            | {"own_advice": 1, "own_confidence": 0.54, "first_0": 0.5, "first_1": 0.5, "final_0": 0.8, "final_1": 0.2}
            | {"chance_0": 38 / 65, "chance_1": 27 / 65, "pile_reds": 27, "reds_shown": 13}
        )
    )


def test_the_quiz_is_converted(authors):
    quiz = find_data_set("quiz")
    trials = pd.read_csv(quiz.fetch()).fillna(TIE)
    assert trials.groupby("condition").fold.agg(sorted).to_dict() == {
        "ai": [0, 0, 1, 1],
        "expert_justified": [0, 0, 1, 1],
    }
    assert trials[["item", "truth", "first", "advice", "final", "first_0"]].to_numpy().tolist() == (
        [[2, 1, 2, 1, 1, 0.1667], [1, 3, TIE, 0, TIE, 0.25]] * 4
    )
    assert pd.read_csv(quiz.path("items"), keep_default_na=False, dtype=str).to_numpy().tolist() == [
        ["1", "a", "3", "0", "Which?", *["None"] * 4, "So A."],
        ["2", "b", "1", "1", "How many?\nCount.", "00", "01", "02", "03", "\nSo B."],
        ["3", "c", "0", "-1", "Why?", *["NA"] * 4, ""],
    ]


def test_guan2020_by_name_is_the_authors_file(authors, hcai):
    hcai("data", "guan2020")
    Path("own.mat").write_bytes(authors.files["Data/optimalStoppingGuanEtAl2020.mat"])
    pd.testing.assert_frame_equal(read_choices("guan2020"), read_choices("own.mat"))
    assert "Estimates of bfo" in hcai("fit", "stopping", "guan2020", "--model", "bfo")


def test_the_real_guan_file_has_our_hash_and_gives_the_reference_table(shared, authors):
    guan = replace(GUAN2020, url=find_data_set("guan2020").url)
    [path] = guan.originals
    authors.files[path] = (shared / "data/guan2020" / Path(path).name).read_bytes()
    assert guan.fetch().read_text() == (shared / "data/guan2020/stopping.csv").read_text()


@pytest.mark.parametrize(
    ("name", "convert", "people", "trials"), [("cards", cards_table, 452, 10_848), ("quiz", quiz_table, 89, 2_121)]
)
def test_the_general_tables_keep_the_reference_people(shared, name, convert, people, trials):
    table = convert(pd.read_csv(shared / f"data/{name}/trials.csv.gz"))
    assert (table.person.nunique(), len(table), table.condition.nunique()) == (people, trials, 4)
