import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hcai_bench.advice.datasets import cards_table, quiz_table

BY_HAND = """person,item,truth,first,advice,final,first_confidence
ann,1,a,a,a,a,90
ann,2,b,b,c,c,90
ann,3,c,a,c,c,60
ann,4,a,b,c,b,60
bob,1,a,b,a,b,90
bob,2,b,b,c,b,90
bob,3,c,a,c,c,60
bob,4,a,a,c,a,60
"""
AMOUNTS = """person,truth,first,advice,final
ann,100,80.5,100.5,95.5
ann,200,190,230,230
bob,100,150,110,140
bob,200,210,210,205
bob,300,260,320,250
"""


@pytest.fixture
def score(hcai):
    def score(table, *options):
        Path("trials.csv").write_text(table if isinstance(table, str) else table.to_csv(index=False))
        return json.loads(hcai("score", "trials.csv", "--json", *options))

    return score


def values(output, key):
    return {row["measure"]: row["value"] for row in output["results"][0]["exhibits"][key]}


def test_categories_agree_with_sums_by_hand(score):
    output = score(BY_HAND)
    result = output["results"][0]
    assert [arm["mean"] for arm in result["arms"].values()] == [4 / 8, 4 / 8, 5 / 8] and output["rho"] == 5 / 4
    assert result["versus_human"]["paired_units"] == result["versus_ai"]["paired_units"] == 2
    expected = {"switch rate": 3 / 7, "over-reliance": 1 / 3, "under-reliance": 1 / 3}
    assert values(output, "reliance") == pytest.approx(expected)
    assert values(output, "calibration") == pytest.approx(
        {
            "confidence": 0.75,
            "accuracy": 0.5,
            "overconfidence": 0.25,
            "calibration error": (abs(0.9 - 3 / 4) + abs(0.6 - 1 / 4)) / 2,
            "Brier score": (3 * 0.1**2 + 0.9**2 + 0.4**2 + 3 * 0.6**2) / 8,
        }
    )
    (ceiling,) = result["exhibits"]["ceiling"]
    assert (ceiling["score"], ceiling["rho"]) == pytest.approx((7 / 8, 7 / 4))


def test_numbers_agree_with_sums_by_hand(score):
    output = score(AMOUNTS)
    ai, team = ((0.5 + 30) / 2 + (10 + 10 + 20) / 3) / 2, ((4.5 + 30) / 2 + (40 + 5 + 50) / 3) / 2
    assert output["results"][0]["arms"]["team"]["mean"] == pytest.approx(team)
    assert not output["results"][0]["higher_is_better"]
    assert values(output, "reliance") == pytest.approx(
        {"switch rate": 2 / 4, "over-reliance": 1, "under-reliance": 2 / 3, "weight of advice": (0.75 + 1 + 0.25) / 4}
    )
    best = ((0.5 + 10) / 2 + (10 + 10 + 20) / 3) / 2
    assert output["results"][0]["exhibits"]["ceiling"][0]["rho"] == pytest.approx(ai / best)


def test_the_weight_of_advice_on_probabilities_is_towards_the_ais(score):
    rows = ["ann,1,0,1,1,70,80,55", "bob,0,1,1,1,60,80,65", "bob,0,0,0,0,80,80,90"]
    header = "person,truth,first,advice,final,first_confidence,advice_confidence,final_confidence"
    output = score("\n".join([header, *rows]))
    assert values(output, "reliance")["weight of advice"] == pytest.approx((25 / 50 + 5 / 20) / 2)


def test_the_flags_name_other_headers_and_the_report_says_what_it_rests_on(hcai):
    Path("mine.csv").write_text(BY_HAND.replace("person,item,truth,first,advice,final", "Who,Q,Key,Pre,<b>AI,Post"))
    flags = {"unit": "who", "truth": "key", "first": "pre", "advice": "<b>ai", "final": "post"}
    flags = [f"--{name}-column={header}" for name, header in flags.items()]
    printed = " ".join(hcai("score", "mine.csv", *flags, "--people", "live", "--out", "out").split())
    for text in (printed, Path("out/report.html").read_text()):
        for words in ("over-reliance", "both live", "while expecting advice", "cover people only", "as categories"):
            assert words in text


