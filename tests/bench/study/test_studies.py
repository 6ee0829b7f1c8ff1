import json
import shutil
import signal
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import hcai_agents
from hcai_bench import crossplay, match, run_study
from hcai_bench.report.typical import played_again
from hcai_bench.stats.inference import learning_curve
from hcai_bench.stats.rho import estimate
from hcai_bench.study.file import shipped_studies
from hcai_bench.study.planning.from_file import plan_study
from hcai_envs import InputError

STUDY = """
participants = 6
episodes = 2

[[tasks]]
task = "kitchen"
options = { horizon = 120 }

[[arms]]
role = "human"
team = ["proxy", "proxy"]

[[arms]]
role = "ai"
team = ["heuristic", "heuristic"]

[[arms]]
role = "team"
team = ["proxy", "heuristic"]
"""


@pytest.fixture
def study(tmp_path):
    def write(*edits, extra=""):
        text = STUDY + extra
        for old, new in edits:
            text = text.replace(old, new)
        (tmp_path / "study.toml").write_text(text)
        return tmp_path / "study.toml"

    return write


def test_the_default_study_covers_four_tasks_and_labels_its_people(hcai, tmp_path):
    output = json.loads(hcai("bench", "--json", "--workers", 1))
    assert {result["task"] for result in output["results"]} == {"kitchen", "cyber", "stopping", "advice"}
    people = [result["arms"]["human"] for result in output["results"][:10:2]]
    assert [arm["mean"] for arm in people] == pytest.approx([118.4, 175.8, 102.2, 112.9, 81.5], abs=0.05)
    assert [arm["units"] for arm in people] == [16, 17, 16, 12, 15]
    for result in output["results"]:
        means = {role: arm["mean"] - result["zero"] for role, arm in result["arms"].items()}
        assert result["rho"] == pytest.approx(means["team"] / max(means["human"], means["ai"]))
        assert result["ci"][0] < result["rho"] < result["ci"][1]
        alone = "recorded" if result["task"] == "kitchen" else "simulated"
        assert (
            result["predicted"] and result["checks"] and all(map(" ".join(output["caveats"]).count, result["checks"]))
        )
        assert result["human_seat"] == {"human": alone, "team": "simulated"}
    report = tmp_path / output["report"]
    assert report.read_text().count("data:image/gif") == 11
    assert "://" not in report.read_text() and (report.parent / "plots/rho.svg").exists()
    assert set(pd.read_parquet(report.with_name("scores.parquet")).human_seat) == {"recorded", "simulated", "none"}
    assert pd.read_csv(report.with_name("results.csv")).rho.tolist() == pytest.approx(
        [r["rho"] for r in output["results"]]
    )


@pytest.mark.parametrize("name", shipped_studies())
def test_every_shipped_study_is_valid(name):
    assert plan_study(name).settings


def test_a_sweep_makes_a_setting_of_each_combination(study):
    plan = plan_study(
        study(("options = { horizon = 120 }", "name = 'K'\nsweep = { horizon = [5, 9], shaping = [0, 1] }"))
    )
    assert [(s.name, s.options.horizon) for s in plan.settings][1:3] == [
        ("K, horizon 5, shaping 1", 5),
        ("K, horizon 9, shaping 0", 9),
    ]


def test_crossplay_plays_both_seat_orders(hcai, tmp_path):
    options = {"layout": "coordination_ring", "horizon": 100}
    matrix = crossplay("kitchen", ["heuristic", "idle"], 4, **options)
    assert matrix.loc["heuristic", "idle"] == 0 < matrix.loc["idle", "heuristic"]
    text = '[[tasks]]\ntask = "kitchen"\ncrossplay = ["heuristic", "idle"]\n'
    text += 'options = { layout = "coordination_ring", horizon = 100 }'
    (tmp_path / "pairs.toml").write_text(text)
    (setting,) = json.loads(hcai("bench", "pairs.toml", "--json", "--workers", 1))["settings"].values()
    assert setting["crossplay"] == matrix.T.to_dict()


