"""Recorded people who played with an AI that was trained on them. `Team` says the same of simulated people."""

from collections.abc import Iterator

from hcai_bench.names import without_folders
from hcai_bench.study.planning.plan import Setting


def familiar_people(setting: Setting) -> Iterator[str]:
    """A warning for each such AI. It is found among the baselines, where every team's own AI plays."""
    for team in (team for team in setting.arms_with("team") if team.episodes):
        met: dict[str, set[str]] = {}
        for holders in (episode.start.holders for episode in team.episodes):
            for ai in (one.name.removeprefix("./") for one in holders if one.kind == "ai"):
                met.setdefault(ai, set()).update(one.name for one in holders if one.kind != "ai")
        for match in (seating.match for arm in setting.baselines_of(team) for seating in arm.seatings):
            for seat, partner in match.team(range(1)).partners.items():
                name = without_folders(match.partners[seat])
                if known := met.get(name, set()) & set(partner.trained_on):
                    yield (
                        f"{name} is tested on people that it was trained with, to judge by their ids: {len(known)} of "
                        f"the {len(met[name])} who played with it. It may do worse with new people."
                    )
