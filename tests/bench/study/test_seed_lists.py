"""A seat that is a list of training seeds, and cross-play among them."""

import json
import shutil
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from scipy import stats

from hcai_agents.policy.network import Policy
from hcai_bench import complementarity, crossplay, match, run_study
from hcai_bench.names import seat_name
from hcai_bench.session.assignment import assign
from hcai_bench.study.planning.from_file import plan_study
from hcai_bench.study.running.chunks import Chunk
from hcai_envs import InputError
from hcai_envs.registry import shipped_folder
from support.bot import Bot

SEEDS = [f"optimal:slips={slips}" for slips in (0.1, 0.3, 0.5)]  # they stand in for three trainings
STUDY = """
participants = 12
episodes = 3
ai_runs = 100

[[tasks]]
task = "stopping"
options = { length = 4 }

[[arms]]
role = "human"
team = ["person"]
options = { seats = 1 }

[[arms]]
role = "ai"
team = [ALONE]
options = { seats = 1 }

[[arms]]
role = "team"
team = ["person", BESIDE]

[session]
consent = "Placeholder"
arms = "within"
practice = 0
"""


@pytest.fixture
def study(hcai):
    def write(*edits, alone=SEEDS, beside=SEEDS):
        text = STUDY.replace("ALONE", json.dumps(alone)).replace("BESIDE", json.dumps(beside))
        for edit in edits:
            text = text.replace(*edit)
        Path("study.toml").write_text(text)
        return "study.toml"

    return write


def test_each_seed_is_a_unit_and_every_person_meets_every_seed(study):
    result = run_study(study(("ai_runs = 100", "ai_runs = 1000")))
    (found,), scores = result.comparisons, result.scores
    by_seed = scores[scores.role == "ai"].groupby("unit").score.mean()
    assert list(by_seed.index) == SEEDS and found.ai.name == "optimal (3 seeds)"
    assert found.result.arms["ai"].ci == pytest.approx(stats.ttest_1samp(by_seed, 0).confidence_interval(), abs=0.005)
    assert set(scores[scores.role == "team"].groupby(["unit", "training_seed"]).size()) == {3}
    assert (found.result.arms["team"].units, found.result.versus_ai.paired_seeds) == (12, 3)
    summary = result.summaries[found.setting.name].arms
    assert summary[found.ai.name].by_seed == pytest.approx(dict(by_seed))
    assert summary[found.team.name].ci == pytest.approx(found.result.arms["team"].ci)


def test_a_seed_plays_in_a_list_as_it_does_by_itself(study):
    listed = run_study(study()).scores.query("role == 'team' and training_seed == @SEEDS[1]")
    single = run_study(study(alone=SEEDS[1], beside=SEEDS[1])).scores.query("role == 'team'")
    assert listed.score.tolist() == single.score.tolist() and "training_seed" not in single


def test_seeds_alone_play_games_of_their_own(study):
    scores = run_study(study(alone=["optimal:slips=0", "optimal:slips=0.0"], beside="idle")).scores
    first, second = (own.score.tolist() for _, own in scores.groupby("training_seed"))
    assert first != second


@pytest.mark.parametrize(
    ("alone", "beside", "baselines"),
    [
        ("random", SEEDS, ["random", "optimal (3 seeds) alone"]),
        (SEEDS, SEEDS[0], ["optimal (3 seeds)", f"{SEEDS[0]} alone"]),
        (SEEDS[0], SEEDS, [SEEDS[0], "optimal (3 seeds) alone"]),
        (SEEDS[::-1], SEEDS, ["optimal (3 seeds)"]),
    ],
)
def test_the_teams_own_ai_is_a_baseline(study, alone, beside, baselines):
    (found,) = run_study(study(alone=alone, beside=beside)).comparisons
    assert [arm.name for arm in found.setting.baselines_of(found.team)] == baselines and found.ai.name != "random"


def test_further_runs_go_to_every_seed(study):
    scores = run_study(study(("ai_runs = 100", ""))).scores
    (runs,) = set(scores[scores.role == "ai"].groupby("unit").row.nunique())
    assert runs > 12


