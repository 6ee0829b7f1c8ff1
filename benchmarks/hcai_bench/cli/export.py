from pathlib import Path
from typing import Annotated

import typer

from hcai_envs import InputError


def export(
    records: Annotated[list[str], typer.Argument(help="Records, or folders of them.")],
    out: Annotated[Path, typer.Option(help="A new CSV file.")],
) -> None:
    """Write records as one tidy CSV."""
    from hcai_bench.export import tidy, write_csv
    from hcai_bench.recorded import RecordShelf

    if out.exists():
        raise InputError(f"{out} exists. Delete it, or choose another --out.")
    table = tidy(RecordShelf(Path()).records(records).values())
    if table.empty:
        raise InputError(f"There is nothing to export in {', '.join(records)}. Check the path.")
    out.parent.mkdir(parents=True, exist_ok=True)
    write_csv(table, out)
    print(f"Wrote {len(table):,} rows to {out}")
