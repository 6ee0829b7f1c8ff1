"""Warning of a baseline or a ceiling that may be too weak for a team whose players have values of their own."""

from collections.abc import Iterator

from hcai_bench.names import without_folders
from hcai_bench.study.planning.plan import PlannedArm, Setting
from hcai_bench.study.planning.recorded_arms import ais_in
from hcai_bench.study.roles import unequal_seats


def weak_baselines(setting: Setting) -> Iterator[str]:
    for arm in setting.arms_with("ceiling"):
        if arm.options and (limits := [name for name in arm.options.dials() if name in arm.options.per_seat]):
            yield f"The ceiling {arm.name} has limits of its own ({', '.join(limits)}), which raise shares of it."
    for team in setting.arms_with("team"):
        for human in setting.baselines_of(team, "human"):
            if names := _unlike_values(human, team):
                yield (
                    f"People alone differ in {', '.join(names)} from the person in {team.name}, so they may be too "
                    "weak a baseline. Give the game's options by role."
                )
        baselines = setting.baselines_of(team)
        if team.options and unequal_seats(team.options) and not any(arm.measure for arm in baselines):
            for name in sorted(_ais_of(team).difference(*map(_ais_of, baselines))):
                yield (
                    f"In {setting.task and setting.task.name}, {name} cannot play alone with the AI's values, so it is "
                    "no baseline. rho is too high unless a listed AI arm is as good at playing without the person."
                )


def _unlike_values(arm: PlannedArm, team: PlannedArm) -> list[str]:
    """The options in which an arm lacks the values of the team's person, as its own options may bring about."""
    if not (team.options and arm.options):
        return []
    person = team.options.reseated(team.people)
    return [name for name in person.per_seat if set(getattr(person, name)) != set(getattr(arm.options, name))]


def _ais_of(arm: PlannedArm) -> set[str]:
    played = (name for one in arm.seatings for seat, name in enumerate(one.match.partners) if seat not in one.people)
    return set(map(without_folders, (*played, *(name for episode in arm.episodes for name in ais_in(episode)))))
