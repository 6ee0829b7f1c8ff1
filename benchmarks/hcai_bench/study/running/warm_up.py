"""Compiling on a worker that would otherwise wait for a study's plan."""

from contextlib import suppress

from hcai_bench.study.file import LARGEST_FILE, find_study, parse_study
from hcai_bench.study.roles import RoleOptions, changed
from hcai_bench.study.running.versions import OUR_PACKAGES
from hcai_envs import InputError, Team
from hcai_envs.files import read_text
from hcai_envs.registry import find_task, partner_entries, task_entries

TURNS = 4


def warm_up(name_or_path: str) -> None:
    """Play a few turns of each of our own teams, from the study's end. The planner compiles the first task.

    Mistakes are the planner's to report.
    """
    with suppress(InputError):
        study = parse_study(read_text(find_study(name_or_path), LARGEST_FILE))
        teams = {
            (entry.task, arm.lineups[0]): changed(entry.options, arm.options)
            for entry in reversed(study.tasks)
            for arm in entry.arms or study.arms
            if arm.team and entry.task != study.tasks[0].task
        }
        for (task, partners), options in teams.items():
            entries = [task_entries().get(task), *map(partner_entries(task).get, partners)]
            if all(entry and entry.module.partition(".")[0] in OUR_PACKAGES for entry in entries):
                with suppress(InputError):
                    kind = find_task(task)
                    team = Team(kind.create(RoleOptions(kind.options_type, options).person, 2, 0), partners)
                    team.reset()
                    for _ in range(TURNS):
                        team.play_turn()
