import hashlib
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Protocol

import typer

from hcai_bench.cli.common import DECIMAL_HELP, SHEET_HELP, AsJson, Task, console, print_json, progress_bar, table
from hcai_bench.names import DEFAULT_PARENT
from hcai_envs import InputError
from hcai_envs.files import write_atomically
from hcai_envs.registry import find_extension

if TYPE_CHECKING:
    import pandas as pd

FORMAT = {"format": "hcai-fits", "version": 1}


class Fits(Protocol):
    """What a task's fitter returns, given a path and a function to report progress to.

    The fitter also gets `unit_column`, `sheets`, `decimal` and `study` as keywords, each only if the user gave it.
    The result may have `caveats`, which are sentences on how the file was read.
    """

    legend: str

    def tables(self) -> dict[str, "pd.DataFrame"]: ...

    def plots(self) -> dict[str, bytes]: ...


def fit(
    task: Task,
    file: Annotated[Path, typer.Argument(help="People's choices.")],
    out: Annotated[Path | None, typer.Option(help="Where to write. By default, under hcai-results.")] = None,
    as_json: AsJson = False,
    unit_column: Annotated[str | None, typer.Option(help="The column that names the person.")] = None,
    sheet: Annotated[list[str] | None, typer.Option(help=SHEET_HELP)] = None,
    decimal: Annotated[str | None, typer.Option(help=DECIMAL_HELP)] = None,
    study: Annotated[
        str | None, typer.Option(help="For records: a study file, whose exclusions replace theirs.")
    ] = None,
) -> None:
    """Fit models of people to their choices."""
    from hcai_bench.study.participants.outputs import register_output

    fitter = find_extension("fitters", task)
    options = {"unit_column": unit_column, "sheets": sheet, "decimal": decimal, "study": study}
    with progress_bar() as progress:
        result: Fits = fitter(file, progress, **{name: value for name, value in options.items() if value})
    frames, caveats = result.tables(), getattr(result, "caveats", ())
    content = FORMAT | {"task": task}
    content |= {name: json.loads(frame.to_json(orient="records")) for name, frame in frames.items()}
    content |= {"caveats": caveats} if caveats else {}
    files = {"fits.json": json.dumps(content, indent=2).encode()} | result.plots()
    folder = out or DEFAULT_PARENT / f"fit-{task}-{hashlib.sha256(b''.join(files.values())).hexdigest()[:8]}"
    _write_new(folder, files)
    register_output(folder, "fit", [file], files)
    paths = [str(folder / name) for name in files]
    if as_json:
        print_json(content | {"files": paths})
        return
    for frame in frames.values():
        _print_frame(frame)
    print(result.legend, *caveats, f"Wrote {', '.join(paths)}", sep="\n")


def _write_new(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        if (folder / name).exists() and (folder / name).read_bytes() != content:
            raise InputError(f"{folder / name} holds other results. Choose another folder with --out.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        write_atomically(folder / name, content)


def _print_frame(frame: "pd.DataFrame") -> None:
    """Headers are stacked word by word, to fit a narrow terminal."""
    rows = table(*(name.replace("_", "\n") for name in frame.columns))
    for cells in frame.itertuples(index=False):
        rows.add_row(*(f"{cell:.2f}".replace("nan", "-") if isinstance(cell, float) else str(cell) for cell in cells))
    console().print(rows, "")
