"""rho of people's recorded answers pooled with a classifier's, against the classifier's amount of training."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from hcai_agents.phishing.judgements import Judgements, agreement, signed
from hcai_agents.phishing.logistic import fit_logistic, logits_of
from hcai_envs.phishing.classifier import PENALTY
from hcai_envs.phishing.emails import EmailBank
from hcai_envs.progress import Progress, silently

AMOUNTS = (10, 20, 50, 100, 200, 500)  # of training emails, short of all
FOLDS, DRAWS, RESAMPLES, LEVELS = 5, 10, 2000, 5
POOLING_PENALTY = 1.0
ALL = "all"
METHOD = (
    "This pools recorded answers: nobody saw the classifier's advice. The classifier never saw the family of an email "
    "that it judged, and the pooling never saw the person. Intervals resample people and families."
)
Row = dict[str, Any]


def why_no_pooling(judgements: Judgements) -> str:
    bank = judgements.emails.bank
    judged = pd.Series(bank.families[judgements.email]).groupby(judgements.labels).nunique()
    if len(judged) < 2 or judged.min() < FOLDS:
        return f"Nobody is pooled with a classifier, which needs judged emails of each label in {FOLDS} families."
    return ""


def pooled_rho(
    choices: pd.DataFrame, people: Sequence[np.ndarray], seed: int = 0, progress: Progress = silently
) -> list[Row]:
    """Return a row for each amount of training, with the three scores, rho and its 95% interval. The last is for all.

    Scores are means over several draws of the folds of families and of the training emails.

    Args:
        choices: The judgements, as `read_choices` gives them.
        people: A mask of the trials in each fold of people.
        seed: Of those draws, and of the resampling.
        progress: Called before each draw.
    """
    judgements, random = Judgements.of(choices), np.random.default_rng(seed)
    bank, labels = judgements.emails.bank, judgements.labels
    amounts = [amount for amount in AMOUNTS if amount < len(bank.emails) * (FOLDS - 1) / FOLDS] + [len(bank.emails)]
    stated = signed(judgements.said)[:, None] * confidence_levels(choices.confidence)
    alone, pooled = np.zeros((2, len(amounts), len(labels)))
    for draw in range(DRAWS):
        progress("Pooling people with a classifier", draw, DRAWS)
        folds = (random.permutation(bank.families.max() + 1) % FOLDS)[bank.families]
        for place, amount in enumerate(amounts):
            logits = classifier_logits(bank, folds, amount, random)[judgements.email]
            alone[place] += agreement(logits, labels) / DRAWS
            pooled[place] += agreement(_pooled_logits(np.c_[logits, stated], labels, people), labels) / DRAWS
    scores = np.vstack([judgements.said == labels, alone, pooled])
    weights = 1 / np.bincount(judgements.person)[judgements.person]  # each person counts once
    human, ai, team = _parts(scores @ weights / weights.sum())
    low, high = _intervals(scores, weights, judgements, random)
    return [
        {"training_emails": amount, "people": float(human[0]), "classifier": float(ai[k]), "pooled": float(team[k])}
        | {"rho": float(team[k] / max(human[0], ai[k])), "ci": [float(low[k]), float(high[k])]}
        for k, amount in enumerate([*amounts[:-1], ALL])
    ]


def classifier_logits(bank: EmailBank, folds: np.ndarray, amount: int, random: np.random.Generator) -> np.ndarray:
    """(emails,) the log odds of phishing, from a classifier trained on at most `amount` of other folds' emails.

    The labels take turns in the training emails while both last, as they do for the task's own classifier.
    """
    logits = np.zeros(len(folds))
    for fold in np.unique(folds):
        others = random.permutation(np.flatnonzero(folds != fold))
        turns = pd.Series(others).groupby(bank.labels[others]).cumcount().to_numpy()
        taught = others[np.argsort(turns, kind="stable")[:amount]]
        centre = bank.embeddings[taught].mean(axis=0)
        weights = fit_logistic(bank.embeddings[taught] - centre, bank.labels[taught], PENALTY)
        logits[folds == fold] = logits_of(weights, bank.embeddings[folds == fold] - centre)
    return logits


def confidence_levels(confidence: pd.Series) -> np.ndarray:
    """(trials, levels) indicators. A finer scale is cut into five by its quantiles. A blank is a level too."""
    levels = confidence if confidence.nunique() <= LEVELS else np.ceil(LEVELS * confidence.rank(pct=True))
    codes = pd.factorize(levels, use_na_sentinel=False)[0]
    return np.eye(codes.max() + 1)[codes]


def _pooled_logits(signals: np.ndarray, labels: np.ndarray, people: Sequence[np.ndarray]) -> np.ndarray:
    logits = np.zeros(len(labels))
    for tested in people:
        logits[tested] = logits_of(fit_logistic(signals[~tested], labels[~tested], POOLING_PENALTY), signals[tested])
    return logits


def _parts(means: np.ndarray) -> list[np.ndarray]:
    """The people's score, the classifier's for each amount, and the pooled ones."""
    return [means[:1], *np.split(means[1:], 2)]


def _intervals(
    scores: np.ndarray, weights: np.ndarray, judgements: Judgements, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Owen's pigeonhole bootstrap: people and families are resampled independently."""
    person, family = judgements.person, pd.factorize(judgements.emails.bank.families[judgements.email])[0]

    def rho(people: np.ndarray, families: np.ndarray) -> np.ndarray:
        of_person, of_family = (np.bincount(drawn, minlength=len(drawn)) for drawn in (people, families))
        human, ai, team = _parts(scores @ (weights * of_person[person] * of_family[family]))
        better = np.maximum(human, ai)
        return np.divide(team, better, out=np.ones(len(team)), where=better > 0)  # a tiny resample may hold no trial

    groups = np.arange(person.max() + 1), np.arange(family.max() + 1)
    bootstrap: Any = stats.bootstrap  # its stubs know no statistic of several numbers
    found = bootstrap(
        groups, rho, n_resamples=RESAMPLES, batch=100, vectorized=False, method="percentile", random_state=random
    )
    return found.confidence_interval
