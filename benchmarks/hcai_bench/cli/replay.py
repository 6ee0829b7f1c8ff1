from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from hcai_envs import InputError
from hcai_envs.errors import unknown
from hcai_envs.files import write_atomically
from hcai_envs.records import read_record
from hcai_envs.registry import shipped_records
from hcai_envs.validation import whole_number


def replay(
    record: Annotated[str, typer.Argument(help="A record's path, or a shipped one's name.")],
    episode: Annotated[int, typer.Option(help="Which episode, from 1.")] = 1,
    seat: Annotated[int, typer.Option(help="Show what this seat saw.")] = 0,
    gif: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a GIF, and open no window.")] = None,
) -> None:
    """Watch a record, or turn one of its episodes into a GIF."""
    if gif and gif.exists():
        raise InputError(f"{gif} already exists. Give --gif a new file's name.")
    if gif and not gif.parent.is_dir():
        raise InputError(f"There is no folder {gif.parent}. Make it, or give --gif another path.")
    episodes = read_record(_find(record))
    if not episodes:
        raise InputError(f"{record} holds no episode: nothing was played.")
    index = whole_number("--episode", episode, 1, len(episodes)) - 1
    whole_number("--seat", seat, 0, len(episodes[index].start.holders) - 1)
    if gif:
        from hcai_bench.report.gif import gif_bytes

        write_atomically(gif, gif_bytes(episodes[index], seat=seat))
        print(f"Wrote {gif}")
        return
    from hcai_bench.window.display import Display, Quit
    from hcai_bench.window.replay import ReplayViewer

    with Display(f"hcai: {Path(record).name}") as display, suppress(Quit):
        ReplayViewer(display, episodes, index, seat).run()


def _find(record: str) -> Path:
    shipped, path = shipped_records(), Path(record)
    if record in shipped:
        return shipped[record].load()
    if not path.suffix and not path.exists():
        raise InputError(f"{unknown('record', record, shipped)} Or give a record's path.")
    return path
