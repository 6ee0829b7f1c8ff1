"""Matches, studies, statistics and reports."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hcai_bench.data.ratings.reading import read_ratings
    from hcai_bench.stats.rho import Complementarity, complementarity
    from hcai_bench.study.br_prox import br_prox
    from hcai_bench.study.matches import crossplay, match
    from hcai_bench.study.running.run import run_study

__all__ = ["Complementarity", "br_prox", "complementarity", "crossplay", "match", "read_ratings", "run_study"]


def __getattr__(name: str) -> Any:
    """Load pandas and SciPy only when they are needed."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from hcai_bench.data.ratings.reading import read_ratings
    from hcai_bench.stats.rho import Complementarity, complementarity
    from hcai_bench.study.br_prox import br_prox
    from hcai_bench.study.matches import crossplay, match
    from hcai_bench.study.running.run import run_study

    public = Complementarity, br_prox, complementarity, crossplay, match, read_ratings, run_study
    return {one.__name__: one for one in public}[name]
