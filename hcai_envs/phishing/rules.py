"""What a course of training adds to the shared trials: its three stages, the tutor's picks, and the score.

A pick is a look, in the shared rules' terms: it takes a turn, and the trial stays open.
"""

from typing import NamedTuple, Self

import numpy as np

from hcai_envs.compiled import inline, kernel
from hcai_envs.ledger import Ledger
from hcai_envs.phishing.library import cosine
from hcai_envs.phishing.options import PhishingOptions
from hcai_envs.trials.codes import AI, ANSWERING, NO_ANSWER, PERSON, first_look, option_of
from hcai_envs.trials.rules import State

GENUINE, PHISHING = 0, 1
LABELS = ("genuine", "phishing")
PRE, TRAINING, POST = 0, 1, 2
STAGES = ("pre", "train", "post")
HANDLINGS = ("respond", "click_link", "check_sender", "check_link", "delete", "report")
NO_EMAIL = NO_HANDLING = -1
FIRST_LOOK = first_look(len(LABELS))
SHARPNESS = 8.0  # in a vote, a taught email weighs exp(SHARPNESS * (cosine - 1))


class Course(NamedTuple):
    """The options, as compiled code reads them."""

    pre: int  # the first trial of training
    post: int  # the first trial of the post-test
    has_tutor: bool
    feedback: bool
    handlings: int  # how many of the looks they are. The tutor's picks follow

    @classmethod
    def of(cls, options: PhishingOptions) -> Self:
        handlings = len(HANDLINGS) if options.ask_action else 0
        post = options.horizon - options.post_emails
        return cls(options.pre_emails, post, options.has_tutor, options.feedback, handlings)

    def stage_of(self, trials: np.ndarray) -> np.ndarray:
        return (trials >= self.pre).astype(np.int64) + (trials >= self.post)


class Mail(NamedTuple):
    """Each game's emails, as places in the library. `NO_EMAIL` fills what is left over."""

    order: np.ndarray  # (games, trials) as dealt, before any pick
    pool: np.ndarray  # (games, 2, slots) the training emails of each label
    known: np.ndarray  # (games, known_emails) what a simulated learner knows beforehand
    examples: np.ndarray  # (games, ai_emails) what the classifier is trained on
    classifier: np.ndarray  # (games, trials) its percent for phishing
    unseen: np.ndarray  # (games, 2, slots) bool
    votes: np.ndarray  # (games, 2, slots, 2) for a tutor: the weight of the taught emails of each label
    handling: np.ndarray  # (games, trials) what the learner would do with the email
    picking: np.ndarray  # (games,) bool: the tutor is to pick this trial's email

    @classmethod
    def empty(cls, games: int, options: PhishingOptions) -> Self:
        trials, pools = (games, options.horizon), (games, 2, options.slots)
        return cls(
            order=np.zeros(trials, np.int32),
            pool=np.zeros(pools, np.int32),
            known=np.full((games, options.known_emails), NO_EMAIL, np.int32),
            examples=np.full((games, options.ai_emails if options.has_classifier else 0), NO_EMAIL, np.int32),
            classifier=np.zeros(trials, np.int8),
            unseen=np.zeros(pools, bool),
            votes=np.zeros((games, 2, options.slots if options.has_tutor else 0, 2)),
            handling=np.zeros(trials, np.int8),
            picking=np.zeros(games, bool),
        )


@kernel
def open_courses(mail: Mail, ledger: Ledger, course: Course, rows: np.ndarray) -> None:
    for game in range(len(rows)):
        if rows[game]:
            _call_tutor(mail, ledger, course, game, 0)


@kernel
def look(state: State, mail: Mail, ledger: Ledger, course: Course) -> None:
    """A tutor who names no unseen email gets the first that is left, which is a random one."""
    for game in range(len(ledger.active)):
        if not ledger.active[game]:
            continue
        trial, handling = state.trial[game], ledger.actions[game, PERSON] - FIRST_LOOK
        state.looking[game, PERSON] = mail.picking[game]
        if mail.picking[game]:
            label, slot = state.outcome[game, trial], ledger.actions[game, AI] - FIRST_LOOK - course.handlings
            if not (0 <= slot < mail.unseen.shape[2] and mail.unseen[game, label, slot]):
                slot = _first_unseen(mail, game, label)
            state.item[game, trial], mail.unseen[game, label, slot] = mail.pool[game, label, slot], False
            mail.picking[game], ledger.to_act[game, AI], ledger.to_act[game, PERSON] = False, False, True
        elif 0 <= handling < course.handlings and mail.handling[game, trial] == NO_HANDLING:
            mail.handling[game, trial], state.looking[game, PERSON] = handling, True


