"""Finding and parsing `.layout` files. They are Python literals, and are never executed."""

import ast
import re
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from hcai_envs.errors import InputError, unknown
from hcai_envs.files import read_text
from hcai_envs.kitchen.layout import Layout
from hcai_envs.validation import error_context

CLASSIC_LAYOUTS = (
    "cramped_room",
    "asymmetric_advantages",
    "coordination_ring",
    "forced_coordination",
    "counter_circuit_o_1order",
)
SHIPPED_LAYOUTS = (*CLASSIC_LAYOUTS, "two_soups")
LARGEST_FILE = 256_000  # bytes
_EXPECTED = 'A layout is one dictionary of plain values, such as {"grid": """..."""}.'


def load_layout(name_or_path: str | Path) -> Layout:
    path = Path(name_or_path)
    if name_or_path in SHIPPED_LAYOUTS:
        path = Path(__file__).with_name("layouts") / f"{name_or_path}.layout"
    elif name_or_path == path.stem:
        raise InputError(f"{unknown('layout', name_or_path, SHIPPED_LAYOUTS)} Or give a .layout file's path.")
    with error_context(name_or_path):
        content = _parse(read_text(path, LARGEST_FILE))
        _refuse_misspelt_keys(content)
        return Layout.model_validate({**content, "name": path.stem})


class _Infinity(ast.NodeTransformer):
    """One of Overcooked-AI's own files says `float('inf')`."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if ast.unparse(node) != "float('inf')":
            raise InputError(f"Line {node.lineno} has code, which is never run. {_EXPECTED}")
        return ast.Constant(float("inf"))


def _parse(text: str) -> dict[Any, Any]:
    try:
        content = ast.literal_eval(_Infinity().visit(ast.parse(re.sub(r"\A(\s*\n)?[ \t]*", r"\1", text), mode="eval")))
    except InputError:
        raise
    except SyntaxError as error:
        raise InputError(f"Line {error.lineno or 1}: {error.msg}. {_EXPECTED}") from None
    except (ValueError, TypeError, RecursionError, MemoryError):
        raise InputError(f"{_EXPECTED} Write None, True and False with a capital, and text in quotes.") from None
    if not isinstance(content, dict):
        raise InputError(_EXPECTED)
    return content


def _refuse_misspelt_keys(content: dict[Any, Any]) -> None:
    """Foreign keys are ignored, but a slip such as "cook_tme" would silently change the game."""
    for key in content:
        known = Layout.model_fields
        if key not in known and get_close_matches(str(key).lower(), known, cutoff=0.88):
            raise unknown("key", key, known)
