"""Families: emails that share a subject or have near-identical text. A test on one's relatives would flatter."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

NEAR_IDENTICAL = 0.3  # of all the runs of three words in two bodies, the share that are in both
FIRST_WORDS = 1000
_AT_ONCE = 500
_REPLY = re.compile(r"^(?:\s*(?:re|fwd?)\s*:)+")


def find_families(subjects: Sequence[str], bodies: Sequence[str], bases: Sequence[object] | None = None) -> np.ndarray:
    """(emails,) a number for each one's family, from 0 in order of appearance.

    Args:
        subjects: Each email's subject. Case, punctuation and a leading Re or Fwd do not count, nor does a blank one.
        bodies: Each email's text.
        bases: A name that emails share if they are known to be versions of one another.
    """
    plain = [" ".join(re.findall(r"\w+", _REPLY.sub("", subject.casefold()))) for subject in subjects]
    pairs = [_alike([name or place for place, name in enumerate(plain)]), *_near_identical(bodies)]
    if bases is not None:
        pairs.append(_alike(bases))
    first, second = np.concatenate(pairs, axis=1)
    links = sparse.coo_array((np.ones(len(first)), (first, second)), shape=(len(plain),) * 2)
    return pd.factorize(connected_components(links, directed=False)[1])[0]


def _alike(names: Sequence[object]) -> np.ndarray:
    """(2, emails): each email, and the first that has its name."""
    codes = pd.factorize(np.array(names, object))[0]
    return np.array([np.arange(len(codes)), np.unique(codes, return_index=True)[1][codes]])


def _near_identical(bodies: Sequence[str]) -> list[np.ndarray]:
    known: dict[tuple[str, ...], int] = {}
    own = [{known.setdefault(run, len(known)) for run in _runs(body)} for body in bodies]
    sizes = np.array([len(runs) for runs in own])
    columns = np.fromiter((run for runs in own for run in runs), int)
    has = sparse.csr_array((np.ones(len(columns)), columns, np.r_[0, sizes.cumsum()]), (len(own), len(known) + 1))
    pairs, transposed = [], has.T.tocsr()
    for start in range(0, len(own), _AT_ONCE):
        shared = (has[start : start + _AT_ONCE] @ transposed).tocoo()
        first, second = shared.row + start, shared.col
        near = shared.data >= NEAR_IDENTICAL * (sizes[first] + sizes[second] - shared.data)
        # Thousands of copies of one email make millions of pairs, and one link for each copy says the same.
        links = sparse.coo_array((shared.data[near], (first[near], second[near])), shape=(len(own),) * 2)
        pairs.append(_alike(connected_components(links, directed=False)[1].tolist()))
    return pairs


def _runs(body: str) -> list[tuple[str, ...]]:
    words = re.findall(r"\w+", re.sub(r"\d+", "0", body.casefold()))[:FIRST_WORDS]
    return [tuple(words[start : start + 3]) for start in range(max(len(words) - 2, 1))] if words else []
