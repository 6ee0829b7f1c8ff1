"""Options by role: every player has their own values, in whichever seat, arm or command."""

import json
from pathlib import Path

import pytest
from pytest import approx

from hcai_bench import br_prox, crossplay, match, run_study
from hcai_bench.study.planning.from_file import plan_study
from hcai_bench.study.planning.from_records import plan_scoring
from hcai_envs import InputError
from hcai_envs.records import read_record
from support.bot import Bot
from support.studies import record_of

GAME = "options = { misses = { person = 0, ai = 0.8 } }"
BY_ROLE = {"person": 0, "ai": 0.8}
TEAM = 'team = ["person", "heuristic"]'
AIS = 'name = "AIs"\nteam = ["heuristic", "heuristic"]'
SESSION = '[session]\nconsent = "Placeholder"\narms = "within"\npractice = 0\n'
ALONE = ('team = ["person", "person"]', 'team = ["person"]\noptions = { seats = 1 }')
SHORT = ("options = { misses", "options = { horizon = 3, misses")


def values(setting, option="misses"):
    """Of each arm: for each of its seatings, or for its records."""
    games = {arm.name: [one.match.options for one in arm.seatings] or [arm.options] for arm in setting.arms}
    return {name: [getattr(options, option) for options in own] for name, own in games.items()}


def planned(path, option="misses", **arguments):
    return values(plan_study(path, **arguments).settings[0], option)


@pytest.mark.parametrize("live", [False, True])
def test_each_arm_gets_its_players_values(lookout, live):
    assert planned(lookout(), live=live) == {
        "people": [(0,)],
        "AIs": [(0.8,)],
        "told": [(0,)],
        "both": [(0, 0.8), (0.8, 0)],
    }


def test_a_role_that_is_left_out_keeps_the_default_and_names_are_each_seats_own(lookout):
    path = lookout((GAME, "options = { misses.person = 0.3, barred = { person = 'work', ai = 'look' } }"))
    assert planned(path)["both"] == [(0.3, 0), (0, 0.3)]
    assert planned(path, "barred")["both"][0] == (("work",), ("look",))


def test_a_ceiling_has_nobodys_limits_and_any_of_its_own_are_named(lookout):
    plan = plan_study(lookout((GAME, "options = { misses = { person = 0.3, ai = 0.1 } }")))
    assert values(plan.settings[0])["told"] == [(0,)] and not any("ceiling" in one for one in plan.caveats)
    plan = plan_study(lookout(('name = "told"', 'name = "told"\noptions.misses = 0.9')))
    assert any("The ceiling told has limits of its own (misses)" in one for one in plan.caveats)


def test_the_default_for_the_person_alone_is_refused_unless_it_is_swept(lookout):
    with pytest.raises(InputError, match=r"misses.person is the default.*misses.ai"):
        plan_study(lookout((GAME, "options = { misses.person = 0 }")))
    assert len(plan_study(lookout((GAME, "sweep = { misses.person = [0, 0.5] }"))).settings) == 2


def test_cross_play_pairs_get_their_players_values(lookout):
    found = planned(lookout((GAME, GAME + "\ncrossplay = ['proxy', 'heuristic']")))
    pairs = ("proxy with proxy", "proxy with heuristic", "heuristic with proxy", "heuristic with heuristic")
    assert [found[name] for name in pairs] == [[(0,)], [(0, 0.8)], [(0.8, 0)], [(0.8,)]]


@pytest.mark.parametrize("team", [TEAM, 'team = ["heuristic", "person"]'])
@pytest.mark.parametrize(
    ("listed", "added"),
    [("['idle', 'idle']", "heuristic + heuristic"), ("['idle']\noptions.seats = 1", "heuristic alone")],
)
def test_the_own_ai_has_its_own_values_and_no_ceiling_stands_in_for_it(lookout, team, listed, added):
    found = planned(lookout((AIS, f"team = {listed}"), (TEAM, team)))
    assert found[added] == [(0.8,)] and len(found) == 5


def test_an_arms_list_moves_with_its_players_and_its_ai_is_a_baseline_as_it_plays(lookout):
    plan = plan_study(lookout((TEAM, TEAM + "\noptions.misses = [0.1, 0.2]")))
    found = values(plan.settings[0])
    assert found["both"] == [(0.1, 0.2), (0.2, 0.1)] and found["heuristic + heuristic"] == [(0.2,)]
    assert any("People alone differ in misses from the person in both" in caveat for caveat in plan.caveats)
    assert not any("differ" in caveat for caveat in plan_study(lookout()).caveats)


