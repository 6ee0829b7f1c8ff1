"""What a player learns from training objects: where to cut each cue, which way it points, and how valid it is."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hcai_envs.compiled import inline, kernel
from hcai_envs.errors import InputError

Reading = tuple[bool, bool, float, float, float]  # of one cue: has_levels, backwards, cut, low and scale


class Knowledge(NamedTuple):
    """Each array is (games, cues), with each game's most valid cue first.

    Attributes:
        column: Which of the table's cues this is.
        validity: From 0.5 to 1, once the cue is pointed the right way.
        weight: The log odds of the validity, drawn towards 0.5 as if by one more right and one more wrong object.
        reversed: Whether low values are the good ones.
        cut: The value above which the cue counts as high.
        low: The lowest value in training.
        high: The highest value in training.
        worth: (games, cues, levels) the number that stands for each level of a cue of three or more, and else NaN.
            It is the mean rank, by the criterion, of the training objects at that level.
    """

    column: np.ndarray
    validity: np.ndarray
    weight: np.ndarray
    reversed: np.ndarray
    cut: np.ndarray
    low: np.ndarray
    high: np.ndarray
    worth: np.ndarray


class Examples(NamedTuple):
    """The view "training": the objects that each game's player has learned from.

    Attributes:
        positive: (games, cues, objects) 1 where the cue speaks for the object, with the most valid cue first.
        criterion: (games, objects)
    """

    positive: np.ndarray
    criterion: np.ndarray


def learn(
    values: ArrayLike,
    criterion: ArrayLike,
    level_counts: ArrayLike | None = None,
    classes: bool = False,
    lots: np.ndarray | None = None,
    coins: np.ndarray | None = None,
) -> Knowledge:
    """Learn the cues from training objects.

    A cue's validity is right / (right + wrong), over the pairs of objects that differ in both it and the criterion.
    With classes, it is the mean of its sensitivity and specificity. A cue below 0.5 is reversed. A cue of many
    values is first cut in two, where that orders the most pairs rightly.

    Args:
        values: (games, objects, cues) numbers, or levels from 0.
        criterion: (games, objects)
        level_counts: (cues,) how many levels each cue has, or 0 for a number. By default each has two.
        classes: Whether the criterion is a class, 0 or 1.
        lots: (games, cues) numbers that order equally valid cues. By default they keep their order.
        coins: (games, cues) booleans: whether to reverse a cue that says nothing. By default it keeps its direction.
    """
    values, criterion = np.asarray(values, float), np.ascontiguousarray(criterion, float)
    if values.ndim != 3 or values.shape[:2] != criterion.shape or values.shape[1] < 2:
        raise InputError("Give values as (games, objects, cues) and the criterion as (games, objects), of 2 or more.")
    games, objects, cues = values.shape
    counts = np.full(cues, 2) if level_counts is None else np.asarray(level_counts)
    cut, low, high = np.full((games, cues), 0.5), np.zeros((games, cues)), np.ones((games, cues))
    worth = np.full((games, cues, counts.max() if counts.max() > 2 else 0), np.nan)
    above = np.ascontiguousarray(values > 0.5)
    if len(graded := np.flatnonzero((counts == 0) | (counts > 2))):
        from scipy.stats import rankdata

        ranks = rankdata(criterion, axis=1) - (objects + 1) / 2
        for cue in graded:
            numbers = values[:, :, cue]
            if counts[cue]:
                worth[:, cue, : counts[cue]] = _mean_ranks(numbers, ranks, counts[cue])
                numbers = np.take_along_axis(worth[:, cue], numbers.astype(int), axis=1)
            cut[:, cue], low[:, cue], high[:, cue] = _best_cut(numbers, ranks), numbers.min(axis=1), numbers.max(axis=1)
            above[:, :, cue] = numbers > cut[:, cue, None]
    validity = np.empty((games, cues))
    if classes:
        _class_validity(above, criterion, validity)
    else:
        _pair_validity(above, criterion, criterion.argsort(axis=1), validity)
    if coins is not None:
        validity = np.where((validity == 0.5) & coins, np.nextafter(0.5, 0), validity)
    return ranked(validity, objects, cut, low, high, worth, lots)


def ranked(
    validity: np.ndarray,
    objects: int,
    cut: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    worth: np.ndarray,
    lots: np.ndarray | None,
) -> Knowledge:
    """Point each cue the right way, and put the most valid first."""
    backwards, validity = validity < 0.5, np.maximum(validity, 1 - validity).round(12)
    order = np.lexsort((np.zeros_like(validity) if lots is None else lots, -validity))
    at = np.arange(len(order))[:, None], order
    weight = np.log((objects * validity + 1) / (objects * (1 - validity) + 1))
    return Knowledge(order, *(part[at] for part in (validity, weight, backwards, cut, low, high, worth)))


def orient(values: ArrayLike, knowledge: Knowledge) -> tuple[np.ndarray, np.ndarray]:
    """Objects' cues as a player with this knowledge reads them: most valid first, and higher is better.

    Args:
        values: (games, objects, cues) numbers or levels, in the table's order.
        knowledge: What `learn` gave.

    Returns:
        Two arrays of that shape. The first is 1 where the cue speaks for the object, and else 0. The second is the
        cue's value, scaled so that the training objects run from 0 to 1.
    """
    values, column = np.ascontiguousarray(values, float), knowledge.column
    fits = values.ndim == 3 and all(part.shape[:2] == values.shape[::2] for part in knowledge)
    if not fits or (column.size and not 0 <= column.min() <= column.max() < column.shape[1]):
        raise InputError(f"The values must be (games, objects, cues), for knowledge of {column.shape} games and cues.")
    positive, graded = np.empty((2, *values.shape))
    _orient(values, knowledge, positive, graded)
    return positive, graded


def _mean_ranks(levels: np.ndarray, ranks: np.ndarray, count: int) -> np.ndarray:
    at = levels[:, :, None] == np.arange(count)
    return (at * ranks[:, :, None]).sum(axis=1) / np.maximum(at.sum(axis=1), 1)


def _best_cut(numbers: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """The centred ranks below a cut add up to half of the pairs that it orders wrongly, less those ordered rightly."""
    games = np.arange(len(numbers))
    at = games[:, None], numbers.argsort(axis=1)
    ordered = numbers[at]
    gain = np.where(np.diff(ordered) > 0, np.abs(ranks[at].cumsum(axis=1)[:, :-1]), -1)
    best = gain.argmax(axis=1)
    return (ordered[games, best] + ordered[games, best + 1]) / 2


@kernel
def _pair_validity(above: np.ndarray, criterion: np.ndarray, order: np.ndarray, validity: np.ndarray) -> None:
    """Goes up the criterion, and pairs each object with all that are strictly below it."""
    games, objects, cues = above.shape
    for game in range(games):
        for cue in range(cues):
            right = wrong = below = highs_below = highs = 0
            for place in range(objects):
                one = order[game, place]
                if place and criterion[game, one] > criterion[game, order[game, place - 1]]:
                    below, highs_below = place, highs
                is_high = int(above[game, one, cue])
                right += is_high * (below - highs_below)
                wrong += (1 - is_high) * highs_below
                highs += is_high
            validity[game, cue] = right / (right + wrong) if right + wrong else 0.5


@kernel
def _class_validity(above: np.ndarray, criterion: np.ndarray, validity: np.ndarray) -> None:
    games, objects, cues = above.shape
    for game in range(games):
        for cue in range(cues):
            members = hits = false_alarms = 0
            for one in range(objects):
                is_member, is_high = int(criterion[game, one] > 0.5), int(above[game, one, cue])
                members += is_member
                hits += is_member * is_high
                false_alarms += (1 - is_member) * is_high
            validity[game, cue] = 0.5
            if 0 < members < objects:
                validity[game, cue] += (hits / members - false_alarms / (objects - members)) / 2


@kernel
def _orient(values: np.ndarray, knowledge: Knowledge, positive: np.ndarray, graded: np.ndarray) -> None:
    games, objects, cues = values.shape
    for game in range(games):
        for cue in range(cues):
            column, reading = knowledge.column[game, cue], reading_of(knowledge, game, cue)
            for one in range(objects):
                value = values[game, one, column]
                positive[game, one, cue], graded[game, one, cue] = read_value(value, reading, knowledge, game, cue)


@inline
def reading_of(knowledge: Knowledge, game: int, cue: int) -> Reading:
    low, high = knowledge.low[game, cue], knowledge.high[game, cue]
    has_levels = knowledge.worth.shape[2] > 0 and not np.isnan(knowledge.worth[game, cue, 0])
    scale = 1 / (high - low) if high > low else 0.0
    return has_levels, knowledge.reversed[game, cue], knowledge.cut[game, cue], low, scale


@inline
def read_value(value: float, reading: Reading, knowledge: Knowledge, game: int, cue: int) -> tuple[bool, float]:
    """Whether it speaks for its object, and how far."""
    has_levels, backwards, cut, low, scale = reading
    if has_levels:
        value = knowledge.worth[game, cue, int(value)] if 0 <= value < knowledge.worth.shape[2] else 0.0
    share = (value - low) * scale
    return (value > cut) != backwards, 1 - share if backwards else share
