import json
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer

from hcai_agents.preferences.branching import ClipMaker
from hcai_agents.preferences.raters import SimulatedRater
from hcai_bench import read_ratings
from hcai_bench.cli import app
from hcai_bench.data.ratings.records import read_rater
from hcai_bench.live.clips import frames_in_step
from hcai_bench.live.machine import StateMachine
from hcai_bench.session.rating.rater import Rater
from hcai_bench.session.rating.schedule import Schedule, questions_on
from hcai_bench.session.rating.script import clips_screen, rating_script
from hcai_bench.session.site import today
from hcai_bench.window.display import Quit
from hcai_bench.window.front_end import Window
from hcai_envs.registry import find_task
from support.bot import Bot
from support.paths import ROOT
from support.stored import files_naming
from support.window import WatchedDisplay, click, close_window, tap

CATS = "rate", "stopping", "--out", "cats", "--ai", "random", "--ai", "optimal", "--beside", "advice_taker"
RECORD = Path("cats/participant-p1.jsonl")


def maker(task, turns=40, seat=-1, **options):
    parsed = find_task(task).options_type.parse(options)
    seats = find_task(task).create(parsed, 1).seats
    return ClipMaker(task, parsed, {"random": "random"}, {"random": "random"}, [seat % seats], turns)


def simulate(hcai, name, pairs, **settings):
    return hcai(*CATS, "--rater", name, "--pairs", pairs, "--simulated", json.dumps(settings))


def test_declining_a_researchers_own_form_stores_nothing(hcai):
    Path("form.md").write_text("May **we**?")
    with Bot(consent=False) as bot:
        assert "Nothing was stored" in hcai(*CATS, "--rater", "p1", "--pairs", 2, "--consent", "form.md")
    assert bot.seen[0][1].text == "May **we**?" and not Path("cats").exists()


def test_a_rater_who_quits_goes_on_with_new_pairs_and_each_tenth_is_an_old_one_swapped(hcai):
    with Bot(watch=lambda screen: screen.heading == "Pair 8 of 20"):
        assert "has rated 7 pairs" in hcai(*CATS, "--rater", "p1", "--pairs", 20)
    before = RECORD.read_bytes()
    with Bot() as bot:
        printed = hcai(*CATS, "--rater", "P1", "--pairs", 20)
    assert RECORD.read_bytes().startswith(before) and "consent" not in {screen.kind for _, screen in bot.seen}
    opening, ratings, pairs = read_rater(RECORD)
    assert opening.consented == today() and len(ratings) == 20 and all(20 <= rating.ms < 140 for rating in ratings)
    assert len({question.key for question in questions_on(pairs)}) == 18
    first_time = {(one.left, one.right): one.choice for one in ratings}
    mirrored = {"left": "right", "right": "left"}
    same = sum(first_time[one.right, one.left] == mirrored.get(one.choice, one.choice) for one in ratings[9::10])
    assert f"Of 2 that were shown again, {same} got" in printed
    shown = [screen for _, screen in bot.seen if screen.kind == "clips"]
    assert [(one.left, one.right) for one in shown] == [tuple(frames_in_step(pair)) for pair in pairs[7:]]
    with pytest.raises(SystemExit, match="began with another --turns"):
        hcai(*CATS, "--rater", "p1", "--turns", 3)
    with pytest.raises(SystemExit, match="p1 is a person"):
        simulate(hcai, "p1", 30, weights={"score": 1})


def test_sides_are_random_and_the_pairs_are_those_that_can_teach_something():
    pool = questions_on(maker("stopping").pairs(150, 0))
    schedule, asked = Schedule(pool, [], np.random.default_rng(0)), []
    for _ in range(45):
        asked.append(question := schedule.next_question())
        schedule.tell(question, "left" if question.counts[0, 1] < question.counts[1, 1] else "same")
    as_made = Counter(question.pair in [one.pair for one in pool] for question in asked)
    assert min(as_made[True], as_made[False]) > 12
    alike = [not np.ptp(question.counts, axis=0).any() for question in asked]
    assert not any(alike) and sum(not np.ptp(question.counts, axis=0).any() for question in pool) > 20


def test_no_pair_differs_only_in_moves_that_do_nothing():
    cooks = {"human_aware": "human_aware"}, {"proxy": "proxy"}
    for pair in ClipMaker("kitchen", find_task("kitchen").options_type(), *cooks, [0, 1]).pairs(30, 0):
        left, right = frames_in_step(pair)
        assert left != right


@pytest.mark.parametrize("task", ["kitchen", "cyber", "cage2", "advice"])
def test_any_task_makes_a_screen_whose_clips_begin_alike_and_keep_in_step(task):
    for pair in maker(task, turns=12).pairs(3, 0):
        screen = clips_screen(pair)
        assert type(screen).model_validate_json(screen.model_dump_json()).legend == screen.legend
        assert ("simulated person" in screen.legend) == (task != "cage2")
        titles = [[frame.view.title for frame in clip[:-1]] for clip in (screen.left, screen.right)]
        assert all(left == right for left, right in zip(*titles, strict=False)) and len(screen.left) > 4


def test_a_kitchen_clip_marks_the_ai_and_shows_only_what_the_person_saw():
    pair, *_ = maker("kitchen", seat=0, layout="coordination_ring", view_radius=1).pairs(1, 0)
    scenes = [frame.view.picture.scene for frame in frames_in_step(pair)[0]]
    seen = [batch.scene(0, 1) for batch in pair[0].episode.replay()][pair[0].first_turn :]
    assert [(one.cooks, one.fog) for one in scenes] == [(one.cooks, one.fog) for one in seen]
    assert {one.judged for one in scenes} == {0} and any(one.cooks[0] is None for one in scenes)


