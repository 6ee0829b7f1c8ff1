"""Run the tests on the lowest version of each dependency that pyproject.toml allows.

    python scripts/check_lower_bounds.py [--use NAME==VERSION] [--keep FOLDER] [PYTEST ARGUMENTS]

Use the oldest Python that the project supports: old releases have no wheels for newer ones.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def lowest_versions(pyproject: str) -> dict[str, str]:
    """The `>=` bound of each requirement that has one, those of the extras included."""
    project = tomllib.loads(pyproject)["project"]
    groups = project["dependencies"], *project["optional-dependencies"].values()
    bounds = (re.match(r"([\w.-]+)[^;]*?>=\s*([\w.]+)", requirement) for group in groups for requirement in group)
    return {bound[1]: bound[2] for bound in bounds if bound}


def run_tests(folder: Path, versions: dict[str, str], pytest_arguments: list[str]) -> int:
    builder = venv.EnvBuilder(with_pip=True)
    builder.create(folder)
    python = builder.ensure_directories(folder).env_exe
    pins = [f"{name}=={version}" for name, version in versions.items()]
    print("Installing", *pins, flush=True)
    if subprocess.call([python, "-m", "pip", "install", "--quiet", "--editable", ".[dev]", *pins], cwd=ROOT):
        sys.exit("These versions cannot be installed together. Raise the bound that pip names, in pyproject.toml.")
    return subprocess.call([python, "-m", "pytest", "--disable-warnings", *pytest_arguments], cwd=ROOT)


def pin(text: str) -> tuple[str, str]:
    name, version = text.split("==")
    return name, version


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    parser.add_argument(
        "--use", type=pin, action="append", default=[], metavar="NAME==VERSION", help="in place of that package's bound"
    )
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="build the environment here, and keep it")
    arguments, pytest_arguments = parser.parse_known_args()
    versions = lowest_versions((ROOT / "pyproject.toml").read_text(encoding="utf-8")) | dict(arguments.use)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(run_tests(Path(arguments.keep or scratch).resolve(), versions, pytest_arguments))


if __name__ == "__main__":
    main()
