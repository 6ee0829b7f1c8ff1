"""The baselines that a study need not list: those within a team's own episodes, and each team's own AI.

Without its own AI, a weak AI-alone arm would make any team look complementary.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from hcai_bench.names import seat_name, without_folders
from hcai_bench.study.file import Study
from hcai_bench.study.matches import Match
from hcai_bench.study.planning.plan import AI, PlannedArm, Seating, Setting, people_in, seed_for
from hcai_bench.study.planning.recorded_arms import options_of
from hcai_bench.study.planning.seed_lists import recorded_seeds
from hcai_bench.study.roles import unequal_seats
from hcai_envs import InputError, Options
from hcai_envs.registry import partner_entries
from hcai_envs.user_code import code_file

HELD_NAMES = {"human": "first answers", "ai": "the advice"}
Lineup = tuple[str | None, ...]  # each seat's AI, or None for a person
BySeed = dict[str, Lineup]  # one way to seat a team, by the name of each training seed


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
    for team in setting.compared_teams:
        if any(arm.measure for arm in setting.baselines_of(team)):
            continue
        try:
            lineups = _lineups(team, setting)
        except KeyError as error:
            missing[error.args[0]] = None
            continue
        for by_seed in _by_seed(lineups):
            for seat in (seat for seat, partner in enumerate(next(iter(by_seed.values()))) if partner):
                for seatings in _alone(by_seed, seat, team, setting, study):
                    _include(seatings, team, arms)
    return replace(setting, arms=tuple(arms)), list(missing)


def recorded_partner_finder(setting: Setting) -> Callable[[str], str]:
    """From an AI's name in a record to today's partner. It raises `KeyError` for one that is not at hand."""
    assert setting.task
    installed = partner_entries(setting.task.name)
    listed = (name for arm in setting.arms_with("ai") for seating in arm.seatings for name in seating.match.partners)
    known = {without_folders(name): name for name in listed}

    def found(name: str) -> str:
        is_installed = name.partition(":")[0] in installed and not code_file(name)
        return name if is_installed and name not in known else known[name.removeprefix("./")]

    return found


def _lineups(team: PlannedArm, setting: Setting) -> list[tuple[str, Lineup]]:
    """Each with its training seed. Raises `KeyError` for a recorded AI that is neither installed nor in an AI arm."""
    if team.seatings:
        return [
            (
                one.training_seed,
                tuple(None if seat in one.people else name for seat, name in enumerate(one.match.partners)),
            )
            for one in team.seatings
        ]
    found = recorded_partner_finder(setting)
    holders = (tuple((one.kind == "ai", one.name) for one in episode.start.holders) for episode in team.episodes)
    met = sorted(dict.fromkeys(zip(recorded_seeds(team.episodes), holders, strict=True)), key=lambda one: one[0])
    return [(seed, tuple(found(name) if is_ai else None for is_ai, name in seats)) for seed, seats in met]


def _by_seed(lineups: list[tuple[str, Lineup]]) -> list[BySeed]:
    """A seed that live people met from only one side is seated on the other too, so that each group has every seed."""
    if not any(seed for seed, _ in lineups):
        return [{"": lineup} for _, lineup in lineups]

    def side(lineup: Lineup) -> tuple[bool, ...]:
        return tuple(map(bool, lineup))

    either_way = [(seed, one) for seed, lineup in lineups for one in (lineup[::-1], lineup)] + lineups
    sides = dict.fromkeys(side(lineup) for _, lineup in lineups)
    return [{seed: lineup for seed, lineup in either_way if side(lineup) == wanted} for wanted in sides]


def _alone(by_seed: BySeed, seat: int, team: PlannedArm, setting: Setting, study: Study) -> Iterator[list[Seating]]:
    """The AI of one seat, alone as the study's AI arms are: by itself, or in the people's seats too.

    If it cannot play that way, it plays the other way. It has its own values in every seat that it takes.
    """
    assert setting.task
    lineup = next(iter(by_seed.values()))
    seats = [own if name else seat for own, name in enumerate(lineup)]
    options = _options_with(lineup, team).reseated(seats).for_ai_alone()
    forms: dict[bool, tuple[Options | None, list[Lineup]]] = {
        True: (options.solo(seat), [(lineup[seat],) for lineup in by_seed.values()]),
        False: (options, [tuple(name or lineup[seat] for name in lineup) for lineup in by_seed.values()]),
    }
    for solo in dict.fromkeys(arm.seats == 1 for arm in setting.arms_with("ai") if not arm.baseline_of):
        for game, lineups in (forms[solo], forms[not solo]):
            with suppress(InputError):  # it refuses this game
                if game:
                    seatings = []
                    for place, seed in enumerate(by_seed if len(set(lineups)) > 1 else [""]):
                        match = Match(
                            setting.task.name, game, lineups[place], seed_for(AI, study, place), setting.episodes
                        )
                        match.team(range(1))
                        seatings.append(Seating(match, (), seed))
                    yield seatings
                    break


def _options_with(lineup: Lineup, team: PlannedArm) -> Options:
    """The team's options, as they are when its people have these seats."""
    assert team.options
    people = tuple(seat for seat, name in enumerate(lineup) if not name)
    if people == team.people or not (names := unequal_seats(team.options)):
        return team.options
    if team.seatings:
        return next(seating.match.options for seating in team.seatings if seating.people == people)
    played = options_of(next(episode for episode in team.episodes if people_in(episode) == people))
    return team.options.model_copy(update={name: getattr(played, name) for name in names})


def _include(seatings: list[Seating], team: PlannedArm, arms: list[PlannedArm]) -> None:
    """An arm with further seeds does not stand in for these, since its mean is another."""
    wanted = [_identity(seating.match) for seating in seatings]
    for place, arm in enumerate(arms):
        played = [_identity(seating.match) for seating in arm.seatings]
        if arm.role == "ai" and len(arm.training_seeds) == len(wanted) and all(one in played for one in wanted):
            if arm.baseline_of and team.name not in arm.baseline_of:
                arms[place] = replace(arm, baseline_of=(*arm.baseline_of, team.name))
            return
    seats = list(zip(*(seating.match.partners for seating in seatings), strict=True))
    name = " + ".join(seat_name(seat if len(set(seat)) > 1 else seat[0]) for seat in seats)
    name += " alone" if len(seats) == 1 else ""
    while any(arm.name == name for arm in arms):
        name += f" (as in {team.name})"
    options = seatings[0].match.options
    arms.append(PlannedArm(name, "ai", "none", len(seats), options, tuple(seatings), baseline_of=(team.name,)))


def _identity(match: Match) -> tuple[object, ...]:
    options = (len(match.partners) == 1 and match.options.solo(0)) or match.options
    return match.partners, options.game(), options.rounds
