"""The fitter on a task that it has never heard of: people who say yes or no."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hcai_agents.models.edges import count_edges, on_edge
from hcai_agents.models.fits import with_estimates
from hcai_agents.models.fitter import fit_models
from hcai_agents.models.held_out import HeldOut, even_trials
from hcai_agents.models.listing import model_rows
from hcai_agents.models.model import Model, Parameter, Prediction, TaskModels
from hcai_agents.models.stored import stored_form
from hcai_envs import InputError


class Personal(Model):
    name, parameters, fitted_for = "personal", (Parameter("rate", 0.1, 0.9),), ("participant",)

    def fit(self, choices, training):
        seen = choices[training].assign(everyone=0)
        rates = seen.groupby(list(self.fitted_for) or "everyone").yes.mean().clip(0.1, 0.9)
        return rates.reset_index(name="rate")

    def predict(self, estimates, choices, tested):
        rows = with_estimates(choices[tested], self, estimates)
        chance = np.where(rows.yes, rows.rate, 1 - rows.rate)
        return Prediction(np.log(chance), (1 + np.sign(chance - 0.5)) / 2)

    def partner(self, people):
        raise NotImplementedError


class Pooled(Personal):
    name, fitted_for = "pooled", ()


class Brief(Personal):
    name = "brief"

    def predict(self, estimates, choices, tested):
        early = (choices.groupby("participant").cumcount() < 2)[tested]
        return Prediction(*np.where(early, super().predict(estimates, choices, tested), np.nan))


TASK = TaskModels("poll", (Personal(), Brief()), (Pooled(),), ("room",), even_trials(["room"]))
BY_PERSON = HeldOut("each person", lambda choices: [(choices.participant == one).to_numpy() for one in "ab"])


def answers(**people):
    rows = [(name, "hall", int(yes)) for name, said in people.items() for yes in said]
    return pd.DataFrame(rows, columns=["participant", "room", "yes"])


def test_the_comparison_is_what_a_hand_calculation_gives():
    fits = fit_models(TASK, answers(a="11111110", b="00000011"), ["personal"])
    personal, pooled = fits.comparison().to_dict("records")
    assert personal == pytest.approx(
        {"model": "personal", "kind": "model", "parameters": 1, "parameters_in_all": 2, "held_out_trials": 8}
        | {"log_likelihood": np.log([0.9, 0.9, 0.9, 0.1, 0.75, 0.75, 0.75, 0.25]).mean(), "agreement": 0.75}
    )
    assert (pooled["kind"], pooled["parameters_in_all"], pooled["agreement"]) == ("baseline", 1, 0.5)
    assert fits.estimates("personal").rate.tolist() == [7 / 8, 2 / 8]  # from all trials


def test_models_are_compared_on_the_same_trials():
    fits = fit_models(TASK, answers(a="111010"))
    assert fits.comparison().held_out_trials.tolist() == [1, 1, 1]
    assert fits.comparison().agreement.tolist() == [1, 1, 1]
    assert fits.summary().personal_held_out.tolist() == pytest.approx([1 / 3] * 2)


def test_a_model_of_the_population_predicts_people_who_are_held_out():
    task, choices = replace(TASK, held_out=BY_PERSON), answers(a="1110", b="0000")
    fits = fit_models(task, choices, ["pooled"])
    assert np.exp(fits.by_name["pooled"].held_out.log_likelihood) == pytest.approx([0.1] * 3 + [0.9] + [0.25] * 4)
    assert stored_form(fits)["pooled"] == [{"trials": 8, "rate": 3 / 8, "pooled_held_out": 0.125, "on_edge": []}]
    with pytest.raises(InputError, match="personal is fitted for each participant"):
        fit_models(task, choices)


def test_a_task_may_have_no_conditions():
    task = replace(TASK, conditions=(), held_out=even_trials([]))
    assert fit_models(task, answers(a="1111")).summary().condition.tolist() == ["all"]


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("xy"), st.booleans()), min_size=1, max_size=30))
def test_a_persons_fit_does_not_depend_on_who_else_is_in_the_file(rows):
    choices = pd.DataFrame(rows, columns=["participant", "room", "yes"], index=[7] * len(rows))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hcai_agents.models.fitter.PEOPLE_AT_ONCE", 2)
        together = fit_models(TASK, choices, ["personal"]).estimates("personal").set_index("participant")
    name = rows[-1][0]
    alone = fit_models(TASK, choices[choices.participant == name], ["personal"]).estimates("personal")
    columns = ["trials", "rate", "personal_held_out"]
    np.testing.assert_array_equal(together.loc[[name], columns], alone[columns])


def test_estimates_on_an_edge_are_marked_and_counted():
    estimates = pd.DataFrame({"rate": [0.1, 0.1001, 0.11, 0.5, 0.9]})
    assert on_edge(Personal(), estimates) == [["rate"], ["rate"], [], [], ["rate"]]
    assert [count.in_words() for count in count_edges(Personal(), estimates)] == [
        "personal's rate is on the edge of its range in 3 of 5 fits: "
        "2 at the lowest value (0.1) and 1 at the highest value (0.9)."
    ]
    assert count_edges(Personal(), estimates[2:4]) == []


def test_a_fit_with_nothing_held_out_says_that_it_is_unchecked():
    assert "nobody has checked it" in stored_form(fit_models(TASK, answers(a="1")))["check"]


def test_mistakes_are_refused():
    with pytest.raises(InputError, match="Did you mean 'pooled'"):
        fit_models(TASK, answers(a="1"), ["pool"])
    with pytest.raises(InputError, match="no choices"):
        fit_models(TASK, answers())


def test_the_list_has_each_model_with_its_ranges():
    rows = {name: parameters for name, parameters, *_ in model_rows("stopping")}
    assert list(rows) == ["wobbly", "bfo", "ibl", "optimal (baseline)", "chance (baseline)"]
    assert rows["bfo"] == "beta (-4 to 4), gamma (-4 to 4), alpha (0 to 1)"
    assert model_rows("kitchen") == []
