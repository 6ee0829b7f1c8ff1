"""Lists of partners and of layouts. The oracle is an environment with only the entry that the info names."""

import copy
import pickle
import warnings
from collections import Counter
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from numpy.testing import assert_equal
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test
from scipy.stats import chisquare
from stable_baselines3.common import env_checker

import hcai_envs
from hcai_envs import InputError, Partner, make_batch
from hcai_envs.adapters.rotation import MADE_AT_ONCE, MOST_KEPT
from hcai_envs.adapters.sb3 import VecEnv
from hcai_envs.kitchen import generate_layouts
from hcai_envs.kitchen.task import Kitchen
from hcai_envs.population import Population
from hcai_envs.window import RenderWindow
from support.games import gym_id
from support.toy_task import PileOptions

NORTH, SOUTH, EAST, WEST, STAY, INTERACT = range(6)
ROOM = {"grid": ["XXPXX", "O  2O", "X1  X", "XDXSX"]}
THREE_COOKS = {"grid": ["XXPXXX", "O 3 2O", "X1   X", "XDXSXX"]}
LAYOUTS = ["cramped_room", "asymmetric_advantages", {"grid": ["XPXXXX", "O 1 2S", "XXDXXX"]}]

single = partial(gymnasium.make, "hcai/Kitchen-v0")
vector = partial(gymnasium.make_vec, "hcai/Kitchen-v0")
sb3 = partial(VecEnv, "kitchen")
parallel = partial(hcai_envs.parallel_env, "kitchen")
aec = partial(hcai_envs.env, "kitchen")
WITH_PARTNERS = {"single": single, "vector": partial(vector, 4), "sb3": partial(sb3, 4)}
EVERY_KIND = WITH_PARTNERS | {"parallel": parallel, "aec": aec}


class Walker(Partner):
    """Always goes one way, so the way that it faces gives it away."""

    def __init__(self, way):
        self.way = way

    def act(self, turn):
        return np.full(self.seat.games, self.way)


def walkers(*ways):
    return [Walker(way) for way in ways]


def rooms(count):
    return [ROOM | {"cook_time": time} for time in range(1, count + 1)]


def episodes(env, count, **reset):
    """All that a Gymnasium environment returns."""
    steps = []
    for episode in range(count):
        steps += [env.reset(**({} if episode else reset)), *(env.step(action) for action in (0, 2, 5))]
    return steps


# Partners


@pytest.mark.parametrize("seat", [0, 1])
def test_the_partner_that_the_info_names_plays_the_whole_episode(seat):
    ways = np.array([SOUTH, EAST, WEST])
    env = vector(200, partner=walkers(*ways), seat=seat, horizon=3, autoreset_mode="Disabled")
    drawn = []
    for seed in (0, None):
        drawn.append(env.reset(seed=seed)[1]["partner"])
        for _ in range(3):
            assert_equal(env.step(np.zeros(200, int))[-1]["partner"], drawn[-1])
            assert_equal(env.batch.state.facing[:, 1 - seat], ways[drawn[-1]])
    assert chisquare(np.bincount(3 * drawn[0] + drawn[1], minlength=9)).pvalue > 0.001  # even, and drawn afresh


@pytest.mark.parametrize(
    ("partner", "teams"),
    [
        (walkers(SOUTH, EAST), {(SOUTH, EAST)}),
        ([walkers(SOUTH, EAST)], {(SOUTH, SOUTH), (SOUTH, EAST), (EAST, SOUTH), (EAST, EAST)}),
        ([Walker(WEST), walkers(SOUTH, EAST)], {(WEST, SOUTH), (WEST, EAST)}),
    ],
)
def test_beside_two_seats_a_plain_list_fills_them_and_a_nested_one_is_drawn_from(partner, teams):
    env = vector(40, layout=THREE_COOKS, partner=partner, seat=1)
    env.reset(seed=0)
    info = env.step(np.zeros(40, int))[-1]
    facing = env.batch.state.facing[:, [0, 2]]
    assert set(map(tuple, facing.tolist())) == teams
    assert_equal(info.get("partner"), facing == EAST if len(teams) > 1 else None)


@pytest.mark.parametrize("step_infos", [True, False])
def test_sb3s_last_info_is_of_the_episode_that_ended(step_infos):
    ways = np.array([SOUTH, EAST, WEST])
    env = sb3(9, walkers(*ways), seat=[0, 1], layout=LAYOUTS, horizon=2, step_infos=step_infos, seed=0)
    env.reset()
    for _ in range(3):
        env.step(np.zeros(18, int))
        games = [(group.locate(game), 1 - group.seats[0]) for group in env.groups for game in range(9)]
        facing = [batch.state.facing[row, seat] for (batch, row), seat in games]
        infos = env.step(np.zeros(18, int))[-1]
        assert [ways[info["partner"]] for info in infos] == facing
        assert [info["layout"] for info in infos] == [0, 1, 2] * 6


