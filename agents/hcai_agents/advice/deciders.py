"""AIs that give the final answer, from the person's first answer and their own."""

from pathlib import Path
from typing import ClassVar

import numpy as np

from hcai_agents.advice.combining import Rule, Rules
from hcai_agents.advice.fitted import FORECASTER, TableFits, shipped_fits
from hcai_agents.advice.opinions import row_sums, with_confidence
from hcai_agents.advice.player import Player, opinions_in
from hcai_agents.models.folder import fits_file
from hcai_envs import InputError, Seat
from hcai_envs.errors import quote, unknown
from hcai_envs.seeding import draw
from hcai_envs.trials import AI, NO_ANSWER, Sight, encode_answer
from hcai_envs.validation import error_context

_UNFITTED = Rules(weights=(0, 0, 0, 0), cut=0, person_accuracy=0, ai_accuracy=0)


class Decider(Player):
    """An AI that decides by a fitted rule. Alone, it gives its own answer.

    Args:
        fits: A folder that `hcai fit advice` made from people who played with this AI. The card game needs none.
        condition: Which of that folder's conditions to use, if it has several. By default, the card game's.
    """

    rule: ClassVar[Rule]

    def __init__(self, fits: str | None = None, condition: str | None = None) -> None:
        if condition is not None and fits is None:
            raise InputError("condition chooses among a folder's fits, so give fits too, or set the task's condition.")
        self.fits, self.condition = fits, condition
        self._reads_belief = True

    def join(self, seat: Seat) -> None:
        if seat.seats == 2 and (seat.index != AI or seat.options.decider != "ai"):
            raise InputError(
                "It is an AI that decides, so put it in seat 1 and set decider=ai. heuristic only advises."
            )
        super().join(seat)
        if seat.seats == 1:
            return
        if self.fits is not None:
            self.rules = self._from_folder(Path(self.fits))
        elif self.rule == "average" and self.options.ai_has_confidence:
            self.rules = _UNFITTED  # both sides state a confidence, so it has no parameter
        elif self.options.bank:
            raise InputError(
                f"{self.rule} has no fit for this bank's AI and people. Record some people who answer its items, run "
                f"`hcai fit advice FILE --out my-fits`, and name {self.rule}:fits=my-fits."
            )
        else:
            self.rules = shipped_fits().card_rules[self.options.condition][str(self.options.ai_cards or FORECASTER)]
            self.caveat = (
                f"{self.rule} is fitted to real people's first answers, separately for each card condition and each AI."
            )

    def decide(self, sight: Sight, rows: np.ndarray) -> np.ndarray:
        opinions = opinions_in(sight, self.options.ai_has_confidence)
        shares = self.rules.decide(self.rule, opinions if self._reads_belief else opinions._replace(belief=None))
        final = np.where(sight.first == NO_ANSWER, sight.opinion, draw(shares, self.seat.streams, rows))
        # It states the mean of the two sides' probabilities for its answer.
        chosen = (final[:, None] == np.arange(opinions.options)).astype(float)
        own = with_confidence(opinions.first, np.nan_to_num(sight.first_confidence), opinions.offered)
        return encode_answer(final, (row_sums(chosen, own + sight.evidence) / 2).clip(0, 1))

    def _from_folder(self, folder: Path) -> Rules:
        from hcai_agents.models.stored import StoredFits  # it imports pandas

        if (file := fits_file(folder)) is None:
            raise InputError(f"{quote(str(folder))} holds no fits. Name a folder that `hcai fit advice` wrote.")
        stored = StoredFits.read(file)
        with error_context(file):
            table = TableFits.within(stored.tables)
        if table.ai_has_confidence != self.options.ai_has_confidence:
            theirs, ours = ("a", "none") if table.ai_has_confidence else ("no", "one")
            raise InputError(
                f"{folder} was fitted to an AI that stated {theirs} confidence, and this AI states {ours}. "
                "Fit people who played with this AI."
            )
        condition = self._condition_among(list(table.rules))
        rules, self._reads_belief = table.rules[condition], table.first_answers is not None
        self.caveat = (
            f"{self.rule} is fitted to the table of {file.resolve().parent.name}, in which the AI was right in "
            f"{rules.ai_accuracy:.0%} of trials and people in {rules.person_accuracy:.0%}. It suits only that AI and "
            "such people."
        )
        return rules

    def _condition_among(self, fitted: list[str]) -> str:
        if self.condition is not None:
            if self.condition not in fitted:
                raise unknown("condition of these fits", self.condition, fitted)
            return self.condition
        if self.options.bank is None and self.options.condition in fitted:
            return self.options.condition
        if len(fitted) != 1:
            raise InputError(f"These fits have the conditions {quote(fitted)}. Choose one by adding :condition=NAME.")
        return fitted[0]


class Pool(Decider):
    """An AI that decides by a learned weighting of the person's first answer and its own."""

    carries = ()
    rule = "pool"


class Defer(Decider):
    """An AI that lets the person's first answer stand when they are surer than it by a learned margin."""

    carries = ()
    rule = "defer"


class Average(Decider):
    """An AI that decides by averaging the person's probabilities with its own."""

    carries = ()
    rule = "average"
