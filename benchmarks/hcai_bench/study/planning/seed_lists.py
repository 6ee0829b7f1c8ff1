"""The names of an arm's training seeds. Arms are paired by them, whether they were simulated or recorded."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from hcai_agents.policy.partner import TrainedPartner
from hcai_bench.names import told_apart, without_folders
from hcai_bench.study.matches import Match
from hcai_envs import InputError, Partner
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


def require_distinct_networks(seeds: Sequence[Match], listed: Sequence[int]) -> None:
    """One network may go by several names. A shipped one is chosen only when it takes its seat."""
    first: dict[bytes, tuple[int, str]] = {}
    for place, match in enumerate(seeds if listed else ()):
        seated = match.team(range(1)).partners
        for seat in listed:
            name = match.partners[seat]
            if weights := _weights_digest(seated[seat], name):
                other_place, other = first.setdefault(weights, (place, name))
                if other_place != place:
                    raise InputError(
                        f"{without_folders(other)} and {without_folders(name)} have the same weights in this game, and "
                        "seeds must be independent. Keep one of them, or train more with hcai train --seed."
                    )


def recorded_seeds(episodes: Sequence[Episode]) -> list[str]:
    """For each episode of one arm, from the AIs that are not in them all."""
    ais = [{one.name.removeprefix("./") for one in episode.start.holders if one.kind == "ai"} for episode in episodes]
    always = set.intersection(*ais) if ais else set()
    return [_name(names - always) for names in ais]


def _weights_digest(partner: Partner, name: str) -> bytes | None:
    """None for a partner that is not a trained network. An SB3 model is known by its file."""
    if isinstance(partner, TrainedPartner):
        layers = *partner.policy.weights, *partner.policy.biases
        return hashlib.sha256(b"".join(layer.tobytes() for layer in layers)).digest()
    is_sb3 = Path(name).is_absolute() and name.endswith(".zip")
    return hashlib.sha256(Path(name).read_bytes()).digest() if is_sb3 else None


def _name(partners: Iterable[str]) -> str:
    return " + ".join(sorted(set(partners)))
