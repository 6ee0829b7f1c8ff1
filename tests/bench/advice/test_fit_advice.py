"""`hcai fit advice` on made-up tables."""

import json

import numpy as np
import pandas as pd
import pytest

from hcai_agents.models.miss import miss_in_words
from hcai_envs import InputError, Team, make_batch
from hcai_envs.records import Episode, Holder, Start, write_record
from support.banks import bank

PLAIN_BANK = {"items": bank(12, ai_confidence=None, explanation=""), "horizon": 12}


def table(people=30, trials=20, switching=0.5, person=0.6, ai=0.8):
    random, size = np.random.default_rng(0), people * trials
    truth = random.integers(2, size=size)
    first, advice = (np.where(random.random(size) < accuracy, truth, 1 - truth) for accuracy in (person, ai))
    final = np.where(random.random(size) < switching, advice, first)
    columns = {"truth": truth, "first": first, "advice": advice, "final": final}
    return pd.DataFrame({"person": [f"p{row // trials}" for row in range(size)]} | columns)


@pytest.fixture
def fit(hcai):
    def run(frame, *arguments):
        frame.to_csv("trials.csv", index=False)
        return json.loads(hcai("fit", "advice", "trials.csv", "--json", *arguments))

    return run


@pytest.fixture
def refusal(fit):
    def run(frame, *arguments):
        with pytest.raises(SystemExit) as refused:
            fit(frame, *arguments)
        return str(refused.value)

    return run


def test_a_table_without_confidences_and_in_any_order(fit):
    frame = table()
    found, shuffled = fit(frame), fit(frame.sample(frac=1, random_state=0))
    assert found["rho"] == pytest.approx((frame.final == frame.truth).mean() / (frame.advice == frame.truth).mean())
    assert found["predicted_rho"] == pytest.approx(found["rho"], abs=0.03)
    assert shuffled["predicted_rho"] == pytest.approx(found["predicted_rho"], abs=1e-6)
    assert [row["model"] for row in found["held_out_people"]] == ["switch", "ignore_advice", "accept_advice"]
    assert found["switch"][0]["b1"] == found["switch"][0]["b2"] == 0
    assert found["held_out_conditions"] == []


@pytest.mark.parametrize(("column", "key"), [("fold", "held_out_people"), ("condition", "held_out_conditions")])
def test_what_is_held_out_plays_no_part_in_its_prediction(fit, column, key):
    frame = table(switching=0).assign(**{column: lambda rows: np.where(rows.index < 300, "a", "b")})
    frame.loc[:299, "final"] = frame.advice
    swapped = frame["first"].where(frame.index < 300, frame.advice) == frame.truth
    rows, right = fit(frame)[key], frame.advice == frame.truth
    expected = [swapped.mean() / right.mean()] if column == "fold" else [swapped[:300].mean() / right[:300].mean(), 1]
    assert [row["predicted_rho"] for row in rows[: len(expected)]] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("frame", "note"),
    [
        (table(switching=0), "Nobody ever left"),
        (table(switching=1), "Everybody always took"),
        (table(person=1, ai=1), "never differs"),
        (table(2, 3), "rough"),
        (table(3, 8).assign(condition=lambda rows: rows.person == "p0"), "leave out 1 people"),
        (table(3, 60).assign(condition=range(180)), "fitted as one"),
        (table(4, 10).assign(condition=[0, 1] * 20), "not all new"),
    ],
)
def test_an_awkward_table_gets_an_answer_and_a_note(fit, frame, note):
    found = fit(frame)
    assert note in " ".join(found["caveats"])
    assert found["predicted_rho"] == pytest.approx(found["rho"], abs=0.02 if len(frame) >= 600 else 0.5)


def test_perfect_separation_gives_finite_estimates_and_perfect_hits(fit):
    frame = table().assign(first_confidence=[0.55, 0.95] * 300)
    frame["final"] = frame.advice.where(frame.first_confidence < 0.75, frame["first"])
    found = fit(frame)
    assert -20 <= found["switch"][0]["b1"] < -5
    assert found["held_out_people"][0]["hits"] == 1
    assert found["predicted_rho"] == pytest.approx(found["rho"], abs=0.005)


def test_a_table_in_which_nobody_is_ever_right_has_no_rho(fit):
    found = fit(table(person=0, ai=0), "--options", "any")
    assert found["rho"] is found["predicted_rho"] is None


