import csv
import gzip
import io
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from hcai_bench.advice.items import pictures as item_pictures
from hcai_bench.advice.items.reading import read_items
from hcai_bench.data.sets import DataSet
from hcai_envs import InputError, make_batch

HEADER = "question,option_a,option_b,option_c,truth,advice"


@pytest.fixture
def read(tmp_path):
    def read(*lines):
        (tmp_path / "items.csv").write_text("\n".join(lines) + "\n")
        return list(read_items(tmp_path / "items.csv").items)

    return read


def answers(items):
    return [(item.options[item.truth], item.options[item.ai_answer]) for item in items]


@pytest.mark.parametrize(
    "lines",
    [
        [HEADER, "One?,None,NA,x y,None,x y", "Two?,p,q,,q,p"],
        [HEADER, "One?,None,NA,x y,A,(c)", "Two?,p,q,,b.,Option A"],
        [HEADER, "One?,None,NA,x y,1,3", "Two?,p,q,,2.0,1"],
        [HEADER, "One?,None,NA,x y,0,2", "Two?,p,q,,1,0"],
        [HEADER, "One?,None,NA,x y,A. None,C", "Two?,p,q,,Q,p"],
        ["Text,Option 2,Option 1,Option 3,Correct answer,AI answer", "One?,NA,None,x y,1,3", "Two?,q,p,,2,1"],
        ["question,A,B,C,answer,ai", "One?,None,NA,x y,A,C", "Two?,p,q,,B,A"],
        ["question,options,truth,advice", "One?,None | NA | x y,A,C", "Two?,p|q,B,A"],
        ["question,options,truth,advice", "One?,A) None; B) NA; C) x y,None,C", "Two?,p;q,q,A"],
        ["question,choices,truth,advice", 'One?,"None\nNA\nx y",A,C', 'Two?,"p\nq",B,A'],
        ["question,choices,truth,advice", "One?,\"['None', 'NA', 'x y']\",0,2", "Two?,\"['p', 'q']\",1,0"],
    ],
)
def test_every_way_to_type_a_table_gives_the_same_items(read, lines):
    items = read(*lines)
    assert [item.options for item in items] == [("None", "NA", "x y"), ("p", "q")]
    assert answers(items) == [("None", "x y"), ("q", "p")]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([HEADER, "One?,p,q,r,1,2"], "could mean option A .* or B"),
        ([HEADER, "One?,3,1,2,3,1"], "could mean option A .* or C"),
        ([HEADER, "One?,B,C,A,A,B"], 'as "option A"'),
        ([HEADER, "One?,p,p,r,p,r"], "could mean option A .* or B"),
        ([HEADER, "One?,p,q,r,0,3"], "counts from 0, and the other from 1"),
        ([HEADER, "One?,10,20,30,10,20", "Two?,5,6,7,5,6", "Three?,7,8,9,3,7"], "Line 4.*truth is '3'"),
        ([HEADER, "One?,p,q,r,A. q,B"], "truth is 'A. q', which is none"),
        ([HEADER, "One?,p,,r,A,A"], "option B is empty"),
        ([HEADER, "One?,p,q,r,A,A", "One?,q,p,r,A,A"], "Line 3.*same as line 2"),
        ([HEADER + ",id", "One?,p,q,r,A,A,7", "Two?,p,q,r,A,A,7"], "id of line 2"),
        ([HEADER + ",explaination", "One?,p,q,r,A,A,So"], "meant to be explanation"),
        ([HEADER + ",practice", "One?,p,q,r,A,A,maybe"], "practice is 'maybe'"),
        (["question,option_1,option_2,truth,advice", "One?,p,q,0,1"], "truth is '0'"),
        (["question,option_1,option_3,truth,advice", "One?,p,q,A,A"], "skip or repeat"),
        (["question,options,truth,advice", 'One?,"p, q",A,A', 'Two?,"Paris, France, Rome",A,A'], r"Line 3.*with \|"),
        (["question,options,advice", "One?,p|q,A"], "No column is named truth"),
        (["question,options,truth", "One?,p|q,A"], "No column is named advice"),
    ],
)
def test_doubt_is_refused(read, lines, message):
    with pytest.raises(InputError, match=message):
        read(*lines)


