"""Matches, studies, statistics and reports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hcai_bench.stats.rho import Complementarity, complementarity
    from hcai_bench.study.matches import crossplay, match
    from hcai_bench.study.running.run import run_study

__all__ = ["Complementarity", "complementarity", "crossplay", "match", "run_study"]
_MODULES = {
    "Complementarity": "stats.rho",
    "complementarity": "stats.rho",
    "crossplay": "study.matches",
    "match": "study.matches",
    "run_study": "study.running.run",
}


def __getattr__(name: str) -> Any:
    """Load pandas and SciPy only when they are needed."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
