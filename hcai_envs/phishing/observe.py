"""What a seat may see besides its `Sight`: the open email and, for a tutor, the emails to pick from."""

from typing import NamedTuple

import numpy as np

from hcai_envs.batch import Observation
from hcai_envs.compiled import kernel
from hcai_envs.phishing.emails import EmailBank
from hcai_envs.phishing.rules import NO_EMAIL, STAGES, Course, Mail
from hcai_envs.trials import AI, NO_ANSWER
from hcai_envs.trials.codes import OVER
from hcai_envs.trials.rules import State

_OWN_FEATURES = (*(f"in_{stage}" for stage in STAGES), "picking")
_SINGLES = len(_OWN_FEATURES)


class Inbox(NamedTuple):
    """The view "inbox". Emails are places in the `Library`, which is `seat.options.emails.library`.

    Attributes:
        stage: (games,) 0 in the pre-test, 1 in training, and 2 in the post-test.
        email: (games,) the open email. It is `NO_EMAIL` until a tutor has picked, and for a tutor during the tests.
        taught: (games, training emails) those that have had feedback in this episode, in order, and then `NO_EMAIL`.
        taught_labels: (games, training emails) their labels, and then `NO_ANSWER`.
        known: (games, emails) those that the seat knows beforehand: `known_emails` in seat 0, and `ai_emails` for an
            adviser. None is of a test's family. `NO_EMAIL` fills what a small bank cannot, and all in a record.
        known_labels: (games, emails) their labels, or `NO_ANSWER`.
    """

    stage: np.ndarray
    email: np.ndarray
    taught: np.ndarray
    taught_labels: np.ndarray
    known: np.ndarray
    known_labels: np.ndarray


class Pool(NamedTuple):
    """The view "pool", which only a tutor has.

    Attributes:
        emails: (games, 2, slots) the genuine and the phishing emails to pick from, and then `NO_EMAIL`.
        unseen: (games, 2, slots) which of them have not been shown yet.
        label: (games,) the label that the email to be picked must have, or `NO_ANSWER` if none is to be.
        first_pick: The action that picks slot 0.
        bank: The emails with their labels, in the library's order.
    """

    emails: np.ndarray
    unseen: np.ndarray
    label: np.ndarray
    first_pick: int
    bank: EmailBank


def open_emails(state: State, mail: Mail, course: Course, seat: int) -> np.ndarray:
    hidden = mail.picking
    if course.has_tutor and seat == AI:
        hidden = hidden | (state.trial < course.pre) | (state.trial >= course.post)
    return np.where(hidden, NO_EMAIL, state.item[np.arange(len(hidden)), state.trial])


def inbox_of(state: State, mail: Mail, course: Course, labels: np.ndarray, seat: int) -> Inbox:
    training, ended = slice(course.pre, course.post), state.trial + (state.phase == OVER)
    told = (np.arange(course.pre, course.post) < ended[:, None]) & course.feedback
    known = (mail.examples if seat == AI else mail.known).copy()
    return Inbox(
        course.stage_of(state.trial),
        open_emails(state, mail, course, seat),
        np.where(told, state.item[:, training], NO_EMAIL),
        np.where(told, state.outcome[:, training], NO_ANSWER),
        known,
        np.where(known == NO_EMAIL, NO_ANSWER, labels[known]),
    )


def own_features(slots: int) -> Observation:
    names = (*_OWN_FEATURES, *(f"misjudged_{slot}" for slot in range(slots)))
    return Observation(np.zeros(len(names), np.float32), np.ones(len(names), np.float32), names)


def with_embedding(features: Observation, dimensions: int) -> Observation:
    ones, names = np.ones(dimensions, np.float32), (f"embedding_{column}" for column in range(dimensions))
    return Observation(np.append(features.low, -ones), np.append(features.high, ones), (*features.names, *names))


@kernel
def write_features(
    state: State, mail: Mail, course: Course, seat: int, observer: int, at: int, out: np.ndarray
) -> None:
    """A tutor sees, for each email that it may pick, the share of the taught emails' vote for the wrong label."""
    for game in range(len(out)):
        features, trial = out[game, observer], state.trial[game]
        features[at] = trial < course.pre
        features[at + 1] = course.pre <= trial < course.post
        features[at + 2] = trial >= course.post
        features[at + 3] = picks = seat == AI and mail.picking[game]
        label = state.outcome[game, trial]
        for slot in range(mail.votes.shape[2]):
            share = 0.0
            if picks and mail.unseen[game, label, slot]:
                right, wrong = mail.votes[game, label, slot, label], mail.votes[game, label, slot, 1 - label]
                share = wrong / (right + wrong) if right + wrong > 0 else 0.5
            features[at + _SINGLES + slot] = share
