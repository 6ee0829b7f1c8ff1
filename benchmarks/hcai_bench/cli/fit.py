import hashlib
import json
from pathlib import Path
from typing import Annotated, Any

import typer

from hcai_agents.models.folder import FITS
from hcai_bench.cli.common import DECIMAL_HELP, SHEET_HELP, AsJson, Task, console, print_json, progress_bar, table
from hcai_bench.names import DEFAULT_PARENT
from hcai_envs import InputError
from hcai_envs.files import write_atomically
from hcai_envs.registry import find_extension

EDGE_MARK = "*"
Rows = list[dict[str, Any]]


def _for_advice(words: str) -> typer.models.OptionInfo:
    return typer.Option(help=words, rich_help_panel="For tables of answer, advice, answer")


def _for_phishing(words: str) -> typer.models.OptionInfo:
    return typer.Option(help=words, rich_help_panel="For judgements of emails")


def fit(
    task: Task,
    file: Annotated[Path, typer.Argument(help="People's choices: a table, records, or a fetched data set's name.")],
    model: Annotated[
        list[str] | None,
        typer.Option(
            help="A model to fit in place of the usual ones; see `hcai list TASK`. May be repeated. The first plays."
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Where to write. By default, under hcai-results.")] = None,
    as_json: AsJson = False,
    unit_column: Annotated[str | None, typer.Option(help="The column that names the person.")] = None,
    sheet: Annotated[list[str] | None, typer.Option(help=SHEET_HELP)] = None,
    decimal: Annotated[str | None, typer.Option(help=DECIMAL_HELP)] = None,
    study: Annotated[
        str | None, typer.Option(help="For records: a study file, whose exclusions replace theirs.")
    ] = None,
    validities: Annotated[
        str | None,
        typer.Option(
            help="Those that people were told, such as 0.9,0.8,0.6; or outcomes, to estimate them.",
            rich_help_panel="For tables of cues",
        ),
    ] = None,
    truth_column: Annotated[str | None, _for_advice("The column of right answers; truth by default.")] = None,
    first_column: Annotated[str | None, _for_advice("The answers before advice; first by default.")] = None,
    advice_column: Annotated[str | None, _for_advice("The AI's advice; advice by default.")] = None,
    final_column: Annotated[str | None, _for_advice("The answers after advice; final by default.")] = None,
    condition_column: Annotated[
        str | None, typer.Option(help="The column of conditions; condition by default.")
    ] = None,
    first_confidence_column: Annotated[str | None, _for_advice("Confidence in the first answer, if any.")] = None,
    advice_confidence_column: Annotated[str | None, _for_advice("The AI's confidence, if any.")] = None,
    answers: Annotated[
        str | None, _for_advice("categorical, numeric or probability. By default, the cells decide.")
    ] = None,
    options: Annotated[str | None, _for_advice("The answers that were allowed, such as A,B,C; or any.")] = None,
    leave_out: Annotated[list[str] | None, _for_advice("Rows to leave out, as COLUMN=VALUE. May be repeated.")] = None,
    missing: Annotated[list[str] | None, _for_advice("Your own code for a missing cell. May be repeated.")] = None,
    drop_missing: Annotated[bool, _for_advice("Leave out and count the rows that have a missing cell.")] = False,
    emails: Annotated[
        str | None, _for_phishing("The emails, unless they are beside the table: a table, a folder, or a bank's name.")
    ] = None,
    embedding_model: Annotated[str | None, _for_phishing("The sentence-transformers model that embeds them.")] = None,
) -> None:
    """Fit models of people to their choices. The output folder can then play as those people."""
    from hcai_agents.models.fitter import fit_models
    from hcai_agents.models.stored import stored_form
    from hcai_bench.fitting import Fitting
    from hcai_bench.study.participants.outputs import register_output

    fitting: Fitting = find_extension("fitters", task)
    fitting.models.named(model or ())  # a wrong name is refused before the file is read
    reading = {
        "unit_column": unit_column,
        "sheets": sheet,
        "decimal": decimal,
        "study": study,
        "validities": validities,
        "truth_column": truth_column,
        "first_column": first_column,
        "advice_column": advice_column,
        "final_column": final_column,
        "condition_column": condition_column,
        "first_confidence_column": first_confidence_column,
        "advice_confidence_column": advice_confidence_column,
        "answers": answers,
        "options": options.split(",") if options else None,
        "leave_out": leave_out,
        "missing": missing,
        "drop_missing": drop_missing,
        "emails": emails,
        "embedding_model": embedding_model,
    }
    given = {name: value for name, value in reading.items() if value}
    if foreign := sorted(given.keys() - fitting.read_options):
        raise InputError(f"`hcai fit {task}` does not take --{foreign[0].replace('_', '-')}. Leave it out.")
    choices = fitting.read(file, **given)
    with progress_bar() as progress:
        fits = fit_models(fitting.models, choices, model or (), progress)
        found = fitting.find(fits, choices, progress)
    caveats = [*choices.attrs.get("caveats", ()), *(one.caveat for one in fits.models if one.caveat), *found.caveats]
    content: dict[str, Any] = stored_form(fits, found.content) | {"caveats": caveats}
    files = {FITS: json.dumps(content, indent=2).encode(), **found.pictures}
    folder = out or DEFAULT_PARENT / f"fit-{task}-{hashlib.sha256(b''.join(files.values())).hexdigest()[:8]}"
    _write_new(folder, files)
    register_output(folder, "fit", [file], files)
    paths = [str(folder / name) for name in files]
    if as_json:
        print_json(content | {"files": paths})
        return
    for one in fits.models:
        _print_table(f"Estimates of {one.name}", content[one.name])
    _print_table("Means over people", content["summary"])
    _print_table("Models and baselines on the same held-out choices", content["comparison"], digits=3)
    for key, title in found.titles.items():
        if content[key]:
            _print_table(title, content[key], digits=3)
    print(f"Held out: {content['held_out']}.")
    print("Agreement (a column 'held out') is the share of them that a model predicted. Log-likelihood is per choice.")
    if edges := fits.edges():
        print(f"\n{EDGE_MARK} marks an estimate on the edge of its range. The best value may lie beyond it.")
        print(*(count.in_words() for count in edges), sep="\n")
    print("", *filter(None, [found.headline]), *caveats, f"Wrote {', '.join(paths)}", sep="\n")
    if found.unplayable:
        print(f"This folder cannot be a partner. {found.unplayable} {content['check']}")
    else:
        print(f"Name {folder} as a partner to play these people, simulated. {content['check']}")


def _write_new(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        if (folder / name).exists() and (folder / name).read_bytes() != content:
            raise InputError(f"{folder / name} holds other results. Choose another folder with --out.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        write_atomically(folder / name, content)


def _print_table(title: str, rows: Rows, digits: int = 2) -> None:
    """Headers are stacked word by word, to fit a narrow terminal."""
    columns = [name for name in rows[0] if name != "on_edge"]
    shown = table(*(name.replace("_", "\n") for name in columns))
    for row in rows:
        marks = dict.fromkeys(row.get("on_edge", ()), EDGE_MARK)
        shown.add_row(*(_cell(row[name], digits) + marks.get(name, "") for name in columns))
    screen = console()
    screen.print(title, style="bold")
    screen.print(shown, "")


def _cell(value: object, digits: int) -> str:
    if value is None:
        return "-"
    if isinstance(value, list):
        return f"[{', '.join(_cell(end, digits) for end in value)}]"
    return f"{value:.{digits}f}" if isinstance(value, float) else str(value)