def test_each_bad_row_is_named(read):
    rows = ["a?,p,q,r,A,A,0.5", "b?,p,q,r,D,A,0.5", "c?,p,q,r,,A,0.5", "d?,p,q,r,A,A,1.2", "e?,p,q,r,A,A,"]
    with pytest.raises(InputError) as error:
        read(HEADER + ",confidence", *rows)
    assert re.findall(r"Line (\d) \S+ (\w+ is \S+)", str(error.value)) == [
        ("3", "truth is 'D',"),
        ("4", "truth is missing."),
        ("5", "confidence is '1.2'."),
        ("6", "confidence is missing."),
    ]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0.85", "1"], [0.85, 1]),
        (["85", "100"], [0.85, 1]),
        (["85 %", '"0,5"'], [0.85, 0.5]),
        (["", "NA"], [None, None]),
        (["85", "70", "0.7"], None),
        (["4", "5"], None),  # a rating scale
        (["-0.1", "0.5"], None),
        (["101", "50"], None),
    ],
)
def test_confidence(read, cells, expected):
    lines = [HEADER + ",confidence", *(f"{number}?,p,q,r,A,A,{cell}" for number, cell in enumerate(cells))]
    if expected:
        assert [item.ai_confidence for item in read(*lines)] == expected
    else:
        with pytest.raises(InputError, match=r"Line .* confidence is"):
            read(*lines)


def test_chances_stand_in_for_a_truth(read):
    (item,) = read("question,options,chance_a,chance_b,advice", "Rain?,yes|no,30%,70%,no")
    assert (item.truth, item.chances, item.ai_answer) == (None, (0.3, 0.7), 1)


@given(st.data())
def test_an_answer_is_read_rightly_or_refused(tmp_path_factory, data):
    words = st.sampled_from(["1", "2", "3", "0", "A", "B", "c", "None", "NA", "cat", "10"])
    rows = data.draw(st.lists(st.lists(words, min_size=3, max_size=3, unique=True), min_size=1, max_size=5))
    meant = [data.draw(st.tuples(st.integers(0, 2), st.integers(0, 2))) for _ in rows]
    spell = data.draw(st.sampled_from([list.__getitem__, lambda _, k: "ABC"[k], lambda _, k: k, lambda _, k: k + 1]))
    path = tmp_path_factory.mktemp("items") / "items.csv"
    with path.open("w", newline="") as file:
        body = [[f"Q{n}", *row, *(spell(row, k) for k in meant[n])] for n, row in enumerate(rows)]
        csv.writer(file).writerows([HEADER.split(","), *body])
    try:
        items = read_items(path).items
    except InputError as error:
        assert "could mean" in str(error)
    else:
        assert [(item.truth, item.ai_answer) for item in items] == meant


@pytest.mark.parametrize("save", ["to_excel", "to_parquet", "to_csv"])
def test_text_keeps_its_lines_and_stays_text(tmp_path, save):
    text = "<b>Which</b> hold?\nI. {x}\n  II. $y$"
    frame = pd.DataFrame({"question": [text], "option_a": [7], "option_b": [8], "truth": [8], "advice": ["A"]})
    getattr(frame, save)(path := tmp_path / {"to_excel": "items.xlsx"}.get(save, "items"), index=False)
    (item,) = read_items(path).items
    assert (item.text, item.options, item.truth) == (text, ("7", "8"), 1)


def test_the_quiz_is_read_by_name(shared, tmp_path, monkeypatch, caplog):
    path = tmp_path / "items.csv"
    path.write_bytes(gzip.decompress((shared / "data/quiz/items.csv.gz").read_bytes()))
    with pytest.raises(InputError, match="hcai data quiz"):
        make_batch("advice", 1, items="quiz")
    monkeypatch.setattr(DataSet, "path", lambda self, table: {"items": path}[table])
    items = make_batch("advice", 1, items="quiz").options.bank.items
    table = pd.read_csv(path, keep_default_na=False).query("advice >= 0")
    assert [(int(item.id), item.truth, item.ai_answer, len(item.options)) for item in items] == [
        (*row, 4) for row in table[["item", "truth", "advice"]].itertuples(index=False)
    ]
    assert "Left out 6 rows" in caplog.text


