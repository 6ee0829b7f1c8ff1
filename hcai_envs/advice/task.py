import base64
from typing import Any

import numpy as np

from hcai_envs.advice import cards, questions
from hcai_envs.advice.options import AdviceOptions
from hcai_envs.advice.scene import Result, Scene
from hcai_envs.errors import InputError, printable, quote
from hcai_envs.seeding import Seeds
from hcai_envs.trials import AI, NO_ANSWER, PERSON, Item, Sight, TrialBatch
from hcai_envs.trials.codes import OVER
from hcai_envs.trials.order import deal_in_order
from hcai_envs.trials.scene import Said

_PILE = Item(
    text=f"One card will be drawn from a pile of {cards.PILE}. Which colour will it be?",
    options=cards.COLOURS,
    chances=(0.5, 0.5),
    ai_answer=cards.RED,
)


class Advice(TrialBatch[AdviceOptions]):
    """Answer a question, see an AI's advice, and answer again."""

    name = "advice"
    separate_episodes = True
    rules_version = 1
    options_type = AdviceOptions

    def __init__(self, options: AdviceOptions, seeds: Seeds) -> None:
        if bank := options.bank:
            super().__init__(options, seeds, questions.item_table(bank), questions.LETTERS[: bank.most_options])
        else:
            super().__init__(options, seeds, cards.pile_table(), cards.COLOURS)
        self._choices = bank.dealt() if bank else np.arange(cards.KINDS)

    def item_ids(self, items: np.ndarray) -> np.ndarray:
        return self.options.bank.items.ids(items) if self.options.bank else cards.pile_ids(items)

    def recorded_options(self, row: int) -> dict[str, Any]:
        if (bank := self.options.bank) is None:
            return super().recorded_options(row)
        row = self.checked_row(row)
        shown = bank.for_record(self.state.item[row].tolist(), self.seeds.game(row))
        return self.options.model_copy(update={"items": shown}).model_dump(exclude_none=True)

    def situation(self, seat: int) -> dict[str, np.ndarray]:
        columns = super().situation(seat)
        if self.options.bank is None:
            reds = np.rint(cards.CARDS_SEEN * self.view("sight", seat).evidence[:, cards.RED])
            columns["reds"] = np.where(self.options.role_of(seat) == PERSON, reds, np.nan)
        return columns

    def scene(self, row: int = 0, seat: int = 0, *, ended: bool = False) -> Scene:
        """One game in plain values, from which its picture and its text are made.

        Args:
            row: Which game of the batch.
            seat: Whose view. The scene holds only what this seat may see.
            ended: Show the latest trial that has ended, with its feedback, in place of the current one.
        """
        row, seat = self.checked_row(row), self.checked_seat(seat)
        state, sight = self._moment(row, seat, ended)
        trial, over, has_ai_evidence = int(sight.trial), bool(state.phase[0] == OVER), self.options.role_of(seat) == AI
        item, is_cards = self._item(row, trial), self.options.bank is None
        stated = sight.opinion_confidence if self.options.ai_has_confidence else np.nan
        return Scene(
            trial=trial,
            trials=self.options.rounds,
            prompt="Done" if over else self._prompt(row, seat, bool(sight.deciding)),
            question=printable(item.text),
            options=tuple(map(printable, item.options)),
            is_cards=is_cards,
            cards=self._cards(row, sight) if is_cards and not has_ai_evidence else (),
            picture=base64.b64encode(item.picture.content() or b"").decode() if item.picture else None,
            opinion=Said.of(sight.opinion, stated) if has_ai_evidence else None,
            first=Said.of(sight.first, sight.first_confidence),
            advice=Said.of(sight.advice, sight.advice_confidence),
            explanation=printable(item.explanation) if sight.explained else "",
            can_ask=bool(sight.can_ask),
            over=over,
            result=None if sight.deciding else self._result(row, trial if over else trial - 1, sight),
        )

    def picture(self, row: int = 0, seat: int = 0) -> np.ndarray:
        from hcai_envs.advice.render import picture

        return picture(self.scene(row, seat))

    def text(self, row: int = 0, seat: int = 0) -> str:
        return self.scene(row, seat).text()

    def _deal(self, rows: np.ndarray) -> None:
        options, bank, state = self.options, self.options.bank, self.state
        if bank and not len(bank.items):
            raise InputError(
                f"These options name the bank {quote(bank.name)}, but lack its items. Set items to its file."
            )
        if bank and bank.episodes:
            state.item[:] = questions.recorded_items(bank, self.seeds, options.rounds)
        else:
            deal_in_order(self._choices, self.seeds, rows, state.item)
        if bank:
            accuracy = np.nan if options.people_accuracy is None else options.people_accuracy
            questions.deal(state, bank.items.columns, accuracy, self.streams, rows)
        else:
            cards.deal(state, cards.BIAS[options.condition], options.ai_cards or 0, self.streams, rows)

    def _play(self) -> None:
        super()._play()
        if self.options.condition == "realigned" and self.options.decider == "person":
            cards.realign(self.state, self.ledger.active)

    def _item(self, row: int, trial: int) -> Item:
        return self.options.bank.items[int(self.state.item[row, trial])] if self.options.bank else _PILE

    def _cards(self, row: int, sight: Sight) -> tuple[int, ...]:
        """They lie in an order that says nothing of the pile, and is the same each time that it is drawn."""
        reds = round(cards.CARDS_SEEN * sight.evidence[cards.RED])
        places = np.random.default_rng([*self.seeds.game(row), int(sight.trial)]).permutation(cards.CARDS_SEEN)
        return tuple(np.where(places < reds, cards.RED, cards.BLACK).tolist())

    def _result(self, row: int, trial: int, sight: Sight) -> Result | None:
        answer, truth = int(sight.last_answer), int(sight.last_outcome)
        if truth == NO_ANSWER:
            return None
        names = [printable(option) for option in self._item(row, trial).options]
        return Result(trial, None if answer == NO_ANSWER else names[answer], names[truth], answer == truth)
