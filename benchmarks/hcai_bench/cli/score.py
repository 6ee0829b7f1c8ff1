from pathlib import Path
from typing import Annotated

import typer

from hcai_bench.cli.bench import run_and_show
from hcai_bench.cli.common import AsJson


def score(
    files: Annotated[list[str], typer.Argument(help="Records, or folders of them.")],
    study: Annotated[str | None, typer.Option(help="A study file, in place of the copy in the records.")] = None,
    out: Annotated[Path | None, typer.Option(help="Where to write. By default, under hcai-results.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print rho and write a report, from people's play."""
    from hcai_bench.session.live_scores import plan_scoring

    run_and_show(plan_scoring(files, study), out, as_json)
