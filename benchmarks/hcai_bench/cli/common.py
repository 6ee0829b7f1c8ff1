"""Arguments and output that several commands share."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as ProgressBar
from rich.table import Table

from hcai_bench.cli.terminal import SafeConsole
from hcai_bench.names import DEFAULT_PARENT
from hcai_envs.errors import InputError, quote
from hcai_envs.progress import Progress

INTERRUPTED = 130  # the exit status
SHEET_HELP = "A workbook's sheet to read. May be repeated."
DECIMAL_HELP = "point or comma: the decimal mark, where 1.234 or 1,234 could be thousands."

Task = Annotated[str, typer.Argument(help="A task's name; see `hcai list`.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same games.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON for scripts.")]
AllowCode = Annotated[bool, typer.Option("--allow-code", help="Let the study run a partner named FILE.py:NAME.")]
SessionStudy = Annotated[str, typer.Argument(help="A .toml file with a session table, or a shipped study's name.")]
ParticipantsOut = Annotated[Path | None, typer.Option(help="The participants' folder. By default, under hcai-results.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A task option. May be repeated.")
]
Sheets = Annotated[list[str] | None, typer.Option("--sheet", help=SHEET_HELP)]
Decimal = Annotated[str | None, typer.Option(help=DECIMAL_HELP)]


def participants_folder(study: str, out: Path | None) -> Path:
    return out or DEFAULT_PARENT / f"{Path(study).stem}-participants"


def console(stderr: bool = False) -> Console:
    """Users' text stays text, and a pipe gets whole lines."""
    screen = SafeConsole(stderr)
    if not screen.is_terminal:
        screen.width = 160
    return screen


def table(*columns: str) -> Table:
    made = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, padding=(0, 1, 0, 0))
    for column in columns:
        made.add_column(column, overflow="fold")
    return made


def print_json(content: Any) -> None:
    """JSON has no NaN or infinity: they become null."""
    print(json.dumps(json.loads(json.dumps(content), parse_constant=lambda _: None), indent=2))


def parse_assignments(assignments: list[str] | None) -> dict[str, Any]:
    options = {}
    for assignment in assignments or []:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, such as horizon=100; got {quote(assignment)}.")
        options[key] = value
        with suppress(ValueError, RecursionError):  # numbers and lists are JSON, and anything else is text
            options[key] = json.loads(value)
    return options


@contextmanager
def interruptible(advice: str) -> Iterator[None]:
    """After Ctrl-C, say how to go on."""
    try:
        yield
    except KeyboardInterrupt:
        typer.echo(f"Interrupted. {advice}", err=True)
        raise typer.Exit(INTERRUPTED) from None


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """On standard error: a bar in a terminal, and a line for each new activity or tenth elsewhere."""
    screen = console(stderr=True)
    columns = BarColumn(24), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with ProgressBar(*columns, console=screen, transient=True, disable=not screen.is_terminal) as bar:
        job = bar.add_task("", total=None)

        def show(activity: str, done: int, total: int) -> None:
            before = bar.tasks[job]
            news = activity != before.description or 10 * done // total != before.percentage // 10
            if news and not screen.is_terminal:
                screen.print(f"{done / total:4.0%} {activity}")
            bar.update(job, description=activity, completed=done, total=total)

        yield show
