import os
import runpy
import subprocess
import sys
import tomllib

from packaging.requirements import Requirement

from support.paths import ROOT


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


def test_every_dependency_has_a_lower_bound_that_the_script_installs():
    lowest_versions = runpy.run_path(str(ROOT / "scripts/check_lower_bounds.py"))["lowest_versions"]
    text = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    project, pinned = tomllib.loads(text)["project"], lowest_versions(text)
    extras = [one for name, group in project["optional-dependencies"].items() if name != "dev" for one in group]
    for requirement in map(Requirement, project["dependencies"] + extras):
        assert [pinned[requirement.name]] == [one.version for one in requirement.specifier if one.operator == ">="]
