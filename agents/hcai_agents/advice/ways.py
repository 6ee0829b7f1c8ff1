"""Ways of working. A simulated person refuses one they have no model of, or it would seem to make no difference."""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
import pandas as pd

from hcai_envs import InputError
from hcai_envs.advice import AdviceOptions
from hcai_envs.trials import TrialOptions
from hcai_envs.validation import Settings


class WayOfWorking(Settings):
    """What an advised person meets. A confidence or an explanation counts as shown only if the AI has one."""

    feedback: bool
    order: Literal["answer_first", "advice_first"]
    on_request: bool
    show_confidence: bool
    show_explanation: bool

    @classmethod
    def of(cls, options: AdviceOptions) -> Self:
        return cls(
            feedback=options.feedback,
            order=options.order,
            on_request=options.on_request,
            show_confidence=options.confidence_shown,
            show_explanation=options.explanation_shown,
        )

    def as_settings(self, names: Sequence[str]) -> str:
        return " and ".join(f"{name}={str(self.model_dump()[name]).lower()}" for name in names)


WAY_COLUMNS = list(WayOfWorking.model_fields)  # trials from our own records have these, and `advised_share`


def with_advised_share(frame: pd.DataFrame, advised: np.ndarray) -> pd.DataFrame:
    """Adds the share of each way's trials in which advice was seen, which outlasts leaving the others out."""
    shares = frame.assign(advised_share=advised).groupby(WAY_COLUMNS).advised_share.transform("mean")
    return frame.assign(advised_share=shares)


def require_plain_way(options: AdviceOptions, is_advised: bool) -> None:
    """Refuse all but answering first, and then seeing the advice unasked and unexplained, with feedback."""
    unmodelled = {
        "play without feedback. Set feedback=true": not options.feedback,
        "seeing the advice first. Set order=answer_first": is_advised and options.order == "advice_first",
        "asking for advice. Set on_request=false": is_advised and options.on_request,
        "reading an explanation. Set show_explanation=false": is_advised and options.explanation_shown,
    }
    _refuse_any(unmodelled)


def require_plain_advice(options: TrialOptions) -> None:
    """Refuse all but answering first, and then seeing the advice unasked, with its confidence."""
    unmodelled = {
        "seeing the advice first. Set order=answer_first": options.order == "advice_first",
        "asking for advice. Set on_request=false": options.on_request,
        "advice without a confidence. Set show_confidence=true": not options.confidence_shown,
    }
    _refuse_any(unmodelled)


def require_feedback(options: TrialOptions) -> None:
    """For a player that knows nothing but what feedback has taught it."""
    if not options.feedback:
        raise InputError("It learns from feedback, and would only guess without it. Set feedback=true.")


def _refuse_any(unmodelled: dict[str, bool]) -> None:
    for what in (what for what, applies in unmodelled.items() if applies):
        raise InputError(f"This simulated person has no model of {what}, or study that with real people.")


def place_among(met: Sequence[WayOfWorking], options: AdviceOptions, is_advised: bool) -> int:
    """Which of the ways that people met this game is. To someone who gets no advice, only feedback matters."""
    asked, names = WayOfWorking.of(options), WAY_COLUMNS if is_advised else ["feedback"]
    differences = [[name for name in names if way.model_dump()[name] != asked.model_dump()[name]] for way in met]
    nearest = min(differences, key=len)
    place = differences.index(nearest)
    if nearest:
        lacking = any(name.startswith("show_") and met[place].model_dump()[name] for name in nearest)
        with_ai = ", with an AI that has that to show" if lacking else ""
        raise InputError(
            f"This simulated person has no model of this way of working, with {asked.as_settings(nearest)}, because "
            f"the people that it was fitted to never met it. Set {met[place].as_settings(nearest)}{with_ai}, or study "
            "that with real people."
        )
    return place
