"""Habits from people's moments, by three multinomial logits. No score plays a part."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from hcai_agents.kitchen import errands
from hcai_agents.kitchen.proxy.choosing import BEST, RULED_OUT, STANDING_NAMES
from hcai_agents.kitchen.proxy.habits import DIGITS, Habits, Person
from hcai_agents.kitchen.proxy.moments import Moments
from hcai_agents.kitchen.proxy.pressing import CUES, KINDS, PAUSES, PLANNED, SITUATION_NAMES, WAY_ROUND
from hcai_envs.kitchen.codes import STAY

SITUATIONS, STANDINGS = len(SITUATION_NAMES), len(STANDING_NAMES)
WIDE, NARROW = 3.0, 0.5  # prior standard deviations: of a main effect, and of a person or a table's single cell


class Term(NamedTuple):
    """A table of weights. Each option's log-odds gain `value` times the weight at `place`."""

    size: int
    place: ArrayLike  # these two broadcast to (choices, options)
    value: ArrayLike
    prior_sd: float


def fit_habits(moments: Moments) -> Habits:
    """The likeliest habits, under weak normal priors.

    Args:
        moments: All that is to be learned from, as from `read_moments`.
    """
    names = sorted(set(moments.person.tolist()), key=lambda name: (len(name), name))
    moments = moments._replace(person=(moments.person[:, None] == names).argmax(axis=1))
    press, press_cues, tempos = _fit_presses(moments, len(names))
    kind, per_extra_step, kind_cues, kinds = _fit_kinds(moments.where(moments.key != STAY), len(names))
    appeal, cares, thrifts = _fit_errands(moments.where(moments.sets_off), len(names))
    own = zip(names, *(weights.round(DIGITS).tolist() for weights in (tempos, kinds, cares, thrifts)), strict=True)
    shared = {"press": press, "press_cues": press_cues, "kind": kind, "kind_cues": kind_cues, "appeal": appeal}
    return Habits(
        **{name: weights.round(DIGITS).tolist() for name, weights in shared.items()},
        per_extra_step=round(per_extra_step.item(), DIGITS),
        people=[
            Person(name=name, tempo=tempo, kinds=kinds, care=care, thrift=thrift)
            for name, tempo, kinds, care, thrift in own
        ],
    )


def _fit_presses(moments: Moments, people: int) -> tuple[np.ndarray, ...]:
    situation, pause, pressed = moments.situation[:, None], moments.pause[:, None], np.array([0, 1])
    terms = [
        Term(SITUATIONS, situation, pressed, WIDE),
        Term(PAUSES, pause, pressed, WIDE),
        Term(SITUATIONS * PAUSES, situation * PAUSES + pause, pressed, NARROW),
        Term(people, moments.person[:, None], pressed, NARROW),
        *(Term(1, 0, moments.cues[:, [cue]] * pressed, WIDE) for cue in range(CUES)),
    ]
    by_situation, by_pause, cells, tempos, *cues = fit_logit(terms, np.ones((len(pause), 2)), moments.key != STAY)
    return by_situation[:, None] + by_pause + cells.reshape(SITUATIONS, PAUSES), np.concatenate(cues), tempos


def _fit_kinds(moments: Moments, people: int) -> tuple[np.ndarray, ...]:
    """Each wrong key is an option. All the keys that lead the right way are one."""
    kinds = np.arange(KINDS)
    counts, unplanned = (moments.kind[:, :, None] == kinds).sum(axis=1), kinds != PLANNED
    counts[:, PLANNED] = counts[:, PLANNED] > 0
    terms = [
        Term(SITUATIONS * KINDS, moments.situation[:, None] * KINDS + kinds, unplanned, WIDE),
        Term(1, 0, moments.extra[:, None] * (kinds == WAY_ROUND) * (counts > 0), WIDE),
        Term(people * KINDS, moments.person[:, None] * KINDS + kinds, unplanned, NARROW),
        *(Term(KINDS, kinds, moments.cues[:, [cue]] * unplanned, WIDE) for cue in range(CUES)),
    ]
    cells, per_extra_step, own, *cues = fit_logit(terms, counts, moments.kind[np.arange(len(counts)), moments.key])
    return cells.reshape(SITUATIONS, KINDS), per_extra_step, np.array(cues), own.reshape(people, KINDS)


def _fit_errands(moments: Moments, people: int) -> tuple[np.ndarray, ...]:
    """The recorded people had no tomatoes and started no pots: those errands borrow from the onion and the dish."""
    like = np.arange(errands.ERRANDS)
    like[[errands.FETCH_TOMATO, errands.START]] = errands.FETCH_ONION, errands.FETCH_DISH
    standing, best = np.maximum(moments.standing, 0), moments.standing == BEST
    terms = [
        Term(STANDINGS, standing, 1, WIDE),
        Term(errands.ERRANDS * STANDINGS, like * STANDINGS + standing, 1, 2 * NARROW),
        Term(people, moments.person[:, None], best, NARROW),
        Term(1, 0, -moments.steps, WIDE),
        Term(people, moments.person[:, None], -moments.steps, NARROW / 4),
    ]
    by_standing, cells, cares, thrift, thrifts = fit_logit(terms, moments.standing != RULED_OUT, moments.errand)
    return by_standing + cells.reshape(-1, STANDINGS)[like], cares, thrift + thrifts


def fit_logit(terms: Sequence[Term], counts: np.ndarray, chosen: np.ndarray) -> list[np.ndarray]:
    """Each term's weights, at the posterior's mode.

    Args:
        terms: What adds up to an option's log-odds.
        counts: (choices, options): how many times over each option is on offer.
        chosen: (choices,) options. One that was not on offer is left out.
    """
    picked = np.eye(counts.shape[1], dtype=bool)[chosen.astype(int)]
    kept = counts[picked] > 0

    def columns(term: Term) -> sparse.csr_array:
        index, value = (np.broadcast_to(part, counts.shape)[kept].ravel() for part in (term.place, term.value))
        return sparse.csr_array((value.astype(float), (np.arange(len(index)), index)), (len(index), term.size))

    design = sparse.hstack([columns(term) for term in terms], format="csr")
    design.eliminate_zeros()
    precision = np.concatenate([np.full(term.size, term.prior_sd**-2) for term in terms])
    scale = (design.power(2).sum(axis=0) + precision) ** -0.5  # evens out the curvature, for a quick search
    picked = picked[kept]
    with np.errstate(divide="ignore"):
        offset = np.log(counts[kept].astype(float))

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        weights = scaled * scale
        log_chances = log_softmax(np.asfortranarray((design @ weights).reshape(offset.shape) + offset), axis=1)
        slope = (np.exp(log_chances) - picked).ravel() @ design + precision * weights
        return precision @ weights**2 / 2 - log_chances[picked].sum(), slope * scale

    found = minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options={"ftol": 1e-8})
    return np.split(found.x * scale, np.cumsum([term.size for term in terms])[:-1])
