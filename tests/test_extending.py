"""docs/guides/extending.md, followed as a user would: its files, a real install, and its commands in new processes."""

import json
import os
import re
import shlex
import subprocess
import sys

import pytest

from support.paths import ROOT

PAGE = (ROOT / "docs" / "guides" / "extending.md").read_text()


def test_an_outside_package_is_installed_checked_and_scored(tmp_path):
    site = tmp_path / "site"

    def run(command):
        program, *arguments = shlex.split(command)
        if program == "pip":
            arguments += ["--no-index", "--no-deps", "--no-build-isolation", "--target", site]
        module = {"pip": "pip", "hcai": "hcai_bench"}[program]
        environment = os.environ | {"PYTHONPATH": str(site), "PYTHONSAFEPATH": "1"}
        return subprocess.run(
            [sys.executable, "-m", module, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    for code, name in re.findall(r"^```\w+\n(# (\S+)\n.*?)^```", PAGE, re.DOTALL | re.MULTILINE):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(code)
    for command in re.search(r"```sh\n(.*?)```", PAGE, re.DOTALL)[1].splitlines():
        done = run(command)
        assert done.returncode == 0, done.stderr

    (result,) = json.loads((tmp_path / "results" / "results.json").read_text())["results"]
    assert result["rho"] == pytest.approx(float(re.search(r"rho = (\d\.\d+)", PAGE)[1]), abs=0.005)
    assert 1 < result["ci"][0] < result["rho"] < result["ci"][1]

    source = site / "coins" / "__init__.py"
    source.write_text(source.read_text().replace("self._start(self.ledger.active)", "self._start(self.rows(None))"))
    broken = run("hcai check coins")
    assert broken.returncode == 1
    assert "finished games freeze" in broken.stderr and "Traceback" not in broken.stderr
