from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from hcai_envs import InputError


def export(
    records: Annotated[list[str], typer.Argument(help="Records, or folders of them.")],
    out: Annotated[Path, typer.Option(help="A new CSV file.")],
    study: Annotated[str | None, typer.Option(help="A study file, whose exclusions replace the records'.")] = None,
) -> None:
    """Write records of play, or of ratings, as one tidy CSV."""
    from hcai_bench.data.export import tidy_parts
    from hcai_bench.data.ratings.export import rating_rows, records_of_raters
    from hcai_bench.data.safe_csv import write_parts
    from hcai_bench.study.participants.outputs import registering
    from hcai_bench.study.participants.reader import RecordReader, protocol_of

    if out.exists():
        raise InputError(f"{out} exists. Delete it, or choose another --out.")
    reader = RecordReader(Path(), protocol_of(study))
    rated = records_of_raters(records)
    parts = rating_rows(rated) if rated else tidy_parts(reader.records(records).values(), reader.protocol)
    if (first := next(parts, None)) is None:
        raise InputError(f"There is nothing to export in {', '.join(records)}. Check the path.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with registering(out, "export", rated or reader.sources()) as written:
        rows = write_parts(chain([first], parts), out)
        written.append(out)
    print(*reader.remarks(), f"Wrote {rows:,} rows to {out}", sep="\n")
