"""The 76 games that 17 pairs of people played for Carroll et al. (2019). See `data/NOTICE.md`."""

from pathlib import Path

from hcai_envs.records import Episode, read_record

RECORD = Path(__file__).with_name("data") / "people-2019.jsonl.gz"


def recorded_games() -> list[Episode]:
    """The 76 games that pairs of people played in the study of Carroll et al. (2019)."""
    return read_record(RECORD)


def pair_of(game: Episode) -> int:
    """The pair's number in the source. Its two cooks are named, for example, "4a" and "4b"."""
    return int(game.start.holders[0].name[:-1])