def test_a_result_says_where_it_differs_from_a_publication_and_shows_as_a_table(study):
    published = 'published = { "proxy + proxy" = 900, "heuristic + heuristic" = 1, "proxy + heuristic" = 950 }'
    result = run_study(study(("horizon = 120 }", "horizon = 120 }\nname = '<b>'\n" + published)))
    found = result.summaries["<b>"]
    assert "order differs" in found.published[0] and "but complementarity as published" in found.published[1]
    assert found.arms["proxy + proxy"].against_published.startswith("ours is lower")
    assert "<table" in result._repr_html_() and "<b>" not in result._repr_html_()


def test_learning_partners_keep_their_memory_and_the_replay_is_of_a_real_episode(study):
    edits = ('["heuristic", "heuristic"]', '["ibl", "ibl"]'), ("episodes = 2", "episodes = 12"), ("120", "200")
    result = run_study(study(*edits))
    (found,) = result.summaries.values()
    assert found.arms["ibl + ibl"].slope.ci[0] > 0
    short = run_study(study(("120", "50"), ('["heuristic", "heuristic"]', '["ibl", "heuristic"]')))
    arm = short.plan.settings[0].arms[1]
    for line in short.scores[short.scores.arm == arm.name].itertuples():
        *_, batch = played_again(arm.seatings[0], line.row, line.episode).replay()
        assert batch.ledger.score[0] == line.score


def test_the_seed_decides_the_result(study):
    first, again = run_study(study()), run_study(study())
    other = run_study(study(("episodes = 2", "episodes = 2\nseed = 1")))
    assert first.scores.equals(again.scores) and not first.scores.equals(other.scores)


def test_copies_of_a_fitted_person_are_one_unit(study):
    units = [
        run_study(study(("participants = 6", f"participants = {count}"))).comparisons[0].result.arms["team"].units
        for count in (6, 100, 200)
    ]
    assert units[0] == 6 and units[1] == units[2] < 100


def test_the_best_ai_is_chosen_on_other_seeds_than_it_is_reported_on(study):
    alone = run_study(study()).comparisons[0]
    chosen = run_study(study(extra='[[arms]]\nrole = "ai"\nteam = ["random", "random"]')).comparisons[0]
    assert chosen.ai.name == "heuristic + heuristic" and chosen.result == alone.result
    # Between two equal teams, the choice must sometimes fall on the one that is then reported lower.
    rivals = '[[arms]]\nrole = "ai"\nteam = ["random", "heuristic"]\n'
    picked_higher = set()
    for seed in range(12):
        edits = (
            ('["heuristic", "heuristic"]', '["heuristic", "random"]'),
            ('["proxy", "heuristic"]', '["proxy", "idle"]'),
            ("episodes = 2", f"episodes = 1\nai_runs = 6\nseed = {seed}"),
        )
        result = run_study(study(*edits, extra=rivals))
        means = result.scores[result.scores.role == "ai"].groupby("arm").score.mean()
        picked_higher.add(means[result.comparisons[0].ai.name] == means.max())
    assert picked_higher == {True, False}


def test_the_person_follows_a_change_of_seats(study):
    scores = run_study(study(extra="both_seats = true")).scores
    assert scores.person_seat.value_counts().to_dict() == {0: 12, 1: 12}


def test_alone_may_mean_one(study):
    edits = [(f'["{name}", "{name}"]', '["heuristic"]\noptions = { seats = 1 }') for name in ("proxy", "heuristic")]
    edits.append(('role = "ai"', 'role = "ai"\nname = "AI"'))
    assert run_study(study(*edits)).comparisons[0].result.alone == "one"


def test_a_layout_is_found_beside_the_study(study, tmp_path):
    (tmp_path / "mine.layout").write_text('{"grid": ["XPXDX", "O1 2S", "X   X", "XXXXX"]}')
    plan = plan_study(study(("horizon = 120", 'layout = "mine.layout"'), ("proxy", "person")), live=True)
    assert plan.settings[0].options.layout.name == "mine"


