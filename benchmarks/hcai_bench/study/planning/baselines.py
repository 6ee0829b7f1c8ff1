"""The baselines that a study need not list: those within a team's own episodes, and each team's own AI.

Without its own AI, a weak AI-alone arm would make any team look complementary.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from hcai_bench.names import without_folders
from hcai_bench.study.file import Study
from hcai_bench.study.matches import Match
from hcai_bench.study.planning.plan import AI, PlannedArm, Seating, Setting, seed_for
from hcai_envs import InputError, Options
from hcai_envs.registry import partner_entries
from hcai_envs.user_code import code_file

HELD_NAMES = {"human": "first answers", "ai": "the advice"}
Lineup = tuple[str | None, ...]  # each seat's AI, or None for a person


def with_held_baselines(setting: Setting) -> Setting:
    """Where people answer before they are advised, a team's episodes also hold what each side scores alone."""
    arms, teams = [arm for arm in setting.arms if not arm.measure], setting.arms_with("team")
    has_people_alone = any(arm.role == "human" for arm in arms)
    for team in teams:
        held = team.options.held_baselines() if team.options else {}
        for role, kind in (("human", team.human_seat), ("ai", "none")):
            if role in held and not (role == "human" and has_people_alone):
                name = HELD_NAMES[role] + (f" in {team.name}" if len(teams) > 1 else "")
                arms.append(PlannedArm(name, role, kind, 1, baseline_of=(team.name,), measure=held[role]))  # type: ignore[arg-type]
    return replace(setting, arms=tuple(arms))


def with_own_ais(setting: Setting, study: Study) -> tuple[Setting, list[str]]:
    """Add an arm for each team's AI that no arm plays yet. Also returns the recorded AIs that are not at hand."""
    if not (setting.task and setting.arms_with("ai")):
        return setting, []
    arms, missing = list(setting.arms), dict[str, None]()
    for team in setting.arms_with("team"):
        if any(arm.measure for arm in setting.baselines_of(team)):
            continue
        try:
            lineups = _lineups(team, setting)
        except KeyError as error:
            missing[error.args[0]] = None
            continue
        for lineup in lineups:
            for seat in (seat for seat, partner in enumerate(lineup) if partner):
                for match in _alone(lineup, seat, team, setting, study):
                    _include(match, team, arms)
    return replace(setting, arms=tuple(arms)), list(missing)


def _lineups(team: PlannedArm, setting: Setting) -> list[Lineup]:
    """Raises `KeyError` for a recorded AI that is neither installed nor named by an AI-alone arm."""
    if team.seatings:
        return [
            tuple(None if seat in seating.people else name for seat, name in enumerate(seating.match.partners))
            for seating in team.seatings
        ]
    assert setting.task
    installed = partner_entries(setting.task.name)
    listed = (name for arm in setting.arms_with("ai") for seating in arm.seatings for name in seating.match.partners)
    known = {without_folders(name): name for name in listed}

    def found(name: str) -> str:
        is_installed = name.partition(":")[0] in installed and not code_file(name)
        return name if is_installed and name not in known else known[name.removeprefix("./")]

    holders = dict.fromkeys(tuple((one.kind == "ai", one.name) for one in e.start.holders) for e in team.episodes)
    return list(dict.fromkeys(tuple(found(name) if is_ai else None for is_ai, name in seats) for seats in holders))


def _alone(lineup: Lineup, seat: int, team: PlannedArm, setting: Setting, study: Study) -> Iterator[Match]:
    """The AI of one seat, alone as the study's AI arms are: by itself, or in the people's seats too.

    If it cannot play that way, it plays the other way.
    """
    assert setting.task and team.options
    options, partner = team.options.for_ai_alone(), lineup[seat]
    forms: dict[bool, tuple[Options | None, tuple[str | None, ...]]] = {
        True: (options.solo(seat), (partner,)),
        False: (options, tuple(name or partner for name in lineup)),
    }
    for solo in dict.fromkeys(arm.seats == 1 for arm in setting.arms_with("ai") if not arm.baseline_of):
        for game, partners in (forms[solo], forms[not solo]):
            with suppress(InputError):  # it refuses this game
                if game:
                    match = Match(setting.task.name, game, partners, seed_for(AI, study), setting.episodes)
                    match.team(range(1))
                    yield match
                    break


def _include(match: Match, team: PlannedArm, arms: list[PlannedArm]) -> None:
    for place, arm in enumerate(arms):
        if arm.role == "ai" and any(_identity(seating.match) == _identity(match) for seating in arm.seatings):
            if arm.baseline_of and team.name not in arm.baseline_of:
                arms[place] = replace(arm, baseline_of=(*arm.baseline_of, team.name))
            return
    name = " + ".join(map(without_folders, match.partners)) + (" alone" if len(match.partners) == 1 else "")
    while any(arm.name == name for arm in arms):
        name += f" (as in {team.name})"
    seatings = (Seating(match, ()),)
    arms.append(PlannedArm(name, "ai", "none", len(match.partners), match.options, seatings, baseline_of=(team.name,)))


def _identity(match: Match) -> tuple[object, ...]:
    options = (len(match.partners) == 1 and match.options.solo(0)) or match.options
    return match.partners, options.game(), options.rounds