def test_numbers_are_fitted_by_weight_of_advice(fit, refusal):
    random = np.random.default_rng(0)
    truth, first, advice = 100 + random.normal(0, [[0.1], [20], [5]], (3, 600))
    frame = table().assign(truth=truth, first=first, advice=advice, final=first + 0.3 * (advice - first))
    found = fit(frame, "--out", "numbers")
    assert found["weight_of_advice"][0]["weight_2"] == pytest.approx(0.3)
    assert found["predicted_rho"] == pytest.approx(found["rho"])
    assert "these answers are numbers" in refusal(frame, "--model", "switch")
    for partners, options in ((["numbers", "heuristic"], {}), (["proxy", "pool:fits=numbers"], {"decider": "ai"})):
        with pytest.raises(InputError, match=r"numbers"):
            Team(make_batch("advice", 1, **options), partners)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (table(1), "at least 2 people"),
        (table().assign(fold=[0, 1] * 300), "is in several folds"),
        (table().assign(fold=0), "2 to 100 folds"),
    ],
)
def test_a_table_that_cannot_be_tested_is_refused(refusal, frame, message):
    assert message in refusal(frame)


def test_the_folder_plays_as_its_people(hcai):
    table(switching=0.9).to_csv("trials.csv", index=False)
    assert "Real rho: " in hcai("fit", "advice", "trials.csv", "--out", "mine")
    team = Team(make_batch("advice", 600, seed=0, **PLAIN_BANK), ["mine", "heuristic"])
    team.play_episode()
    assert np.nanmean(team.batch.measures()["switch_rate"]) == pytest.approx(0.9, abs=0.05)
    assert len(set(team.people()[0])) == 30
    assert "fitted to 30 people" in team.checks[0]
    assert "the real rho was" in team.checks[0]
    with pytest.raises(InputError, match="show_confidence=false"):
        Team(make_batch("advice", 1), ["mine", "heuristic"])


@pytest.mark.parametrize("rule", ["pool", "defer", "average"])
def test_the_folder_gives_a_decider_the_rules_of_one_condition(fit, rule):
    experts, novices = table(person=0.95, ai=0.6), table(person=0.6, ai=0.95)
    novices["person"] += "n"
    fit(pd.concat([experts.assign(condition="experts"), novices.assign(condition="novices")]), "--out", "mine")
    two_options = bank(6, options=["yes", "no"], truth=0, ai_answer=1, ai_confidence=None)
    batch = make_batch("advice", 50, seed=0, decider="ai", items=two_options)
    for condition, followed in (("experts", "first"), ("novices", "own_advice")):
        Team(batch, ["proxy", f"{rule}:fits=mine:condition={condition}"]).play_episode()
        assert np.array_equal(batch.log().final, getattr(batch.log(), followed))
    with pytest.raises(InputError, match="condition=NAME"):
        Team(batch, ["proxy", f"{rule}:fits=mine"])
    with pytest.raises(InputError, match="stated no confidence"):
        Team(make_batch("advice", 1, decider="ai"), ["proxy", f"{rule}:fits=mine"])


def record(file, person, people=6, **options):
    batch = make_batch("advice", people, seed=0, **options)
    team, turns = Team(batch, [person, "heuristic"]), []
    team.reset()
    holders = [
        (Holder(kind="live", name=f"{file.stem}{row}"), Holder(kind="ai", name="heuristic")) for row in range(people)
    ]
    starts = [Start.of(batch, own, row) for row, own in enumerate(holders)]
    while batch.ledger.to_act.any():
        rows = batch.ledger.to_act
        turns.append(np.column_stack([team.ask(seat, team.turn(seat, rows[:, seat].copy())) for seat in (0, 1)]))
        batch.advance(turns[-1], rows.any(axis=1))
    played = zip(starts, np.stack(turns, axis=1), batch.ledger.score.tolist(), strict=True)
    write_record(file, [Episode(*one, batch.options.rounds) for one in played])
    return batch


@pytest.mark.parametrize("options", [{}, {"items": bank(9), "horizon": 9}])
def test_our_own_records_are_fitted(hcai, tmp_path, options):
    batch = record(tmp_path / "play.jsonl", "random", **options)
    found = json.loads(hcai("fit", "advice", "play.jsonl", "--json"))
    assert found["rho"] == pytest.approx(batch.ledger.score.mean() / batch.measures()["advice_alone"].mean())
    assert found["switch"][0]["lapse"] > 0.5


USUAL = {"feedback": True, "on_request": False, "show_confidence": True, "show_explanation": True}


