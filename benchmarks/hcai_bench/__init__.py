"""Matches, studies, statistics and reports."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hcai_bench.rho import Complementarity, complementarity

__all__ = ["Complementarity", "complementarity"]


def __getattr__(name: str) -> Any:
    """Load pandas and SciPy only when the statistics are asked for."""
    if name in __all__:
        from hcai_bench import rho

        return getattr(rho, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
