"""One result comes from one version of every partner."""

import importlib
import shutil
import sys
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest

import hcai_agents
from hcai_bench import run_study
from hcai_bench.study.running import versions
from hcai_bench.study.running.chunks import Chunk
from hcai_envs import InputError, registry

STUDY = """
participants = 70
ai_runs = 70
[[tasks]]
task = "stopping"
options = { seats = 1 }
[[arms]]
role = "human"
team = ["proxy"]
[[arms]]
role = "ai"
team = ["PARTNER"]
[[arms]]
role = "team"
team = ["proxy", "random"]
options = { seats = 2 }
"""
PARTNER = """
from pathlib import Path
import numpy as np
from hcai_envs import Partner

class Mine(Partner):
    view = "sight"
    def act(self, turn):
        return turn.obs.reading > BAR
"""
SAVED = Path(hcai_agents.__file__).parent / "stopping/data/selfplay-alone"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Writes a package with one partner, as if for a new process."""
    entry = EntryPoint("stopping.mine", "my_partners.code:Mine", "hcai.partners")
    monkeypatch.setitem(registry._entries("hcai.partners"), entry.name, entry)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "my_partners").mkdir()

    def write(code):
        (tmp_path / "my_partners/code.py").write_text(code)
        for name in ("my_partners", "my_partners.code"):
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        versions._home.cache_clear()

    return write


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Returns the result, and the arms that were played."""
    (tmp_path / "store").mkdir()

    def run(partner="mine", store=tmp_path / "store", **more):
        (tmp_path / "study.toml").write_text(STUDY.replace("PARTNER", partner))
        played, play = set(), Chunk.play
        with monkeypatch.context() as patch:
            patch.setattr(Chunk, "play", lambda chunk: played.add(chunk.arm) or play(chunk))
            return run_study(tmp_path / "study.toml", store=store, **more).scores, played

    return run


def test_a_changed_partner_is_played_again_and_the_others_are_not(install, run):
    install(PARTNER.replace("BAR", "10"))
    old, _ = run()
    install(PARTNER.replace("BAR", "80"))
    new, played = run()
    assert played == {"mine"} and new.equals(run(store=None)[0]) and not new.equals(old)


def test_so_is_one_whose_weights_lie_outside_its_package(install, run, tmp_path):
    install(PARTNER.replace("BAR", f"float(Path({str(tmp_path / 'bar')!r}).read_text())"))
    (tmp_path / "bar").write_text("10")
    old, _ = run()
    (tmp_path / "bar").write_text("80")
    new, _ = run()
    assert new.equals(run(store=None)[0]) and not new.equals(old)
    with pytest.raises(InputError, match="mine no longer plays as it did"):
        run(store=None, progress=lambda _, done, total: done == total and (tmp_path / "bar").write_text("10"))


def test_shipped_weights_and_partners_within_settings_are_part_of_a_version(install):
    install(PARTNER)
    files = versions.Version.of("stopping", ("pool_advice:person=mine", "selfplay")).files
    assert {("my_partners", "code.py"), ("hcai_agents", "stopping/data/selfplay-team/partner.safetensors")} < set(files)


def test_files_that_are_replaced_during_a_run_stop_it(run, tmp_path):
    shutil.copytree(SAVED, tmp_path / "saved")

    def replace_weights(*_):
        shutil.copy(SAVED.with_name("selfplay-team") / "partner.safetensors", tmp_path / "saved")

    with pytest.raises(InputError, match=r"partner\.safetensors is not as it was"):
        run("saved", progress=replace_weights)


def test_a_damaged_chunk_is_played_again(run, tmp_path):
    first, _ = run("optimal")
    for chunk in (tmp_path / "store").iterdir():
        chunk.write_bytes(chunk.read_bytes()[:100])
    assert run("optimal")[0].equals(first)


@pytest.mark.parametrize(
    ("code", "line"),
    [
        (PARTNER.replace("BAR", "np.stack([])"), 9),
        (PARTNER + "    def __init__(self):\n        1 / 0", 11),
        (PARTNER.replace("BAR", "1") + "    def people(self):\n        1 / 0", 11),
        (PARTNER + "import not_installed", 10),
        (PARTNER + "def (", 10),
    ],
    ids=["in a library", "when made", "in people", "on import", "syntax"],
)
def test_a_crash_names_the_partners_file_and_line(install, run, code, line):
    install(code)
    with pytest.raises(InputError, match=rf"'mine'.* at .*code\.py, line {line}\b"):
        run()