@pytest.mark.parametrize("changed", USUAL)
def test_recorded_people_play_exactly_the_way_of_working_that_they_met(hcai, tmp_path, changed):
    met, game = USUAL | {changed: not USUAL[changed]}, {"items": bank(12), "horizon": 12}
    real = record(tmp_path / "play.jsonl", "heuristic", **game, **met)
    hcai("fit", "advice", "play.jsonl", "--out", "mine")
    team = Team(make_batch("advice", 300, seed=0, **game, **met), ["mine", "heuristic"])
    assert np.isfinite(team.play_episode()).all()
    assert team.batch.log().advice_seen.mean() == pytest.approx(real.log().advice_seen.mean(), abs=0.03)
    for name, value in (met | {"order": "answer_first"}).items():
        other = "advice_first" if name == "order" else not value
        with pytest.raises(InputError, match=f"Set {name}={str(value).lower()}"):
            Team(make_batch("advice", 1, **game, **met | {name: other}), ["mine", "heuristic"])
    alone = {"seats": 1, **game}
    Team(make_batch("advice", 1, feedback=met["feedback"], **alone), ["mine"])
    with pytest.raises(InputError, match="Set feedback="):
        Team(make_batch("advice", 1, feedback=not met["feedback"], **alone), ["mine"])


def test_people_who_ask_only_sometimes_are_played_so(hcai, tmp_path):
    real = record(tmp_path / "play.jsonl", "heuristic", on_request=True).log().advice_seen.mean()
    hcai("fit", "advice", "play.jsonl", "--out", "mine")
    team = Team(make_batch("advice", 300, seed=0, on_request=True), ["mine", "heuristic"])
    team.play_episode()
    log = team.batch.log()
    assert 0.1 < real < 0.9
    assert log.advice_seen.mean() == pytest.approx(real, abs=0.03)
    assert (log.final == log.first)[~log.advice_seen].all()


def test_each_way_of_working_keeps_its_own_effect(hcai, tmp_path):
    (folder := tmp_path / "records").mkdir()
    record(folder / "shown.jsonl", "accept_advice", 6)
    record(folder / "hidden.jsonl", "accept_if_ai_surer:ai_accuracy=0", 4, show_confidence=False)
    hcai("fit", "advice", "records", "--out", "mine")
    for shown, people in ((True, 6), (False, 4)):
        team = Team(make_batch("advice", 100, seed=0, show_confidence=shown), ["mine", "heuristic"])
        team.play_episode()
        assert np.nanmean(team.batch.measures()["switch_rate"]) == pytest.approx(float(shown), abs=0.05)
        assert len(set(team.people()[0])) == people


def test_people_from_a_table_refuse_what_the_proxy_refuses(fit):
    fit(table(), "--out", "mine")
    with pytest.raises(InputError, match="feedback=true"):
        Team(make_batch("advice", 1, feedback=False, **PLAIN_BANK), ["mine", "heuristic"])


def test_a_miss_is_said_everywhere_and_points_to_the_model_that_explains_it(fit, hcai):
    frame = table(person=0.7, ai=0.7)
    follows = np.random.default_rng(1).random(len(frame)) < np.where(frame.advice == frame.truth, 0.8, 0.2)
    found = fit(frame := frame.assign(final=frame.advice.where(follows, frame["first"])), "--out", "mine")
    assert found["prediction_misses"]
    assert "switch_right" not in found
    team = Team(make_batch("advice", 1, **PLAIN_BANK), ["mine", "heuristic"])
    printed, caveats = hcai("fit", "advice", "trials.csv"), " ".join(found["caveats"])
    assert all("misses the real rho" in text for text in (printed, caveats, found["check"], team.checks[0]))
    assert all("--model switch_right" in text for text in (printed, caveats))
    both = fit(frame, "--model", "switch", "--model", "switch_right")
    assert both["predicted_rho"] == found["predicted_rho"]
    assert both["held_out_people"][1]["predicted_rho"] == pytest.approx(found["rho"], abs=0.01)
    assert both["switch_right"][0]["b3"] == pytest.approx(2 * np.log(4), abs=0.7)
    assert not fit(frame, "--model", "switch_right", "--out", "told")["prediction_misses"]
    with pytest.raises(InputError, match="--model switch first"):
        Team(team.batch, ["told", "heuristic"])


@pytest.mark.parametrize("switching", [0.5, 1])
def test_a_good_prediction_gets_no_remark(fit, switching):
    found = fit(table(switching=switching))
    assert not found["prediction_misses"]
    assert "misses" not in " ".join([found["check"], *found["caveats"]])


@pytest.mark.parametrize(
    ("predicted", "words"), [(0.97, "0.070 too low"), (0.97, "wrong side of 1"), (1.1, "too high, which is more")]
)
def test_a_miss_says_which_way_it_goes(predicted, words):
    assert words in miss_in_words(1.04, predicted, 0.02)
    assert miss_in_words(1.04, predicted, 0.08) == miss_in_words(1.04, predicted, np.nan) == ""


def test_stopping_refuses_the_options_for_advice(hcai):
    with pytest.raises(SystemExit, match="does not take --truth-column"):
        hcai("fit", "stopping", "choices.csv", "--truth-column", "gold")
