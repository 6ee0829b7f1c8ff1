"""Models of each person's choices between gambles, and their baselines."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field
from scipy import optimize

from hcai_agents.gambles.choices import described, knowledge_of
from hcai_agents.gambles.fitted import shipped_fits
from hcai_agents.gambles.minds import Mind, Rule
from hcai_agents.gambles.people import Crowd, People
from hcai_agents.gambles.prospect import LEAST_GAMMA
from hcai_agents.models.held_out import even_trials
from hcai_agents.models.model import Model, Parameter, Prediction, TaskModels
from hcai_envs import InputError, Partner
from hcai_envs.gambles import Knowledge
from hcai_envs.gambles.problems import Pairs
from hcai_envs.seeding import Seeds
from hcai_envs.validation import Settings

RECALLS = 128  # noisy recalls behind each chance of IBL's
# Wide log-normal priors, as (median, sd of the logarithm). They settle what a person's choices leave open.
PRIORS = {"alpha": (0.9, 0.5), "gamma": (0.8, 0.5), "loss_aversion": (1.5, 0.7), "sensitivity": (2.5, 1.0)}
SENSITIVITY = Parameter("sensitivity", 0.05, 50)
_SMALLEST_CHANCE = 1e-12


class _Drawing(Settings):
    draws: list[float] = Field(min_length=1)


class Choices:
    """Some of one person's choices in one paradigm."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.known: Knowledge = knowledge_of(frame)
        self.repeated = frame.paradigm.iloc[0] == "repeated"
        self.chose_a, self.weight = frame.chose_a.to_numpy(float), frame.weight.to_numpy(float)
        self.rows, self._streams = np.ones(len(frame), bool), np.zeros(len(frame), np.uint64)
        Seeds(len(frame), 0).open_streams(self._streams, self.rows, 0)

    def considered(self, mind: Mind) -> np.ndarray:
        """Every mind meets the same noise, so that they differ only by their traits."""
        return mind.considered(self.known, self.repeated, RECALLS, self._streams.copy(), self.rows)

    def chance(self, mind: Mind) -> np.ndarray:
        return mind.with_habit(self.considered(mind), self.known, self.repeated)

    def log_likelihood(self, chance: np.ndarray) -> np.ndarray:
        chance = chance.clip(_SMALLEST_CHANCE, 1 - _SMALLEST_CHANCE)
        return self.chose_a * np.log(chance) + (1 - self.chose_a) * np.log1p(-chance)


class PersonModel(Model):
    fitted_for = ("participant", "paradigm")
    rule: ClassVar[Rule] = "prospect"

    def mind(self, values: Mapping[str, Any]) -> Mind:
        return Mind(self.rule, values)

    def fit_one(self, choices: Choices) -> dict[str, float]:
        """The posterior mode."""
        names = [parameter.name for parameter in self.parameters]
        medians, sds = np.array([PRIORS[name] for name in names]).T

        def loss(logs: np.ndarray) -> float:
            chance = choices.chance(self.mind(dict(zip(names, np.exp(logs), strict=True))))
            return (((logs - np.log(medians)) / sds) ** 2).sum() / 2 - choices.weight @ choices.log_likelihood(chance)

        low, high = np.array([parameter[1:] for parameter in self.parameters]).T
        found = optimize.minimize(
            loss, np.log(medians), method="L-BFGS-B", bounds=optimize.Bounds(np.log(low), np.log(high))
        )
        return dict(zip(names, np.exp(found.x).clip(low, high).tolist(), strict=True))

    def fit(self, choices: pd.DataFrame, training: np.ndarray) -> pd.DataFrame:
        found = (key | self.fit_one(Choices(own)) for key, own in self._each(choices[training]))
        return pd.DataFrame(list(found))

    def predict(self, estimates: pd.DataFrame, choices: pd.DataFrame, tested: np.ndarray) -> Prediction:
        predicted, by_person = np.empty((2, tested.sum())), estimates.set_index(list(self.fitted_for))
        for key, own in self._each(choices[tested].reset_index(drop=True)):
            values, made = by_person.loc[tuple(key.values()), :], Choices(own)
            chance = made.chance(self.mind({parameter.name: values[parameter.name] for parameter in self.parameters}))
            agreement = 0.5 + np.sign(chance - 0.5) * (made.chose_a - 0.5)
            predicted[:, own.index] = made.log_likelihood(chance), agreement
        return Prediction(*predicted)

    def partner(self, people: pd.DataFrame) -> Partner:
        """Unless `people` has the column `draws`, they draw as often as the proxy's median person."""
        usual, crowds = shipped_fits().sampling, {}
        for paradigm, own in people.groupby("paradigm", sort=False):
            traits: dict[str, Any] = {one.name: own[one.name].to_numpy(float) for one in self.parameters}
            traits["draws"] = own.draws.to_numpy(float) if "draws" in own else usual.draws
            traits["draws_sd_within"] = usual.draws_sd_within
            crowds[str(paradigm)] = Crowd(self.mind(traits), own.person.to_numpy())
        return People(crowds)

    def stored_partner(self, people: pd.DataFrame, stored: Mapping[str, Any]) -> Partner:
        if "draws" not in stored:
            return self.partner(people)
        draws = _Drawing.parse({"draws": stored["draws"]}).draws
        if len(draws) != len(people):
            raise InputError("The list draws needs a number for each row of people. Fit the choices again.")
        return self.partner(people.assign(draws=draws))

    def _each(self, choices: pd.DataFrame) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
        for key, own in choices.groupby(list(self.fitted_for), sort=False):
            yield dict(zip(self.fitted_for, key, strict=True)), own


