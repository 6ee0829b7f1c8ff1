import inspect

import numpy as np
import pytest

from hcai_envs import InputError, Partner, Team, make_batch
from hcai_envs.population import Population
from hcai_envs.registry import make_partner

HOOKS = [name for name, _ in inspect.getmembers(Partner, inspect.isfunction) if not name.startswith("_")]
HOOKS.remove("skip_episodes")  # a population does not say what it carries, so none of its episodes is skipped
GAMES = 16


class Diarist(Partner):
    """Notes what each hook is given."""

    def __init__(self, view="default", action=0):
        self.view, self.action, self.diary = view, action, []

    def note(self, hook, rows, *arrays):
        views = [one for array in arrays for one in (array if isinstance(array, tuple) else [array])]
        for row in np.flatnonzero(rows):
            self.diary.append((hook, row, [None if view is None else view[row].tolist() for view in views]))

    def begin_participant(self, rows):
        self.note("begin_participant", rows)

    def begin_episode(self, rows):
        self.note("begin_episode", rows)

    def act(self, turn):
        self.note("act", turn.rows, turn.obs, turn.mask)
        return [self.action] * self.seat.games

    def learn(self, feedback):
        self.note("learn", feedback.rows, feedback.obs, feedback.reward, feedback.shaped, feedback.finished)

    def end_episode(self, rows):
        self.note("end_episode", rows)


def play(partner):
    team = Team(make_batch("cyber", GAMES, seed=0, horizon=3, approval=False), [partner, "idle"])
    team.play_episode()
    return team


@pytest.mark.parametrize("hook", HOOKS)
def test_every_hook_of_a_partner_reaches_the_members(hook):
    calls = []

    def spy(self, *arguments):
        calls.append(hook)
        return getattr(Diarist, hook)(self, *arguments)

    team = play(Population("cyber", [type("Spy", (Diarist,), {hook: spy})()]))
    team.people()
    team.partners[0].overruled(np.ones(GAMES, bool), np.zeros(GAMES, int))
    assert calls, f"Population must forward {hook}"


def test_every_attribute_of_a_partner_is_set():
    population = play(Population("cyber", ["idle"])).partners[0]
    assert set(inspect.get_annotations(Partner)) - {"carries"} <= set(vars(population))


def test_a_member_hears_in_its_games_what_it_would_hear_alone():
    views = "default", ("history", "default"), ("history",), None
    members = [Diarist(view, action) for action, view in enumerate(views)]
    play(Population("cyber", members))
    drawn = [{row for hook, row, _ in member.diary if hook == "begin_episode"} for member in members]
    assert all(drawn) and sorted(row for rows in drawn for row in rows) == list(range(GAMES))
    for member, rows in zip(members, drawn, strict=True):
        alone = play(Diarist(member.view, member.action)).partners[0]
        assert member.diary == [line for line in alone.diary if line[1] in rows or line[0] == "begin_participant"]


def test_simulated_members_keep_their_label_and_caveat():
    mixed = Population("cyber", ["proxy", "idle"])
    assert mixed.simulates_person and not Population("cyber", ["idle"]).simulates_person
    assert play(mixed).caveats == [make_partner("cyber", "proxy").check] != [""]


def test_it_names_all_the_people_behind_its_members_even_those_known_only_on_joining():
    class Late(Diarist):
        def join(self, seat):
            super().join(seat)
            self.fitted_to, self.trained_on, self.train_with_instead = ("b", "c"), ("y",), "other"

    early = type("Early", (Diarist,), {"fitted_to": ("b", "a"), "trained_on": ("x",)})()
    joined = play(Population("cyber", [early, "idle", Late()])).partners[0]
    assert (joined.fitted_to, joined.trained_on, joined.train_with_instead) == (("a", "b", "c"), ("x", "y"), "other")


def test_a_member_that_refuses_the_game_is_named():
    with pytest.raises(InputError, match="Member 'Cook': It plays kitchen"):
        play(Population("cyber", ["idle", type("Cook", (Diarist,), {"task": "kitchen"})]))


def test_a_member_must_act_for_every_game():
    with pytest.raises(InputError, match="Actions must have shape"):
        play(Population("cyber", [lambda observations: 0]))


def test_people_keep_their_numbers_and_no_two_members_share_one():
    def people(partner):
        team = Team(make_batch("stopping", 2000, seed=0, seats=1), [partner])
        team.reset()
        return team.people()

    assert people(Population("stopping", ["proxy"]))[0].tolist() == people("proxy")[0].tolist()
    assert len(set(people(Population("stopping", ["proxy", "proxy"]))[0])) == 2 * 56
    assert people(Population("stopping", ["random", "optimal"])) == {}


@pytest.mark.parametrize("shares", [[1], [0, 0], [2, -1], [1, float("nan")]])
def test_shares_that_do_not_fit_are_refused(shares):
    with pytest.raises(InputError, match="share"):
        Population("cyber", ["idle", "random"], shares)