@kernel
def follow_up(
    state: State, mail: Mail, ledger: Ledger, course: Course, codes: np.ndarray, lengths: np.ndarray, before: np.ndarray
) -> None:
    """After the shared rules have played a turn. `before` holds the rounds that were complete until then.

    Only the post-test is paid for, and all at once, so that no reward tells the label of a test email.
    """
    games, seats = ledger.to_act.shape
    for game in range(games):
        if not ledger.active[game]:
            continue
        ended, trial = before[game], state.trial[game]
        if ledger.round[game] > ended and ledger.terminated[game]:
            ledger.score[game] = _post_test_score(state, course, game)
            for seat in range(seats):
                ledger.reward[game, seat] = ledger.score[game]
            continue
        if ledger.round[game] > ended:
            if course.feedback and course.pre <= ended < course.post:
                _teach(state, mail, ledger, course, codes, lengths, game, ended)
            _call_tutor(mail, ledger, course, game, trial)
        if course.feedback and state.phase[game] == ANSWERING and not mail.picking[game]:
            _take_vote(state, course, codes, lengths, game, trial)


@inline
def _call_tutor(mail: Mail, ledger: Ledger, course: Course, game: int, trial: int) -> None:
    mail.picking[game] = course.has_tutor and course.pre <= trial < course.post
    if mail.picking[game]:
        ledger.to_act[game, AI], ledger.to_act[game, PERSON] = True, False


@inline
def _first_unseen(mail: Mail, game: int, label: int) -> int:
    for slot in range(mail.unseen.shape[2]):
        if mail.unseen[game, label, slot]:
            return slot
    return 0  # dealing leaves no label short


@inline
def _teach(
    state: State,
    mail: Mail,
    ledger: Ledger,
    course: Course,
    codes: np.ndarray,
    lengths: np.ndarray,
    game: int,
    trial: int,
) -> None:
    email, label, answer = state.item[game, trial], state.outcome[game, trial], option_of(state.final[game, trial])
    for seat in range(ledger.shaped.shape[1]):
        if seat == PERSON or not course.has_tutor:  # such a hint would pay a tutor for easy emails
            ledger.shaped[game, seat] = (1.0 if answer == label else -1.0) / state.item.shape[1]
    for side in range(2):
        for slot in range(mail.votes.shape[2]):
            if mail.unseen[game, side, slot]:
                alike = cosine(codes, lengths, email, mail.pool[game, side, slot])
                mail.votes[game, side, slot, label] += np.exp(SHARPNESS * (alike - 1))


@inline
def _take_vote(state: State, course: Course, codes: np.ndarray, lengths: np.ndarray, game: int, trial: int) -> None:
    """The learner's evidence: the labels that feedback has given so far, weighted by likeness to this email."""
    phishing = total = 0.0
    for taught in range(course.pre, min(trial, course.post)):
        weight = np.exp(SHARPNESS * (cosine(codes, lengths, state.item[game, trial], state.item[game, taught]) - 1))
        phishing, total = phishing + weight * state.outcome[game, taught], total + weight
    if total > 0:
        state.opinion[game, trial, PERSON] = PHISHING if 2 * phishing > total else GENUINE
        state.strength[game, trial, PERSON] = max(phishing, total - phishing) / total


@inline
def _post_test_score(state: State, course: Course, game: int) -> float:
    right, trials = 0.0, state.item.shape[1]
    for trial in range(course.post, trials):
        answer = option_of(state.final[game, trial])
        right += 0.5 if answer == NO_ANSWER else 1.0 if answer == state.outcome[game, trial] else 0.0
    return right / (trials - course.post)
