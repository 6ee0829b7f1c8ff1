"""A kernel is compiled again when what it uses changes or its files are damaged, and only then."""

import errno
import importlib
import os
import subprocess
import sys
from pathlib import Path
from threading import Timer
from unittest.mock import Mock

import pytest
from filelock import FileLock
from numba.core.errors import TypingError
from numba.core.registry import cpu_target

from hcai_envs.fingerprint import Fingerprints

IMPORTS = """
import enum, typing
import numba, numpy as np
from hcai_envs.compiled import helper, inline, kernel
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Writes a user's two modules, and imports them afresh. Returns the one with the kernel, `answer`."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")

    def forget():
        for name in ("users_rules", "users_parts"):
            sys.modules.pop(name, None)

    def start(parts, expression, argument=""):
        rules = f"import users_parts\nfrom users_parts import *\n@kernel\ndef answer({argument}): return {expression}"
        (tmp_path / "users_parts.py").write_text(IMPORTS + parts)
        (tmp_path / "users_rules.py").write_text(rules)
        forget()
        importlib.invalidate_caches()
        return importlib.import_module("users_rules")

    yield start
    forget()


def was_compiled(kernel):
    return bool(kernel.stats.cache_misses)


USES = {
    "an imported constant": ("N = {}", "N"),
    "a module's constant": ("N = {}", "users_parts.N"),
    "a module that imports itself": ("import users_parts as again\nN = {}", "users_parts.again.N"),
    "a helper's body": ("@inline\ndef f(): return {}", "f()"),
    "a helper's constant": ("_N = {}\n@helper\ndef _g(): return _N\n@inline\ndef f(): return _g()", "f()"),
    "a helper's default": ("@helper\ndef f(n={}): return n", "f()"),
    "an inner function": ("_N = {}\n@helper\ndef f():\n def g(): return _N\n return g()", "f()"),
    "a closure": ("def make(n): return helper(lambda: n)\nf = make({})", "f()"),
    "the middle of a long array": ("A = np.zeros(5000, int)\nA[2500] = {}", "A[2500]"),
    "a nested tuple": ("T = (0, (0, {}))", "T[1][1]"),
    "a named tuple": ("class P(typing.NamedTuple): n: int\nONE = P({})", "ONE.n"),
    "an enum": ("class E(enum.IntEnum): A = {}", "E.A.value"),
    "another kernel": ("_N = {}\n@kernel\ndef f(): return _N", "f()"),
    "plain Numba": ("_N = {}\n@numba.njit\ndef f(n=1): return _N if n == 0 else f(n - 1)", "f(2)"),
    "an overload": ("_N = {}\ndef f(): pass\n@numba.extending.overload(f)\ndef _f(): return lambda: _N", "f()"),
    "an intrinsic": (
        "_N = {}\n@numba.extending.intrinsic\n"
        "def f(_): return numba.int64(), lambda context, *_: context.get_constant(numba.int64, _N)",
        "f()",
    ),
}


@pytest.mark.parametrize("use", USES)
def test_a_change_in_another_module_is_compiled(start, tmp_path, use):
    parts, expression = USES[use]
    for number, is_new in ((1, True), (2, True), (2, False)):
        answer = start(parts.format(number), expression).answer
        assert (answer(), was_compiled(answer)) == (number, is_new)
    assert len(list(tmp_path.rglob("answer*.nbc"))) == 1


def test_an_arguments_fields_may_change_places(start):
    for fields, expected in (("a: int; b: int", 1), ("b: int; a: int", 2)):
        rules = start(f"class Pair(typing.NamedTuple): {fields}", "pair.a", "pair")
        assert rules.answer(rules.Pair(1, 2)) == expected


def test_an_edit_that_the_kernel_does_not_use_compiles_nothing(start):
    assert start("N = 1\nOTHER = 1", "N").answer() == 1
    answer = start("# a comment\nOTHER = 2\nN = 1\ndef more(): pass", "N").answer
    assert answer() == 1 and not was_compiled(answer)


def test_a_file_edited_after_its_import_does_not_spoil_the_cache(start, tmp_path):
    answer = start("N = 1", "N").answer
    (tmp_path / "users_parts.py").write_text(IMPORTS + "N = 2")
    assert answer() == 1
    assert start("N = 2", "N").answer() == 2


def test_a_constant_set_after_its_helper_was_compiled_does_not_spoil_the_cache(start):
    parts = "N = {}\n@helper\ndef f(): return N\n@kernel\ndef first(): return f()"
    rules = start(parts.format(1), "f()")
    rules.first()
    rules.users_parts.N = 2
    rules.answer()
    assert start(parts.format(2), "f()").answer() == 2


def test_signatures_and_closures_are_kept_side_by_side(start):
    for is_new in (True, False):
        rules = start("def make(n): return kernel(lambda: n)", "x + x", "x")
        kernels = rules.make(1), rules.make(2), rules.answer
        assert [kernels[0](), kernels[1](), rules.answer(2), rules.answer(0.25)] == [1, 2, 4, 0.5]
        assert [was_compiled(one) for one in kernels] == [is_new] * 3


def flip_the_middle(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


DAMAGE = {
    "emptied": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "garbage": lambda content: b"\xa5" * len(content),
    "one bit": flip_the_middle,
    "machine code": lambda content: content.replace(b"\x7fELF", b"\0\0\0\0") + b"\0",
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_file_is_compiled_again_and_mended(start, tmp_path, suffix, damage):
    start("N = 7", "N").answer()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    for is_new in (True, False):
        answer = start("N = 7", "N").answer
        assert (answer(), was_compiled(answer)) == (7, is_new)


def test_a_cache_that_cannot_be_written_does_not_stop_a_kernel(start, tmp_path):
    start("N = 7", "N").answer()
    (file,) = tmp_path.rglob("*.nbc")
    file.unlink()
    file.mkdir()
    assert start("N = 7", "N").answer() == 7


# Compiling `f` stops until a line arrives, in the process that is told to stall.
STALLING = """
@numba.extending.intrinsic
def f(_):
    import sys
    if "stall" in sys.argv:
        sys.argv.remove("stall")
        print("compiling", flush=True)
        input()
    return numba.int64(), lambda context, *_: context.get_constant(numba.int64, 7)
