import numpy as np
import pytest

from hcai_bench import read_ratings
from hcai_bench.data.ratings.reading import gather_ratings
from hcai_envs import InputError

COUNTS = [(0, 3), (2.5, 1), (4, 4), (7, 0)]  # of blocked moves, in the left clip and the right


@pytest.fixture
def table(tmp_path):
    def write(*lines):
        (path := tmp_path / "choices.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    return write


@pytest.mark.parametrize(
    ("header", "choices"),
    [
        ("rater,choice,left_blocked,right_blocked", ["left", "right", "same", "cannot tell"]),
        ("Annotator,Preference,A blocked,B blocked", ["Clip A", "B", "Tie", "can\u2019t tell"]),
        ("participant,winner,blocked.1,blocked.2", ["1", "2.0", "equal", "NA"]),
        ("rater_id,chose_left,blocked_left,blocked_right", ["1", "0", "0.5", ""]),
        ("rater,b_won,first_blocked,second_blocked", ["0", "1", "0.5", "NA"]),
    ],
)
def test_usual_spellings_give_the_same_comparisons(table, header, choices):
    rows = (f"ann,{choice},{left},{right}" for choice, (left, right) in zip(choices, COUNTS, strict=True))
    found = read_ratings(table(header, *rows), "kitchen")
    blocked = found.objectives.index("blocked")
    assert found.preference.tolist() == [1, 0, 0.5] and found.describe() == "3 comparisons by 1 rater"
    assert np.array_equal(found.counts[:, :, blocked], COUNTS[:3]) and not np.delete(found.counts, blocked, 2).any()


def test_chosen_and_rejected_alternate_sides_within_each_rater(table):
    rows = (f"{rater},{rater == 'bot'},{9 + row},{row}" for row in range(4) for rater in ("ann", "bot"))
    found = read_ratings(table("rater,simulated,chosen_score,rejected_score", *rows, "Total,,84,12"), "kitchen")
    assert found.describe() == "8 comparisons by 1 rater and 1 simulated rater"
    for own in found.by_rater().values():
        assert own.preference.tolist() == [1, 0, 1, 0] and own.differences[:, 0].tolist() == [9, -9, 9, -9]


def test_repeats_are_found_by_the_clips_ids_on_either_side(table):
    rows = "x,y,left", "y,x,right", "x,z,left", "z,x,left", "y,z,same", "y,z,tie", "w,x,skip", "x,w,same"
    path = table("task,left_clip,right_clip,choice,left_score,right_score", *(f"kitchen,{row},1,2" for row in rows))
    conduct = gather_ratings([path]).raters["choices"]
    assert (conduct.answers, conduct.cannot_tell, conduct.repeats, conduct.consistent) == (8, 1, 4, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("choice,left_bloked,right_bloked left,1,2", "Unknown objective 'bloked'. Did you mean 'blocked'"),
        ("choice,left_score,right_score,left_blocked left,1,2,3", "no right_blocked"),
        ("choice,left_score,right_score,a_blocked,b_blocked left,1,2,3,4", "Name them all alike"),
        ("choice,left_score,right_score 0,1,2 1,1,2", "Line 2: choice is '0'. That could mean either clip"),
        ("choice,left_score,right_score left,1,2 up,1,2", "Line 3: choice is 'up'"),
        ("choice,left_score,right_score left,,2", "left_score is empty"),
        ("choice,left_score,right_score left,1e300,2", "Counts are limited"),
        ("chose_left,left_score,right_score 2,1,2", "a share between"),
        ("label,winner,left_score,right_score a,b,1,2", "could hold the choice"),
        ("choice,left_score,right_score ,1,2", "No row has a choice"),
        ("choice,score left,1", "No column counts an objective"),
        ("pick,left_score,right_score left,1,2", "No column is named choice"),
        ("task,choice,left_score,right_score cyber,left,1,2", "only ratings of kitchen"),
        ("rater,choice,a_score,b_score ann,a,1,2 Ann,b,1,2", "differ only in case"),
        ("simulated,choice,a_score,b_score yes,a,1,2 no,b,1,2", "first row says otherwise"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(table, text, message):
    with pytest.raises(InputError, match=f"choices.csv: .*{message}"):
        read_ratings(table(*text.split()), "kitchen")
