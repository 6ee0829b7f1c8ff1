"""How each member would have done alone, and what the team made of the advice."""

import numpy as np

from hcai_envs.trials.codes import NO_ANSWER
from hcai_envs.trials.log import TrialLog
from hcai_envs.trials.options import TrialOptions

OBJECTIVE_MEANINGS = {
    "wrong_advice_followed": "final answers that took the advice, when another option was better",
    "right_advice_overridden": "final answers that went against the advice, and were worse",
}


def measure(log: TrialLog, options: TrialOptions) -> dict[str, np.ndarray]:
    confidence = {"confidence": mean_of(log.final_confidence, log.final != NO_ANSWER)}
    if options.answerers == 1:
        return confidence
    first, advice = log.chance_of(log.first), log.chance_of(log.advice)
    advised = _advised(log, options)
    conflict = advised & (log.first != NO_ANSWER) & (log.first != log.advice)
    followed = log.final == log.advice
    return {
        "first_alone": mean_of(first, log.ended & (options.order == "answer_first")),
        "advice_alone": mean_of(log.chance_of(log.own_advice), log.ended),
        "agreement": mean_of(followed, advised),
        "switch_rate": mean_of(followed, conflict),
        "over_reliance": mean_of(followed, conflict & (advice < first)),
        "under_reliance": mean_of(~followed, conflict & (advice > first)),
        "asked": mean_of(log.advice_seen, log.ended & options.on_request),
    } | confidence


def count_objectives(log: TrialLog, options: TrialOptions) -> dict[str, np.ndarray]:
    advised, advice = _advised(log, options), log.chance_of(log.advice)
    return {
        "wrong_advice_followed": (advised & (log.final == log.advice) & (advice < log.chances.max(axis=2))).sum(axis=1),
        "right_advice_overridden": (advised & (log.chance_of(log.final) < advice)).sum(axis=1),
    }


def _advised(log: TrialLog, options: TrialOptions) -> np.ndarray:
    """(games, trials): whether advice reached whoever gave the final answer."""
    return log.ended & (log.advice != NO_ANSWER) & (log.advice_seen | (options.decider == "ai"))


def mean_of(values: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """(games,): over each game's counted trials, or NaN if it has none."""
    with np.errstate(invalid="ignore"):
        return np.where(counted, values, 0.0).sum(axis=1) / counted.sum(axis=1)
