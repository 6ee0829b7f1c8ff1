"""Rebuild what ships of the real learners of the phishing task, and print the figures of the manual.

python scripts/fit_phishing_people.py FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special

from hcai_agents.models.fitter import fit_models
from hcai_agents.phishing.crowd import crowd_signals
from hcai_agents.phishing.fitted import SHIPPED_FITS, CrowdRegression, ShippedFits
from hcai_agents.phishing.judgements import Judgements, signed
from hcai_agents.phishing.logistic import FAINT_PENALTY, fit_logistic, logits_of
from hcai_agents.phishing.models import MODELS
from hcai_agents.phishing.ranking import ranking_auc
from hcai_agents.phishing.tracing import PUBLISHED, traced
from hcai_bench.phishing.choices import read_choices
from hcai_bench.phishing.fit import held_out_people
from hcai_bench.phishing.pooling import pooled_rho

PENALTIES = (0.3, 1, 3, 10, 30, 100)
FOLDS = 5


def fit_crowd(judgements: Judgements, signals: np.ndarray, penalty: float) -> np.ndarray:
    counts = np.bincount(judgements.email, minlength=len(signals))
    shares = np.bincount(judgements.email, judgements.said, len(signals)) / np.maximum(counts, 1)
    return fit_logistic(signals, shares, np.r_[FAINT_PENALTY, np.full(signals.shape[1] - 1, penalty)], counts)


def log_loss(judgements: Judgements, logits: np.ndarray) -> float:
    return float(np.mean(np.logaddexp(0, logits) - judgements.said * logits))


def best_penalty(judgements: Judgements, signals: np.ndarray) -> float:
    """By cross-validation over these judgements' families."""
    part = np.unique(judgements.emails.bank.families[judgements.email], return_inverse=True)[1] % FOLDS

    def loss(penalty: float) -> float:
        logits = np.zeros(len(part))
        for tested in part == np.arange(FOLDS)[:, None]:
            weights = fit_crowd(judgements.where(~tested), signals, penalty)
            logits[tested] = logits_of(weights, signals)[judgements.email[tested]]
        return log_loss(judgements, logits)

    return min(PENALTIES, key=loss)


def crowd_regression(judgements: Judgements, people: list[np.ndarray]) -> CrowdRegression:
    """In the check, a judgement is predicted by a fit that saw neither its person nor its family."""
    bank = judgements.emails.bank
    signals, part = crowd_signals(bank.labels, bank.embeddings), bank.families[judgements.email] % FOLDS
    full, label_only = np.zeros((2, len(part)))
    for families in part == np.arange(FOLDS)[:, None]:
        penalty = best_penalty(judgements.where(~families), signals)
        for own in people:
            others, tested = judgements.where(~families & ~own), families & own
            for logits, used in ((full, signals), (label_only, signals[:, :1])):
                logits[tested] = logits_of(fit_crowd(others, used, penalty), used)[judgements.email[tested]]
    held_out = {
        "ranking_auc": ranking_auc(judgements, special.expit(full)),
        "log_loss": log_loss(judgements, full),
        "log_loss_of_label_alone": log_loss(judgements, label_only),
    }
    penalty = best_penalty(judgements, signals)
    weights = fit_crowd(judgements, signals, penalty).round(4).tolist()
    rounded = {name: round(value, 3) for name, value in held_out.items()}
    return CrowdRegression(model=bank.model, weights=weights, penalty=penalty, held_out=rounded)


def main(folder: Path) -> None:
    choices = read_choices(folder)
    judgements, people = Judgements.of(choices), list(MODELS.held_out.folds(choices))
    crowd = crowd_regression(judgements, people)
    print("Predicted crowd rates:", crowd.held_out, "with the penalty", crowd.penalty)
    names = [model.name for model in (*MODELS.models, *MODELS.optional)]
    print(pd.DataFrame(held_out_people(fit_models(MODELS, choices, names), choices)).round(3))
    agrees = (np.sign(traced(judgements, PUBLISHED) * signed(judgements.said)) + 1) / 2
    print(f"The published model's own choice, with nothing fitted: {agrees[judgements.scored].mean():.3f}")
    pooled = [
        {key: value if isinstance(value, str) else np.round(value, 4).tolist() for key, value in row.items()}
        for row in pooled_rho(choices, people)
    ]
    print(pd.DataFrame(pooled))
    fitted = ShippedFits(people=choices.participant.nunique(), crowd=crowd, pooled=pooled)
    SHIPPED_FITS.write_text(fitted.model_dump_json() + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
