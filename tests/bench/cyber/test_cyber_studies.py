"""The shipped studies `cage2` and `team-defense`."""

import json
from collections import Counter

import numpy as np
import pytest

from hcai_bench import run_study
from hcai_bench.session.assignment import assign
from hcai_bench.study.planning.from_file import plan_study
from hcai_envs.records import read_record
from support.bot import Bot
from support.paths import DATA

EARLIER = DATA / "earlier-studies/team-defense.toml"  # as it was released, with one game
EARLIER_FINGERPRINT = "dee6a9e42d96ef3e4c8af907c77b0f2cdd5762ee08a9b9f5599253d7ac416a80"


def test_cage2_is_the_challenges_protocol_and_the_leaders_add_up_to_their_published_totals():
    result = run_study("cage2")
    games = {(one.options.attacker, one.options.horizon, one.options.green) for one in result.plan.settings}
    assert games == {(name, steps, False) for name in ("beeline", "meander", "sleep") for steps in (30, 50, 100)}
    published = [one.total.score for one in result.leaderboard.standings if one.published]
    assert published == pytest.approx([-54.57, -56.9, -57.05])


def test_a_participant_in_team_defense_plays_one_of_its_two_games():
    plan = plan_study("team-defense", live=True)
    blocks = [block for place in range(8) for block in assign(plan, plan.study.session, 1, place)]
    assert Counter(block.arm.options.show_privileged for block in blocks) == {True: 4, False: 4}


def test_a_lab_that_began_with_the_released_team_defense_can_score_open_and_go_on(hcai, tmp_path):
    def join(study, name):
        with Bot(seed=int(name[1:])):
            return hcai("session", study, "--participant", name, "--out", "lab")

    assert plan_study(EARLIER, live=True).fingerprint() == EARLIER_FINGERPRINT
    short = tmp_path / "earlier.toml"
    short.write_text(EARLIER.read_text().replace("episodes = 7", "episodes = 1") + "\n")
    for number in range(8):
        assert "Finished" in join(short, f"p{number}")
    with pytest.raises(SystemExit, match="another study"):
        join("team-defense", "p8")
    records = [read_record(path) for path in (tmp_path / "lab").glob("*.jsonl")]
    for episode in records[0]:
        *_, batch = episode.replay()
        assert batch.ledger.score[0] == pytest.approx(episode.score)
    alone = np.mean([record[-1].score for record in records if len(record[-1].start.holders) == 1])
    for options in ([], ["--study", "team-defense"]):
        results = json.loads(hcai("score", "lab", "--json", *options))["results"]
        assert [one["setting"] for one in results] == ["Team defence"] * 3
        assert results[0]["arms"]["human"]["mean"] == pytest.approx(alone)
