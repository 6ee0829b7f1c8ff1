"""The checks behind the shipped partners: fits to the public data sets, and simulated people beside real ones."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import stats

from hcai_agents.advice.combining import Rules
from hcai_agents.advice.first_answers import FirstAnswers, fit_from_confidence, fit_from_evidence
from hcai_agents.advice.opinions import Opinions, row_sums
from hcai_agents.advice.proxy import Person
from hcai_agents.advice.recorded import opinions_of, outcomes_of
from hcai_agents.advice.switch import fit_switch
from hcai_agents.advice.table import Trials
from hcai_bench.advice.datasets import cards_table, quiz_table
from hcai_bench.advice.fit import rho_of
from hcai_bench.advice.trials.reading import read_trials
from hcai_envs import Team, make_batch
from hcai_envs.advice import BLACK, CARDS_SEEN, RED
from hcai_envs.advice.cards import PILE

COPIES = 40  # of each simulated person, which leaves an error of about 0.001 in rho


class Recorded(NamedTuple):
    """The three public data sets, with the cards that each person saw as the column `reds_shown`."""

    cards: Trials
    quiz: Trials
    houses: Trials

    @classmethod
    def read(cls, folder: Path) -> Self:
        """From a folder that has `NAME/trials.csv.gz` for each, laid out as `datasets.read_cards` and so on give."""
        cards, quiz, houses = (pd.read_csv(folder / name / "trials.csv.gz") for name in cls._fields)
        table = cards_table(cards)
        trials = _as_trials(table)
        seen = Trials(trials.frame.assign(reds_shown=table.reds_shown.to_numpy()), trials.options)
        return cls(seen, _as_trials(quiz_table(quiz)), _as_trials(houses.rename(columns={"price": "truth"})))


class Refitted(Person):
    """The simulated people of some recorded trials, with nothing taken from the shipped ones."""

    def __init__(self, trials: Trials) -> None:
        opinions = opinions_of(trials)
        self.switch = fit_switch(opinions, trials.shares("final"), trials.people())
        self.first_answers, self.count = _first_answers(trials, opinions), trials.frame.participant.nunique()
        self.reads_confidence = opinions.confidence is not None

    def choose_people(self) -> None:
        """They are the same in any game."""


def play(partners: Sequence[Any], games: int, **options: Any) -> dict[str, float]:
    """Each arm's mean score in one episode of the real task, and rho."""
    batch = make_batch("advice", games, seed=0, **options)
    team, measures = Team(batch, partners).play_episode().mean(), batch.measures()
    human, ai = measures["first_alone"].mean(), measures["advice_alone"].mean()
    return {"human": human, "ai": ai, "team": team, "rho": team / max(human, ai)}


def simulated_cards(cards: Trials) -> pd.DataFrame:
    """For each condition, real people beside wholly simulated ones who were fitted to the other conditions."""
    rows = {}
    for condition in sorted(cards.frame.condition.unique()):
        own = (cards.frame.condition == condition).to_numpy()
        person = Refitted(cards.where(~own))
        rows[condition] = _beside(
            cards.where(own), [play([person, "heuristic"], COPIES * person.count, condition=condition)]
        )
    return pd.DataFrame(rows).T


def simulated_quiz(quiz: Trials) -> pd.DataFrame:
    """Real people beside wholly simulated ones, who were fitted to the other fold and play this fold's questions."""
    played = []
    for fold in sorted(quiz.frame.fold.unique()):
        training, tested = quiz.where(quiz.frame.fold != fold), quiz.where(quiz.frame.fold == fold)
        answers = zip(tested.truth().tolist(), tested.answers("advice").tolist(), strict=True)
        items = [
            {"text": "?", "options": quiz.options, "truth": truth, "ai_answer": advice} for truth, advice in answers
        ]
        person, accuracy = Refitted(training), training.scores("first").mean()
        played.append(
            play([person, "heuristic"], COPIES * person.count, items=items, people_accuracy=accuracy, horizon=200)
        )
    return pd.DataFrame({"quiz": _beside(quiz, played)}).T


def with_own_sample(trials: Trials, ai_cards: int) -> tuple[Opinions, np.ndarray]:
    """Each trial of cards once for every number of reds that the AI might see, and (trials, samples) their chances."""
    reds, pile = np.arange(ai_cards + 1), np.rint(PILE * trials.chances()[:, RED]).astype(int)
    chances = np.asarray(stats.hypergeom.pmf(reds, PILE, np.arange(PILE + 1)[:, None], ai_cards))[pile]
    red = np.tile((reds + 1) / (ai_cards + 2), len(trials))
    first, belief = (np.repeat(np.asarray(own), len(reds), axis=0) for own in opinions_of(trials)[:2])
    advice = np.eye(2)[np.where(red > 0.5, RED, BLACK)]
    return Opinions(first, belief, advice, np.maximum(red, 1 - red).round(2)), chances


def fit_for_ai(trials: Trials, ai_cards: int | None, to_outcomes: bool = False) -> Rules:
    """The rules of the forecaster, or of an AI with its own sample. Chances are less noisy than outcomes."""
    right = outcomes_of(trials) if to_outcomes else trials.chances()
    if ai_cards is None:
        return Rules.fit(opinions_of(trials, "own_advice"), right)
    opinions, chances = with_own_sample(trials, ai_cards)
    return Rules.fit(opinions, (chances[..., None] * right[:, None]).reshape(-1, 2))


def weaker_ai(trials: Trials, ai_cards: int, to_outcomes: bool) -> dict[str, Any]:
    """An AI with its own sample pools real people's first answers, with weights fitted to the other fold."""
    scores = np.zeros((2, len(trials)))
    for fold in trials.frame.fold.unique():
        rows = (trials.frame.fold == fold).to_numpy()
        tested, rules = trials.where(rows), fit_for_ai(trials.where(~rows), ai_cards, to_outcomes)
        opinions, chances = with_own_sample(tested, ai_cards)
        right = np.repeat(tested.chances(), ai_cards + 1, axis=0)
        for arm, shares in enumerate((opinions.advice, rules.decide("pool", opinions))):
            scores[arm, rows] = row_sums(chances, row_sums(shares, right).reshape(chances.shape))
    ai, team = scores
    rho, interval = rho_of(trials, team, ai)
    return {"human": trials.scores("first").mean(), "ai": ai.mean(), "team": team.mean(), "rho": rho, "ci": interval}


def _first_answers(trials: Trials, opinions: Opinions) -> FirstAnswers:
    assert opinions.belief is not None
    if "reds_shown" not in trials.frame:
        return fit_from_confidence(row_sums(opinions.first, opinions.belief), opinions.options, trials.people())
    evidence = trials.frame.reds_shown.to_numpy() / CARDS_SEEN
    return fit_from_evidence(evidence, trials.answers("first"), opinions.belief[:, RED], trials.people())


def _beside(real: Trials, played: list[dict[str, float]]) -> dict[str, float]:
    simulated, (rho, _) = pd.DataFrame(played).mean(), rho_of(real, real.scores("final"))
    predicted = simulated.team / max(simulated.human, simulated.ai)
    return {
        "person": real.scores("first").mean(),
        "simulated_person": simulated.human,
        "rho": rho,
        "predicted_rho": predicted,
        "error": predicted - rho,
    }


def _as_trials(table: pd.DataFrame) -> Trials:
    """Through the reader that users' tables go through."""
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(file := Path(folder) / "trials.csv", index=False)
        return read_trials(file)