def test_one_trial_a_person_split_and_left_out(score):
    table = pd.read_csv(io.StringIO(BY_HAND)).assign(person=range(8), group=list("xxXxyyyz"))
    output = score(table, "--split-by", "group", "--leave-out", "group=z")
    means = {one["setting"]: one["arms"]["team"]["mean"] for one in output["results"]}
    assert means == pytest.approx({"group x": 2 / 4, "group y": 2 / 3})


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (BY_HAND, ["--lower-is-better"], "--lower-is-better is for tables of scores"),
        (BY_HAND, ["--final-column", "first"], "each need their own column"),
        (BY_HAND, ["--item-column", "question"], "No column is named question"),
        (BY_HAND, ["--leave-out", "person=bob"], "one person's"),
        (BY_HAND, ["--answers", "numerical"], "Did you mean 'numeric'"),
        (BY_HAND.replace("truth", "key"), [], "--truth-column"),
        (AMOUNTS, ["--cover-items"], "--item-column"),
    ],
    ids=range(7),
)
def test_a_wrong_request_is_refused_with_its_fix(score, table, options, message):
    with pytest.raises(SystemExit, match=message):
        score(table, *options)


def test_a_gain_on_a_few_items_is_not_shown_for_items_in_general(score):
    person, item = np.divmod(np.arange(60 * 6), 6)
    lucky = np.random.default_rng(0).random((3, len(item))) < 0.5
    table = pd.DataFrame({"person": person, "item": item, "truth": item % 2})
    right = {"first": lucky[0], "advice": lucky[1], "final": lucky[2] | (item < 2)}
    table = table.assign(**{name: np.where(hit, table.truth, 1 - table.truth) for name, hit in right.items()})
    people, both = score(table), score(table, "--cover-items")
    assert people["rho"] == both["rho"] and both["ci"][0] < 1 < people["ci"][0]
    assert [output["results"][0]["verdict"] for output in (people, both)] == ["complementarity", "not enough evidence"]
    assert "Intervals and verdicts cover people and items." in both["caveats"]


def recorded(shared, name):
    return pd.read_csv(shared / "data" / name / "trials.csv.gz")


def test_the_card_game_gives_the_published_figures(score, shared):
    table = cards_table(recorded(shared, "cards"))
    whole = score(table)
    results = {one["setting"]: one for one in score(table, "--split-by", "condition")["results"] + whole["results"]}
    assert {name: np.round([one["rho"], *one["ci"]], 3).tolist() for name, one in results.items()} == {
        "trials": [0.944, 0.938, 0.950],
        "condition against": [0.935, 0.926, 0.943],
        "condition fair": [0.971, 0.952, 0.989],
        "condition realigned": [0.944, 0.931, 0.957],
        "condition towards": [0.955, 0.942, 0.968],
    }
    assert {one["verdict"] for one in results.values()} == {"augmentation only"}
    assert round(values(whole, "reliance")["switch rate"], 2) == 0.45
    assert round(whole["results"][0]["exhibits"]["ceiling"][1]["rho"], 3) == 1.021


def test_the_quiz_and_the_houses_give_the_published_figures(score, shared):
    quiz = score(quiz_table(recorded(shared, "quiz")), "--cover-items")
    assert round(quiz["rho"], 3) == 0.901 and quiz["ci"] == pytest.approx([0.841, 0.961], abs=0.004)
    assert score(recorded(shared, "quiz"), "--missing", "-1")["rho"] == pytest.approx(quiz["rho"])
    houses = score(recorded(shared, "houses"), "--truth-column", "price")
    assert round(houses["rho"], 3) == 0.423 and houses["ci"] == pytest.approx([0.372, 0.489], abs=0.006)
