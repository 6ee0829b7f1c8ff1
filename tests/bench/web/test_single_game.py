import asyncio
from pathlib import Path

from hcai_envs.records import read_record
from support.remote import Remote


def test_play_opens_one_game_for_each_person_that_only_their_link_can_play(hcai, monkeypatch):
    ends = []

    async def play(link):
        url, _, query = link.partition("?")
        for browser in (Remote(url), Remote(url, f"?{query}")):
            ends.append((await browser.play())["outcome"])
            await browser.close()

    monkeypatch.setattr("webbrowser.open_new", lambda link: asyncio.run(play(link)))
    printed = hcai("play", "stopping", "--browser", "--partner", "person", "--name", "a,b", "--episodes", 2)
    assert "Episode 2: score" in printed and ends.count("bad_link") == 2
    episodes = read_record(Path("hcai-results/play-stopping-1.jsonl"))
    assert [(episode.unit, episode.score is None) for episode in episodes] == [("a & b", False)] * 2
