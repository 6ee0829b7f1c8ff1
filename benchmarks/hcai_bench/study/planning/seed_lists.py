"""The names of an arm's training seeds. Arms are paired by them, whether they were simulated or recorded."""

from collections import Counter
from collections.abc import Iterable, Sequence

from hcai_bench.names import told_apart, without_folders
from hcai_envs import InputError
from hcai_envs.records import Episode


def seed_names(lineups: Sequence[tuple[str, ...]], listed: Sequence[int], recorded: bool) -> list[str]:
    """For each lineup, from its partners in the `listed` seats. With no such seat there is one name, which is empty."""
    if not listed:
        return [""]
    seeds = [{lineup[seat] for seat in listed} for lineup in lineups]
    partner, count = Counter(partner for seed in seeds for partner in seed).most_common(1)[0]
    if count > 1:
        raise InputError(
            f"{without_folders(partner)} is at {count} places in the lists, and seeds must be independent. "
            "Give it one place. To play each seed with the others, use crossplay."
        )
    names = [_name(map(without_folders, seed)) for seed in seeds]
    if recorded and len(set(names)) < len(names):
        raise InputError("A record names a partner by the last part of its path. Give each seed its own last part.")
    return told_apart(names)


def recorded_seeds(episodes: Sequence[Episode]) -> list[str]:
    """For each episode of one arm, from the AIs that are not in them all."""
    ais = [{one.name.removeprefix("./") for one in episode.start.holders if one.kind == "ai"} for episode in episodes]
    always = set.intersection(*ais) if ais else set()
    return [_name(names - always) for names in ais]


def _name(partners: Iterable[str]) -> str:
    return " + ".join(sorted(set(partners)))
