import random
from types import SimpleNamespace

import pytest

from support.bot import Bot
from support.lookout import install
from support.studies import OPTIONS, STUDY


@pytest.fixture(autouse=True)
def _seeded_secrets(request, monkeypatch):
    """Each folder's secret chooses its people's games. They still differ between folders, but not between runs."""
    chance = random.Random(request.node.nodeid)
    seeded = SimpleNamespace(token_hex=lambda size: chance.randbytes(size).hex())
    monkeypatch.setattr("hcai_bench.study.participants.roster.secrets", seeded)


@pytest.fixture
def write(tmp_path):
    def write(task="stopping", partner="heuristic", episodes=2, edit=("", "")):
        text = STUDY.format(task=task, options=OPTIONS[task], partner=partner, episodes=episodes)
        (tmp_path / "study.toml").write_text(text.replace(*edit))

    write()
    return write


@pytest.fixture
def lookout(monkeypatch, tmp_path):
    return install(monkeypatch, tmp_path)


@pytest.fixture
def sit(hcai, write):
    def sit(*ids, out="out", **bot):
        with Bot(**bot):
            return hcai("session", "study.toml", "--out", out, *(f"--participant={name}" for name in ids))

    return sit