def test_bad_pictures_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr(item_pictures, "MOST_PIXELS", 10_000)
    monkeypatch.setattr(item_pictures, "LARGEST_PICTURE", 5_000)
    (folder := tmp_path / "bank").mkdir()
    Image.new("RGB", (9, 9)).save(tmp_path / "out.png")
    Image.new("RGB", (101, 100)).save(folder / "wide.png")
    Image.effect_noise((40, 40), 50).save(folder / "good.png")
    (folder / "cut.png").write_bytes((folder / "good.png").read_bytes()[:-200])
    (folder / "text.png").write_text("Hello")
    (folder / "heavy.png").write_bytes(bytes(5_001))
    (folder / "link.png").symlink_to(tmp_path / "out.png")
    (folder / "up").symlink_to(tmp_path)
    faults = dict.fromkeys(
        ["../out.png", "..\\out.png", str(tmp_path / "out.png"), "link.png", "up/out.png"], "outside"
    )
    faults |= {"absent.png": "not in", "cut.png": "damaged", "text.png": "damaged"}
    faults |= {"wide.png": "pixels", "heavy.png": "bytes"}
    rows = [f"{name},p|q,A,A" for name in [*faults, "good.png"]]
    (folder / "items.csv").write_text("\n".join(["picture,options,truth,advice", *rows]))
    with pytest.raises(InputError) as error:
        read_items(folder / "items.csv")
    for number, (line, fault) in enumerate(zip(str(error.value).splitlines()[1:], faults.values(), strict=True), 2):
        assert line.startswith(f"Line {number} ") and fault in line


def test_pictures_are_shown_upright_on_white_and_in_full_range():
    def shown(image, **more):
        image.save(file := io.BytesIO(), "PNG", **more)
        return item_pictures.pixels_of(file.getvalue())

    turned = Image.Exif()
    turned[0x0112] = 6
    assert shown(Image.new("RGB", (8, 4)), exif=turned).shape == (8, 4, 3)
    assert (shown(Image.new("RGBA", (4, 4))) == 255).all()
    assert (shown(Image.fromarray(np.full((4, 4), 0x8000, np.uint16))) == 128).all()


@pytest.mark.parametrize(
    "headers",
    [
        "AI confidence score,AI reasoning,Photo,Practice trial",
        "Confidence (0-100),Explanation (optional),Image file,Is practice",
        "Model's certainty (%),Rationale,img_path,Practice? (yes/no)",
    ],
)
def test_a_header_that_plainly_means_a_role_is_read(read, tmp_path, headers):
    Image.new("RGB", (4, 4)).save(tmp_path / "a.png")
    one, two = read(f"{HEADER},{headers}", "One?,p,q,r,A,B,80,So,a.png,yes", "Two?,p,q,r,A,A,90,,,")
    assert (one.ai_confidence, one.explanation, one.practice, two.practice) == (0.8, "So", True, False)
    assert one.picture and not two.picture


@pytest.mark.parametrize("header", ["Human confidence", "Confidence (1-7)", "Image source", "Why", "Not practice"])
def test_a_header_that_resembles_an_unfilled_role_is_asked_about(read, header):
    with pytest.raises(InputError, match=r"meant to be .* ignore"):
        read(f"{HEADER},{header}", "One?,p,q,r,A,B,1")
    assert len(read(f"{HEADER},ignore {header}", "One?,p,q,r,A,B,1")) == 1


def test_other_columns_are_named(read, caplog):
    (item,) = read(f"{HEADER},confidence,Human confidence,Genre", "One?,p,q,r,A,B,0.8,0.3,x")
    assert item.ai_confidence == 0.8 and "'human confidence', 'genre'" in caplog.text
