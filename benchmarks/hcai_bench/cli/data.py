from typing import Annotated, Any

import typer

from hcai_bench.cli.common import AsJson, console, interruptible, print_json, progress_bar
from hcai_bench.data.sets import CACHE_VARIABLE, DataSet, cache_folder, data_set_names, find_data_set


def data(
    name: Annotated[str | None, typer.Argument(help="The data set to fetch. Without one, all are listed.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the public data sets, or fetch one from its authors. Other commands can then name it."""
    if name is None:
        _list(as_json)
    else:
        _fetch(find_data_set(name), as_json)


def _list(as_json: bool) -> None:
    data_sets = [find_data_set(name) for name in data_set_names()]
    if as_json:
        print_json([_described(data_set) for data_set in data_sets])
        return
    for data_set in data_sets:
        _print(data_set)
    print(f"`hcai data NAME` fetches a set into {cache_folder()}. Set {CACHE_VARIABLE} to use another folder.")


def _fetch(data_set: DataSet, as_json: bool) -> None:
    with interruptible(f"Run `hcai data {data_set.name}` to start again."), progress_bar() as progress:
        data_set.fetch(progress)
    if as_json:
        print_json(_described(data_set))
        return
    _print(data_set)
    print(f"Commands now take its name in place of a file, as in `hcai fit {data_set.task} {data_set.name}`.")


def _described(data_set: DataSet) -> dict[str, Any]:
    fetched = data_set.is_fetched()
    return {
        "name": data_set.name,
        "task": data_set.task,
        "summary": data_set.summary,
        "citation": data_set.citation,
        "licence": data_set.licence,
        "originals": {f"{data_set.url}/{path}": digest for path, digest in data_set.originals.items()},
        "fetched": fetched,
        "tables": {table: str(data_set.path(table)) if fetched else None for table in data_set.tables},
    }


def _print(data_set: DataSet) -> None:
    screen, fetched = console(), data_set.is_fetched()
    screen.print(f"{data_set.name} (task {data_set.task}, {'fetched' if fetched else 'not fetched'})", style="bold")
    screen.print(data_set.summary, f"Cite: {data_set.citation}", f"Licence: {data_set.licence}", sep="\n")
    for table in data_set.tables if fetched else ():
        screen.print(f"Table of {table}: {data_set.path(table)}", soft_wrap=True)
    screen.print()
