"""The crowd rate of an email: the share of people who call it phishing."""

import numpy as np
from scipy import special

from hcai_agents.phishing.fitted import shipped_fits
from hcai_agents.phishing.judgements import signed
from hcai_agents.phishing.logistic import logits_of
from hcai_envs import InputError
from hcai_envs.phishing.emails import EmailBank

TOWARDS_BASE, TOWARDS_LABEL = 8, 4  # pseudo-counts
Tally = tuple[np.ndarray, np.ndarray]  # how many answers said phishing, and how many there were


def shrunk(of_email: Tally, of_base: Tally, of_label: Tally) -> np.ndarray:
    """An email's rate, shrunk towards its base's, and that towards its label's. It is never 0 or 1."""
    rate = (of_label[0] + 1) / (of_label[1] + 2)
    rate = (of_base[0] + TOWARDS_LABEL * rate) / (of_base[1] + TOWARDS_LABEL)
    return (of_email[0] + TOWARDS_BASE * rate) / (of_email[1] + TOWARDS_BASE)


def groupings(labels: np.ndarray, bases: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each email, a number for itself, for its base and for its label. A base's two labels are kept apart."""
    return np.arange(len(labels)), 2 * bases + labels, labels.astype(int)


def observed_rates(labels: np.ndarray, bases: np.ndarray, judged: np.ndarray, said: np.ndarray) -> np.ndarray:
    """(emails,) the crowd rates in some judgements.

    Args:
        labels: (emails,) whether each is phishing.
        bases: (emails,) a number from 0 that versions of one email share.
        judged: (judgements,) the place of each one's email.
        said: (judgements,) whether each answer was phishing.
    """

    def tally(group: np.ndarray) -> Tally:
        size = group.max() + 1
        return np.bincount(group[judged], said, size)[group], np.bincount(group[judged], minlength=size)[group]

    return shrunk(*map(tally, groupings(labels, bases)))


def crowd_signals(labels: np.ndarray, embeddings: np.ndarray) -> np.ndarray:
    return np.c_[signed(labels), embeddings]


def crowd_rates(bank: EmailBank) -> np.ndarray:
    """(emails,) the bank's own crowd rates, or else those that a regression on real people's answers predicts."""
    if bank.crowd is not None:
        return bank.crowd
    require_predictable(bank.model, bank.embeddings.shape[1])
    return special.expit(logits_of(np.array(shipped_fits().crowd.weights), crowd_signals(bank.labels, bank.embeddings)))


def require_predictable(model: str, dimensions: int) -> None:
    fitted = shipped_fits().crowd
    if model != fitted.model or dimensions + 2 != len(fitted.weights):
        raise InputError(
            f"Nobody has judged these emails, and their crowd rates can be predicted only from embeddings of "
            f"{fitted.model}, not {model}. Use that embedding model, or put a table of judgements beside them."
        )


def predicted_rates_check() -> str:
    people, found = shipped_fits().people, shipped_fits().crowd.held_out
    return (
        f"Nobody has judged these emails, so their crowd rates are predicted by a regression fitted to {people} real "
        f"people on other emails. On held-out people and families it ranked mistakes with an AUC of "
        f"{found['ranking_auc']:.2f}, where 0.5 is chance. On these emails it is unchecked."
    )
