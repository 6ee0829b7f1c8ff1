"""Every shipped task has a page in the manual, with the same headings, and tables that match the code."""

import re

import pytest

from hcai_envs import make_batch
from hcai_envs.registry import find_task, partner_entries, task_entries
from support.paths import ROOT

TASKS = [name for name, entry in task_entries().items() if entry.module.startswith("hcai_envs.")]
HEADINGS = [
    "The game",
    "Try it",
    "Seats and actions",
    "Observations",
    "Score",
    "Options",
    "Measures",
    "Partners",
    "Source and differences",
]

pytestmark = pytest.mark.parametrize("task", TASKS)


def page_of(task):
    return (ROOT / "docs" / "tasks" / f"{task}.md").read_text(encoding="utf-8")


def listed(task, column):
    """The names in the first column of the page's tables whose header begins with `column`."""
    tables = re.findall(rf"^\| {column} \|.*\n((?:\|.*\n)+)", page_of(task), re.MULTILINE)
    return set(re.findall(r"^\| `(\w+)` \|", "".join(tables), re.MULTILINE))


def test_headings(task):
    assert re.findall(r"^## (.*)", page_of(task), re.MULTILINE) == HEADINGS


def test_options(task):
    assert listed(task, "Option") == set(find_task(task).options_type.model_fields)


def test_partners(task):
    shipped = {name for name, entry in partner_entries(task).items() if entry.module.startswith("hcai_agents.")}
    assert listed(task, "Partner") == shipped


def test_objectives(task):
    assert listed(task, "Objective") == set(find_task(task).objective_meanings)


def test_measures(task):
    assert listed(task, "Measure") == set(make_batch(task, 1, seed=0).measures())
