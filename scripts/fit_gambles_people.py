"""Rebuild the simulated people of gambles: python scripts/fit_gambles_people.py FOLDER

FOLDER holds technion/{problems,samples,curves}.csv.gz, for the tournament's estimation set,
guan_gambles/choices.csv.gz and choices13k/problems.csv.gz. Each paradigm is fitted to all 60 problems of the
tournament, and five more times with a fifth held out.
"""

import sys
from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from hcai_agents.gambles import fitted
from hcai_agents.gambles.choices import described, knowledge_of
from hcai_agents.gambles.fitted import Described, Repeated, Sampled, ShippedFits, Summary
from hcai_agents.gambles.models import prospect_of_shares
from hcai_agents.gambles.people import Crowd, People
from hcai_agents.gambles.prospect import advantage
from hcai_bench.gambles.choices import read_choices
from hcai_bench.gambles.problems import read_problems
from hcai_bench.gambles.shares import by_rarity, shares_of_a
from hcai_envs.gambles import Knowledge
from hcai_envs.gambles.rules import MOST_AT_ONCE

FOLDS, PLAYERS, IMAGINED = 5, 400, 256
REPEATED_PEOPLE = 20  # who played each problem
GRID = {"decay": (5, 6.5, 8, 10), "noise": (1.5, 1.8, 2.2, 2.7), "hope": (0.25, 0.5), "inertia": (0.47, 0.55)}
WIDER_WEIGHT = 0.2  # of choices13k beside the tournament, whose narrow problems leave alpha loose
ALTERNATION_WITHIN = 0.03  # of people's: the settings among which the nearest risky shares win
OTHERS = {"description": ["cpt"], "sampling": ["natural_mean", "ibl"], "repeated": ["natural_mean", "ibl"]}

Population = Described | Sampled | Repeated
Fit = Callable[[np.ndarray], Population]  # from a mask of the problems that count


def chances(population: Described | Sampled, known: Knowledge) -> np.ndarray:
    """(people, choices) of choosing A."""
    mind, rows = population.mind(), np.ones(len(known.kinds), bool)
    people = (mind.of_people(np.array(person)) for person in range(population.people))
    return np.array([person.chance_of_a(known, False, 1, np.zeros(0), rows) for person in people])


def surprise(chance: np.ndarray, chose_a: np.ndarray, person: np.ndarray) -> float:
    """Minus the log-likelihood, if each real person is any one of the (imagined, choices) people."""
    logs = np.log(np.where(chose_a, chance, 1 - chance).clip(1e-12))
    return -special.logsumexp(logs @ (person[:, None] == np.unique(person)), axis=0, b=1 / len(chance)).sum()


def description_fit(folder: Path, known: Knowledge, shares: np.ndarray) -> Fit:
    """How people differ comes from single people's choices, and the medians from groups' shares."""
    wider = read_choices(folder / "choices13k/problems.csv.gz")[::4]  # the other problems test the fit
    wider_known = knowledge_of(wider)
    choices = read_choices(folder / "guan_gambles/choices.csv.gz")
    distinct, pairs = pd.factorize(pd.Series(list(zip(choices.a, choices.b, strict=True))))
    theirs, person = described(list(pairs)), pd.factorize(choices.participant)[0]
    names = "alpha", "gamma", "sensitivity", "alpha_sd", "gamma_sd", "sensitivity_sd"

    def loss(logs: np.ndarray) -> float:
        values = dict(zip(names, np.exp(logs), strict=True))
        chance = chances(Described(people=IMAGINED, loss_aversion=1, **values), theirs)
        return surprise(chance[:, distinct], choices.chose_a.to_numpy(), person)

    found = optimize.minimize(loss, np.log([0.8, 0.8, 2, 0.3, 0.3, 0.5]), method="L-BFGS-B", bounds=[(-4, 2)] * 6)
    spreads = dict(zip(names[3:], np.exp(found.x[3:]), strict=True))

    def population(logs: np.ndarray) -> Described:
        medians = dict(zip(("alpha", "gamma", "loss_aversion", "sensitivity"), np.exp(logs), strict=True))
        return Described(people=person.max() + 1, **medians, **spreads)

    def fit(counted: np.ndarray) -> Described:
        def errors(logs: np.ndarray) -> np.ndarray:
            own = (chances(population(logs), known).mean(axis=0) - shares)[counted]
            others = chances(population(logs), wider_known).mean(axis=0) - wider.chose_a.to_numpy()
            return np.concatenate([own / np.sqrt(len(own)), others * np.sqrt(WIDER_WEIGHT / len(others))])

        return population(optimize.least_squares(errors, np.log([0.9, 0.7, 1.5, 2]), diff_step=1e-4).x)

    return fit


