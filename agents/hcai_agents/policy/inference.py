"""Running a network on many games. Each game's sums are added in one order, so none depends on the batch."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from hcai_agents.policy.lanes import WORD, add_scaled, load, lowest_bit, nonzero_bits, rectified, store
from hcai_envs.compiled import copy_items, inline, kernel

_WIDE, _NARROW = 64, 8  # outputs that are summed at once
_BLOCK = 64  # games that go through one layer before the next, while its weights are in the cache
_ALIGNMENT = 16  # numbers in a line of the cache
_INPUTS, _WIDTH, _WEIGHTS, _BIAS = range(4)


class Layers(NamedTuple):
    """A network, laid out for `_run`. A layer's outputs are padded with zeros to its width."""

    numbers: np.ndarray  # every layer's weights and biases. The first layer has a bias for each person, then its own
    table: np.ndarray  # (layers, 4) inputs, width, and where its weights and its own bias begin
    people: int
    outputs: int

    @classmethod
    def of(cls, weights: Sequence[np.ndarray], biases: Sequence[np.ndarray], traits: np.ndarray | None) -> Self:
        parts: list[np.ndarray] = []
        table, size = [], 0
        for weight, bias in zip(weights, biases, strict=True):
            is_narrow = len(bias) <= _NARROW and len(parts) == len(weights) - 1
            width = _NARROW if is_narrow else _rounded_up(len(bias), _WIDE)
            personal = [] if parts or traits is None else [bias + traits]
            rows = np.vstack([weight, *personal, bias])
            parts.append(np.pad(rows, [(0, 0), (0, width - len(bias))]).ravel())
            table.append((len(weight), width, size, size + len(parts[-1]) - width))
            size += len(parts[-1])
        numbers = np.concatenate(parts, out=_aligned(size))
        return cls(numbers, np.array(table), 0 if traits is None else len(traits), len(biases[-1]))

    def run(self, inputs: np.ndarray, rows: np.ndarray, person: np.ndarray | None) -> np.ndarray:
        """(games, outputs), with zeros outside `rows`. The caller has checked the shapes, and `person`'s range."""
        games, widest = len(inputs), _rounded_up(int(self.table[:, :_WEIGHTS].max()), WORD)
        bias_rows = np.full(games, self.people) if person is None or not self.people else person.astype(np.int64)
        scratch = _aligned(2 * min(games + 1, _BLOCK) * widest).reshape(2, -1, widest)
        out = np.zeros((games, self.outputs), np.float32)
        _run(self.numbers, self.table, inputs, rows, bias_rows, scratch, out)
        return out


def _rounded_up(count: int, multiple: int) -> int:
    return count + -count % multiple


def _aligned(count: int) -> np.ndarray:
    """Zeros that begin on a line of the cache, so that no vector straddles two."""
    room = np.zeros(count + _ALIGNMENT, np.float32)
    return room[-room.__array_interface__["data"][0] // 4 % _ALIGNMENT :][:count]


@kernel
def _run(
    numbers: np.ndarray,
    table: np.ndarray,
    inputs: np.ndarray,
    rows: np.ndarray,
    bias_rows: np.ndarray,
    scratch: np.ndarray,
    out: np.ndarray,
) -> None:
    """`scratch` is (2, block, widest): one layer's inputs and outputs, which change places for the next."""
    _, block, widest = scratch.shape
    for first in range(0, len(rows), block):
        for layer in range(len(table)):
            count, width, weights = table[layer, _INPUTS], table[layer, _WIDTH], table[layer, _WEIGHTS]
            is_last = layer == len(table) - 1
            for place in range(min(block, len(rows) - first)):
                game = first + place
                if not rows[game]:
                    continue
                read, written = (layer % 2 * block + place) * widest, ((layer + 1) % 2 * block + place) * widest
                bias = table[layer, _BIAS]
                if layer == 0:
                    copy_items(inputs, game * inputs.shape[1], scratch, read, count)
                    bias = weights + (count + bias_rows[game]) * width
                if width == _NARROW:
                    sums = _add_rows(load(numbers, bias, _NARROW), scratch, read, count, numbers, weights, width)
                    store(scratch, written, sums)
                for output in range(0, width - _WIDE + 1, _WIDE):
                    wide = load(numbers, bias + output, _WIDE)
                    wide = _add_rows(wide, scratch, read, count, numbers, weights + output, width)
                    store(scratch, written + output, wide if is_last else rectified(wide))
                if is_last:
                    copy_items(scratch, written, out, game * out.shape[1], out.shape[1])


@inline
def _add_rows(sums: Any, values: np.ndarray, at: int, count: int, numbers: np.ndarray, weights: int, width: int) -> Any:
    """Add each input's row of weights, times that input. Most inputs are 0, and are skipped."""
    for word in range(0, count, WORD):
        bits = nonzero_bits(values, at + word)
        if count - word < WORD:
            bits &= (1 << (count - word)) - 1
        while bits:
            index = word + lowest_bit(bits)
            bits &= bits - 1
            sums = add_scaled(sums, values, at + index, numbers, weights + index * width)
    return sums
