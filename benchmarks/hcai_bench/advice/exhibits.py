"""What recorded trials show beside rho: reliance on advice, calibration, and the best that a team could do."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from hcai_agents.advice.table import TIE, Answer, Trials, likeliest_options
from hcai_bench.stats import reliance
from hcai_bench.stats.items import Clusters
from hcai_bench.stats.reliance import Estimate
from hcai_bench.study.exhibits import Exhibit

_SIDES: dict[Answer, str] = {
    "first": "first answer",
    "advice": "advice",
    "own_advice": "unaltered advice",
    "final": "final answer",
}
_OF_CATEGORIES = (
    "The switch rate is how often people took advice that differed from their first answer. Over-reliance is how "
    "often they gave up a right answer for wrong advice, and under-reliance how often they refused right advice after "
    "a wrong answer."
)
_OF_NUMBERS = (
    "The switch rate is how often the final answer was nearer to the advice than to the first answer. Over-reliance "
    "is how often it was so when the first answer was the better, and under-reliance how often it was not when the "
    "advice was. Weight of advice is the share of the way to the advice that people moved."
)


def trial_exhibits(trials: Trials, cover_items: bool = False) -> tuple[Exhibit, ...]:
    """Tables of reliance, of the ceiling and, if there are confidences, of calibration.

    Args:
        trials: The recorded trials.
        cover_items: Whether intervals cover the choice of items as well as that of people.
    """
    clusters = Clusters(trials.people(), pd.factorize(trials.frame["item"])[0] if cover_items else None)
    exhibits = _reliance(trials, clusters), _ceiling(trials, clusters), _calibration(trials, clusters)
    covered = f"Intervals are 95%, and cover {'people and items' if cover_items else 'people, not items'}."
    return tuple(exhibit._replace(note=f"{exhibit.note} {covered}") for exhibit in exhibits if exhibit.rows)


def _row(measure: str, estimate: Estimate) -> dict[str, Any]:
    return {"measure": measure, "value": estimate.value, "interval": estimate.ci, "trials": estimate.trials}


def _reliance(trials: Trials, clusters: Clusters) -> Exhibit:
    measures, note = (_on_numbers if trials.is_numeric else _on_categories)(trials, clusters)
    return Exhibit("reliance", "Reliance on advice", [_row(*measure) for measure in measures.items()], note)


def _on_numbers(trials: Trials, clusters: Clusters) -> tuple[dict[str, Estimate], str]:
    first, advice, final = trials.answers("first"), trials.answers("advice"), trials.answers("final")
    first_error, advice_error = trials.scores("first"), trials.scores("advice")
    followed = _less(np.abs(final - advice), np.abs(final - first)).astype(float)
    measures = reliance.reliance(
        followed, first != advice, _less(first_error, advice_error), _less(advice_error, first_error), clusters
    )
    return measures | {"weight of advice": reliance.weight_of_advice(first, advice, final, clusters)}, _OF_NUMBERS


def _less(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Rounding does not break a tie."""
    return one < other * (1 - 1e-9)


def _on_categories(trials: Trials, clusters: Clusters) -> tuple[dict[str, Estimate], str]:
    advice = trials.answers("advice")
    advised, advice = advice != TIE, advice.clip(0)
    first_right, advice_right = _rightness(trials, "first"), _rightness(trials, "advice")
    measures = reliance.reliance(
        trials.share_on("final", advice),
        advised & (trials.share_on("first", advice) < 1),
        advised * first_right * (1 - advice_right),
        advised * advice_right * (1 - first_right),
        clusters,
    )
    note = _OF_CATEGORIES + (" Right means likeliest to be right." if trials.has_chances else "")
    first, final = _probability_of(trials, "first", advice), _probability_of(trials, "final", advice)
    if first is None or final is None:
        return measures, f"{note} Weight of advice needs numbers, or probabilities before and after the advice."
    stated = trials.confidence("advice")
    target = np.where(advised, 1.0 if stated is None else stated, np.nan)
    weight = reliance.weight_of_advice(first, target, final, clusters)
    towards = "certainty" if stated is None else "the AI's"
    note += f" Weight of advice is how far people's probability of the advised option moved towards {towards}."
    return measures | {"weight of advice": weight}, note


def _rightness(trials: Trials, answer: Answer) -> np.ndarray:
    if not trials.has_chances:
        return trials.scores(answer)
    return (trials.shares(answer) * likeliest_options(trials.chances())).sum(axis=1)


def _probability_of(trials: Trials, answer: Answer, option: np.ndarray) -> np.ndarray | None:
    """A confidence says nothing of the other options, unless there is only one."""
    is_known = f"{answer}_0" in trials.frame or len(trials.options) == 2
    probabilities = trials.probabilities(answer) if is_known else None
    return None if probabilities is None else probabilities[np.arange(len(trials)), option]


def _ceiling(trials: Trials, clusters: Clusters) -> Exhibit:
    human, ai = trials.scores("first"), trials.scores("own_advice")
    teams = {"perfect choice": np.minimum(human, ai) if trials.is_numeric else np.maximum(human, ai)}
    note = "A perfect choice takes the better of the first answer and the AI's on every trial."
    if trials.has_chances:
        teams["likeliest option"] = trials.chances().max(axis=1)
        note += " No team can beat the likeliest option."
    rows = []
    for name, best in teams.items():
        score, rho = reliance.ceiling(best, human, ai, not trials.is_numeric, clusters)
        rows.append(
            {"team": name, "score": score.value, "score_interval": score.ci, "rho": rho.value, "rho_interval": rho.ci}
        )
    return Exhibit("ceiling", "The ceiling", rows, note)


def _calibration(trials: Trials, clusters: Clusters) -> Exhibit:
    rows = [
        {"side": side} | _row(*measure)
        for side, confidence, right in _confident_sides(trials)
        for measure in reliance.calibration(confidence, right, clusters).items()
    ]
    note = (
        "Overconfidence is confidence minus accuracy. Calibration error is the mean size of that gap within ten bands "
        "of confidence, which chance alone raises in a small study. A lower Brier score is better."
    )
    return Exhibit("calibration", "Calibration", rows, note)


def _confident_sides(trials: Trials) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    for answer, side in _SIDES.items():
        confidence = trials.confidence(answer)
        if confidence is None or np.isnan(confidence).all() or (answer == "own_advice" and not _was_altered(trials)):
            continue
        yield side, confidence, trials.scores(answer)


def _was_altered(trials: Trials) -> bool:
    own, shown = trials.confidence("own_advice"), trials.confidence("advice")
    same_confidence = own is not None and shown is not None and np.allclose(own, shown, equal_nan=True)
    return not same_confidence or bool((trials.answers("own_advice") != trials.answers("advice")).any())
