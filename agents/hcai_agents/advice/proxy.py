"""The simulated person: fitted first answers, and then the `switch` model."""

from collections.abc import Sequence

import numpy as np

from hcai_agents.advice.first_answers import FirstAnswers
from hcai_agents.advice.fitted import People, WayFit, shipped_fits
from hcai_agents.advice.mixed import Mixed
from hcai_agents.advice.player import Player
from hcai_agents.advice.switch import switch_chance, traits
from hcai_agents.advice.ways import place_among, require_plain_way
from hcai_envs import InputError, Seat
from hcai_envs.seeding import uniform
from hcai_envs.trials import AI, ASK, NO_ANSWER, Sight, encode_answer

_HUNCH = (
    "Simulated people cannot read the items. Each first answer is a hunch that is right as often as people_accuracy "
    "says, whatever the AI answers, and their confidence is unrelated to whether it is right."
)


class Person(Player):
    """A population of simulated people, each of whom keeps their own traits. A subclass says who they are."""

    simulates_person = True
    switch: Mixed
    first_answers: FirstAnswers

    def sit(self, seat: Seat) -> None:
        """Take the seat for all but the final answer, and refuse what no model here describes."""
        Player.join(self, seat)
        options = self.options
        if options.role_of(seat.index) == AI:
            raise InputError(
                "It is a simulated person, so it needs the person's seat and evidence. Use heuristic here."
            )
        self.check_way_of_working()
        self.caveat = _HUNCH if options.bank else ""
        self.choose_people()
        self._traits = traits(self.count)
        self._z = np.zeros((len(self._traits), seat.games))

    def join(self, seat: Seat) -> None:
        self.sit(seat)
        if self.is_advised and self.options.confidence_shown != self.reads_confidence:
            if self.reads_confidence:
                raise InputError(
                    "This simulated person has no model of advice without a confidence, because the people that it was "
                    "fitted to always saw one. Set show_confidence=true with an AI that states one, or name a folder "
                    "that `hcai fit advice` made from people who saw none."
                )
            raise InputError(
                "This simulated person has no model of reading the AI's confidence, because the people that it was "
                "fitted to saw none. Set show_confidence=false, or name a folder that `hcai fit advice` made from "
                "people who saw it."
            )

    def check_way_of_working(self) -> None:
        """Refuse a way of working that these people have no model of."""
        require_plain_way(self.options, self.is_advised)

    @property
    def nearest(self) -> People:
        """The shipped people whose game is most like this one."""
        return shipped_fits().quiz if self.options.bank else shipped_fits().cards

    def choose_people(self) -> None:
        """Set the models, the count of people and the check, once the game is known."""
        nearest = self.nearest
        self.switch, self.first_answers, self.count = nearest.switch, nearest.first_answers, nearest.count
        self.reads_confidence = self.options.bank is None

    def people(self) -> np.ndarray:
        return self.seat.participant % self.count

    def begin_participant(self, rows: np.ndarray) -> None:
        self._z[:, rows] = self._traits[:, self.people()[rows]]

    def answer(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        return encode_answer(*self.first_answers.draw(sight, self._z[1:], self.seat.streams, rows))

    def decide(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        count, own = sight.option_count, sight.first_confidence
        gap = np.abs(own - (1 - own) / (count - 1))
        margin = 2 * sight.advice_confidence - 1 if self.reads_confidence else np.zeros(len(rows))
        takes = uniform(self.seat.streams, rows) < switch_chance(self.switch, self._z[0], gap, margin)
        lapse = uniform(self.seat.streams, rows)
        lapses = lapse < self.switch.noise
        guess = (lapse / max(self.switch.noise, 1e-12) * count).astype(np.int64)  # uniform, where it lapses
        return np.where(lapses, encode_answer(guess, 1 / count), self.final(sight, takes))

    def final(self, sight: Sight, takes: np.ndarray) -> np.ndarray:
        """(games,) actions. An answer keeps the confidence that came with it, if any did."""
        advice, theirs = self.other_side(sight)
        takes = takes & (advice != NO_ANSWER) & (advice != sight.first)
        theirs = np.where(np.isnan(theirs), 1 / sight.option_count, theirs)
        return encode_answer(np.where(takes, advice, sight.first), np.where(takes, theirs, sight.first_confidence))


class Proxy(Person):
    """A simulated person who answers and takes advice as real people did, each with habits of their own."""

    carries = ()

    def choose_people(self) -> None:
        super().choose_people()
        nearest = self.nearest
        predicted = f"predicted a rho of {nearest.predicted_rho['switch']:.3f}, and the real rho was {nearest.rho:.3f}"
        if self.options.bank:
            self.check = (
                f"The advice task's simulated people are borrowed from {nearest.count} people who answered a quiz, "
                "about half of them with explanations. Nobody has checked them on other items. From held-out people's "
                f"first answers in the quiz, the model {predicted}. Wholly simulated people missed it by "
                f"{nearest.largest_miss:.3f}."
            )
            return
        self.check = (
            f"The advice task's simulated people are fitted to {nearest.count} people who played the card game. From "
            f"held-out people's first answers, the model {predicted}. Wholly simulated people were within "
            f"{nearest.largest_miss:.3f} of the real rho in each condition left out of the fit."
        )
        if self.options.ai_cards and self.is_advised:
            self.caveat = (
                "The real people were advised only by the forecaster, so their trust in another AI is assumed."
            )


class FittedProxy(Person):
    """The people of a user's own table. What the table cannot show comes from the shipped people."""

    carries = ()

    def __init__(self, switch: Mixed, count: int, first_answers: FirstAnswers | None, reads_confidence: bool) -> None:
        self.switch, self.count, self.reads_confidence = switch, count, reads_confidence
        self._on_banks = first_answers

    def choose_people(self) -> None:
        nearest = self.nearest
        if self.options.bank:
            self.first_answers = self._on_banks or nearest.first_answers
        else:
            self.first_answers = nearest.first_answers
            self.caveat = f"Their first answers are borrowed from {nearest.count} people who played the card game."
        self.caveat += " Their way of taking advice was checked only on the items and the AI that they were fitted to."


class RecordedProxy(FittedProxy):
    """The people of our own records. They play the ways of working that they met, each by a fit of its own."""

    carries = ()

    def __init__(self, ways: Sequence[WayFit], count: int, first_answers: FirstAnswers | None) -> None:
        super().__init__(ways[0].switch, count, first_answers, ways[0].way.show_confidence)
        self._ways, self._everyone = ways, count

    def check_way_of_working(self) -> None:
        self._met = self._ways[place_among([one.way for one in self._ways], self.options, self.is_advised)]

    def choose_people(self) -> None:
        super().choose_people()
        met = self._met
        self.switch, self.reads_confidence = met.switch, met.way.show_confidence
        self.count = met.people if self.is_advised else self._everyone
        if self.is_advised and len(self._ways) > 1:
            self.caveat += (
                f" Taking advice is fitted to the {met.people:,} of them who met this way of working, and first "
                "answers are fitted to everyone. The check is of one fit to all the ways."
            )
        if self.is_advised and self.options.on_request:
            self.caveat += (
                f" They ask for advice at random, in {met.advised_share:.0%} of trials as the real people did. "
                "Nobody has checked that."
            )

    def decide(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        if not self.options.on_request:
            return super().decide(sight, rows)
        asks = uniform(self.seat.streams, rows & sight.can_ask) < self._met.advised_share
        unadvised = np.where(asks, ASK, encode_answer(sight.first, sight.first_confidence))
        return np.where(sight.can_ask, unadvised, super().decide(sight, rows & ~sight.can_ask))
