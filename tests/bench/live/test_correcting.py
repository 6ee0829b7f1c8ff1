import asyncio
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hcai_agents.policy.network import Policy
from hcai_agents.training.findings import read_findings
from hcai_bench.live.correcting import PATIENCE, CorrectedGame, Corrector
from hcai_bench.live.machine import StateMachine
from hcai_bench.live.screens import Reply
from hcai_envs import Partner, Team, make_batch
from hcai_envs.kitchen import codes
from hcai_envs.records import RecordWriter, read_record, write_record
from support.bot import Bot
from support.live import settled
from support.remote import Remote


@contextmanager
def correcting(path, task, options, team):
    game = CorrectedGame(task, options, team, seed=5, step_ms=1)

    def script():
        with RecordWriter(path) as writer:
            yield from game.play_episode(writer)

    with StateMachine(game.people, script()) as machine:
        yield game, machine


class Westward(Partner):
    view = None

    def __init__(self):
        self.asked, self.told = 0, []

    def act(self, turn):
        self.asked += 1
        return [codes.WEST]

    def overruled(self, rows, actions):
        self.told.append(int(actions[0]))


def test_a_key_takes_over_until_the_person_lets_go(tmp_path):
    keys, partner, tallies = [None, "up", None, "x", *[None] * (PATIENCE + 2)], Westward(), []
    team = ["idle", Corrector("p", partner)]
    with correcting(tmp_path / "r", "kitchen", {"horizon": len(keys)}, team) as (game, machine):
        for key in keys:
            [screen] = settled(machine)
            assert game._ais_are_idle(30)
            tallies.append(screen.tally)
            machine.step({"p": Reply(screen=screen.number, value=dict(screen.bindings)[key], ms=9)} if key else {})
    [episode] = read_record(tmp_path / "r")
    own = [codes.NORTH, *[codes.STAY] * (PATIENCE + 2)]
    assert episode.actions[:, 1].tolist() == [codes.WEST, *own, codes.WEST, codes.WEST]
    assert episode.corrected[:, 1].tolist() == [False, *[True] * len(own), False, False]
    assert np.flatnonzero(episode.ms[:, 1] >= 0).tolist() == [1, 3] and not episode.corrected[:, 0].any()
    assert (partner.asked, partner.told) == (len(keys), own)
    assert (tallies[0], tallies[2], tallies[-1]) == ("Westward is playing", "You have taken over", tallies[0])
    write_record(tmp_path / "again", [episode])
    assert np.array_equal(read_record(tmp_path / "again")[0].corrected, episode.corrected)


@pytest.mark.parametrize(
    ("task", "options", "seat"),
    [("stopping", {}, 1), ("cyber", {"horizon": 6}, 0), ("cage2", {"horizon": 4}, 0), ("advice", {}, 1)],
)
def test_accepting_every_proposal_plays_the_partners_own_game(tmp_path, task, options, seat):
    batch = make_batch(task, 1, seed=5, **options)
    team = [Corrector("p", "heuristic") if one == seat else "heuristic" for one in range(batch.seats)]
    with correcting(tmp_path / "r", task, options, team) as (_, machine):
        while not machine.finished:
            [screen] = settled(machine)
            value = screen.prompt.choices[-1].action if screen.kind == "turn" else None
            assert screen.kind != "turn" or "heuristic proposes: " in screen.prompt.text
            machine.answer("p", Reply(screen=screen.number, value=value, ms=9))
    [episode], alone = read_record(tmp_path / "r"), Team(batch, ["heuristic"] * batch.seats)
    alone.reset()
    for actions in episode.actions:
        acting = batch.ledger.to_act[0].copy()
        alone.play_turn()
        assert np.array_equal(batch.ledger.actions[0, acting], actions[acting])
    assert batch.finished[0] and not episode.corrected.any()


def test_corrected_play_teaches_dagger_and_counts_as_nobodys_own(hcai):
    with Bot():
        hcai("play", "stopping", "--partner", "none", "--correct", "selfplay", "--episodes", 6, "--seed", 1)
    episodes, alone = read_record("hcai-results/play-stopping-1.jsonl"), ["stopping", "--set", "seats=1"]
    corrections, turns = sum(one.corrected.sum() for one in episodes), sum(len(one.actions) for one in episodes)
    assert 0 < corrections < turns
    for command in (
        ["score", "hcai-results"],
        ["fit", "stopping", "hcai-results"],
        ["train", *alone, "--method", "clone", "--records", "hcai-results", "--out", "no"],
    ):
        with pytest.raises(SystemExit, match=r"6 corrected episode\(s\) are left out"):
            hcai(*command)
    hcai("export", "hcai-results", "--out", "all.csv")
    table = pd.read_csv("all.csv")
    assert not table.scored.any() and (table.held_by == "correction").sum() == corrections

    teaching = "--method dagger --start selfplay --records hcai-results --steps 100 --setting rounds=1 --out mine"
    hcai("train", *alone, *teaching.split())
    assert read_findings(Path("mine")).figures["records"]["labels"] == turns
    assert Policy.load(Path("mine")).about.trained_on == ("player",)


def test_a_partner_is_corrected_in_the_browser_too(hcai, monkeypatch):
    async def play(link):
        url, _, query = link.partition("?")
        browser = Remote(url, f"?{query}")
        await browser.play()
        await browser.close()

    monkeypatch.setattr("webbrowser.open_new", lambda link: asyncio.run(play(link)))
    hcai("play", "stopping", "--browser", "--correct", "optimal")
    [episode] = read_record("hcai-results/play-stopping-1.jsonl")
    assert episode.score is not None and episode.start.holders[0].partner == "optimal"