def test_a_resumed_run_gives_the_same_and_its_files_say_what_they_cover(hcai, study, monkeypatch):
    expected, play, played = run_study(study()).comparisons[0].result, Chunk.play, []

    def interrupted(chunk):
        played.append(chunk.key)
        if len(played) == 4:
            raise KeyboardInterrupt
        return play(chunk)

    monkeypatch.setattr(Chunk, "play", interrupted)
    with pytest.raises(SystemExit):
        hcai("bench", "study.toml", "--out", "out", "--workers", 1)
    printed = hcai("bench", "study.toml", "--out", "out", "--workers", 1)
    assert len(played) == len(set(played)) + 1
    assert "training seeds: 3 in AI alone and 3 in the team, paired by seed" in printed
    assert json.loads(Path("out/results.json").read_text())["ci"] == list(expected.ci)
    assert all(seed in Path("out/report.html").read_text() for seed in SEEDS)
    table = pd.read_csv("out/scores.csv").assign(arm=lambda scores: scores.role)
    assert complementarity(table, seed_column="training_seed").ci == pytest.approx(expected.ci)
    rescored = json.loads(hcai("score", "out/scores.csv", "--arm-column", "role", "--json"))
    assert rescored["ci"] == pytest.approx(expected.ci)
    table.assign(training_seed=table.training_seed[:-1]).to_csv("gap.csv", index=False)
    with pytest.raises(SystemExit, match="Only some rows of the 'team' arm"):
        hcai("score", "gap.csv", "--arm-column", "role")


@pytest.mark.parametrize(
    ("team", "message"),
    [
        (["person", ["optimal"]], "needs 2 to 100"),
        (["person", ["optimal", 3]], "a list of them"),
        (["person", [["optimal", "idle"]]], "a list of them"),
        (["person", ["optimal", "optimal"]], "must be independent"),
        (["person", ["optimal", "proxy"]], "mixes simulated people and AIs"),
        (["person", ["optimal", "optimum"]], "Did you mean"),
        (["person", ["optimal", "mine.py:agent"]], "add --allow-code"),
        ([["proxy", "person"], SEEDS], "one length"),
    ],
)
def test_a_bad_list_is_refused(study, team, message):
    with pytest.raises(InputError, match=message):
        plan_study(study((json.dumps(["person", SEEDS]), json.dumps(team))))


