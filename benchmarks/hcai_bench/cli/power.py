"""`hcai bench --power`: reading a pilot, and printing the size of a study."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from hcai_bench.advice.scoring import plan_trials
from hcai_bench.advice.trials.form import TrialForm
from hcai_bench.cli.common import console, table
from hcai_bench.data import score_plan
from hcai_bench.data.score_rows import TableForm
from hcai_bench.data.tables.reading import columns_lacking
from hcai_bench.stats.rho import ARM_NAMES, estimate
from hcai_bench.study.participants.notes import opening_of
from hcai_bench.study.participants.reader import RecordReader, is_record
from hcai_bench.study.planning.from_records import plan_scoring
from hcai_bench.study.planning.plan import Plan
from hcai_bench.study.sizing.design import Design
from hcai_bench.study.sizing.sizes import StudySize, TeamSize
from hcai_envs import InputError

_AIMS = {"gain": "complementarity", "loss": "no gain", None: ""}


def plan_pilot(names: Sequence[str], study: str, design: Design, allow_code: bool) -> Plan:
    """As `hcai score` reads them with no options, but on the study's scale and with its exclusions."""
    if all(map(is_record, names)):
        are_sessions = any(opening_of(record.notes) for record in RecordReader(Path()).records(names).values())
        return plan_scoring(names, study if are_sessions and design.is_stated else None, allow_code)
    if any(map(is_record, names)):
        raise InputError("Give either tables or records.")
    paths, form = [Path(name) for name in names], TableForm([("human", "human"), ("ai", "ai"), ("team", "team")])
    if paths[0].is_file():
        for_scores, for_trials = columns_lacking(paths[0], [form.wanted(), TrialForm().wanted()])
        if for_scores and not for_trials:
            return plan_trials(names, TrialForm())
        if for_scores:
            raise InputError(
                f"{paths[0]} needs the columns arm, unit and score, with the arms human, ai and team; or else person, "
                "truth, first, advice and final. Rename its columns."
            )
    return score_plan.plan_tables(paths, form, score_plan.Design(design.teams[0][0].scale))


def print_size(title: str, size: StudySize) -> None:
    screen = console()
    screen.print(title, style="bold")
    screen.print(_basis(size), size.design.describe(), "", sep="\n")
    columns = _columns(size)
    rows = table(*columns)
    for cells in zip(*columns.values(), strict=True):
        rows.add_row(*cells)
    notes = list(_notes(size.teams))
    screen.print(rows, *(["", *notes] if notes else []), "", sep="\n")
    screen.print(*filter(None, [_headline(size), size.warning()]), sep="\n", style="bold")
    screen.print(*_conditions(size), "", *size.caveats(), sep="\n")


def _basis(size: StudySize) -> str:
    source = "a rehearsal with simulated people" if size.source == "rehearsal" else "the pilot"
    if size.goal.effect is not None:
        return f"Assumed: the team differs from both people alone and AI alone by {size.goal.effect:g} sds."
    if size.goal.rho is not None:
        return f"Assumed: a rho of {size.goal.rho:g}, with the baselines and the spread of {source}."
    return f"Assumed: the means and the spread of {source}."


def _columns(size: StudySize) -> dict[str, list[str]]:
    teams = size.teams
    columns = {"Game": [one.setting for one in teams], "Team": [one.team for one in teams]}
    if size.source != "effect":
        label = "rho\n(simulated)" if size.simulated and size.goal.rho is None else "rho"
        columns[label] = [estimate(one.rho, None, ".3f") if one.aim else "" for one in teams]
    columns["To show"] = [_AIMS[one.aim] for one in teams]
    columns["Units in\neach arm"] = [_count(one.units_per_arm) for one in teams]
    if size.source != "effect":
        columns["Range"] = [_range(one) for one in teams]
    if size.simulated:
        columns["If the sd\ndoubles"] = [_count(one.units_if_sd_doubles) if one.units_per_arm else "" for one in teams]
    columns["People\nin all"] = [_count(one.participants) for one in teams]
    return columns


def _count(number: int | None) -> str:
    return "none" if number is None else f"{number:,}"


def _range(team: TeamSize) -> str:
    if not team.units_range:
        return ""
    fewest, most = team.units_range
    return f"{fewest:,} to {'no limit' if most is None else f'{most:,}'}"


def _notes(teams: Sequence[TeamSize]) -> Iterator[str]:
    """Each once, with the teams that it is about unless it is about them all."""
    for role, test in teams[0].tests.items() if len(teams) == 1 else ():
        paired = "" if test.correlation is None else f", correlation {test.correlation:.2f}"
        difference, *sds = (estimate(one, None, ".3g") for one in (test.difference, test.team_sd, test.baseline_sd))
        yield (
            f"Against {ARM_NAMES[role]}: difference {difference}, sds {' and '.join(sds)}{paired}. "
            f"Units for this test alone: {_count(test.units)}."
        )
    about: dict[str, list[str]] = {}
    for team in teams:
        for note in team.notes:
            about.setdefault(note, []).append(f"{team.setting}, {team.team}")
    for note, names in about.items():
        yield note if len(names) == len(teams) else f"{'; '.join(names)}: {note}"


def _headline(size: StudySize) -> str:
    if not (team := size.deciding):
        return "No number of participants can be given."
    label = "Predicted from simulated people: " if size.simulated else ""
    needed = f"{team.participants:,} participants in all give a power of {size.goal.power:g}"
    alike = sum(one.aim == team.aim and one.units_per_arm is not None for one in size.teams)
    which = "" if len(size.teams) == 1 else f", for {'each' if alike == len(size.teams) else alike} of the teams"
    if team.aim == "gain":
        return f"{label}{needed} to show complementarity{which}."
    return f"{label}{needed} to show that there is no gain{which}."


def _conditions(size: StudySize) -> Iterator[str]:
    if not (size.deciding and (units := size.deciding.units_per_arm)):
        return
    for condition in size.design.conditions:
        party = condition.people_in_a_unit
        groups = "" if party == 1 else f", as {units:,} {'pairs' if party == 2 else f'groups of {party}'}"
        yield f"  {units * party:,} people{groups}: {condition.name}"
    yield "These are people who are scored. Recruit more, for those who leave or are excluded."
