"""A task's own plots, which a study names in its key `figures`."""

from collections.abc import Sequence
from typing import NamedTuple

from hcai_bench.study.exhibits import Exhibit
from hcai_bench.study.results import StudyResult
from hcai_envs.registry import figure_entries


class Figure(NamedTuple):
    """What a function in the entry point group `hcai.figures` makes of a study's result.

    Attributes:
        title: Its heading.
        svg: The plot, if it has one.
        caption: What it shows, which people in it are real or simulated, and where the real ones come from.
        tables: The numbers behind it.
    """

    title: str
    svg: bytes | None
    caption: str
    tables: Sequence[Exhibit] = ()


def figures_of(result: StudyResult) -> list[Figure]:
    """A figure may play games of its own, with the study's seed."""
    return [figure_entries()[name].load()(result) for name in result.plan.study.figures]
