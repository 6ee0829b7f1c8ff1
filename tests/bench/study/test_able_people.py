from dataclasses import replace

import pytest

from hcai_agents.policy.network import Policy
from hcai_bench.study.planning.from_file import plan_study
from hcai_envs import InputError
from hcai_envs.registry import shipped_folder

STUDY = """
[[tasks]]
task = "{task}"
options = {options}
crossplay = ["{person}"]
"""
LAYOUT = '{ grid = ["XXXDXXSXX", "P1      X", "X   X  2X", "XXXXXXOXX"] }'
CHANCE = """
from hcai_agents.simple import Random


class Guesser(Random):
    simulates_person, fitted_to = True, ("somebody",)
"""


@pytest.fixture
def plan(tmp_path):
    def planned(person, options, task="kitchen"):
        (tmp_path / "study.toml").write_text(STUDY.format(task=task, options=options, person=person))
        return plan_study(tmp_path / "study.toml", allow_code=True)

    return planned


def test_a_clone_stored_for_a_kitchen_that_its_people_never_saw_is_refused(hcai, plan, tmp_path):
    (setting,) = plan("proxy", f"{{ layout = {LAYOUT} }}").settings
    clone = Policy.load(shipped_folder("kitchen") / "clone-cramped_room")
    about = clone.about.model_copy(update={"options": setting.options.model_dump(mode="json")})
    replace(clone, about=about).save(tmp_path / "lost")
    with pytest.raises(InputError, match=r"lost cannot play this game.*Use proxy"):
        plan("lost", f"{{ layout = {LAYOUT} }}")
    with pytest.raises(SystemExit, match="lost cannot play this game"):  # the workers find it
        hcai("bench", "study.toml", "--workers", 2, "--out", "out")
    assert not list(tmp_path.glob("out/chunks/*"))
    clone.save(tmp_path / "at_home")
    assert plan("at_home", "{ horizon = 50 }").settings


def test_the_shipped_clone_is_checked_too(plan, monkeypatch):
    clone = Policy.load(shipped_folder("kitchen") / "clone-cramped_room")
    lost = replace(clone, weights=tuple(0 * weight for weight in clone.weights))
    monkeypatch.setattr("hcai_agents.policy.partner.load_shipped", lambda folder: lost)
    with pytest.raises(InputError, match=r"clone cannot play this game.*Use proxy"):
        plan("clone", "{}")


@pytest.mark.parametrize("folder", sorted(shipped_folder("kitchen").glob("clone-*")), ids=lambda folder: folder.name)
def test_each_shipped_clone_can_play_its_kitchen(plan, folder):
    assert plan("clone", f'{{ layout = "{folder.name.removeprefix("clone-")}" }}').settings


def test_a_game_that_nobody_can_do_is_not_refused(plan):
    assert plan("proxy", '{ layout = { grid = ["XXXXPX", "O1XX2S", "XDXXXX"] } }').settings


@pytest.mark.parametrize("task", ["stopping", "cyber"])
def test_a_weak_model_is_not_refused_where_chance_scores(plan, tmp_path, task):
    (tmp_path / "chance.py").write_text(CHANCE)
    assert plan(f"{tmp_path / 'chance.py'}:Guesser", "{}", task).settings
    with pytest.raises(InputError, match="Guesser cannot play"):
        plan(f"{tmp_path / 'chance.py'}:Guesser", "{}")
