"""The 76 games that 17 pairs of people played for Carroll et al. (2019). See `data/NOTICE.md`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hcai_envs.records import Episode, read_record

RECORD = Path(__file__).with_name("data") / "people-2019.jsonl.gz"


def recorded_games() -> list[Episode]:
    """The 76 games that pairs of people played in the study of Carroll et al. (2019)."""
    return read_record(RECORD)


def pair_of(game: Episode) -> int:
    """The pair's number in the source. Its two cooks are named, for example, "4a" and "4b"."""
    return int(game.start.holders[0].name[:-1])


def with_one_horizon(games: Sequence[Episode]) -> list[Episode]:
    """The same actions under the longest game's horizon, so that each kitchen's games replay as one batch."""
    longest = {"horizon": max(len(game.actions) for game in games)}
    starts = (game.start.model_copy(update={"options": game.start.options | longest}) for game in games)
    return [replace(game, start=start) for game, start in zip(games, starts, strict=True)]