def test_an_own_ai_that_refuses_its_handicap_alone_is_named(lookout, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from hcai_envs import InputError\nfrom support.lookout import Worker\n"
        "class Needy(Worker):\n    def join(self, seat):\n        super().join(seat)\n"
        "        if min(seat.options.misses):\n            raise InputError('It needs a partner who sees.')\n"
    )
    caveats = plan_study(lookout((TEAM, 'team = ["person", "mine.py:Needy"]')), allow_code=True).caveats
    assert any("mine.py:Needy cannot play alone" in caveat for caveat in caveats)
    assert not any("cannot play alone" in caveat for caveat in plan_study(lookout()).caveats)


def test_an_arm_changes_only_the_role_that_it_names(lookout):
    path = lookout(("person = 0,", "person = 0.1,"), (TEAM, TEAM + "\noptions = { misses.ai = 0.5 }"))
    assert planned(path)["both"][0] == (0.1, 0.5)


def test_the_controls_keep_the_persons_values(lookout):
    (found,) = run_study(lookout()).comparisons
    assert found.controls[0].mean == 10  # the idle seat sees every prize, and the AI works


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("options.misses = [0, 0.8]", r"misses differs between seats.*misses = \{ person = \.\.\., ai = \.\.\. \}"),
        ("sweep.misses = [0, [0, 0.8]]", "misses differs between seats"),
        ("options.misses = { human = 0 }", "Unknown role in misses 'human'.*person, ai"),
        ("sweep.misses.robot = [0, 1]", "Unknown role in misses 'robot'"),
        ("options.misses.ai = [0, 1]", "misses.ai takes the value of one seat"),
        ("options.misses.ai = 2", "misses.*less than or equal to 1"),
        ("options.horizon.ai = 2", "horizon cannot be given by role.*misses, barred"),
        ("options.misses.ai = 0\nsweep.misses.ai = [1]", "misses.ai is in both options and sweep"),
        ("sweep = { misses = [0], 'misses.ai' = [1] }", "both as a whole and by role"),
        ("person.laps = 0", "Unknown setting of proxy 'laps'"),
        ("person.lapses = 0\narms = [{ role = 'ai', team = ['idle', 'idle'] }]", "which no team names"),
        ("arms = [{ role = 'ceiling', team = ['person', 'idle'] }]", "stands for a person"),
        ("arms = [{ role = 'ceiling', records = ['out'] }]", "needs team and not records"),
    ],
)
def test_mistakes_are_refused_with_their_fix(lookout, entry, message):
    with pytest.raises(InputError, match=message):
        plan_study(lookout((GAME, entry)))


def test_one_roles_value_is_swept_and_set(lookout):
    path = lookout((GAME, "options.misses = { person = 0.1 }\nsweep = { misses.ai = [0, 0.5, 1] }"))
    settings = plan_study(path).settings
    assert [values(one)["both"][0] for one in settings] == [(0.1, 0), (0.1, 0.5), (0.1, 1)]
    assert (settings[1].name, settings[1].sweep) == ("Lookout, misses.ai 0.5", ("Lookout", "misses.ai", 0.5))
    for options, expected in [
        ({"misses.ai": 0.7}, [(0.1, 0.7)]),
        ({"misses": {"ai": 0.7}}, [(0.1, 0.7)]),
        ({"misses": 0.7}, [(0.7,)]),
        ({"misses.person": 0.2}, [(0.2, 0), (0.2, 0.5), (0.2, 1)]),
    ]:
        assert [values(one)["both"][0] for one in plan_study(path, options=options).settings] == expected
    with pytest.raises(InputError, match=r"--set misses\.person"):
        plan_study(path, options={"misses": [0, 1]})
    with pytest.raises(InputError, match="sweeps misses as a whole"):
        plan_study(lookout((GAME, "sweep.misses = [0, 1]")), options={"misses.ai": 0})


def test_a_setting_of_the_simulated_person_is_swept(lookout):
    path = lookout((GAME, GAME + "\nsweep = { person.lapses = [0, 0.5, 1] }"), more=SESSION)
    (curve,) = run_study(path).curves
    means = [[one.result.arms[role].mean for role in ("human", "team")] for one in curve.teams["both"].values()]
    assert means == [[20, 20], approx([10, 15], abs=1), [0, 10]]
    with pytest.raises(InputError, match="participants lack"):
        plan_study(path, live=True)


def test_a_match_gives_simulated_people_the_persons_values(hcai, lookout):
    game = {"misses": {"person": 1, "ai": 0}, "barred": {"ai": "work"}}
    means = crossplay("lookout", ["proxy:lapses=0", "heuristic"], 2, **game)
    assert means.to_numpy().tolist() == [[0, 10], [10, 0]]
    assert match("lookout", ["heuristic", "idle"], 2, misses=[1, 0]).score.mean() == 10
    assert "mean score 0," in hcai("match", "lookout", "--team", "heuristic,heuristic", "--set", "misses.ai=1")


