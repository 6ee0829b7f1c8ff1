"""An adviser who knows how people err."""

import numpy as np

from hcai_agents.gambles.fitted import shipped_fits
from hcai_agents.gambles.heuristic import Heuristic
from hcai_agents.gambles.player import draws_like_people
from hcai_envs import InputError, Seat
from hcai_envs.compiled import kernel
from hcai_envs.gambles import Knowledge
from hcai_envs.gambles.rules import MOST_AT_ONCE
from hcai_envs.seeding import next_uniform, uniform
from hcai_envs.trials import AI, Sight

IMAGINED_PEOPLE = 16


class BiasAware(Heuristic):
    """Advises as `heuristic` does, but says how sure it would still be if the person disagreed.

    Advice matters only against the person's first answer. If their bias would make them disagree anyway, that says
    little, and it stays firm. If it would not, they may well know better, and it speaks softly.

    Args:
        draws: In sampling, how often it draws from each option.
    """

    carries = ()
    caveat = "bias_aware uses the proxy's own model of people, so it knows a simulated person better than a real one."

    def join(self, seat: Seat) -> None:
        super().join(seat)
        self._advises = seat.index == AI and self.options.decider == "person"
        if self._advises and self.is_repeated:
            raise InputError("It has no model of a person's bias in repeated choice. Use heuristic.")
        population = shipped_fits().population(self.options.paradigm)
        self._people, self._count = population.mind(), population.people

    def answer(self, sight: Sight, known: Knowledge, rows: np.ndarray) -> np.ndarray:
        lead, sure = self.judge(sight, known)
        if not self._advises or self.is_described:
            return self.by_lead(lead, sure, rows)
        # The problem as it believes it to be, and with the other option ahead by as much.
        shifts = np.column_stack([-lead, lead])[:, :, None]
        believed, mirrored = self._chances_of_a(known, (known.outcomes, known.outcomes + shifts), rows)
        if_right, if_wrong = (np.where(lead > 0, 1 - chance, chance) for chance in (believed, mirrored))
        despite = sure * if_right / np.maximum(sure * if_right + (1 - sure) * if_wrong, 1e-300)
        return self.by_lead(lead, despite.clip(0.5, 1), rows)

    def _chances_of_a(self, known: Knowledge, worlds: tuple[np.ndarray, ...], rows: np.ndarray) -> np.ndarray:
        """(worlds, games): a person's chance of choosing A, if its own sample, with those outcomes, were the truth."""
        streams, chances = self.seat.streams, np.zeros((len(worlds), len(rows)))
        weights = known.weights.copy()
        for _ in range(IMAGINED_PEOPLE):
            mind = self._people.of_people((uniform(streams, rows) * self._count).astype(np.int64))
            if self.options.paradigm == "sampling":
                draws = np.rint(draws_like_people(mind, streams, rows)).clip(1, MOST_AT_ONCE).astype(np.int64)
                _resample(known, draws, streams, rows, weights)
            for chance, outcomes in zip(chances, worlds, strict=True):
                chance += mind.chance_of_a(known._replace(outcomes=outcomes, weights=weights), False, 1, streams, rows)
        return chances / IMAGINED_PEOPLE


@kernel
def _resample(known: Knowledge, draws: np.ndarray, streams: np.ndarray, rows: np.ndarray, counts: np.ndarray) -> None:
    for game in range(len(rows)):
        for option in range(2 if rows[game] else 0):
            kinds = known.kinds[game, option]
            for slot in range(kinds):
                counts[game, option, slot] = 0.0
            for _ in range(draws[game] if kinds > 1 else 1):
                left, slot = next_uniform(streams, game) * known.draws[game, option], 0
                while slot < kinds - 1 and left >= known.weights[game, option, slot]:
                    left, slot = left - known.weights[game, option, slot], slot + 1
                counts[game, option, slot] += 1
