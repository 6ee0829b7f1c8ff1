"""Finished and paused chunks on disk, from which a study is resumed."""

from contextlib import suppress
from pathlib import Path

import pandas as pd

from hcai_bench.study.running.chunks import Chunk
from hcai_bench.study.running.pauses import Pause
from hcai_envs.files import write_atomically


class Store:
    """Without a folder, it keeps nothing."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._trusted: dict[tuple[str, str, tuple[str, ...]], bool] = {}

    def keep(self, chunk: Chunk, played: pd.DataFrame | Pause) -> None:
        if not self._folder:
            return
        path = self._folder / chunk.key
        if isinstance(played, Pause):
            write_atomically(path.with_suffix(".npz"), played.to_bytes())
        else:
            write_atomically(path.with_suffix(".parquet"), played.to_parquet(write_page_checksum=True))
            path.with_suffix(".npz").unlink(missing_ok=True)

    def find(self, chunk: Chunk) -> pd.DataFrame | Pause | None:
        """What an earlier run left, unless it is damaged or its partners now play otherwise."""
        found = self._read(self._folder / chunk.key) if self._folder else None
        if found is None or chunk.version.is_ours:
            return found
        team = chunk.setting, chunk.arm, chunk.seating.match.partners
        if team not in self._trusted:
            lines = pd.DataFrame(found.lines) if isinstance(found, Pause) else found
            self._trusted[team] = chunk.still_gives(chunk.spot_of(lines))
        return found if self._trusted[team] else None

    def _read(self, path: Path) -> pd.DataFrame | Pause | None:
        with suppress(OSError, ValueError):
            return pd.read_parquet(path.with_suffix(".parquet"), page_checksum_verification=True)
        return Pause.read(path.with_suffix(".npz"))
