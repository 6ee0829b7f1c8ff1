import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hcai_bench.ids import read_ids
from hcai_envs import InputError


@given(st.lists(st.integers(0, 2**24 - 1), min_size=1))
def test_a_whole_number_is_one_id_however_it_is_stored(ids):
    column = pd.Series(ids)
    stored = [column.astype(kind) for kind in ("int64", "float64", "float32", "Int64", "Float64", "category", object)]
    stored += [column.map(form.format) for form in ("{}", " {}.0 ", "{},00")]
    for one in stored:
        assert read_ids(one).tolist() == list(map(str, ids))


@pytest.mark.parametrize(
    ("stored", "names"),
    [
        ([2**63 + 1, 2**63 + 2], ["9223372036854775809", "9223372036854775810"]),
        ([10**30 + 1, "p"], ["1" + "0" * 29 + "1", "p"]),
        (["1e+05", "12e345"], ["100000", "12e345"]),
        (["1.1", "1.10", "1.01"], ["1.1", "1.10", "1.01"]),
        (["Jose\u0301", "José\xa0", b"Jos\xc3\xa9"], ["José"] * 3),
        (["\uff11", "Nan", "Na"], ["1", "Nan", "Na"]),
    ],
)
def test_names(stored, names):
    assert read_ids(pd.Series(stored)).tolist() == names


@pytest.mark.parametrize(
    "marker", [None, np.nan, pd.NA, " ", "NA", "n/a", "NaN", "null", "None", ".", "#N/A", "#NULL!"]
)
def test_a_missing_value_is_no_name(marker):
    with pytest.raises(InputError, match=r"Row 1 has no unit\. In all, 2 units"):
        read_ids(pd.Series(["a", marker, marker]))


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        (["p1", "P1"], "only in case"),
        (["007", 7], "only in leading zeros"),
        (["p01", "p1"], "only in leading zeros"),
        (["ann.", "ann"], "only in a full stop"),
        (["1.23457E+11"], "rounded"),
        ([2.0**53], "rounded"),
        (np.float32([2**24 + 1]), "rounded"),
        ([[1], [2]], "not a list"),
    ],
)
def test_doubtful_ids_get_a_message(stored, message):
    with pytest.raises(InputError, match=message):
        read_ids(pd.Series(stored))
