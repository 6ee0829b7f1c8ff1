from pathlib import Path
from typing import Annotated

import typer


def bonus(folder: Annotated[Path, typer.Argument(help="A study's folder of participants.")]) -> None:
    """Print each participant's bonus, as the lines of id and amount that Prolific takes."""
    from hcai_bench.study.participants.pay import bonus_file

    print(bonus_file(folder), end="")
