"""The models beside the real people of three public data sets. Expected values come from an independent analysis."""

import pytest

from hcai_agents.advice.fitted import FORECASTER, shipped_fits
from hcai_agents.advice.models import MODELS
from hcai_agents.advice.recorded import as_choices
from hcai_agents.models.fitter import fit_models
from hcai_bench.advice import checks
from hcai_bench.advice.fit import deciding_rules, held_out_people

SWITCH = {"cards": (-0.49, -1.76, 2.61, 1.61, 0.048), "quiz": (1.74, -2.68, 0, 1.59, 0.058)}
HELD_OUT = {  # predicted rho, hits, and hits in conflicts
    "cards": {
        "switch": (0.941, 0.883, 0.564),
        "ignore_advice": (0.904, 0.881, 0.553),
        "accept_advice": (1.000, 0.857, 0.447),
        "accept_if_ai_surer": (0.962, 0.885, 0.573),
        "accept_if_unsure": (0.970, 0.873, 0.517),
    },
    "quiz": {
        "switch": (0.849, 0.774, 0.668),
        "ignore_advice": (0.630, 0.576, 0.369),
        "accept_advice": (1.000, 0.748, 0.629),
        "accept_if_ai_surer": (0.945, 0.766, 0.656),
        "accept_if_unsure": (0.957, 0.769, 0.661),
    },
}
DECIDING = [  # the rho of pool, defer and average
    ("cards", "against", (1.008, 0.999, 0.946)),
    ("cards", "realigned", (1.004, 0.995, 0.952)),
    ("cards", "towards", (1.004, 0.970, 0.982)),
    ("cards", "fair", (1.001, 0.986, 0.981)),
    ("quiz", "all", (1.000, 1.000, 0.950)),
]


@pytest.fixture(scope="module")
def recorded(shared):
    return checks.Recorded.read(shared / "data")._asdict()


@pytest.fixture(scope="module")
def fits(recorded):
    return {name: fit_models(MODELS, as_choices(trials)) for name, trials in recorded.items()}


@pytest.mark.parametrize(("name", "real", "within"), [("cards", 0.944, 0.015), ("quiz", 0.901, 0.06)])
def test_held_out_people(recorded, fits, name, real, within):
    rows, shipped = held_out_people(fits[name], recorded[name]), getattr(shipped_fits(), name)
    assert rows[0]["rho"] == pytest.approx(real, abs=0.0005)
    assert abs(rows[0]["error"]) < within
    for row in rows:
        found = row["predicted_rho"], row["hits"], row["hits_in_conflicts"]
        assert found == pytest.approx(HELD_OUT[name][row["model"]], abs=0.005)
        assert (shipped.rho, shipped.predicted_rho[row["model"]]) == pytest.approx((row["rho"], found[0]), abs=1e-4)
    estimates = fits[name].estimates("switch")[["b0", "b1", "b2", "sd", "lapse"]].iloc[0].tolist()
    assert estimates == pytest.approx(SWITCH[name], abs=0.006)
    assert estimates == pytest.approx([*shipped.switch.weights, *shipped.switch[1:]], abs=1e-3)


def test_a_term_for_right_advice_narrows_the_miss_on_the_quiz(recorded):
    fitted = fit_models(MODELS, as_choices(recorded["quiz"]), ["switch_right"])
    assert fitted.estimates("switch_right").b3[0] == pytest.approx(0.57, abs=0.02)
    assert held_out_people(fitted, recorded["quiz"])[0]["predicted_rho"] == pytest.approx(0.874, abs=0.005)


def test_houses(recorded, fits):
    row = held_out_people(fits["houses"], recorded["houses"])[0]
    assert (row["rho"], row["predicted_rho"]) == pytest.approx((0.423, 0.435), abs=0.002)
    assert deciding_rules(recorded["houses"], fits["houses"].folds)[0]["rho"] == pytest.approx(0.999, abs=0.001)


def test_wholly_simulated_people_in_each_condition_left_out(recorded):
    errors = checks.simulated_cards(recorded["cards"]).error.abs()
    assert len(errors) == 4
    assert errors.max() < 0.015
    assert shipped_fits().cards.largest_miss == pytest.approx(errors.max(), abs=0.001)


def test_the_shipped_check_states_the_miss_on_the_quiz(recorded):
    miss = abs(checks.simulated_quiz(recorded["quiz"]).error.item())
    assert shipped_fits().quiz.largest_miss == pytest.approx(miss, abs=0.002)


def test_the_ai_decides(recorded, fits):
    rows = {name: deciding_rules(recorded[name], fits[name].folds) for name in ("cards", "quiz")}
    for name, condition, expected in DECIDING:
        found = [row["rho"] for row in rows[name] if row["condition"] == condition]
        assert found == pytest.approx(expected, abs=0.006)


def test_real_people_and_a_weaker_ai_beat_both(recorded):
    fair = recorded["cards"].where(recorded["cards"].frame.condition == "fair")
    weak, strong = checks.weaker_ai(fair, 3, to_outcomes=True), checks.weaker_ai(fair, 41, to_outcomes=True)
    assert (weak["ai"], weak["rho"], strong["ai"], strong["rho"]) == pytest.approx(
        (0.699, 1.015, 0.744, 0.998), abs=0.004
    )
    assert weak["ci"][0] > 1 > strong["ci"][0]
    shipped = shipped_fits().card_rules["fair"]
    assert shipped["3"].weights == pytest.approx(checks.fit_for_ai(fair, 3).weights, abs=1e-3)
    assert shipped[FORECASTER].weights == pytest.approx(checks.fit_for_ai(fair, None).weights, abs=1e-3)
