"""Instance-Based Learning on embeddings: as a learner or an adviser, and as the model that guides a tutor."""

from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from hcai_agents.advice.ways import require_feedback
from hcai_agents.ibl import IBL, Feature
from hcai_agents.ibl.checks import Decay, MismatchPenalty, Noise
from hcai_agents.phishing.player import Player
from hcai_agents.phishing.tutoring import BLENDING, Tutoring, WorstPredicted
from hcai_envs import Feedback, Seat
from hcai_envs.phishing import GENUINE, PHISHING, Inbox
from hcai_envs.phishing.rules import TRAINING
from hcai_envs.trials import NO_ANSWER, Sight, encode_answer

Sharpness = Annotated[float, Field(ge=0, le=100)]


class IBLPlayer(Player):
    """Learns from feedback to judge emails, or as a tutor picks the likeliest mistake (Instance-Based Learning).

    As a learner or an adviser it begins knowing nothing. An instance is an email's embedding, its own answer, and +1
    or -1. As a tutor it blends the labels that have been taught, and picks the email that the blend predicts worst.

    Args:
        decay: How fast memories fade.
        noise: The noise in a memory's activation.
        mismatch_penalty: How much less the memory of an unlike email counts.
        sharpness: As a tutor, it gives a taught email the weight exp(sharpness * (cosine - 1)).
    """

    carries = ("_minds",)
    own_check = "ibl is a theory of learning. It begins knowing nothing about emails, unlike real people."

    def __init__(
        self,
        decay: Decay = 0.0,
        noise: Noise = 0.25,
        mismatch_penalty: MismatchPenalty = 4.0,
        sharpness: Sharpness = 8.0,
    ) -> None:
        self._make_minds = partial(IBL, decay=decay, noise=noise, mismatch_penalty=mismatch_penalty, seed=0)
        self.sharpness = sharpness

    def tutoring(self) -> Tutoring:
        return WorstPredicted(self.sharpness)

    def join(self, seat: Seat) -> None:
        super().join(seat)
        require_feedback(seat.options)
        self.own_model, self.model_of_partner = ("", BLENDING) if self.is_tutor else (BLENDING, "")
        self._given = np.full(seat.games, NO_ANSWER)  # the answer that awaits its outcome
        self._trial = np.zeros(seat.games, np.int64)  # in which it was given
        self._minds: Any = ()  # a tutor has none
        if not self.is_tutor:
            size = self.library.embeddings.shape[1]
            self._minds = self._make_minds(seat.games, 2, [Feature("email", "cosine", size=size)])
            self._minds.streams = seat.streams
            for action in (GENUINE, PHISHING):
                self._minds.populate(np.zeros(size), action, 0.0)

    def begin_participant(self, rows: np.ndarray) -> None:
        if not self.is_tutor:
            self._minds.forget(rows)

    def begin_episode(self, rows: np.ndarray) -> None:
        super().begin_episode(rows)
        self._given[rows] = NO_ANSWER
        if not self.is_tutor:
            self._minds.abandon(rows)

    def choose(self, views: tuple[Any, ...], rows: np.ndarray) -> np.ndarray:
        """In a test it only consults its memory."""
        inbox: Inbox = views[1]
        self._minds.abandon(rows)  # any choice in whose place a look was played
        values = self._minds.evaluate(self.library.embeddings[inbox.email], rows=rows)
        answer = self._minds.pick(values, rows)
        if (training := rows & (inbox.stage == TRAINING)).any():
            self._minds.commit(answer, training)
            self._given[training], self._trial[training] = answer[training], views[0].trial[training]
        margin = np.ptp(np.where(rows[:, None], values, 0), axis=1)  # from 0 to 2
        return encode_answer(answer, 0.5 + margin / 4)

    def learn(self, feedback: Feedback) -> None:
        if self.is_tutor:
            return
        sight: Sight = feedback.obs[0]
        if (rows := feedback.rows & (self._given != NO_ANSWER) & (sight.trial > self._trial)).any():
            self._minds.respond(np.where(self._given == sight.last_outcome, 1.0, -1.0), rows)
            self._given[rows] = NO_ANSWER
