from pathlib import Path
from typing import Annotated

import typer

from hcai_bench.cli.bench import run_and_show
from hcai_bench.cli.common import DECIMAL_HELP, SHEET_HELP, AllowCode, AsJson
from hcai_bench.names import NOT_STATED
from hcai_envs import InputError


def _for_tables(words: str) -> typer.models.OptionInfo:
    return typer.Option(help=words, rich_help_panel="For tables")


def score(
    context: typer.Context,
    files: Annotated[list[str], typer.Argument(help="Tables (text, workbooks, Parquet), or records or their folders.")],
    out: Annotated[Path | None, typer.Option(help="Where to write. By default, under hcai-results.")] = None,
    as_json: AsJson = False,
    study: Annotated[str | None, typer.Option(help="For records: a study file, in place of their copy.")] = None,
    allow_code: AllowCode = False,
    arm_column: Annotated[str, _for_tables("The column that names the arm.")] = "arm",
    unit_column: Annotated[
        str | None, _for_tables("The column that names the person, pair or run; unit by default.")
    ] = None,
    score_column: Annotated[str, _for_tables("The column of scores.")] = "score",
    episode_column: Annotated[str | None, _for_tables("The column that numbers a unit's episodes, if any.")] = None,
    human: Annotated[str, _for_tables("The label, or the column, of people alone.")] = "human",
    ai: Annotated[str, _for_tables("The label, or the column, of AI alone.")] = "ai",
    team: Annotated[list[str] | None, _for_tables("The label of a team; team by default. May be repeated.")] = None,
    leave_out: Annotated[list[str] | None, _for_tables("An arm's label, or COLUMN=VALUE. May be repeated.")] = None,
    split_by: Annotated[str | None, _for_tables("A column, each of whose levels gets its own rho.")] = None,
    drop_missing: Annotated[bool, _for_tables("Leave out and count the rows that have a missing cell.")] = False,
    missing: Annotated[list[str] | None, _for_tables("Your own code for a missing score. May be repeated.")] = None,
    sheet: Annotated[list[str] | None, _for_tables(SHEET_HELP)] = None,
    decimal: Annotated[str | None, _for_tables(DECIMAL_HELP)] = None,
    scale: Annotated[str, _for_tables("What the scores measure.")] = NOT_STATED,
    zero: Annotated[float, _for_tables("The scale's true zero, such as the score of doing nothing.")] = 0.0,
    lower_is_better: Annotated[bool, _for_tables("The scores are losses.")] = False,
    people: Annotated[str, _for_tables("live, recorded or simulated.")] = NOT_STATED,
    alone: Annotated[str, _for_tables("Whether the baselines were one or two players.")] = NOT_STATED,
    paired: Annotated[bool, _for_tables("A unit's name means the same person in every arm.")] = True,
) -> None:
    """Print rho and write a report, from your own table of scores or from records."""
    from hcai_bench.data.score_plan import Design, plan_tables
    from hcai_bench.data.score_rows import TableForm
    from hcai_bench.study.participants.reader import is_record
    from hcai_bench.study.planning.from_records import plan_scoring
    from hcai_bench.study.planning.plan import Scale

    if all(map(is_record, files)):
        for option in context.command.params:
            given = context.params[str(option.name)] not in (option.default, ())
            if given and getattr(option, "rich_help_panel", None):
                raise InputError(f"{option.opts[0]} is for tables. Records state their own arms and scale.")
        plan = plan_scoring(files, study, allow_code)
    elif any(map(is_record, files)) or study:
        raise InputError("Score tables and records apart; --study is for records.")
    else:
        form = TableForm(
            labels=[("human", human), ("ai", ai), *(("team", label) for label in team or ["team"])],
            arm=arm_column,
            unit=unit_column,
            score=score_column,
            episode=episode_column,
            split_by=split_by,
            leave_out=leave_out or (),
            missing=missing or (),
            drop_missing=drop_missing,
            sheets=sheet or (),
            decimal=decimal,
        )
        design = Design(Scale(scale, zero, not lower_is_better), people, alone, paired)
        plan = plan_tables([Path(file) for file in files], form, design)
    run_and_show(plan, out, as_json)
