"""Matches, studies, statistics and reports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hcai_bench.matches import crossplay, match
    from hcai_bench.rho import Complementarity, complementarity
    from hcai_bench.run import run_study

__all__ = ["Complementarity", "complementarity", "crossplay", "match", "run_study"]
_MODULES = {
    "Complementarity": "rho",
    "complementarity": "rho",
    "crossplay": "matches",
    "match": "matches",
    "run_study": "run",
}


def __getattr__(name: str) -> Any:
    """Load pandas and SciPy only when they are needed."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
