from pathlib import Path
from typing import Annotated

import typer
from typer.core import TyperOption

from hcai_bench.cli.bench import run_and_show
from hcai_bench.cli.common import DECIMAL_HELP, SHEET_HELP, AllowCode, AsJson
from hcai_bench.names import NOT_STATED
from hcai_envs import InputError
from hcai_envs.validation import error_context

_TABLES, _SCORES, _TRIALS = "For any table", "For tables of scores", "For tables of answer, advice, answer"


def _for_tables(words: str) -> typer.models.OptionInfo:
    return typer.Option(help=words, rich_help_panel=_TABLES)


def _for_scores(words: str) -> typer.models.OptionInfo:
    return typer.Option(help=words, rich_help_panel=_SCORES)


def _for_trials(words: str) -> typer.models.OptionInfo:
    return typer.Option(help=words, rich_help_panel=_TRIALS)


def score(
    context: typer.Context,
    files: Annotated[list[str], typer.Argument(help="Tables, a fetched data set, or records or their folders.")],
    out: Annotated[Path | None, typer.Option(help="Where to write. By default, under hcai-results.")] = None,
    as_json: AsJson = False,
    study: Annotated[str | None, typer.Option(help="For records: a study file, in place of their copy.")] = None,
    allow_code: AllowCode = False,
    arm_column: Annotated[str, _for_scores("The column that names the arm.")] = "arm",
    unit_column: Annotated[
        str | None, _for_tables("The column that names the person, pair or run; unit or person by default.")
    ] = None,
    score_column: Annotated[str, _for_scores("The column of scores.")] = "score",
    episode_column: Annotated[str | None, _for_scores("The column that numbers a unit's episodes, if any.")] = None,
    human: Annotated[str, _for_scores("The label, or the column, of people alone.")] = "human",
    ai: Annotated[str, _for_scores("The label, or the column, of AI alone.")] = "ai",
    team: Annotated[list[str] | None, _for_scores("The label of a team; team by default. May be repeated.")] = None,
    leave_out: Annotated[list[str] | None, _for_tables("An arm's label, or COLUMN=VALUE. May be repeated.")] = None,
    split_by: Annotated[str | None, _for_tables("A column, each of whose levels gets its own rho.")] = None,
    drop_missing: Annotated[bool, _for_tables("Leave out and count the rows that have a missing cell.")] = False,
    missing: Annotated[list[str] | None, _for_tables("Your own code for a missing cell. May be repeated.")] = None,
    sheet: Annotated[list[str] | None, _for_tables(SHEET_HELP)] = None,
    decimal: Annotated[str | None, _for_tables(DECIMAL_HELP)] = None,
    scale: Annotated[str, _for_tables("What the scores measure.")] = NOT_STATED,
    zero: Annotated[float, _for_scores("The scale's true zero, such as the score of doing nothing.")] = 0.0,
    lower_is_better: Annotated[bool, _for_scores("The scores are losses.")] = False,
    people: Annotated[str, _for_tables("live, recorded or simulated.")] = NOT_STATED,
    alone: Annotated[str, _for_scores("Whether the baselines were one or two players.")] = NOT_STATED,
    paired: Annotated[bool, _for_scores("A unit's name means the same person in every arm.")] = True,
    truth_column: Annotated[str | None, _for_trials("The column of right answers; truth by default.")] = None,
    first_column: Annotated[str | None, _for_trials("The answers before advice; first by default.")] = None,
    advice_column: Annotated[str | None, _for_trials("The AI's advice; advice by default.")] = None,
    final_column: Annotated[str | None, _for_trials("The answers after advice; final by default.")] = None,
    item_column: Annotated[str | None, _for_trials("The column that names the question; item by default.")] = None,
    first_confidence_column: Annotated[str | None, _for_trials("Confidence in the first answer, if any.")] = None,
    advice_confidence_column: Annotated[str | None, _for_trials("The AI's confidence, if any.")] = None,
    final_confidence_column: Annotated[str | None, _for_trials("Confidence in the final answer, if any.")] = None,
    answers: Annotated[
        str | None, _for_trials("categorical, numeric or probability. By default, the cells decide.")
    ] = None,
    options: Annotated[str | None, _for_trials("The answers that were allowed, such as A,B,C; or any.")] = None,
    cover_items: Annotated[
        bool, _for_trials("Make intervals and the verdict cover items as well as people. Also for records.")
    ] = False,
) -> None:
    """Print rho and write a report, from your own table of scores or of trials, or from records."""
    from hcai_bench.advice.scoring import plan_trials
    from hcai_bench.advice.trials.form import TrialForm
    from hcai_bench.data.score_plan import Design, plan_tables
    from hcai_bench.data.score_rows import TableForm
    from hcai_bench.data.sets import data_set_names
    from hcai_bench.data.tables.reading import columns_lacking
    from hcai_bench.study.participants.reader import is_record
    from hcai_bench.study.planning.from_records import plan_scoring
    from hcai_bench.study.planning.plan import Scale

    given = _options_given(context)
    if all(map(is_record, files)):
        if for_tables := _options_given(context, but="cover_items"):
            raise InputError(f"{min(for_tables.values())} is for tables. Records state their own arms and scale.")
        return run_and_show(plan_scoring(files, study, allow_code, cover_items), out, as_json)
    if studies := [file for file in files if str(file).lower().endswith(".toml")]:
        raise InputError(f"{studies[0]} is a study. Give its participants' folder, or rehearse it with `hcai bench`.")
    if any(map(is_record, files)) or study:
        raise InputError("Score tables and records apart; --study is for records.")
    scores = TableForm(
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
    path = Path(files[0])
    are_trials = _TRIALS in given or (files[0] in data_set_names() and not path.exists())
    if not are_trials and path.is_file():  # a pipe can be read only once
        with error_context(path):
            for_scores, for_trials = columns_lacking(path, [scores.wanted(), TrialForm().wanted()])
        are_trials = for_scores > 0 and for_trials <= (0 if _SCORES in given else 1)
    if not are_trials:
        design = Design(Scale(scale, zero, not lower_is_better), people, alone, paired)
        return run_and_show(plan_tables([Path(file) for file in files], scores, design), out, as_json)
    if _SCORES in given:
        raise InputError(
            f"{given[_SCORES]} is for tables of scores. In trials, the answers set the arms and the scale."
        )
    trials = TrialForm(
        unit=unit_column,
        truth=truth_column,
        first=first_column,
        advice=advice_column,
        final=final_column,
        condition=split_by,
        item=item_column,
        first_confidence=first_confidence_column,
        advice_confidence=advice_confidence_column,
        final_confidence=final_confidence_column,
        answers=answers,
        options=options.split(",") if options else (),
        leave_out=leave_out or (),
        missing=missing or (),
        drop_missing=drop_missing,
        sheets=sheet or (),
        decimal=decimal,
    )
    plan = plan_trials(files, trials, people, cover_items, "" if scale == NOT_STATED else scale)
    return run_and_show(plan, out, as_json)


def _options_given(context: typer.Context, but: str = "") -> dict[str, str]:
    """For each panel of the help, one of its options that the user gave."""
    return {
        option.rich_help_panel: option.opts[0]
        for option in reversed(context.command.params)
        if isinstance(option, TyperOption)
        and option.rich_help_panel
        and option.name != but
        and context.params[str(option.name)] not in (option.default, ())
    }
