from typing import Any

import numpy as np

from hcai_envs.cues import observe, rules
from hcai_envs.cues.knowledge import Knowledge
from hcai_envs.cues.observe import Cases
from hcai_envs.cues.options import CuesOptions
from hcai_envs.cues.scene import CLOSED, LETTERS, UNKNOWN, CueRow, Scene, Value
from hcai_envs.cues.world import World
from hcai_envs.errors import InputError, printable
from hcai_envs.seeding import Seeds
from hcai_envs.trials import AI, NO_ANSWER, PERSON, Sight, TrialBatch
from hcai_envs.trials.codes import OVER
from hcai_envs.trials.measures import OBJECTIVE_MEANINGS
from hcai_envs.trials.scene import answers_in_words

_OBJECTIVES = OBJECTIVE_MEANINGS | {"cues_opened": "cues that were opened, by either seat"}


class Cues(TrialBatch[CuesOptions]):
    """Choose the best of several options, or classify one case, by cues that may have to be opened at a cost."""

    name = "cues"
    separate_episodes = True
    rules_version = 1
    options_type = CuesOptions
    scale = "share of right answers, less the cost of opening cues"
    objective_meanings = _OBJECTIVES

    def __init__(self, options: CuesOptions, seeds: Seeds) -> None:
        count, cues = options.alternatives, options.cue_count
        looks = [f"open cue {cue}" for cue in range(1, cues + 1)] if options.closed else []
        features = observe.own_features(count, cues)
        super().__init__(options, seeds, rules.item_table(count), LETTERS[:count], looks, features)
        self.world = World(options, self.games)
        self.dealt = rules.Dealt.empty(self.games, options.rounds, 1 if options.classifies else count)

    def view(self, name: str, seat: int) -> Any:
        if name == "training":
            self.checked_seat(seat)
            return self.world.examples
        return self.cases(seat) if name == "cues" else super().view(name, seat)

    def cases(self, seat: int, trial: int | None = None, *, open_all: bool = False) -> Cases:
        """The view "cues". For analysis, it can be had of any trial.

        Args:
            seat: Whose view.
            trial: A trial's place in the episode, from 0. By default, the current one.
            open_all: Show the cues that the seat left closed too.
        """
        seat, world = self.checked_seat(seat), self.world
        if trial is not None and trial not in range(self.options.rounds):
            raise InputError(f"An episode's trials are 0 to {self.options.rounds - 1}; got {trial}.")
        trials = self.state.trial if trial is None else np.full(self.games, trial)
        options = self.options.model_copy(update={"cost": None}) if open_all else self.options
        return observe.cases_of(world.values, self.dealt, world.knowledge, world.prior, trials, options, seat)

    def item_ids(self, items: np.ndarray) -> np.ndarray:
        """An item here says only which option is best, so it has no name."""
        return np.full(np.shape(items), "", object)

    def measures(self) -> dict[str, np.ndarray]:
        """Each side alone pays for the cues that it opened to give its own answer."""
        log, found = self.log(), super().measures()
        with np.errstate(invalid="ignore"):
            opened, early = (
                np.einsum("gts,gt->gs", counts, log.ended, dtype=np.int64) / self.ledger.round[:, None]
                for counts in (np.bitwise_count(self.dealt.opened), self.dealt.early)
            )
            found["accuracy"] = (log.chance_of(log.final) * log.ended).sum(axis=1) / self.ledger.round
        found["opened"] = opened[:, PERSON]
        if self.seats == 2:
            found["opened_by_ai"] = opened[:, AI]
            found["first_alone"] -= (self.options.cost or 0) * early[:, PERSON]
            found["advice_alone"] -= (self.options.cost or 0) * early[:, AI]
        return found

    def situation(self, seat: int) -> dict[str, np.ndarray]:
        columns, cases, count = super().situation(seat), self.cases(seat), self.dealt.objects.shape[2]
        games, table = np.arange(self.games), self.options.objects
        objects, recognised = self.dealt.objects[games, self.state.trial], cases.recognised[:, :count]
        del columns["item"], columns["ended_item"], columns["explanation"]
        ranks = self.world.knowledge.column.argsort(axis=1)
        closed = np.take_along_axis(cases.closed, ranks, axis=1)
        for one, letter in enumerate(LETTERS[:count]):
            prefix, known = "case" if self.options.classifies else letter.lower(), recognised[:, one]
            if table and table.names:
                columns[prefix] = np.where(known, np.array(table.names, object)[objects[:, one]], "")
            columns[f"knows_{prefix}"] = known
            values = np.where(closed | ~known[:, None], np.nan, self.world.values[objects[:, one]])
            columns |= {f"{prefix}{cue}": column for cue, column in enumerate(values.T, 1)}
        known_of = self.world.knowledge
        validities = np.take_along_axis(np.where(known_of.reversed, 1 - cases.validity, cases.validity), ranks, axis=1)
        return columns | {f"validity{cue}": column for cue, column in enumerate(validities.T, 1)}

    def scene(self, row: int = 0, seat: int = 0, *, ended: bool = False) -> Scene:
        """One game in plain values, from which its picture, its text and its screens are made.

        Args:
            row: Which game of the batch.
            seat: Whose view. The scene holds only what this seat may see.
            ended: Show the latest trial that has ended, with its feedback, in place of the current one.
        """
        row, seat, options, world = self.checked_row(row), self.checked_seat(seat), self.options, self.world
        (state, sight), only = self._moment(row, seat, ended), slice(row, row + 1)
        dealt, knowledge = rules.Dealt(*(a[only] for a in self.dealt)), Knowledge(*(a[only] for a in world.knowledge))
        seen = observe.cases_of(world.values, dealt, knowledge, world.prior[only], state.trial, options, seat)
        cases, objects = Cases(*(array[0] for array in seen)), dealt.objects[0, sight.trial]
        names, over = self._option_words(objects, cases.recognised), state.phase[0] == OVER
        price = (("Opening a cue costs", f"{options.cost:g} of a right answer"),) if options.cost else ()
        return Scene(
            trial=int(sight.trial),
            trials=options.rounds,
            prompt="Done" if over else self._prompt(row, seat, bool(sight.deciding)),
            question=self._question(names),
            options=names,
            classifies=options.classifies,
            rows=self._rows(cases, objects, knowledge.column[0]),
            notes=answers_in_words(sight, LETTERS) + price,
            feedback="" if sight.deciding else _feedback(sight, bool(over)),
            right=bool(sight.last_answer == sight.last_outcome != NO_ANSWER),
        )

    def picture(self, row: int = 0, seat: int = 0) -> np.ndarray:
        from hcai_envs.cues.render import picture

        return picture(self.scene(row, seat))

    def text(self, row: int = 0, seat: int = 0) -> str:
        return self.scene(row, seat).text()

    def _deal(self, rows: np.ndarray) -> None:
        self.world.deal(self.state, self.dealt, self.seeds, self.streams, rows)

    def _open_looks(self, seat: int) -> np.ndarray:
        closed = np.empty((self.games, self.options.cue_count), bool)
        observe.write_closed(self.dealt, self.state.trial, self.checked_seat(seat), closed)
        return closed

    def _look(self) -> None:
        rules.open_cues(self.state, self.dealt, self.ledger, self.first_look, self.options.cost or 0.0)

    def _objectives(self) -> dict[str, np.ndarray]:
        return super()._objectives() | {"cues_opened": np.bitwise_count(self.dealt.opened).sum(axis=(1, 2))}

    def _observe(self, name: str, first_seat: int, out: np.ndarray) -> None:
        super()._observe(name, first_seat, out)
        for observer in range(out.shape[1]):
            observe.write_features(self.cases(first_seat + observer), observer, out)

    def _option_words(self, objects: np.ndarray, recognised: np.ndarray) -> tuple[str, ...]:
        table = self.options.objects
        if self.options.classifies:
            return tuple(map(_plain, table.classes)) if table and table.classes else ("low", "high")
        names = [_plain(table.names[one]) for one in objects] if table and table.names else LETTERS
        return tuple(name if known else "unknown" for name, known in zip(names, recognised, strict=False))

    def _question(self, names: tuple[str, ...]) -> str:
        criterion = _plain(self.options.objects.criterion) if self.options.objects else "hidden value"
        if self.options.classifies:
            return f"What is this case's {criterion}: {names[0]} (A) or {names[1]} (B)?"
        return f"Which has the {'higher' if len(names) == 2 else 'highest'} {criterion}?"

    def _rows(self, cases: Cases, objects: np.ndarray, columns: np.ndarray) -> tuple[CueRow, ...]:
        rows, cues, positive = [], self.options.cues, cases.positive[-len(objects) :]
        for rank, column in enumerate(columns):
            cue, closed = cues[column], bool(cases.closed[rank])
            values = (
                Value(_plain(cue.in_words(self.world.values[one, column])), bool(positive[place, rank]))
                if cases.recognised[place] and not closed
                else Value(CLOSED if cases.recognised[place] else UNKNOWN, None)
                for place, one in enumerate(objects)
            )
            name = _plain(cue.name) if self.options.objects else f"cue {rank + 1}"  # its true place is not known
            rows.append(CueRow(name, float(cases.validity[rank]), closed, tuple(values)))
        return tuple(rows)


def _plain(label: str) -> str:
    return " ".join(printable(label).replace("_", " ").split()) or "-"


def _feedback(sight: Sight, over: bool) -> str:
    answer, truth = int(sight.last_answer), int(sight.last_outcome)
    if truth == NO_ANSWER:
        return ""
    verdict = "Correct" if answer == truth else "No answer" if answer == NO_ANSWER else "Wrong"
    return ("" if over else f"Trial {sight.trial}: ") + f"{verdict}. The answer was {LETTERS[truth]}."