def test_seeds_whose_paths_end_alike_are_told_apart_and_show_no_folder(study, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.path", [*sys.path])
    for number in "01":
        Path(number).mkdir()
        Path(number, "agent.py").write_text(f"def act(seen): return seen[:, 0] > 0.{number}5")
    seeds = [f"{tmp_path}/{number}/agent.py:act" for number in "01"]
    result = run_study(study(alone=seeds, beside="idle"), allow_code=True)
    assert set(result.scores.training_seed.dropna()) == {"agent.py:act (1)", "agent.py:act (2)"}
    assert str(tmp_path) not in json.dumps(result.to_dict()) + result.plan.text
    with pytest.raises(InputError, match="its own last part"):
        plan_study(study(beside=seeds), live=True, allow_code=True)


@pytest.mark.parametrize(
    ("seeds", "name"),
    [
        (["selfplay:seed=0", "selfplay:seed=1"], "selfplay (2 seeds)"),
        (["runs/cook-9", "runs/cook-10"], "cook (2 seeds)"),
        (["ppo_0.zip", "ppo_1.zip"], "ppo.zip (2 seeds)"),
        (["e3t", "e3t:seed=1"], "e3t (2 seeds)"),
        (["e3t:general=true", "e3t:seed=1:general=true"], "e3t:general=true (2 seeds)"),
        (["a2c", "a3c"], "[a2c, a3c]"),
        (["ann", "bob"], "[ann, bob]"),
        (["runs/0", "runs/1"], "[0, 1]"),
    ],
)
def test_a_list_has_a_short_name(seeds, name):
    assert seat_name(seeds) == name


@pytest.mark.parametrize("other", ["selfplay:seed=0", "selfplay:general=true"])
def test_one_shipped_network_under_two_names_is_not_two_seeds(study, other):
    own_kitchen = '"kitchen"\noptions = { layout = { grid = ["XXXDXXSXX", "P1     2X", "XXXXXXOXX"] } }'
    game = '"stopping"\noptions = { length = 4 }', own_kitchen
    as_pairs = ("options = { seats = 1 }", ""), ('["person"]', '["person", "person"]'), ('["idle"]', '["idle", "idle"]')
    with pytest.raises(InputError, match=f"selfplay and {other} have the same weights"):
        plan_study(study(game, *as_pairs, alone="idle", beside=["selfplay", other]))


@pytest.mark.parametrize(
    "listing", ["crossplay = [SEEDS]", 'arms = [{ role = "ai", team = [SEEDS, SEEDS] }]'], ids=["crossplay", "arm"]
)
def test_copies_of_a_folder_are_not_seeds(hcai, listing):
    def refusal(*seeds):
        Path("study.toml").write_text(f'[[tasks]]\ntask = "kitchen"\n{listing.replace("SEEDS", json.dumps(seeds))}')
        try:
            plan_study("study.toml")
        except InputError as error:
            return str(error)
        return ""

    policy = Policy.load(shutil.copytree(shipped_folder("kitchen") / "selfplay-cramped_room", Path("a")))
    replace(policy, biases=tuple(bias + 1 for bias in policy.biases)).save(Path("b"))
    replace(policy, about=policy.about.model_copy(update={"seed": 7})).save(Path("c"))
    assert "a and c have the same weights" in refusal("a", "b", "c")
    assert "same weights" not in refusal("a", "b")


def test_live_participants_get_each_seed_and_each_seat_equally_often(study):
    plan = plan_study(study(("[session]", "both_seats = true\n[session]")), live=True)
    blocks = (block for place in range(24) for block in assign(plan, plan.study.session, 1, place))
    met = [block.seating for block in blocks if block.arm.role == "team"]
    assert all(sorted(one.training_seed for one in met[first : first + 3]) == SEEDS for first in range(0, 24, 3))
    assert all(one.training_seed in one.match.partners for one in met)
    assert list(Counter(one.people for one in met).values()) == [12, 12]


def test_a_session_records_the_seed_and_its_score_covers_seeds(hcai, study):
    study(("[session]", "both_seats = true\n[session]"), alone="random")
    for seed, name in enumerate("abc"):
        with Bot(seed=seed):
            hcai("session", "study.toml", "--participant", name, "--out", "out")
    for options in ([], ["--study", "study.toml"]):
        (result,) = json.loads(hcai("score", "out", "--json", *options))["results"]
        assert result["arm_names"]["ai"] == "optimal (3 seeds) alone"
        assert (result["arms"]["team"]["seeds"], result["versus_ai"]["paired_seeds"]) == (3, 3)
    hcai("export", "out", "--out", "out.csv")
    assert sorted(pd.read_csv("out.csv").query("held_by == 'ai'").groupby("participant").name.first()) == SEEDS
    recorded = f"records = ['out']\nai = {json.dumps(SEEDS[:2])}"
    (found,) = run_study(study((f"team = {json.dumps(['person', SEEDS])}", recorded), alone="random")).comparisons
    assert found.result.arms["team"].seeds == 2 and found.ai.name == "optimal (2 seeds) alone"


def test_crossplay_names_functions_and_seeds():
    never, always = (lambda seen: 0 * seen[:, 0].astype(int)), (lambda seen: 1 + 0 * seen[:, 0].astype(int))
    unnamed = crossplay("stopping", [never, always, SEEDS[:2]], 50)
    named = crossplay("stopping", {"never": never, "always": always, "best": SEEDS[:2]}, 50)
    assert list(unnamed) == list(unnamed.index) == ["<lambda> (1)", "<lambda> (2)", *SEEDS[:2]]
    assert list(named) == ["never", "always", "best[0]", "best[1]"] and (named.to_numpy() == unnamed.to_numpy()).all()
    assert named.loc["best[1]", "never"] == match("stopping", [SEEDS[1], never], 50).score.mean()
    assert named.loc["never", "never"] != named.loc["always", "always"]
    for bad in ("optimal", never, [[]]):
        with pytest.raises(InputError, match="list of"):
            crossplay("stopping", bad)


def test_a_study_sets_a_seed_with_itself_beside_a_seed_with_another(hcai):
    Path("pairs.toml").write_text(f"[[tasks]]\ntask = 'stopping'\ncrossplay = {json.dumps(['idle', SEEDS[:2]])}")
    printed = hcai("bench", "pairs.toml", "--out", "out", "--workers", 1)
    found = json.loads(Path("out/results.json").read_text())["settings"]["stopping"]
    (a, b), means, (seeds,) = SEEDS[:2], found["crossplay"], found["crossplay_seeds"]
    assert list(means) == ["idle", a, b]
    assert seeds["same_seed"] == pytest.approx((means[a][a] + means[b][b]) / 2)
    assert seeds["other_seed"] == pytest.approx((means[a][b] + means[b][a]) / 2)
    assert all("optimal (2 seeds): a seed averages" in text for text in (printed, Path("out/report.html").read_text()))


def test_the_shipped_crossplay_sets_three_seeds_of_selfplay_against_each_other():
    seeds = tuple(f"selfplay:seed={seed}" for seed in range(3))
    for setting in plan_study("crossplay").settings:
        assert setting.crossplay_seeds == (seeds,) and setting.arms_with("ai")[0].training_seeds == list(seeds)
