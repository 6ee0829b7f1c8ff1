import os
import subprocess
import sys


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True, **options).stdout


def test_import_and_stepping_load_no_heavy_library():
    loaded = python(
        "import sys, hcai_envs; hcai_envs.make_batch('kitchen', 1).reset()\n"
        "print(*{'pygame', 'torch', 'pandas', 'matplotlib', 'pettingzoo'} & set(sys.modules))"
    )
    assert not loaded.strip()


MODULE = """
from hcai_envs.compiled import kernel
from package.part import number

@kernel
def answer():
    return number()
"""
PART = "from hcai_envs.compiled import inline\n@inline\ndef number():\n    return {}\n"
ASK = "from package.main import answer; print(answer())"


def write_package(folder, number):
    (folder / "package").mkdir(exist_ok=True)
    if not (folder / "package/main.py").exists():
        (folder / "package/main.py").write_text(MODULE)
    (folder / "package/part.py").write_text(PART.format(number))


def test_a_changed_helper_in_another_file_is_recompiled(tmp_path):
    for number in (1, 22):
        write_package(tmp_path, number)
        assert int(python(ASK, cwd=tmp_path)) == number
    assert list(tmp_path.rglob("*.nbi"))


def test_kernels_run_with_nowhere_to_cache(tmp_path):
    write_package(tmp_path, 1)
    (blocked := tmp_path / "package/__pycache__").touch()  # a file, so that not even root can write in it
    environment = os.environ | dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked))
    assert int(python(ASK, cwd=tmp_path, env=environment)) == 1
    assert not list(tmp_path.rglob("*.nbi"))