class CPTModel(PersonModel):
    """Cumulative prospect theory, on the chances that were described or the frequencies that were seen."""

    name = "cpt"
    parameters = (
        Parameter("alpha", 0.1, 3),
        Parameter("gamma", LEAST_GAMMA, 3),
        Parameter("loss_aversion", 0.1, 10),
        SENSITIVITY,
    )


class ExpectedValueModel(PersonModel):
    """The higher expected value, with errors."""

    name = "expected_value"
    parameters = (SENSITIVITY,)

    def unsuited(self, choices: pd.DataFrame) -> str:
        return "" if (choices.paradigm == "description").any() else "No problem was described."


class NaturalMeanModel(PersonModel):
    """The higher mean of the outcomes seen, with errors."""

    name = "natural_mean"
    parameters = (SENSITIVITY,)

    def unsuited(self, choices: pd.DataFrame) -> str:
        return _unless_experienced(choices)


class ChanceModel(PersonModel):
    """Either option, equally often."""

    name = "chance"
    parameters = ()

    def fit_one(self, choices: Choices) -> dict[str, float]:
        return {}


class RepeatModel(PersonModel):
    """The last choice again, or else either."""

    name = "repeat"
    parameters = (Parameter("inertia", 0, 0.99),)

    def unsuited(self, choices: pd.DataFrame) -> str:
        return "" if (choices.paradigm == "repeated").all() else "Not every choice was a repeated one."

    def fit_one(self, choices: Choices) -> dict[str, float]:
        def loss(inertia: float) -> float:
            return -choices.log_likelihood(choices.chance(self.mind({"inertia": inertia}))).sum()

        return {"inertia": float(optimize.minimize_scalar(loss, bounds=self.parameters[0][1:]).x)}


class IBLModel(PersonModel):
    """Instance-Based Learning that follows the person's own outcomes, with lapses and, if repeated, inertia."""

    name = "ibl"
    rule = "recall"
    refits = False
    grid: ClassVar[dict[str, tuple[float, ...]]] = {
        "decay": (0.1, 0.5, 2, 5, 10),
        "noise": (0.25, 0.75, 1.5, 3),
        "inertia": (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99),
        "lapse": (0.01, 0.03, 0.1, 0.2, 0.35, 0.6, 1),
    }
    parameters = tuple(Parameter(name, values[0], values[-1]) for name, values in grid.items())

    def unsuited(self, choices: pd.DataFrame) -> str:
        return _unless_experienced(choices)

    def is_estimated(self, parameter: str, estimates: pd.DataFrame) -> np.ndarray:
        return (estimates.paradigm == "repeated").to_numpy() | (parameter != "inertia")

    def mind(self, values: Mapping[str, Any]) -> Mind:
        return Mind(self.rule, {**values, "hope": shipped_fits().repeated.hope})

    def fit_one(self, choices: Choices) -> dict[str, float]:
        """The likeliest point of a grid."""
        habits = np.array(list(product(self.grid["inertia"] if choices.repeated else [0.0], self.grid["lapse"])))
        tried = []
        for decay, noise in product(self.grid["decay"], self.grid["noise"]):
            mind = self.mind({"decay": decay, "noise": noise, "inertia": habits[:, :1], "lapse": habits[:, 1:]})
            totals = choices.log_likelihood(choices.chance(mind)) @ choices.weight
            tried.append((totals.max(), decay, noise, *habits[totals.argmax()]))
        return dict(zip(self.grid, map(float, max(tried)[1:]), strict=True))


def _unless_experienced(choices: pd.DataFrame) -> str:
    return "Some problems were described, with no outcomes seen." if (choices.paradigm == "description").any() else ""


def prospect_of_shares(problems: list[tuple[Pairs, Pairs]], shares_of_a: np.ndarray) -> dict[str, float]:
    """The one person of prospect theory who is nearest, by least squares, to a group's choices of true problems."""
    known, model = described(problems), CPTModel()
    names, (low, high) = [one.name for one in model.parameters], np.array([one[1:] for one in model.parameters]).T
    rows, no_streams = np.ones(len(problems), bool), np.zeros(len(problems), np.uint64)

    def errors(values: np.ndarray) -> np.ndarray:
        mind = model.mind(dict(zip(names, values, strict=True)))
        return mind.chance_of_a(known, False, 1, no_streams, rows) - shares_of_a

    found = optimize.least_squares(errors, [1.0, 1.0, 1.0, 2.0], bounds=(low, high), diff_step=[1e-5] * 4)
    return dict(zip(names, found.x.tolist(), strict=True))


MODELS = TaskModels(
    task="gambles",
    models=(IBLModel(), CPTModel()),
    baselines=(ExpectedValueModel(), NaturalMeanModel(), RepeatModel(), ChanceModel()),
    conditions=("paradigm",),
    held_out=even_trials(["paradigm"], "choices"),
    trials="choices",
    plays_best=True,
)
