"""A generated world or a table, and what each participant learns of it."""

from functools import lru_cache

import numpy as np

from hcai_envs.cues import rules
from hcai_envs.cues.knowledge import Examples, Knowledge, learn, orient, ranked
from hcai_envs.cues.options import ALL, MOST_TRAINING, VALIDITIES, CuesOptions
from hcai_envs.errors import InputError, quote
from hcai_envs.seeding import Seeds, scramble
from hcai_envs.trials.rules import State

_VALUES_AT_ONCE = 250_000  # of training objects, to bound memory
_MOST_VALUES = 2_000_000_000
_SALT = np.uint64(0xC2B2AE3D27D4EB4F)
_cue_chances = lru_cache(maxsize=16)(rules.cue_chances)


class World:
    """A participant keeps the same training objects in all their episodes, and is never tested on them."""

    def __init__(self, options: CuesOptions, games: int) -> None:
        self.options, table, cues, size = options, options.objects, options.cue_count, options.training_size
        if table and not table.scores:
            raise InputError(f"These options name {quote(table.name)}, but lack its rows. Set objects to its file.")
        if games * cues * size > _MOST_VALUES:
            raise InputError(f"{games:,} games cannot each keep {size:,} training objects. Play fewer at once.")
        self.familiarity = np.ones(rules.QUANTILES)
        if options.recognition_validity is not None:
            self.familiarity = _cue_chances((options.recognition_validity,), False)[:, 0].copy()
        if table:
            self.values, self.scores, self.levels = np.array(table.values), np.array(table.scores), table.level_counts
            by_rank = self.familiarity[(_quantiles(self.scores) * rules.QUANTILES).astype(int)]
            self.familiarity = np.array(table.recognised) if table.recognised else by_rank
        else:
            self.values = ((np.arange(1 << cues)[:, None] >> np.arange(cues)) & 1).astype(float)
            self.chances = _cue_chances(options.validities or VALIDITIES, options.classifies)
            self.levels = np.full(cues, 2)
        blank = learn(np.zeros((1, 2, cues)), np.zeros((1, 2)), self.levels)
        self.knowledge = Knowledge(*(part.repeat(games, axis=0) for part in blank))
        self.examples = Examples(np.zeros((games, cues, size), np.uint8), np.zeros((games, size)))
        self.prior = np.zeros(games)
        self._keys, self._trained = np.zeros(games, np.uint64), np.zeros(games, bool)

    def deal(self, state: State, dealt: rules.Dealt, seeds: Seeds, streams: np.ndarray, rows: np.ndarray) -> None:
        keys = scramble(scramble(seeds.seed ^ _SALT) + seeds.row.astype(np.uint64))
        newcomers = np.flatnonzero(rows & ~(self._trained & (keys == self._keys)))
        self._keys[newcomers], self._trained[newcomers] = keys[newcomers], True
        at_once = max(_VALUES_AT_ONCE // self.examples.positive[0].size, 1)
        for start in range(0, len(newcomers), at_once):
            self._train(newcomers[start : start + at_once])
        if self.options.objects:
            first = 0 if self.options.training == ALL else self.options.training_size
            rules.draw_trials(state, dealt, self.scores, self.familiarity, first, keys, seeds.episode, streams, rows)
        else:
            rules.generate_trials(state, dealt, self.chances, self.familiarity, streams, rows)

    def _train(self, games: np.ndarray) -> None:
        options, keys, size = self.options, self._keys[games], self.options.training_size
        objects, criterion = np.empty((len(games), size), np.int32), np.empty((len(games), size))
        if options.objects:
            rules.split_training(len(self.scores), keys, objects)
            criterion = self.scores[objects]
        else:
            rules.generate_training(self.chances, keys.copy(), objects, criterion)
            criterion = criterion.round() if options.classifies else criterion
        values = self.values.take(objects, axis=0)
        lots = scramble(~keys[:, None] + np.arange(options.cue_count, dtype=np.uint64))
        told = options.training == ALL and not options.objects
        coins = None if options.objects else lots % np.uint64(2) == 1  # else 1 would be known to be the good value
        known = self._told(lots) if told else learn(values, criterion, self.levels, options.classifies, lots, coins)
        for whole, part in zip(self.knowledge, known, strict=True):
            whole[games] = part
        self.examples.positive[games] = orient(values, known)[0].swapaxes(1, 2)
        self.examples.criterion[games] = criterion
        if options.classifies and not told:
            members = criterion.sum(axis=1)
            self.prior[games] = np.log((members + 1) / (size - members + 1))

    def _told(self, lots: np.ndarray) -> Knowledge:
        """A generated world's true validities."""
        ones = np.ones(lots.shape)
        validity = ones * (self.options.validities or VALIDITIES)
        return ranked(validity, MOST_TRAINING, ones / 2, 0 * ones, ones, np.empty((*lots.shape, 0)), lots)


def _quantiles(scores: np.ndarray) -> np.ndarray:
    ordered = np.sort(scores)
    return (ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right")) / (2 * len(scores))