def test_the_window_takes_keys_and_clicks_and_closing_it_loses_nothing(tmp_path):
    rater = Rater("p1", maker("stopping"), tmp_path, 6, 0)

    def click_on(label):
        return lambda display: click(next(one.place.center for one in display.page.buttons if label in one.keys))

    answers = ["n", "b", "space", "r", "left", "s", "c", click_on("right"), "2", lambda _: close_window()]

    def watch(display):
        move = answers.pop(0) if display.showing == "clips" else "y" if display.showing == "consent" else "return"
        tap(move) if isinstance(move, str) else move(display)

    with (
        StateMachine(["p1"], rating_script(rater, "window")) as machine,
        WatchedDisplay(watch) as display,
        pytest.raises(Quit),
    ):
        Window(display, machine).run()
    assert [one.choice for one in read_rater(rater.record)[1]] == ["left", "same", "cannot tell", "right", "right"]


def test_weights_groups_and_consistency_are_those_of_the_simulated_raters(hcai):
    name = "cats_seen"
    simulate(hcai, "fond", 80, weights={name: 0.5})
    simulate(hcai, "averse", 30, weights={name: -1}, rationality=None, same_within=0.5)
    simulate(hcai, "blind", 3, weights={name: 1}, skip_below=99)
    found = json.loads(hcai("preferences", "cats", "--groups", 2, "--json"))
    fond, averse, blind = (found["raters"][rater] for rater in ("fond", "averse", "blind"))
    low, high = fond["weights"][name]["ci"]
    assert 0 < low < 0.5 < high and averse["weights"][name]["weight"] < 0 and fond["simulated"]
    assert (averse["consistent"], averse["repeats"]) == (3, 3) and averse["held_out_agreement"] > 0.75
    assert blind["cannot_tell"] == 3 and "too few" in blind["not_fitted"]
    assert sorted(group["raters"] for group in found["groups"]) == [["averse"], ["fond"]]

    hcai("export", "cats", "--out", "cats.csv")
    assert json.loads(hcai("preferences", "cats.csv", "--groups", 2, "--json")) == found
    assert pd.read_csv("cats.csv").groupby("rater").size().to_dict() == {"averse": 30, "blind": 3, "fond": 80}
    with pytest.raises(SystemExit, match="could count twice"):
        hcai("preferences", "cats", "cats.csv")


@pytest.mark.parametrize("command", [("rate", "stopping"), ("session", "any")])
def test_withdrawal_deletes_the_record_and_what_was_made_from_it(hcai, monkeypatch, command):
    for name in ("p1", "p2"):
        simulate(hcai, name, 15, weights={"score": 1})
    hcai("export", "cats", "--out", "all.csv")
    hcai("export", "cats/participant-p2.jsonl", "--out", "other.csv")
    assert "p1 (simulated)" in hcai("preferences", "cats", "--out", "weights.svg")
    assert "p1 (simulated)" in Path("weights.svg").read_text()
    jobs = []
    monkeypatch.setattr("hcai_agents.policy.loading.require_training_extra", lambda: None)
    monkeypatch.setattr("hcai_agents.training.train.train", lambda job, *_: jobs.append(job) or job.out.mkdir() or [])
    hcai("train", "stopping", "--method", "rlhf", "--ratings", "cats", "--out", "taught")
    assert jobs[0].ratings.describe() == "30 comparisons by 2 simulated raters"

    printed = hcai(*command, "--withdraw", "p1", "--out", "cats")
    assert f"Not deleted: the partner {Path('taught').resolve()}" in printed
    assert {path.name for path in Path().iterdir()} == {"cats", "other.csv", "taught"}
    assert read_ratings("cats").raters == ["p2"]
    assert not files_naming("p1", "cats")


def test_commands_refuse_ratings_as_play_and_bad_input_stores_nothing(hcai):
    simulate(hcai, "p1", 3, weights={"score": 1})
    kept = RECORD.read_bytes()
    for command, message in [
        (("score", "cats"), "holds ratings of clips"),
        (("fit", "stopping", "cats"), "holds ratings of clips"),
        (("train", "stopping", "--method", "clone", "--records", "cats", "--out", "x"), "holds ratings of clips"),
        (("train", "kitchen", "--method", "rlhf", "--ratings", "cats", "--out", "x"), "of stopping, not of kitchen"),
        (("preferences", "cats"), "too few ratings"),
        (("rate", "advice", "--rater", "p2", "--out", "cats"), "no record of ratings of advice"),
        (("rate", "cyber", "--rater", "p2", "--pairs", 1, "--set", "spectator=true"), "where the attacker is"),
        (CATS, "Give either --rater"),
        ((*CATS, "--rater", "../p2"), "is not allowed"),
        ((*CATS, "--rater", "p2", "--seat", 2), "--seat must be"),
        ((*CATS, "--simulated", "weights"), "takes JSON"),
        ((*CATS, "--simulated", '{"weights":{"scor":1}}'), "Did you mean 'score'"),
    ]:
        with pytest.raises(SystemExit, match=message):
            hcai(*command)
    assert list(Path().rglob("*.jsonl")) == [RECORD] and RECORD.read_bytes() == kept


def test_the_guide_names_every_option_and_every_setting_of_a_simulated_rater():
    commands, guide = typer.main.get_command(app).commands, (ROOT / "docs/guides/rating.md").read_text()
    options = [name for command in ("rate", "preferences") for one in commands[command].params for name in one.opts]
    names = [*(name for name in options if name.startswith("--")), *SimulatedRater.model_fields]
    assert [name for name in names if f"`{name}`" not in guide] == []
