"""`hcai bench` on two cores, cold and warm: python benchmarks/speed/bench.py [default] [released]

`default` is the command as it ships. `released` is the released overview.toml, beside the released commit.
A cold run gets an empty folder for its caches, and the warm run that follows uses what it left there.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from timing import cores, released_packages, released_python

from hcai_envs.registry import shipped_folder

KITCHEN_NETWORKS = {"proxy": "clone", "selfplay": "selfplay", "human_aware": "human_aware"}  # by released name


class Run(NamedTuple):
    seconds: float
    core_seconds: float
    megabytes: float  # written
    episodes: int  # in its table of scores


def cold_and_warm(python: list[str | Path], *study: str | Path) -> tuple[Run, Run]:
    with tempfile.TemporaryDirectory() as folder:
        caches = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "MPLCONFIGDIR"), str(Path(folder, "caches")))
        command = [*python, "-m", "hcai_bench", "bench", *study, "--workers", "2", "--out"]
        return run(command, Path(folder, "cold"), caches), run(command, Path(folder, "warm"), caches)


def run(command: list[str | Path], out: Path, settings: dict[str, str]) -> Run:
    began, before = time.perf_counter(), os.times()
    done = subprocess.run([*command, out], cwd=out.parent, env=os.environ | settings, capture_output=True, text=True)
    seconds, after = time.perf_counter() - began, os.times()
    if done.returncode:
        raise SystemExit(done.stderr)
    busy = after.children_user + after.children_system - before.children_user - before.children_system
    written = sum(path.stat().st_size for path in out.rglob("*") if path.is_file())
    return Run(seconds, busy, written / 1e6, len(pd.read_parquet(out / "scores.parquet", columns=["score"])))


def with_released_networks(text: str) -> str:
    """The released study for today's code: `clone` was called `proxy`, and some networks have been trained anew."""
    study = tomllib.loads(text)
    arms = study.pop("arms")
    for game in (game for game in study["tasks"] if game["task"] == "kitchen"):
        game["arms"] = [dict(arm) for arm in arms]
        for arm in (arm for arm in game["arms"] if "team" in arm):
            arm["name"] = " + ".join(arm["team"])
            arm["team"] = [released_network(KITCHEN_NETWORKS[name], game["options"]["layout"]) for name in arm["team"]]
    return "\n".join(f"{key} = {as_toml(value)}" for key, value in study.items())


def released_network(method: str, layout: str) -> str:
    """Its name if the same weights still ship, and otherwise its folder in the released package."""
    then = released_packages() / f"hcai_agents/kitchen/data/{method}-{layout}/partner.safetensors"
    now = Path(shipped_folder("kitchen") or "", then.parent.name, then.name)
    return method if now.read_bytes() == then.read_bytes() else str(then.parent)


def as_toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {as_toml(one)}" for key, one in value.items()) + "}"
    return f"[{', '.join(map(as_toml, value))}]" if isinstance(value, list) else json.dumps(value)


def show(name: str, runs: tuple[Run, Run], peers: tuple[Run, Run] | None = None) -> None:
    for place, (state, one) in enumerate(zip(("cold", "warm"), runs, strict=True)):
        figures = f"{one.seconds:.1f} s | {one.core_seconds:.0f} core-s | {one.megabytes:.1f} MB"
        ratio = f" {peers[place].seconds / one.seconds:.2f}x |" if peers else ""
        print(f"| {name}, {state} | {figures} | {one.episodes:,} episodes |{ratio}", flush=True)


def main() -> None:
    wanted = sys.argv[1:] or ["default", "released"]
    if "default" in wanted:
        show("The default", cold_and_warm([sys.executable]))
    if "released" in wanted:
        show("The released overview, by the released commit", peers := cold_and_warm([released_python(), "-I"]))
        (released,) = released_packages().glob("hcai_bench/**/overview.toml")
        with tempfile.TemporaryDirectory() as folder:
            study, text = Path(folder, "overview.toml"), with_released_networks(released.read_text())
            for name, more in (("today", ""), ("today, without controls", "controls = false\n")):
                study.write_text(more + text)
                show(f"The released overview, {name}", cold_and_warm([sys.executable], study), peers)


if __name__ == "__main__":
    with cores(2):
        main()
