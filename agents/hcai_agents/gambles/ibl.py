"""An Instance-Based Learning player, on the engine."""

from typing import Annotated

import numpy as np
from pydantic import Field

from hcai_agents.gambles.fitted import deviation_in_words, shipped_fits
from hcai_agents.gambles.minds import untried
from hcai_agents.gambles.player import Player, draws_like_people, lead_in_means
from hcai_agents.ibl import IBL
from hcai_agents.ibl.checks import Decay, Noise
from hcai_envs import Feedback, InputError, Seat
from hcai_envs.gambles import A, B, Knowledge
from hcai_envs.trials import NO_ANSWER, Sight, decode_answer, encode_answer

_REPEATED, _SAMPLED, _DESCRIBED = (5.0, 1.5), (0.5, 0.75), (0.5, 0.25)  # the decay and the noise
_HIGHER_MEAN, _LOWER_MEAN = 0, 1
_HOPE = 1.0  # in description: no scaled payoff is higher


class IBLPlayer(Player):
    """Learns what each option pays from its outcomes (Instance-Based Learning).

    From descriptions, it learns over many problems whether the option with the higher expected value pays better.

    Args:
        decay: How fast memories fade. By default 5 in repeated choice, and otherwise 0.5.
        noise: The noise in a memory's activation. By default 1.5 in repeated choice, 0.75 with draws, and else 0.25.
        default_utility: In repeated choice, what it first expects of each option. Set it above the largest payoff.
    """

    carries = ("_lessons",)

    def __init__(
        self,
        decay: Decay | None = None,
        noise: Noise | None = None,
        default_utility: Annotated[float, Field(ge=-1e12, le=1e12)] = 30.0,
    ) -> None:
        self.decay, self.noise, self.default_utility = decay, noise, default_utility

    def join(self, seat: Seat) -> None:
        super().join(seat)
        if self.is_described and not self.options.feedback:
            raise InputError("It learns from payoffs, and would only guess without them. Set feedback=true.")
        decay, noise = _DESCRIBED if self.is_described else _REPEATED if self.is_repeated else _SAMPLED
        self.minds = IBL(
            seat.games,
            2,
            ["riskier"] if self.is_described else [],
            decay=decay if self.decay is None else self.decay,
            noise=noise if self.noise is None else self.noise,
            default_utility=_HOPE if self.is_described else self.default_utility,
            store_default=self.is_described or self.is_repeated,
            seed=0,
        )
        self.minds.streams = seat.streams
        self._lessons = self.minds if self.is_described else ()  # nothing else outlasts a problem
        self._sampler = shipped_fits().sampling.mind()
        self._absorbed, self._has_valued = np.zeros(seat.games, np.int64), np.zeros(seat.games, bool)
        self._higher = np.full(seat.games, NO_ANSWER)  # in a described problem that awaits its payoff
        self._trial = np.zeros(seat.games, np.int64)
        self._middle, self._spread = np.zeros(seat.games), np.ones(seat.games)

    def describe_check(self) -> str:
        if self.is_described or (self.decay, self.noise, self.default_utility) != (None, None, 30):
            return "ibl is a theory of learning. Nobody has compared it with people in this game, with these settings."
        if self.options.given_draws(self.seat.index):
            return "Nobody has compared ibl with people who were handed their draws."
        return (
            f"ibl has settings that were chosen on these problems. {deviation_in_words('ibl', self.options.paradigm)}."
        )

    def begin_participant(self, rows: np.ndarray) -> None:
        self.minds.forget(rows)

    def begin_episode(self, rows: np.ndarray) -> None:
        self.minds.abandon(rows)
        self._higher[rows] = NO_ANSWER
        if not self.is_described:
            self._forget_problem(rows)

    def draws_wanted(self, rows: np.ndarray) -> np.ndarray:
        mind = self._sampler.of_people(self.seat.participant % shipped_fits().sampling.people)
        return draws_like_people(mind, self.seat.streams, rows)

    def answer(self, sight: Sight, known: Knowledge, rows: np.ndarray) -> np.ndarray:
        if self.is_described:
            self._trial[rows] = sight.trial[rows]
            return self._from_description(known, rows)
        self._absorb(known, rows)
        values = self.minds.evaluate(rows=rows)
        values[~rows] = 0.0
        self._has_valued |= rows
        lead, both = values[:, A] - values[:, B], (known.kinds[:, A] > 0) & (known.kinds[:, B] > 0)
        sure = 0.5 + 0.5 * np.minimum(np.abs(lead) / np.maximum(known.spread(), 1e-300), 1) * both
        actions = self.by_lead(np.where(both, lead, untried(known)), sure, rows)
        if not self.is_repeated:
            self._forget_problem(rows)
        return actions

    def learn(self, feedback: Feedback) -> None:
        sight, known = feedback.obs
        waiting = feedback.rows & (self._higher != NO_ANSWER)
        if waiting.any() and (paid := waiting & ((sight.trial > self._trial) | feedback.finished)).any():
            self.minds.commit(np.where(known.last_choice == self._higher, _HIGHER_MEAN, _LOWER_MEAN), paid)
            self.minds.respond(np.where(paid, (known.last_payoff - self._middle) / self._spread, 0.0).round(1), paid)
            self._higher[paid] = NO_ANSWER

    def _from_description(self, known: Knowledge, rows: np.ndarray) -> np.ndarray:
        """An instance is whether the higher mean was the riskier, which was paid, and how far above the two means."""
        means, variances = known.moments()
        higher, _ = decode_answer(self.by_lead(lead_in_means(means, variances), 1.0, rows))
        riskier = np.where(higher == A, 1, -1) * np.sign(variances[:, A] - variances[:, B])
        values = self.minds.evaluate(riskier[:, None], rows=rows)
        takes_lower = self.minds.pick(values, rows) == _LOWER_MEAN
        self._higher[rows], self._middle[rows] = higher[rows], means.mean(axis=1)[rows]
        self._spread[rows] = np.where(spread := known.spread()[rows], spread, 1.0)
        values[~rows] = 0.0
        return encode_answer(higher ^ takes_lower, 0.5 + np.minimum(np.abs(values[:, 0] - values[:, 1]), 0.5))

    def _absorb(self, known: Knowledge, rows: np.ndarray) -> None:
        """Live through the outcomes that are new to it, in order."""
        games, seen = np.arange(len(rows)), known.draws[:, A] + known.draws[:, B]
        while (behind := rows & (self._absorbed < seen)).any():
            if (unvalued := behind & ~self._has_valued).any():
                self.minds.evaluate(rows=unvalued)
            place = games, np.where(behind, self._absorbed, 0)
            self.minds.commit(known.seen_option[place], behind)
            self.minds.respond(known.seen_outcome[place], behind)
            self._absorbed += behind
            self._has_valued &= ~behind

    def _forget_problem(self, rows: np.ndarray) -> None:
        self.minds.forget(rows)
        self._absorbed[rows], self._has_valued[rows] = 0, False