RECORDED = 'team = ["proxy", "proxy"]', 'records = ["people-2019"]'


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ([("participants", "participant")], "Did you mean 'participants'"),
        ([("participants = 6", "participants = 1")], "participants: .* 2"),
        ([("participants = 6", "participants 6")], "not valid TOML.*line 2"),
        ([("horizon", "horizons")], r"tasks\[0\]: .*Did you mean 'horizon'"),
        ([('"ai"', '"AI"')], r"arms\[1\].role: .*Did you mean 'ai'"),
        ([('role = "ai"', 'role = "human"')], "found 2 human, 0 ai"),
        ([('["proxy", "heuristic"]', '["proxy", "heuristik"]')], "Did you mean 'heuristic'"),
        ([('["proxy", "heuristic"]', '["idle", "heuristic"]')], "needs a person"),
        ([('["heuristic", "heuristic"]', '["heuristic", "proxy"]')], "not AI alone"),
        ([("horizon = 120 }", "horizon = 120 }\nsweep = { horizon = [1] }")], "both options and sweep"),
        ([("horizon = 120 }", "horizon = 120 }\nsweep = { cooking = ['auto', 'hand'] }")], "Unknown value 'hand'"),
        ([("horizon = 120 }", "horizon = 120 }\npublished = { proxy = 1 }")], "Unknown arm in published"),
        ([RECORDED], "1204 rounds and the horizon is 120"),
        ([RECORDED, ("horizon = 120", 'cooking = "manual"')], "differs in cooking"),
        ([RECORDED, ("horizon = 120", 'layout = "counter_circuit_o_1order"')], "differs in start_cells"),
        ([RECORDED, ("people-2019", "people")], "Did you mean 'people-2019'"),
    ],
)
def test_mistakes_are_refused_before_any_work(study, edits, message):
    with pytest.raises(InputError, match=message):
        plan_study(study(*edits))


def test_names_stay_text(hcai, study, tmp_path):
    name = "<script>[bold]$\\frac$"
    printed = hcai(
        "bench", study(('task = "kitchen"', f"task = 'kitchen'\nname = '{name}'")), "--out", "out", "--workers", 1
    )
    assert name in printed and "(simulated)" in printed
    assert "<script>" not in (tmp_path / "out/report.html").read_text()
    hcai(
        "bench",
        study(('task = "kitchen"', 'task = "kitchen"\nname = "a\\u001b[2Jb\\u0007"')),
        "--out",
        "bell",
        "--workers",
        1,
    )
    assert "ab: proxy" in "".join(ElementTree.parse(tmp_path / "bell/plots/rho.svg").getroot().itertext())
    hcai("bench", study(('task = "kitchen"', "task = 'kitchen'\nname = '=1+1'")), "--out", "csv", "--workers", 1)
    assert all(set(pd.read_csv(tmp_path / f"csv/{table}.csv").setting) == {"'=1+1"} for table in ("scores", "results"))


def test_only_the_same_study_writes_over_results(hcai, study, tmp_path):
    for _ in range(2):
        hcai("bench", study(), "--out", "out", "--workers", 1)
    before = (tmp_path / "out/results.json").read_text()
    with pytest.raises(SystemExit, match="another study's results"):
        hcai("bench", study(("episodes = 2", "episodes = 3")), "--out", "out", "--workers", 1)
    assert (tmp_path / "out/results.json").read_text() == before


def test_match_prints_the_mean_and_sd(hcai):
    arguments = "match", "kitchen", "--team", "proxy,random", "--episodes", 30, "--seed", 4, "--set", "horizon=150"
    scores = match("kitchen", ["proxy", "random"], episodes=30, seed=4, horizon=150).score
    output = json.loads(hcai(*arguments, "--json"))
    assert (output["mean"], output["sd"]) == pytest.approx((np.mean(scores), np.std(scores, ddof=1)))
    assert "proxy (simulated person) + random" in hcai(*arguments)


