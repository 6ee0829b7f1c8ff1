"""A record names its AI only by name, so scoring checks that the name still means the same AI."""

import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hcai_agents.policy.network import Policy
from hcai_bench.live.game import Person
from hcai_bench.live.seats import Background
from hcai_bench.study.planning.changed_partners import changed_partners
from hcai_bench.study.planning.from_file import plan_study
from hcai_bench.study.planning.from_records import plan_scoring
from hcai_envs import InputError
from hcai_envs.records import read_record
from hcai_envs.records.second_opinion import NOT_ASKED, second_opinion
from hcai_envs.registry import shipped_folder
from support.banks import bank
from support.bot import Bot
from support.live import played
from support.paths import DATA

RELEASED = DATA / "released" / "c5a1438"
STUDY = """
episodes = 2
ai_runs = 4

[[tasks]]
task = "{task}"
options = {options}
arms = [
    {{ role = "human", team = ["person"], options = {{ seats = 1 }} }},
    {{ role = "ai", team = ["heuristic"], options = {{ seats = 1 }} }},
    {{ role = "team", name = "team", {team} }},
]

[session]
consent = "Placeholder"
arms = "within"
practice = 0
step_ms = 1
"""
DICE = """
import numpy as np

chance = np.random.default_rng()


def act(seen):
    return chance.integers(2, size=len(seen))
"""


def write_study(partner, task="kitchen", options="{ horizon = 30 }"):
    Path("study.toml").write_text(STUDY.format(task=task, options=options, team=f'team = ["person", "{partner}"]'))


def sit(hcai, names, *options):
    for name in names:
        with Bot(seed=ord(name)):
            hcai("session", "study.toml", "--participant", name, "--out", "out", *options)


def warnings(caveats):
    return [caveat for caveat in caveats if "has changed" in caveat]


def retrained(policy):
    return replace(policy, weights=(*policy.weights[:-1], np.roll(policy.weights[-1], 1, axis=1)))


def assert_same_play(episodes, seat, partner):
    today, recorded = second_opinion(episodes, seat, partner, 1000)
    asked = today != NOT_ASKED
    assert asked.any(axis=0).all()
    assert (today == recorded)[asked].all()


def test_a_shipped_network_that_was_replaced_is_named_and_its_folder_is_the_remedy(hcai, monkeypatch):
    earlier = retrained(Policy.load(shipped_folder("kitchen") / "selfplay-cramped_room"))
    write_study("selfplay")
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("hcai_agents.policy.partner.load_shipped", lambda folder: earlier)
        sit(hcai, "ab")
    printed = " ".join(hcai("score", "out", "--out", "report").split())
    (warning,) = warnings(json.loads(Path("report/results.json").read_text())["caveats"])
    assert "kitchen AI selfplay has changed" in warning and "2 of the 2 participants" in warning
    assert warning in printed and "selfplay has changed" in Path("report/report.html").read_text()
    earlier.save(Path("earlier/selfplay"))
    write_study("earlier/selfplay")
    assert not warnings(plan_scoring(["out"], "study.toml").caveats)


def test_a_folder_that_was_retrained_during_a_study_is_noticed_for_those_who_came_before(hcai):
    shutil.copytree(shipped_folder("kitchen") / "selfplay-cramped_room", "mine")
    write_study("mine")
    sit(hcai, "abc")
    assert not warnings(plan_scoring(["out"], "study.toml").caveats)
    retrained(Policy.load(Path("mine"))).save(Path("mine"))
    Path("out").rename("before")
    sit(hcai, "d")
    study = STUDY.format(task="kitchen", options="{ horizon = 30 }", team='records = ["before", "out"]')
    Path("read.toml").write_text(study.replace('["heuristic"], options = { seats = 1 }', '["mine", "mine"]'))
    (warning,) = warnings(plan_study("read.toml").caveats)
    assert "mine has changed" in warning and "3 of the 4 participants" in warning


