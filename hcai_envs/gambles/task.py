from typing import Any

import numpy as np

from hcai_envs.errors import InputError, quote
from hcai_envs.gambles import measures, observe, rules
from hcai_envs.gambles.knowledge import LABELS, A, B, Knowledge
from hcai_envs.gambles.options import VARIED, GamblesOptions
from hcai_envs.gambles.problems import Problems, as_text
from hcai_envs.gambles.scene import LATEST, Scene, Side
from hcai_envs.gambles.table import ProblemTable, generate
from hcai_envs.seeding import Seeds
from hcai_envs.trials import AI, NO_ANSWER, TrialBatch, TrialLog
from hcai_envs.trials.order import deal_in_order
from hcai_envs.trials.rules import ItemTable
from hcai_envs.trials.scene import answers_in_words


class Gambles(TrialBatch[GamblesOptions]):
    """Choose between two gambles, from a description, from samples, or again and again with feedback."""

    name = "gambles"
    separate_episodes = True
    rules_version = 1
    options_type = GamblesOptions
    scale = "expected payoff above the worse option's"
    objective_meanings = measures.OBJECTIVE_MEANINGS

    def __init__(self, options: GamblesOptions, seeds: Seeds) -> None:
        own, games, each = options.own_problems, len(seeds.seed), options.problems_an_episode
        self.problems = ProblemTable.empty(games * each) if own is None else ProblemTable.of(own)
        count = len(self.problems.gains)
        items = ItemTable(self.problems.gains, np.full(count, 2), np.zeros(count, bool))
        looks = rules.LOOK_NAMES if options.paradigm == "sampling" else ()
        super().__init__(options, seeds, items, LABELS, looks, observe.own_features())
        self.protocol = self.protocol._replace(feedback=False)  # a payoff does not say which option was better
        self.state.opinion[:] = NO_ANSWER
        self.account = rules.Account.empty(games, options.rounds)
        self._dealt = np.arange(games * each, dtype=np.int32).reshape(games, each)
        self._viewpoints = [rules.Viewpoint.of(options, seat) for seat in range(self.seats)]
        self._known = [Knowledge.empty(games, who.most_seen(options.rounds)) for who in self._viewpoints]

    def view(self, name: str, seat: int) -> Any:
        return self._known[self.checked_seat(seat)].read_only() if name == "knowledge" else super().view(name, seat)

    def item_ids(self, items: np.ndarray) -> np.ndarray:
        if (own := self.options.own_problems) is None:
            return np.full(items.shape, "generated", object)
        distinct, places = np.unique(items, return_inverse=True)
        return np.array([own[place].id for place in distinct], object)[places]

    def log(self) -> TrialLog:
        return measures.GambleLog(*super().log())

    def measures(self) -> dict[str, np.ndarray]:
        return measures.measure(self.account, self.state, self._riskier(), self.options) | super().measures()

    def recorded_options(self, row: int) -> dict[str, Any]:
        if not isinstance(problems := self.options.problems, Problems):
            return super().recorded_options(row)
        shown = problems.part(self._dealt[self.checked_row(row)].tolist(), self.seeds.game(row))
        return self.options.model_copy(update={"problems": shown}).model_dump(exclude_none=True)

    def situation(self, seat: int) -> dict[str, np.ndarray]:
        """The columns `ended_*` are for analysis, and are filled whether or not the seat was shown them."""
        columns, known, games = super().situation(seat), self._known[seat], np.arange(self.games)
        ended, last = columns["ended_item"] != "", (games, self.ledger.round - 1)
        del columns["explanation"]
        for option, name in enumerate("ab"):
            true = (self.problems.gamble(item, option) for item in self.state.item[last])
            columns[name] = np.array([as_text(known.pairs(game, option)) for game in range(self.games)], object)
            columns[f"ended_{name}"] = np.where(ended, np.array([as_text(one) for one in true], object), "")
        return columns | {
            "ended_choice": np.where(ended, np.array(LABELS, object)[self.account.choice[last]], ""),
            "ended_payoff": np.where(ended, self.account.payoff[last], np.nan),
        }

    def scene(self, row: int = 0, seat: int = 0) -> Scene:
        """One game in plain values, from which its picture and its text are made.

        Args:
            row: Which game of the batch.
            seat: Whose view. The scene holds only what this seat may see.
        """
        row, known = self.checked_row(row), self._known[self.checked_seat(seat)]
        _, sight = self._moment(row, seat)
        seen, described = int(known.draws[row].sum()), bool(known.described[row])
        latest = row, slice(max(seen - LATEST, 0), seen)
        choice, payoff = int(known.last_choice[row]), float(known.last_payoff[row])
        return Scene(
            trial=int(sight.trial),
            trials=self.options.rounds,
            prompt=self._prompt(row, seat, bool(sight.deciding)),
            sides=(Side(known.pairs(row, A)[::-1], described), Side(known.pairs(row, B)[::-1], described)),
            latest=tuple(zip(known.seen_option[latest].tolist(), known.seen_outcome[latest].tolist(), strict=True)),
            notes=answers_in_words(sight, LABELS) if self.seats == 2 else (),
            last_choice=None if choice == NO_ANSWER else choice,
            last_payoff=None if np.isnan(payoff) else payoff,
            seen=seen,
        )

    def picture(self, row: int = 0, seat: int = 0) -> np.ndarray:
        from hcai_envs.gambles.render import picture

        return picture(self.scene(row, seat))

    def text(self, row: int = 0, seat: int = 0) -> str:
        return self.scene(row, seat).text()

    def _deal(self, rows: np.ndarray) -> None:
        problems, dealt = self.options.problems, self._dealt
        if self.options.own_problems is None:
            generate(self.problems, dealt, problems == VARIED, self.streams, rows)
        elif not (count := len(self.problems.gains)):
            raise InputError("These options name a table of problems, but lack its rows. Set problems to its file.")
        elif isinstance(problems, str) or not problems.episodes:
            deal_in_order(np.arange(count), self.seeds, rows, dealt)
        elif problems.episodes != self.seeds.games() or count != dealt.size:
            raise InputError(
                f"A record holds only the problems that were met, so no other game of {quote(problems.name)} can be "
                "played from it. Set problems to the table's file."
            )
        np.copyto(self.state.item, dealt, where=rows[:, None])
        rules.open_accounts(self.account, self.state, self.problems, self.streams, rows)
        for known, who in zip(self._known, self._viewpoints, strict=True):
            rules.begin(known, who, self.account, self.state, self.problems, rows)

    def _open_looks(self, seat: int) -> np.ndarray:
        return rules.AFFORDABLE.take(self._known[seat].draws_left, axis=0, mode="clip")

    def _look(self) -> None:
        for known, who in zip(self._known, self._viewpoints, strict=True):
            rules.look(known, who, self.account, self.state, self.problems, self.ledger)

    def _play(self) -> None:
        super()._play()
        rules.pay(self.account, self.state, self.problems, self.ledger, self._viewpoints[0].repeated)
        for known, who in zip(self._known, self._viewpoints, strict=True):
            rules.tell(known, who, self.account, self.state, self.problems, self.ledger)

    def _objectives(self) -> dict[str, np.ndarray]:
        return super()._objectives() | measures.count_objectives(self.account, self._riskier())

    def _observe(self, name: str, first_seat: int, out: np.ndarray) -> None:
        super()._observe(name, first_seat, out)
        for observer in range(out.shape[1]):
            observe.write_features(self._known[first_seat + observer], self._viewpoints[0].repeated, observer, out)

    def _riskier(self) -> np.ndarray:
        return self.problems.riskier[self.state.item]

    def _prompt(self, row: int, seat: int, deciding: bool) -> str:
        if not self.ledger.to_act[row, seat]:
            return "Done" if self.finished[row] else "Wait for the other player"
        task = "give your advice" if seat == AI else "choose" if self.seats == 1 else "give your first answer"
        task = "give your final answer" if deciding else task
        return f"Draw, or {task}" if self._known[seat].draws_left[row] else task.capitalize()