def test_a_list_of_one_partner_is_that_partner_and_a_game_of_one_needs_none():
    assert_equal(*(episodes(single(partner=partner), 2, seed=0) for partner in (["random"], "random")))
    for partner in ([], ["random", "idle"]):
        assert "partner" not in single(partner=partner, seats=1).reset()[1]


class Tested(Walker):
    __test__ = False
    train_with_instead = "trainee"


@pytest.mark.parametrize("make", WITH_PARTNERS.values(), ids=WITH_PARTNERS)
@pytest.mark.parametrize(
    "partner", [Tested(0), ["idle", Tested(0), Tested(1)], Population("kitchen", ["idle", Tested(0)], [3, 1])]
)
def test_the_test_people_bring_one_warning(make, partner):
    with warnings.catch_warnings(record=True, action="always") as caught:
        make(partner=["idle", "random"], layout=LAYOUTS)
        assert not caught
        env = make(partner=partner, layout=LAYOUTS)
        for _ in range(5):
            env.reset()
    (message,) = (str(warning.message) for warning in caught)
    assert "'Tested'" in message and "use 'trainee'" in message and "fine for evaluation" in message


def test_the_kitchens_proxy_warns_and_its_training_proxy_does_not():
    with pytest.warns(UserWarning, match="'proxy'.*use 'training_proxy'") as caught:
        sb3(2, "proxy")
    assert len(caught) == 1
    with warnings.catch_warnings(action="error"):
        sb3(2, ["heuristic", "random", "training_proxy"])


# Layouts, in one game


def test_an_episode_is_played_in_the_layout_that_the_info_names(tmp_path):
    (file := tmp_path / "mine.layout").write_text(repr(ROOM | {"grid": "\n".join(ROOM["grid"][::-1])}))
    layouts = [*LAYOUTS, str(file)]
    make = partial(single, partner=Walker(WEST), render_mode="ansi")
    env, alone, met = make(layout=layouts), [make(layout=layout) for layout in layouts], Counter()
    for episode in range(60):
        observation, info = env.reset(seed=None if episode else 0)
        met[place := info["layout"]] += 1
        assert_equal(observation, alone[place].reset()[0])
        *step, info = env.step(EAST)
        assert_equal([*step, info.pop("layout"), info], [*(same := alone[place].step(EAST))[:4], place, same[4]])
        assert env.render() == alone[place].render()
    assert len(met) == 4 and chisquare(list(met.values())).pvalue > 0.001


def test_both_pettingzoo_apis_play_the_layout_that_the_info_names():
    both, turns, met = parallel(layout=LAYOUTS), aec(layout=LAYOUTS), set()
    for seed in (0, *[None] * 11):
        place = both.reset(seed=seed)[1]["player_1"]["layout"]
        turns.reset(seed=seed)
        met.add(place)
        batch = make_batch("kitchen", 1, layout=LAYOUTS[place])
        batch.reset()
        expected = batch.step([[EAST, WEST]]).obs[0]
        turns.step(EAST)
        turns.step(WEST)
        assert_equal(list(both.step({"player_0": EAST, "player_1": WEST})[0].values()), expected)
        assert_equal([turns.observe(agent) for agent in turns.agents], expected)
        assert turns.last()[-1]["layout"] == place and turns.batch.options == batch.options
    assert len(met) == 3


@pytest.mark.parametrize("count", [3, MOST_KEPT + 30])
def test_a_seed_repeats_the_games_whatever_was_played_before(count):
    make = partial(single, layout=rooms(count), partner=["random", "idle"], random_starts=0.5)
    used = make()
    other = episodes(used, 2 * count, seed=2)
    expected = episodes(make(), 2 * count, seed=1)
    assert_equal(episodes(used, 2 * count, seed=1), expected)
    assert_equal(episodes(make(seed=1), 6), expected[:24])
    assert [step[-1]["layout"] for step in other] != [step[-1]["layout"] for step in expected]


def test_a_long_list_makes_few_batches_and_each_episode_draws_its_own_partner(monkeypatch):
    made, construct = [], Kitchen.__init__
    monkeypatch.setattr(Kitchen, "__init__", lambda *arguments: made.append(construct(*arguments)))
    env = single(layout=rooms(1000), partner=["idle", "random"])
    assert len(made) <= MADE_AT_ONCE + 1
    assert {step[-1]["partner"] for step in episodes(env, 12, seed=0)} == {0, 1}