"""


@pytest.fixture
def rival(start, tmp_path):
    """A kernel, and another process that is in the middle of compiling it."""
    answer = start(STALLING, "f()").answer
    command = [sys.executable, "-B", "-c", "import users_rules; users_rules.answer()", "stall"]
    settings = os.environ | {"NUMBA_CACHE_DIR": ""}
    with subprocess.Popen(command, cwd=tmp_path, env=settings, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        assert other.stdout.readline().strip() == b"compiling"
        yield answer, other
        other.kill()


def test_a_process_waits_for_one_that_is_compiling_and_loads_its_work(rival):
    answer, other = rival
    Timer(0.5, os.write, (other.stdin.fileno(), b"\n")).start()
    assert answer() == 7 and not was_compiled(answer)


def test_a_process_killed_while_compiling_holds_nobody_up(rival, monkeypatch):
    monkeypatch.setattr("hcai_envs.kernel_cache.PATIENCE", -1)  # for ever
    answer, other = rival
    Timer(0.2, other.kill).start()
    assert answer() == 7 and was_compiled(answer)


def test_a_process_that_is_stuck_is_not_waited_for_for_ever(rival, monkeypatch):
    monkeypatch.setattr("hcai_envs.kernel_cache.PATIENCE", 0.1)
    answer, _ = rival
    assert answer() == 7 and was_compiled(answer)


@pytest.mark.parametrize("error", [OSError(errno.ENOLCK, "No locks available"), NotImplementedError()])
def test_a_folder_without_locks_still_caches(start, monkeypatch, error):
    monkeypatch.setattr(FileLock, "acquire", Mock(side_effect=error))
    for is_new in (True, False):
        answer = start("N = 7", "N").answer
        assert (answer(), was_compiled(answer)) == (7, is_new)


def test_a_kernel_that_fails_to_compile_frees_its_lock(start, monkeypatch):
    locks = []
    monkeypatch.setattr(
        "filelock.FileLock", lambda *args, **kwargs: locks.append(FileLock(*args, **kwargs)) or locks[-1]
    )
    with pytest.raises(TypingError):
        start("", "missing").answer()
    assert [lock.is_locked for lock in locks] == [False]


def test_a_new_process_imports_numbas_library_only_for_a_kernel_that_needs_it(start, tmp_path):
    rules = start("@numba.njit(_nrt=True)\ndef f(n): return len(np.empty(n))\n@kernel\ndef big(n): return f(n)", "7")
    assert rules.answer() == 7 and rules.big(3) == 3
    code = (
        "import sys; from users_rules import answer, big\n"
        "for kernel, arguments in (answer, ()), (big, (3,)):\n"
        "    print(kernel(*arguments), len(kernel.stats.cache_hits), 'numba.np.arraymath' in sys.modules)"
    )
    printed = subprocess.check_output(
        [sys.executable, "-B", "-c", code], cwd=tmp_path, env=os.environ | {"NUMBA_CACHE_DIR": ""}, text=True
    )
    assert printed.splitlines() == ["7 1 False", "3 1 True"]


def fingerprints_of_our_kernels():
    root = Path(__file__).parents[2]
    found = {}
    for package in (root / "hcai_envs", root / "agents/hcai_agents"):
        for file in sorted(file for file in package.rglob("*.py") if "\n@kernel\n" in file.read_text("utf-8")):
            module = importlib.import_module(".".join(file.relative_to(package.parent).with_suffix("").parts))
            cpu_target.target_context.refresh()
            kernels = {name: value for name, value in vars(module).items() if hasattr(value, "py_func")}
            found |= {f"{module.__name__}.{name}": Fingerprints().of(value) for name, value in kernels.items()}
    return found


def test_our_kernels_have_the_same_fingerprints_in_another_process():
    """Otherwise they would be compiled at every start."""
    code = f"import runpy; print(runpy.run_path({__file__!r})['fingerprints_of_our_kernels']())"
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "1"}, text=True)
    ours = fingerprints_of_our_kernels()
    assert len(ours) > 30 and printed.splitlines()[-1] == str(ours)
