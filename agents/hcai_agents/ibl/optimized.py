"""Optimised learning: an instance's strength from how often it occurred, its first time and its k latest times.

With n occurrences, the first of which has age L, and d for the decay:

    k = 0:  n / (1 - d) * L ** -d
    k > 0:  the sum of age ** -d over the k latest  +  (n - k) * (L ** (1 - d) - m ** (1 - d)) / ((1 - d) * (L - m))

As in PyIBL 5.2, m is the time, not the age, of the earliest of those k, and the last term is 0 if L equals m.
Either way the strength is a sum of terms, factor * base ** -d. They are gathered, so that the powers are vectorised.
"""

from typing import NamedTuple, Self

import numpy as np

from hcai_agents.ibl.arithmetic import exp, log, signed, unsigned
from hcai_agents.ibl.bank import COUNT, FIRST, NONE, TWIN, USES, Bank
from hcai_agents.ibl.hints import short_loops
from hcai_agents.ibl.sheet import AGENT, END, Sheet
from hcai_envs.compiled import helper, inline, kernel

_BATCH = 256  # terms that are worked out together


class Terms(NamedTuple):
    """Scratch space."""

    line: np.ndarray
    factor: np.ndarray
    base: np.ndarray
    decay: np.ndarray

    @classmethod
    def of(cls, latest: int) -> Self:
        size = _BATCH + latest + 2
        return cls(np.zeros(size, np.uint64), np.zeros(size), np.zeros(size), np.zeros(size))


@kernel
def approximate(
    own: Bank, shared: Bank, latest: int, decays: np.ndarray, nows: np.ndarray, sheet: Sheet, options: int, terms: Terms
) -> None:
    """Give each listed instance its strength."""
    short_loops()
    first, count = unsigned(0), signed(0)
    for option in range(options):
        agent, end = sheet.options[option, AGENT], sheet.options[option, END]
        decay, now = decays[agent], nows[agent]
        for line in range(first, end):
            sheet.strength[line] = 0.0
            uses = dated = middle = signed(0)
            born, source = now, signed(sheet.source[line])
            if source < 0 and sheet.twin[line] != NONE:
                source = sheet.twin[line]
            while True:  # its own part, and then its earlier part in the shared bank
                times = own.times[agent] if source >= 0 else shared.times[0]
                link = own.links[agent, source] if source >= 0 else shared.links[0, ~source]
                uses += own.books[agent, source, USES] if source >= 0 else shared.books[0, ~source, USES]
                born, place = min(born, times[link[FIRST]]), link[FIRST] + link[COUNT] - 1
                while place >= link[FIRST] and times[place] >= now:  # since the decision that is being explained
                    uses, place = uses - 1, place - 1
                while place >= link[FIRST] and dated < latest:
                    middle = times[place]
                    count = _note(terms, count, line, 1.0, now - middle, decay)
                    dated, place = dated + 1, place - 1
                if source < 0 or link[TWIN] == NONE:
                    break
                source = ~link[TWIN]
            life = now - born
            if latest == 0:
                count = _note(terms, count, line, uses / (1 - decay), life, decay)
            elif uses > dated and life != middle:
                share = (uses - dated) / ((1 - decay) * (life - middle))
                count = _note(terms, count, line, share * life, life, decay)
                count = _note(terms, count, line, -share * middle, max(middle, 1), decay)
            if count >= _BATCH:
                _add_up(terms, count, sheet.strength)
                count = 0
        first = end
    _add_up(terms, count, sheet.strength)


@inline
def _note(terms: Terms, count: int, line: int, factor: float, base: int, decay: float) -> int:
    at = unsigned(count)
    terms.line[at], terms.factor[at], terms.base[at], terms.decay[at] = line, factor, base, decay
    return count + 1


@helper
def _add_up(terms: Terms, count: int, strength: np.ndarray) -> None:
    for term in range(count):
        terms.base[term] = -terms.decay[term] * log(terms.base[term])
    for term in range(count):
        terms.factor[term] *= exp(terms.base[term])
    for term in range(count):
        strength[terms.line[term]] += terms.factor[term]