@pytest.mark.parametrize("make", [single, parallel])
@pytest.mark.parametrize(("seed", "distinct"), [(None, 3), (0, 1)])
def test_copies_draw_the_same_layouts_only_if_seeded(make, seed, distinct):
    env = make(layout=rooms(20))
    env.reset(seed=seed)

    def times(twin):
        return tuple((twin.reset(), twin.unwrapped.batch.options.layout.cook_time)[1] for _ in range(8))

    assert len(set(map(times, [copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env]))) == distinct


def test_the_space_holds_the_slowest_soup_of_any_layout():
    for make in (single, partial(sb3, 40)):
        assert make(layout=rooms(40), observation="lossless").observation_space.high.max() == 40


@pytest.mark.parametrize("make", EVERY_KIND.values(), ids=EVERY_KIND)
def test_one_window_shows_every_layout_and_closes(make, monkeypatch):
    monkeypatch.setattr(RenderWindow, "wait", lambda *_: None)
    windows, show = set(), RenderWindow.show
    monkeypatch.setattr(RenderWindow, "show", lambda window, picture: (windows.add(window), show(window, picture)))
    env = make(layout=LAYOUTS, render_mode="human", seed=0)
    for _ in range(4):
        env.reset()
    env.close()
    assert [window.closed for window in windows] == [True]


def test_generated_layouts_keep_their_own_cooking_rules():
    kitchens = generate_layouts(8, 0)
    env = sb3(8, "self", layout=[one["layout"] for one in kitchens])
    assert env.get_attr("cooking")[::2] == [one["cooking"] for one in kitchens]
    assert set(env.get_attr("cooking")) == {"auto", "manual"}


def test_the_checkers_pass():
    options = {"layout": LAYOUTS, "horizon": 5}
    with warnings.catch_warnings(action="ignore"):
        check_env(single(partner=["heuristic", "random"], **options).unwrapped, skip_render_check=True)
        env_checker.check_env(single(partner=["heuristic", "random"], **options))
        api_test(aec(**options), 20)
        seed_test(partial(aec, **options), 20)
        parallel_api_test(parallel(**options), 20)
        parallel_seed_test(partial(parallel, **options), 20)


# Layouts, in many games


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("limit", [None, 2])
@pytest.mark.parametrize(
    ("task", "name", "values", "options"),
    [
        ("kitchen", "layout", LAYOUTS, {"horizon": 4, "random_starts": 1}),
        ("pile", "horizon", [2, 5, 3], {}),  # it has turns and masks, and its games end at different steps
    ],
)
def test_each_game_of_a_vector_env_equals_a_single_env(task, name, values, options, mode, limit, monkeypatch):
    monkeypatch.setattr(PileOptions, "listable", ("horizon",))
    options = options | {"partner": ["random", "idle"], "max_episode_steps": limit}
    ours = gymnasium.make_vec(gym_id(task), 7, autoreset_mode=mode, **options, **{name: values})
    games = [partial(gymnasium.make, gym_id(task), **options, **{name: values[game % 3]}) for game in range(7)]
    sync = gymnasium.vector.SyncVectorEnv(games, autoreset_mode=mode)
    assert_equal(ours.reset(seed=list(range(7)))[0], sync.reset(seed=list(range(7)))[0])
    for actions in np.random.default_rng(0).integers(ours.single_action_space.n, size=(15, 7)):
        (*step, info), (*expected, expected_info) = ours.step(actions), sync.step(actions)
        assert_equal(step, expected)
        assert info[name].tolist() == [0, 1, 2, 0, 1, 2, 0]
        for key in expected_info.keys() - {"final_obs", "final_info"}:
            assert_equal(info[key], expected_info[key])
        assert_equal(ours.action_masks(), sync.call("action_masks"))


def test_games_differ_and_do_not_depend_on_how_many_there_are():
    def starts(games):
        return vector(games, layout=[LAYOUTS[1]] * 3, random_starts=1).reset(seed=3)[0]

    assert_equal(starts(4), starts(11)[:4])
    assert len(np.unique(starts(11), axis=0)) == 11


@pytest.mark.parametrize(("partner", "seat"), [("self", 0), ("idle", [1, 0])])
def test_each_slot_of_sb3s_env_equals_one_with_its_layout(partner, seat):
    make = partial(sb3, 5, partner, seat, horizon=60, render_mode="ansi")
    ours, alone = make(layout=LAYOUTS), [make(layout=layout) for layout in LAYOUTS]
    places = np.concatenate([group.slot_games for group in ours.groups]) % 3
    assert_equal(ours.reset(), np.array([env.reset() for env in alone])[places, range(10)])
    hints = 0
    first_seats = np.concatenate([group.slot_seats for group in ours.groups]) == 0
    fill_a_pot = [np.where(first_seats, action, STAY) for action in (NORTH, WEST, INTERACT, EAST, NORTH, INTERACT)]
    for actions in (*fill_a_pot, *np.random.default_rng(0).integers(6, size=(20, 10))):
        steps = [(*env.step(actions)[:3], env.shaped, env.env_method("render")) for env in (ours, *alone)]
        for got, *by_layout in zip(*steps, strict=True):
            assert_equal(got, [by_layout[place][slot] for slot, place in enumerate(places)])
        hints += ours.shaped.sum()
    assert hints > 0
    assert ours.get_attr("layout") == [alone[place].batch.options.layout for place in places]


