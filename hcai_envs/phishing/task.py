from typing import Any

import numpy as np

from hcai_envs.errors import InputError, quote
from hcai_envs.phishing import observe, rules
from hcai_envs.phishing.classifier import phishing_chances
from hcai_envs.phishing.dealing import Dealer, Replayer
from hcai_envs.phishing.emails import Email
from hcai_envs.phishing.measures import OBJECTIVE_MEANINGS, count_objectives, measure
from hcai_envs.phishing.options import PhishingOptions
from hcai_envs.phishing.rules import HANDLINGS, LABELS, NO_EMAIL, NO_HANDLING, STAGES, Course, Mail
from hcai_envs.phishing.scene import Letter, Scene
from hcai_envs.seeding import Seeds
from hcai_envs.trials import AI, NO_ANSWER, PERSON, Sight, TrialBatch
from hcai_envs.trials.codes import OVER
from hcai_envs.trials.observe import sight_of
from hcai_envs.trials.rules import ItemTable, State
from hcai_envs.trials.scene import Notes, Said, answers_in, as_notes


class Phishing(TrialBatch[PhishingOptions]):
    """Judge emails in a pre-test, training and a post-test, with a tutor or an adviser."""

    name = "phishing"
    scale = "share right in the post-test"
    separate_episodes = True
    rules_version = 1
    options_type = PhishingOptions
    objective_meanings = OBJECTIVE_MEANINGS
    chief_measures = ("pre", "gain")

    def __init__(self, options: PhishingOptions, seeds: Seeds) -> None:
        stock, self.course = options.emails, Course.of(options)
        self._labels = stock.bank.labels.astype(np.int64) if stock.bank else np.zeros(1, np.int64)
        table = ItemTable(np.eye(2)[self._labels], np.full(len(self._labels), 2), np.zeros(len(self._labels), bool))
        picks = options.slots if options.has_tutor else 0
        looks = (*HANDLINGS[: self.course.handlings], *(f"pick {slot}" for slot in range(picks)))
        super().__init__(options, seeds, table, LABELS, looks, observe.own_features(picks))
        features = self.observations["features"]
        self.observations = {
            "features": features,
            "embedding": observe.with_embedding(features, stock.about.dimensions),
        }
        self.observation, self._first_own_feature = options.observation, features.names.index("in_pre")
        self._told = self.protocol  # what seats see follows this; the shared rules must pay for no feedback
        self.protocol = self.protocol._replace(feedback=False)
        self.mail, self.first_pick = Mail.empty(self.games, options), self.first_look + self.course.handlings
        self._dealer = stock.bank and (Replayer if stock.deals else Dealer)(stock.bank, options)
        self._ids = np.array([email.id for email in stock.bank.emails] if stock.bank else [], object)

    def item_ids(self, items: np.ndarray) -> np.ndarray:
        return self._ids[items]

    def email(self, row: int, trial: int) -> Email:
        """A trial's email, for feedback and analysis. It holds the label, so no seat may be given it.

        Args:
            row: Which game.
            trial: Which trial of its episode, from 0.
        """
        return self._email(self.state.item[self.checked_row(row), trial])

    def view(self, name: str, seat: int) -> Any:
        if name == "inbox":
            return observe.inbox_of(self.state, self.mail, self.course, self._labels, self.checked_seat(seat))
        if name != "pool":
            return super().view(name, seat)
        if not self._is_tutor(self.checked_seat(seat)):
            raise InputError("Only a tutor sees the pool, since it tells the labels. Take seat 1, with ai_role=tutor.")
        assert self.options.emails.bank is not None
        label = np.where(self.mail.picking, self._labels_due(), NO_ANSWER)
        emails, unseen = self.mail.pool.copy(), self.mail.unseen.copy()
        return observe.Pool(emails, unseen, label, self.first_pick, self.options.emails.bank)

    def action_mask(self, seat: int) -> np.ndarray:
        """A tutor can only pick. Whatever else it plays gives a random email."""
        mask = super().action_mask(seat)
        if self._is_tutor(seat):
            mask[:, 1 : self.first_look], mask[:, self.idle_action] = False, ~self.mail.picking
        return mask

    def measures(self) -> dict[str, np.ndarray]:
        return measure(self.log(), self.course.stage_of(np.arange(self.options.horizon)), self.options)

    def situation(self, seat: int) -> dict[str, np.ndarray]:
        columns, stages = super().situation(seat), np.array(STAGES, object)
        unseen = observe.open_emails(self.state, self.mail, self.course, seat) == NO_EMAIL
        ended, last = columns["ended_item"] != "", self.ledger.round - 1
        handlings = np.array([*HANDLINGS, ""], object)[self.mail.handling[np.arange(self.games), last]]
        return columns | {
            "phase": np.where(self.mail.picking, "pick", columns["phase"]),
            "item": np.where(unseen, "", columns["item"]),
            "stage": stages[self.course.stage_of(self.state.trial)],
            "ended_stage": np.where(ended, stages[self.course.stage_of(last)], ""),
            "ended_action": np.where(ended, handlings, ""),
        }

    def recorded_options(self, row: int) -> dict[str, Any]:
        row, mail, stock = self.checked_row(row), self.mail, self.options.emails
        pools = [pool[pool != NO_EMAIL] for pool in mail.pool[row]]
        deal = {
            "game": list(self.seeds.game(row)),
            "emails": stock.recorded_emails(np.unique(np.concatenate([mail.order[row], *pools]))),
            "order": self._ids[mail.order[row]].tolist(),
            "pool": [self._ids[pool].tolist() for pool in pools],
            "classifier": mail.classifier[row].tolist() if self.options.has_classifier else [],
        }
        others = self.options.model_dump(exclude_none=True, exclude={"emails"})
        return others | {"emails": stock.about.model_dump() | {"deals": [deal]}}

    def scene(self, row: int = 0, seat: int = 0, *, ended: bool = False) -> Scene:
        """One game in plain values, from which its picture, its text and its screens are made.

        Args:
            row: Which game of the batch.
            seat: Whose view. The scene holds only what this seat may see.
            ended: Show the latest trial that has ended, with its feedback, in place of the current one.
        """
        row, seat, course = self.checked_row(row), self.checked_seat(seat), self.course
        state, sight = self._moment(row, seat, ended)
        mail, over = Mail(*(array[row : row + 1].copy() for array in self.mail)), bool(state.phase[0] == OVER)
        if ended:
            mail.picking[0] = False
        stage, bounds = int(course.stage_of(sight.trial)), (0, course.pre, course.post, self.options.horizon)
        email, label = observe.open_emails(state, mail, course, seat)[0], state.outcome[0, sight.trial]
        slots = np.flatnonzero(mail.unseen[0, label]).tolist() if mail.picking[0] and seat == AI else []
        return Scene(
            stage=stage,
            number=int(sight.trial) - bounds[stage] + 1,
            length=bounds[stage + 1] - bounds[stage],
            prompt="Done" if over else self._prompt(row, seat, bool(sight.deciding)),
            letter=None if email == NO_EMAIL else Letter.of(self._email(email)),
            offers=tuple((slot, Letter.of(self._email(mail.pool[0, label, slot]))) for slot in slots),
            answers=_answers(sight, self.options.role_of(seat) == AI),
            feedback="" if sight.deciding else _feedback(sight, over),
        )

    def picture(self, row: int = 0, seat: int = 0) -> np.ndarray:
        from hcai_envs.phishing.render import picture

        return picture(self.scene(row, seat))

    def text(self, row: int = 0, seat: int = 0) -> str:
        return self.scene(row, seat).text()

    def _deal(self, rows: np.ndarray) -> None:
        state, mail, stock = self.state, self.mail, self.options.emails
        if not (self._dealer and stock.library):
            raise InputError(
                f"These options name the bank {quote(stock.about.name)}, but lack its emails. Set emails to its file."
            )
        self._dealer.deal(mail, self.seeds, self.streams, rows)
        order = state.item[rows] = mail.order[rows]
        state.outcome[rows], state.opinion[rows] = self._labels[order], NO_ANSWER
        mail.unseen[rows], mail.votes[rows], mail.handling[rows] = mail.pool[rows] != NO_EMAIL, 0, NO_HANDLING
        if self.options.has_classifier:
            if not stock.deals:
                chances = phishing_chances(stock.library.embeddings, self._labels, mail.examples[rows], order)
                mail.classifier[rows] = np.rint(100 * chances)
            percent = mail.classifier[rows]
            state.opinion[rows, :, AI], state.strength[rows, :, AI] = percent > 50, 0.5 + np.abs(percent - 50) / 100

    def _start(self, rows: np.ndarray) -> None:
        super()._start(rows)
        rules.open_courses(self.mail, self.ledger, self.course, rows)

    def _play(self) -> None:
        library, before = self.options.emails.library, self.ledger.round.copy()
        assert library is not None
        super()._play()
        rules.follow_up(self.state, self.mail, self.ledger, self.course, library.codes, library.lengths, before)

    def _look(self) -> None:
        rules.look(self.state, self.mail, self.ledger, self.course)

    def _open_looks(self, seat: int) -> np.ndarray:
        games, handlings = np.arange(self.games), self.course.handlings
        looks = np.zeros((self.games, self.action_counts[seat] - self.first_look), bool)
        if seat == PERSON:
            looks[:, :handlings] = self.mail.handling[games, self.state.trial, None] == NO_HANDLING
        elif self.course.has_tutor:
            looks[:, handlings:] = self.mail.unseen[games, self._labels_due()] & self.mail.picking[:, None]
        return looks

    def _sight(self, state: State, seat: int) -> Sight:
        sight = sight_of(state, self.table, self._told, seat, self.options.role_of(seat))
        last = state.trial - (state.phase != OVER)
        tested = (last < self.course.pre) | (last >= self.course.post)
        sight.last_answer[tested] = sight.last_outcome[tested] = NO_ANSWER
        return sight

    def _observe(self, name: str, first_seat: int, out: np.ndarray) -> None:
        super()._observe(name, first_seat, out)
        state, mail, library = self.state, self.mail, self.options.emails.library
        for observer, seat in enumerate(range(first_seat, first_seat + out.shape[1])):
            observe.write_features(state, mail, self.course, seat, observer, self._first_own_feature, out)
            if name == "embedding" and library:
                emails = observe.open_emails(state, mail, self.course, seat)
                embeddings = np.where(emails[:, None] == NO_EMAIL, 0, library.embeddings[emails])
                out[:, observer, -embeddings.shape[1] :] = embeddings

    def _objectives(self) -> dict[str, np.ndarray]:
        return count_objectives(self.log(), self.options)

    def _is_tutor(self, seat: int) -> bool:
        return self.course.has_tutor and seat == AI

    def _labels_due(self) -> np.ndarray:
        return self.state.outcome[np.arange(self.games), self.state.trial]

    def _email(self, place: int) -> Email:
        assert self.options.emails.bank is not None
        return self.options.emails.bank.emails[place]

    def _prompt(self, row: int, seat: int, deciding: bool) -> str:
        if not self.ledger.to_act[row, seat]:
            return "Wait for the other player"
        if self._is_tutor(seat):
            return f"Pick a {LABELS[self._labels_due()[row]]} email"
        return "Give your final answer" if deciding else "Is it phishing?"


def _answers(sight: Sight, has_ai_evidence: bool) -> Notes:
    opinion = Said.of(sight.opinion, sight.opinion_confidence) if has_ai_evidence else None
    first, advice = answers_in(sight)
    return as_notes({"The classifier": opinion, "First answer": first, "Advice": advice}, LABELS)


def _feedback(sight: Sight, over: bool) -> str:
    if sight.last_outcome == NO_ANSWER:
        return ""
    right = sight.last_answer == sight.last_outcome
    verdict = "Right" if right else "No answer" if sight.last_answer == NO_ANSWER else "Wrong"
    return f"{verdict}: {'this' if over else 'the last'} email was {LABELS[sight.last_outcome]}."