def test_list_names_everything(hcai):
    assert "reading_noise" in hcai("list", "stopping") and "cooking" not in hcai("list", "stopping")
    printed = hcai("list")
    assert all(name in printed for name in ("kitchen", "heuristic", "rlhf", "who-knows-what", "people-2019"))
    assert len(printed.splitlines()) < 40
    assert all(name in hcai("list", "kitchen") for name in ("cooking", "forced_coordination", "heuristic"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("match kitchen --team random", "2 seat"),
        ("match kitchen --team random,random --set horizon", "KEY=VALUE"),
        ("match kitchen --team random,random --episodes 0", "--episodes"),
        ("match kitchen --team random,random --seed -1", "seed"),
        ("bench overcook", "Did you mean 'overcooked'"),
        ("bench --workers 0", "--workers"),
        ("bench absent.toml", "No such file"),
    ],
)
def test_commands_fail_with_a_message(hcai, arguments, message):
    with pytest.raises(SystemExit, match=f"^Error: .*{message}"):
        hcai(*arguments.split())


def test_the_headline_says_that_people_were_simulated(study):
    assert run_study(study()).headline().startswith("Predicted from simulated people")


def test_crossplay_shows_no_folders(tmp_path):
    for run in "12":
        shutil.copytree(Path(hcai_agents.__file__).parent / "kitchen/data/selfplay-cramped_room", tmp_path / run / "x")
    text = f"[[tasks]]\ntask = 'kitchen'\ncrossplay = ['{tmp_path}/1/x', '2/x', 'idle']"
    (tmp_path / "pairs.toml").write_text(text)
    plan = plan_study(tmp_path / "pairs.toml")
    assert plan.settings[0].crossplay == ("x (1)", "x (2)", "idle") and "['x', '2/x', 'idle']" in plan.text


def test_an_infinite_score_stops_a_study_with_its_cause(tmp_path):
    grid, soup = ["XXPXX", "O  2O", "X1  X", "XDXSX"], [{"ingredients": ["onion"] * 3}]
    layout = {"grid": grid, "start_all_orders": soup, "start_bonus_orders": soup, "order_bonus": np.inf}
    (tmp_path / "rich.layout").write_text(str(layout).replace("inf", "float('inf')"))
    text = "[[tasks]]\ntask = 'kitchen'\ncrossplay = ['heuristic']\noptions = { layout = 'rich.layout' }"
    (tmp_path / "pairs.toml").write_text(text)
    with pytest.raises(InputError, match="Give the game finite rewards"):
        run_study(tmp_path / "pairs.toml")


def test_per_rounds_needs_a_horizon(study):
    edits = ("kitchen", "stopping"), ("options = { horizon = 120 }", "per_rounds = 4")
    with pytest.raises(InputError, match="stopping has none"):
        plan_study(study(*edits))


def test_a_run_that_stored_nothing_says_how_to_go_on_and_leaves_its_folder_free(hcai, study, monkeypatch, capsys):
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="130"):
        patch.setattr(
            "hcai_bench.study.running.chunks.Chunk.play", lambda _: signal.default_int_handler(signal.SIGINT, None)
        )
        hcai("bench", study(), "--out", "out", "--workers", 1)
    assert "run the same command again" in capsys.readouterr().err
    assert "Report" in hcai("bench", study(("120", "20")), "--out", "out", "--workers", 1)


def test_each_games_zero_is_printed(hcai, study):
    path = study(("kitchen", "cyber"), ("options = { horizon = 120 }", "sweep = { horizon = [10, 20] }"))
    short, long = (setting.scale.zero for setting in plan_study(path).settings)
    assert f"({short:.4g}, {long:.4g})" in hcai("bench", path, "--workers", 1)


def test_a_long_learning_curve_is_averaged_in_runs():
    scores = pd.DataFrame({"unit": ["a", "b"] * 1000, "episode": np.arange(2000) // 2})
    curve = learning_curve(scores.assign(score=2 * scores.episode), 200)
    assert len(curve) == 200 and curve["mean"].tolist() == (2 * curve.index).tolist()


def test_everyday_numbers_have_no_exponent():
    assert estimate(123.4, (0.5, 999.9), ".2g") == "123 [0.5, 1000]"
