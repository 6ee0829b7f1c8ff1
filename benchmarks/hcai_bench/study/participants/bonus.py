"""What participants earn by the study's rule `[session.bonus]`."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from hcai_bench.study.participants.notes import opening_of
from hcai_bench.study.protocol import Bonus
from hcai_envs.records import Episode, Record

_CENT = Decimal("0.01")


class Score(NamedTuple):
    """Of a finished episode that was not practice."""

    setting: str
    task: str
    value: float


def bonuses(record: Record) -> dict[str, Decimal]:
    """Each participant's bonus, by the record's own copy of the study. It is empty if the study has no rule.

    People who play together share their scores, and each gets the whole bonus. Exclusion does not change it.

    Args:
        record: A session's record, finished or not.
    """
    opening = opening_of(record.notes)
    if not (opening and opening.study.session and (rule := opening.study.session.bonus)):
        return {}
    return dict.fromkeys(opening.participants, bonus_for(scores_in(record.episodes), rule))


def scores_in(episodes: Iterable[Episode]) -> list[Score]:
    return [
        Score(label.setting, episode.start.task, episode.score)
        for episode in episodes
        if (label := episode.start.label) and not label.practice and episode.score is not None
    ]


def bonus_for(scores: Iterable[Score], rule: Bonus) -> Decimal:
    """Only the sum is bounded and rounded. Whoever has finished no scored episode gets nothing, not even the floor."""
    earned = []
    for score in scores:
        rate = rule.rate_of(score.setting, score.task)
        points = Decimal(f"{score.value:.6f}") - _exact(rate.zero)  # a sum of tenths is off in its last digits
        earned.append(points * _exact(rate.per_point))
    bounded = min(max(_exact(rule.floor), sum(earned, Decimal())), _exact(rule.ceiling)) if earned else Decimal()
    return bounded.quantize(_CENT, ROUND_HALF_UP)


def _exact(number: float) -> Decimal:
    """As the study file spells it."""
    return Decimal(str(number))
