"""What the crowd and a person's own past say of their next answer. No signal uses that answer, or a later one."""

import numpy as np
import pandas as pd

from hcai_agents.phishing.crowd import Tally, groupings, shrunk
from hcai_agents.phishing.judgements import Judgements, signed

HABIT_PRIOR = 5  # trials in which a newcomer is taken to have been like the crowd


def others_tallies(judgements: Judgements, crowd: np.ndarray) -> list[Tally]:
    """For each judgement, what other people said of its email, of its base and of its label.

    Args:
        judgements: The trials.
        crowd: A mask of those that count. A person's own never do, in any of their trials.
    """
    tallies = []
    for group in groupings(judgements.emails.bank.labels, judgements.emails.bases):
        of_all = group[judgements.email]
        of_person = pd.factorize(judgements.person * (group.max() + 1) + of_all)[0]
        said, total = (
            np.bincount(of_all, counted)[of_all] - np.bincount(of_person, counted)[of_person]
            for counted in (judgements.said & crowd, crowd)
        )
        tallies.append((said, total))
    return tallies


def others_rates(judgements: Judgements, crowd: np.ndarray) -> np.ndarray:
    return shrunk(*others_tallies(judgements, crowd))


def others_majority(judgements: Judgements, crowd: np.ndarray) -> np.ndarray:
    """Whether most others called the email phishing. The label settles a tie, and an email that no other judged."""
    said, total = others_tallies(judgements, crowd)[0]
    return np.where(2 * said == total, judgements.labels, 2 * said > total)


def habits(judgements: Judgements, rates: np.ndarray) -> np.ndarray:
    """(judgements, 2): how much more suspicious than the crowd the person has been, and how much more often right."""
    residuals, sides = judgements.said - rates, signed(judgements.labels)
    each = pd.DataFrame({"suspicion": residuals, "skill": residuals * sides}).groupby(judgements.person)
    earlier = each.cumsum().groupby(judgements.person).shift(fill_value=0).to_numpy()
    return habit_signals(earlier, each.cumcount().to_numpy(), sides)


def habit_signals(sums: np.ndarray, trials: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """From the two sums over so many earlier trials. Skill points towards the open email's label."""
    return sums / (trials + HABIT_PRIOR)[:, None] * np.c_[np.ones(len(sides)), sides]