def sampling_fit(folder: Path) -> Fit:
    """To each person's own draws and final choices. The problems' shares play no part."""
    file = folder / "technion/samples.csv.gz"
    choices, draws = read_choices(file), pd.read_csv(file).sort_values(["person", "order"])
    problem = draws.drop_duplicates(["person", "problem"]).problem.to_numpy() - 1
    person, neutral = pd.factorize(choices.participant)[0], np.ones(len(choices))
    lead = advantage(knowledge_of(choices), neutral, neutral, neutral, neutral > 0)
    logs = np.log((choices.seen_option.map(len) / 2).clip(1, MOST_AT_ONCE))
    z = stats.norm.ppf((np.arange(IMAGINED) + 0.5) / IMAGINED)[:, None]

    def fit(counted: np.ndarray) -> Sampled:
        own = counted[problem]

        def loss(values: np.ndarray) -> float:
            chance = special.expit(np.exp(values[0] + values[1] * z) * lead[own])
            return surprise(chance, choices.chose_a.to_numpy()[own], person[own])

        median, sd = optimize.minimize(loss, [0.7, 0.5], bounds=[(-3, 4), (0, 3)]).x
        people = logs[own].groupby(person[own])
        return Sampled(
            people=len(people),
            draws=np.exp(people.mean().mean()),
            draws_sd=np.sqrt(people.mean().var() - (people.var() / people.size()).mean()),
            draws_sd_within=np.sqrt(people.var().mean()),
            sensitivity=np.exp(median),
            sensitivity_sd=sd,
        )

    return fit


def repeated_fit(play: Callable[[Population], pd.DataFrame], shares: np.ndarray, alternation: float) -> Fit:
    settings = (dict(zip(GRID, values, strict=True)) for values in product(*GRID.values()))
    tried = [(one, play(one)) for one in (Repeated(people=REPEATED_PEOPLE, **values) for values in settings)]
    near = [(one, played) for one, played in tried if abs(played.alternation.mean() - alternation) < ALTERNATION_WITHIN]
    return lambda counted: min(near, key=lambda one: deviation(one[1].chose_a[counted], shares[counted]))[0]


def deviation(predicted: np.ndarray | pd.Series, shares: np.ndarray) -> float:
    return round(float(((predicted - shares) ** 2).mean()), 4)


def rounded(population: Population) -> Population:
    return population.parse({name: round(value, 3) for name, value in population})


def main(folder: Path) -> None:
    file = folder / "technion/problems.csv.gz"
    table, problems = pd.read_csv(file), list(read_problems(file).items)
    pairs, fold = [(one.a, one.b) for one in problems], np.arange(len(problems)) % FOLDS
    alternation = round(pd.read_csv(folder / "technion/curves.csv.gz").query("trial > 1").alternation.mean(), 3)

    def play(paradigm: str, population: Population, players: int = PLAYERS, seed: int = 0) -> pd.DataFrame:
        return shares_of_a(problems, People({paradigm: Crowd.of(population)}), paradigm, players, seed)

    fits = {
        "description": description_fit(folder, described(pairs), table.description.to_numpy()),
        "sampling": sampling_fit(folder),
        "repeated": repeated_fit(lambda one: play("repeated", one, 300, 1), table.repeated.to_numpy(), alternation),
    }
    populations, real = {paradigm: rounded(fit(fold >= 0)) for paradigm, fit in fits.items()}, {}
    for paradigm, fit in fits.items():
        shares, played = table[paradigm].to_numpy(), play(paradigm, populations[paradigm])
        held_out = sum(play(paradigm, fit(fold != one)).chose_a * (fold == one) for one in range(FOLDS))
        real[paradigm] = Summary(
            problems=len(problems),
            **{name: round(share, 3) for name, share in by_rarity(problems, shares).items()},
            gamma=round(prospect_of_shares(pairs, shares)["gamma"], 3),
            alternation=alternation if paradigm == "repeated" else None,
            deviations={"proxy": deviation(played.chose_a, shares)} | dict.fromkeys(OTHERS[paradigm], 0.0),
            cross_validated=deviation(held_out, shares),
            proxy_alternation=round(played.alternation.mean(), 3) if paradigm == "repeated" else None,
        )
    cpt = {name: round(value, 3) for name, value in prospect_of_shares(pairs, table.description.to_numpy()).items()}
    write(ShippedFits(**populations, cpt=cpt, real=real))  # the other partners play by it
    for paradigm, partner in ((paradigm, one) for paradigm, others in OTHERS.items() for one in others):
        played = shares_of_a(problems, partner, paradigm, PLAYERS)
        real[paradigm].deviations[partner] = deviation(played.chose_a, table[paradigm].to_numpy())
    write(ShippedFits(**populations, cpt=cpt, real=real))
    print(fitted.SHIPPED_FITS.read_text())


def write(fits: ShippedFits) -> None:
    fitted.SHIPPED_FITS.write_text(fits.model_dump_json() + "\n")
    fitted.shipped_fits.cache_clear()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