def test_br_prox_moves_the_values_with_the_ai_and_its_best_responses(lookout, monkeypatch, tmp_path):
    trained = {}

    def train(task, game, partners, folder, *_):
        trained[folder.name] = game.barred
        return {"heuristic": [20 if game.of_seat("barred", seat) else 1 for seat in range(2)]}

    monkeypatch.setattr("hcai_bench.study.br_prox.train_best_scores", train)
    arguments = {"partners": ["heuristic"], "best_responses": tmp_path, "episodes": 2}
    result = br_prox("lookout", "idle", barred={"ai": "work"}, **arguments)
    assert result.cases.ratio.tolist() == [0.5, 0.5]
    assert trained == {"seat-0": (("work",), ()), "seat-1": ((), ("work",))}
    with pytest.raises(InputError, match="Give it by role"):
        br_prox("lookout", "idle", misses=[0, 1], **arguments)


@pytest.fixture
def sessions(hcai, lookout):
    """Four people, who have played alone and in a team."""

    def sit(*edits):
        path = lookout(ALONE, SHORT, *edits, more=SESSION)
        for seed, name in enumerate("abcd"):
            with Bot(seed=seed):
                hcai("session", path, "--out", "out", "--participant", name)
        return path

    return sit


def test_participants_keep_their_values_in_either_seat_and_are_scored_as_one_team(hcai, lookout, sessions):
    path = sessions()
    starts = [episode.start for name in "abcd" for episode in record_of(name).episodes]
    met = {(tuple(one.kind for one in start.holders), start.batch().options.misses) for start in starts}
    assert met == {(("live",), (0,)), (("live", "ai"), (0, 0.8)), (("ai", "live"), (0.8, 0))}
    for study in (None, str(path)):
        found = values(plan_scoring(["out"], study).settings[0])
        assert (found["AIs"], found["told"], len(found)) == ([(0.8,)], [(0,)], 4)
    scored = json.loads(hcai("score", "out", "--json"))
    (result,) = scored["results"]
    assert result["arms"]["team"]["units"] == 4 and result["ceiling"]["mean"] == 6 and scored["built_in"]
    planning = "--rho", 1.5, "--workers", 1, "--json"
    assert json.loads(hcai("bench", path, "--power", 0.8, "--pilot", "out", *planning))["units_per_arm"]

    recorded = (ALONE[0], "records = ['out']\noptions.seats = 1"), (TEAM + "\nboth_seats = true", "records = ['out']")
    (setting,) = plan_study(lookout(SHORT, *recorded, (AIS, "team = ['idle', 'idle']"))).settings
    assert len(setting.arms_with("team")[0].episodes) == 8 and values(setting)["heuristic + heuristic"] == [(0.8,)]
    with pytest.raises(InputError, match="The nearest differs in misses"):
        plan_study(lookout(SHORT, *recorded, ("ai = 0.8", "ai = 0")))
    with pytest.raises(InputError, match="differ in misses"):
        plan_scoring(["out"], str(lookout(ALONE, SHORT, ("ai = 0.8", "ai = 0"), more=SESSION)))


def test_a_records_copy_of_the_study_keeps_a_dial_that_an_arm_turns_off(sessions):
    sessions(("horizon = 3", "horizon = 3, toll = 1"), (AIS, AIS + "\noptions.toll = 0"))
    found = values(plan_scoring(["out"], None).settings[0], "toll")
    assert (found["AIs"], found["told"]) == ([0], [1])


@pytest.fixture
def play(hcai, lookout):
    def play(name, *arguments):
        with Bot(seed=ord(name[0])):
            hcai("play", "lookout", "--name", name, "--out", "free", "--set", "horizon=3", *arguments)

    return play


def test_free_play_is_one_game_in_either_seat_and_another_with_another_ai(play):
    for seat, name in enumerate("ab"):
        play(name, "--partner", "none", "--set", "misses.ai=0.8")
        play(name, "--seat", seat, "--set", "misses.ai=0.8")
        play(name, "--seat", seat, "--set", f"misses={[0.5, 0] if seat else [0, 0.5]}")
    assert read_record(Path("free/play-lookout-5.jsonl"))[0].start.options["misses"] == [0.8, 0]
    found = [values(setting) for setting in plan_scoring(["free"], None).settings]
    assert found == [{"people": [(0,)], "heuristic": [(ai,)], "people + heuristic": [(0, ai)]} for ai in (0.8, 0.5)]
    play("c,d", "--partner", "person", "--set", "misses=[0,0.8]")
    with pytest.raises(InputError, match="Two people in one game differ in misses"):
        plan_scoring(["free"], None)


def test_a_list_may_not_pick_records_in_which_the_players_swapped_values(play, lookout):
    for seat, name in enumerate("ab"):
        play(name, "--seat", seat, "--set", "misses=[0,0.8]")
    with pytest.raises(InputError, match="a list for misses mixes two games"):
        plan_study(lookout(SHORT, (TEAM, "records = ['free']\noptions.misses = [0, 0.8]")))
