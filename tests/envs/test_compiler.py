"""Our changes to Numba's compiler give what Python gives, and leave other Numba code alone."""

import gc
from typing import NamedTuple

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba.core import event
from numba.core.errors import TypingError

from hcai_envs.compiled import helper, inline, kernel


class Pair(NamedTuple):
    flag: bool
    left: np.ndarray
    right: np.ndarray


@inline
def pick(pair, index, more=(0, 1)):
    row = pair.left if pair.flag else pair.right
    return row[index] + more[1]


@helper
def pick_twice(pair, index):
    return pick(pair, index) + pick(pair, more=(index, 5), index=-1)


@kernel
def wander(pair, count):
    """Tuples and arrays that are assigned once, on one path only, in a loop, and again."""
    total, row = 0, pair.left
    for index in range(count):
        inner = Pair(index % 2 == 0, row, pair.right[index:])
        total += pick_twice(inner, 0) + row[index]
        row = pair.right
    if count > 2:
        sometimes = pair.left[1:]
    if count > 3:
        total += sometimes[0]
    return total


@inline
def refuse(pair, count):
    if count > 2:
        raise ValueError("too many")
    return pair.left[count]


@kernel
def forgive(pair, count):
    try:
        found = (refuse(pair, count), 1)
    except Exception:
        return -1
    return found[0]


def pair_of(flag):
    return Pair(flag, np.arange(10) ** 2, 100 - np.arange(10))


@given(st.booleans(), st.integers(0, 9))
def test_kernels_give_what_python_gives(flag, count):
    for one in (wander, forgive):
        assert one(pair_of(flag), count) == one.py_func(pair_of(flag), count)


def test_plain_numba_may_call_our_helpers_and_be_called_by_them():
    @numba.njit
    def plain(pair):
        return pick(pair, 3) + pick_twice(pair, 2)

    @inline
    def between(pair):
        return plain(pair) + pick(pair, 3)

    pair = pair_of(True)
    assert plain(pair) == plain.py_func(pair)
    assert kernel(lambda pair: between(pair))(pair) == between(pair)


def test_plain_numba_keeps_its_own_settings():
    wander(pair_of(True), 1)
    assert numba.njit(lambda: np.ones(3).sum())() == 3
    with pytest.raises(ZeroDivisionError):
        numba.njit(lambda number: min(1, 2) // number)(0)


def test_a_helper_may_print(capsys):
    @inline
    def say(row):
        print(row[1])

    numba.njit(lambda row: say(row))(np.arange(3))
    kernel(lambda row: say(row))(np.arange(3) * 2)
    assert capsys.readouterr().out == "1\n2\n"


def test_a_helper_is_compiled_once_whoever_calls_it():
    @inline
    def shared(number):
        return number + 1

    @inline
    def through(number):
        return shared(number)

    with event.install_recorder("numba:run_pass") as recorder:
        assert numba.njit(lambda number: shared(number) + through(number))(1) == 4
    names = [one.data["name"] for _, one in recorder.buffer if one.is_start]
    assert sum("lowering" in name and "shared" in name for name in names) == 1


@pytest.mark.parametrize("collecting", [False, True])
def test_a_failed_compilation_leaves_the_garbage_collector_as_it_was(collecting):
    (gc.enable if collecting else gc.disable)()
    try:
        with pytest.raises(TypingError):
            kernel(lambda pair: pair.missing)(pair_of(True))
        assert gc.isenabled() == collecting
    finally:
        gc.enable()