@pytest.mark.parametrize(("flips", "warned"), [(2, False), (3, True)])
def test_a_rare_flip_is_no_alarm(hcai, flips, warned):
    write_study("idle", options="{ horizon = 5 }")
    sit(hcai, "ab")
    (setting,) = plan_scoring(["out"], None).settings
    episode = setting.arms_with("team")[0].episodes[0]
    episode.actions[:flips, 1] = 1
    if episode.late is not None:
        episode.late[:] = False
    assert bool(list(changed_partners([setting]))) == warned


def test_a_resumed_session_with_a_learner_is_no_alarm(hcai):
    write_study("ibl", "cyber", "{ horizon = 12 }")
    for name, leave_at in (("a", 5), ("b", 17), ("c", 29), ("d", 41)):
        turns = iter(range(leave_at, -1, -1))
        with Bot(watch=lambda screen, turns=turns: screen.kind == "turn" and not next(turns)):
            hcai("session", "study.toml", "--participant", name, "--out", "out")
        sit(hcai, name)
    plan = plan_scoring(["out"], None)
    firsts = {e.unit: e.start.episode for e in reversed(plan.settings[0].arms_with("team")[0].episodes)}
    assert set(firsts.values()) == {0, 1}
    assert not warnings(plan.caveats)


def test_a_file_runs_only_if_allowed_and_its_own_dice_are_no_alarm(hcai, monkeypatch):
    monkeypatch.setattr("sys.path", [*sys.path])
    Path("dice.py").write_text(DICE)
    write_study("dice.py:act", "cyber", "{ horizon = 40 }")
    sit(hcai, "ab", "--allow-code")
    assert not warnings(plan_scoring(["out"], "study.toml", allow_code=True).caveats)
    monkeypatch.setattr("hcai_envs.registry.load_code", lambda name: pytest.fail("It ran the file."))
    Path("read.toml").write_text(STUDY.format(task="cyber", options="{ horizon = 40 }", team='records = ["out"]'))
    assert any("not at hand" in caveat for caveat in plan_study("read.toml").caveats)
    with pytest.raises(InputError, match="--study FILE"):
        plan_scoring(["out"], None)


@pytest.mark.parametrize(
    ("task", "options", "partner", "fresh"),
    [
        *(("kitchen", {"horizon": 25}, name, 1) for name in ("heuristic", "ibl", "random")),
        *(("stopping", {}, name, 1) for name in ("optimal:slips=0.3", "ibl")),
        *(("cyber", {"horizon": 15}, name, 1) for name in ("heuristic", "ibl", "ibl_table")),
        *(("advice", {}, name, 1) for name in ("heuristic", "ibl")),
        ("advice", {"items": bank(30), "horizon": 5}, "heuristic", 1),
        ("kitchen", {"horizon": 25}, "human_aware", 3),
        ("stopping", {}, "human_aware", 3),
        ("cyber", {}, "human_aware", 3),
    ],
)
def test_shipped_partners_repeat_their_live_play_in_one_batch(tmp_path, task, options, partner, fresh):
    games = (
        played(tmp_path / f"{row}.jsonl", task, options, [Person("a"), partner], fresh, seed=row + 1, row=row)
        for row in (0, 7)
    )
    assert_same_play([episode for game in games for episode in game], 1, partner)


def test_a_late_answer_is_compared_where_it_was_played(tmp_path, monkeypatch):
    on_time, lateness = Background.act, iter([False, True, True, False, True] * 6)

    def act(self, turn):
        self.idle(10)
        self.late = next(lateness)
        return [self.seat.idle_action] if self.late else on_time(self, turn)

    monkeypatch.setattr(Background, "act", act)
    episodes = played(tmp_path / "late.jsonl", "kitchen", {"horizon": 30}, ["selfplay", Person("a")])
    assert episodes[0].late.sum() == 18
    assert_same_play(episodes, 0, "selfplay")


def test_released_records_of_unchanged_partners_are_no_alarm():
    assert not warnings(plan_scoring([str(RELEASED / "cats")], None).caveats)
    for path in (RELEASED / "play").glob("*.jsonl"):
        first = read_record(path)[0]
        assert_same_play([first], 1, first.start.holders[1].name)
