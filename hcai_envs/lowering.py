"""Numba's step from typed Python to LLVM code, changed so that big named tuples make little code."""

from collections import Counter
from typing import Any

from numba import types
from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks, compute_use_defs
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering
from numba.core.types.containers import BaseTuple
from numba.extending import models, register_model


class _Whole(types.Type):
    """A tuple or array passed as one value. Numba would take a tuple of ten arrays apart into some 80 arguments."""

    def __init__(self, inner: Any) -> None:
        super().__init__(f"whole({inner})")
        self.inner = inner

    @property
    def key(self) -> Any:
        return self.inner


@register_model(_Whole)
class _WholeModel(models.PrimitiveModel):
    def __init__(self, manager: Any, whole: _Whole) -> None:
        super().__init__(manager, whole, manager.lookup(whole.inner).get_value_type())


class _LeanLower(Lower):
    """Keeps tuples and arrays out of memory where it can, since LLVM would copy every field at each use."""

    def init(self) -> None:
        super().init()
        self._fixed_names = {name for name in _fixed_variables(self.func_ir) if _is_big(self.typeof(name))}
        self._fixed_values: dict[str, Any] = {}
        if self.fndesc.inline:  # the call will vanish. A real call is faster with only the parts that it uses
            self.fndesc.argtypes = tuple(_Whole(kind) if _is_big(kind) else kind for kind in self.fndesc.argtypes)

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        if name in self._fixed_names:
            self._fixed_values[name] = value
        else:
            super().storevar(value, name, argidx)

    def loadvar(self, name: str) -> Any:
        return self._fixed_values[name] if name in self._fixed_names else super().loadvar(name)

    def delvar(self, name: str) -> None:
        """Without reference counting there is nothing to release."""


@register_pass(mutates_CFG=True, analysis_only=False)
class LeanLowering(NativeLowering):
    _name = "hcai_lean_lowering"
    lowering_class = _LeanLower


def _is_big(kind: Any) -> bool:
    return isinstance(kind, BaseTuple | types.Array)


def _fixed_variables(function: Any) -> set[str]:
    """Those assigned in one place, which comes before each use, both in the code and on every path through it."""
    if function.is_generator or function.func_id.code.co_exceptiontable:  # these leave a block halfway
        return set()
    blocks = function.blocks
    assigned = [(one.target.name, label) for label, block in blocks.items() for one in block.find_insts(ir.Assign)]
    block_of = dict(assigned)
    fixed = {name for name, count in Counter(name for name, _ in assigned).items() if count == 1}
    dominators = compute_cfg_from_blocks(blocks).dominators()
    for label, used in compute_use_defs(blocks).usemap.items():
        earlier = {other for other in dominators.get(label, ()) if other < label}
        fixed -= {name for name in used & fixed if block_of[name] not in earlier}
    return fixed