def test_a_mask_resets_only_its_games_and_a_wrong_action_moves_none():
    env = vector(5, layout=LAYOUTS, autoreset_mode="Disabled")
    env.reset()
    env.step([0] * 5)
    with pytest.raises(InputError, match="Action 6"):
        env.step([0, 0, 6, 0, 0])
    env.reset(options={"reset_mask": np.array([False, True, False, True, False])})
    assert env.learner.ledger("round").tolist() == [1, 0, 1, 0, 1]


def test_the_pictures_of_many_games_have_one_size():
    envs = vector(3, layout=LAYOUTS, render_mode="rgb_array"), sb3(3, layout=LAYOUTS)
    for env in envs:
        env.reset()
    frames = np.stack(envs[0].render())
    assert_equal(frames, envs[1].get_images())
    for frame, layout in zip(frames, LAYOUTS, strict=True):
        batch = make_batch("kitchen", 1, layout=layout)
        batch.reset()
        height, width, _ = (own := batch.picture()).shape
        top, left = (frame.shape[0] - height) // 2, (frame.shape[1] - width) // 2
        assert_equal(frame[top : top + height, left : left + width], own)


@pytest.mark.parametrize("make", [partial(vector, 4), partial(sb3, 4)])
def test_a_pickled_env_of_many_games_goes_on_alike(make):
    env = make(layout=LAYOUTS, partner=["random", "heuristic"], horizon=3, seed=0)
    env.reset()
    twin = pickle.loads(pickle.dumps(env))
    assert_equal(*([one.step(np.zeros(4, int))[:3] for _ in range(8)] for one in (env, twin)))


# Mistakes


@pytest.mark.parametrize("make", EVERY_KIND.values(), ids=EVERY_KIND)
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layout": []}, "needs 1 to 100,000 entries"),
        ({"layout": [ROOM, "cramped"]}, r"layout\[1\].*Did you mean 'cramped_room'"),
        ({"layout": [{"layout": ROOM, "cooking": "auto"}]}, "Give only its 'layout' entry"),
        ({"layout": [ROOM, [ROOM]]}, r"layout\[1\]: Give one layout"),
        ({"layout": [ROOM, ROOM, THREE_COOKS]}, r"layout\[2\] has 3 seat.*pass seats=2"),
        ({"layout": LAYOUTS, "observation": "lossless"}, r'\(9, 5, 26\).*layout\[1\].*pass observation="features"'),
        ({"layout": [ROOM, ROOM | {"cook_time": 300}], "observation": "lossless"}, "uint16"),
    ],
)
def test_a_wrong_list_of_layouts_is_refused_at_once(make, options, message):
    with pytest.raises(InputError, match=message):
        make(**options)


class Fussy(Partner):
    def join(self, seat):
        if seat.options.layout.name == "asymmetric_advantages":
            raise InputError("Too wide.")

    def act(self, turn):
        raise AssertionError


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: vector(2, layout=LAYOUTS), "Ask for 3 games or more"),
        (lambda: sb3(2, "self", layout=LAYOUTS), "Ask for 3 games or more"),
        (lambda: vector(4, layout=LAYOUTS).reset(seed=[1, 2, 3]), "each of the 4 games"),
        (lambda: vector(4, layout=LAYOUTS).reset(options={"reset_mask": [True]}), "4 booleans"),
        (lambda: vector(4, layout=LAYOUTS).step([0] * 4), r"reset\(\)"),
        (lambda: make_batch("kitchen", 3, layout=LAYOUTS), "Give one layout here, not a list"),
        (lambda: single(layout=LAYOUTS, partner=["idle", Fussy]), r"layout\[1\].*'Fussy': Too wide"),
        (lambda: single(partner=[]), "Give a partner"),
        (lambda: single(partner=["idle", None]), "Give a partner"),
        (lambda: single(partner=["idle", ["random"]]), "not lists"),
        (lambda: single(partner=["idle", "randon"]), "Did you mean 'random'"),
        (lambda: single(partner=["idle", "randon"], seats=1), "Did you mean 'random'"),
        (lambda: sb3(partner=["self", "random"]), "not in a list"),
        (lambda: single(layout=THREE_COOKS, partner=["idle"] * 3), r"nest it, as in partner=\[\["),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
