"""From records to a plan: people's arms come from their play, and the AI-alone arm is still to be simulated."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from hcai_bench.study.file import Study
from hcai_bench.study.participants.attendance import count_attendance, describe_attendance
from hcai_bench.study.participants.notes import opening_of
from hcai_bench.study.participants.reader import RecordReader, protocol_of
from hcai_bench.study.participants.sample import describe_corrected, scored_episodes
from hcai_bench.study.planning.baselines import with_held_baselines, with_own_ais
from hcai_bench.study.planning.changed_partners import changed_partners
from hcai_bench.study.planning.familiar import familiar_people
from hcai_bench.study.planning.free_play import infer_study
from hcai_bench.study.planning.from_file import Planner, plan_study
from hcai_bench.study.planning.item_intervals import with_items_covered
from hcai_bench.study.planning.plan import Plan, PlannedArm, Setting, check_roles, people_in
from hcai_bench.study.planning.portable import require_no_files
from hcai_bench.study.planning.recorded_arms import changed_options, recorded_arm, role_of
from hcai_bench.study.planning.weak_baselines import weak_baselines
from hcai_bench.study.ratings import ratings_in
from hcai_bench.study.roles import differences, people_first
from hcai_envs import InputError, Options
from hcai_envs.records import Episode, Record
from hcai_envs.registry import find_task
from hcai_envs.validation import error_context

NAME = "score"


def plan_scoring(
    names: Sequence[str], study_file: str | None, allow_code: bool = False, cover_items: bool = False
) -> Plan:
    reader = RecordReader(Path(), protocol_of(study_file))
    records = reader.records(names)
    if not records:
        raise InputError(f"There is no record in {', '.join(names)}. Check the path.")
    episodes = scored_episodes(records.values(), reader.protocol)
    corrected = describe_corrected(records.values())
    if corrected and not episodes:
        raise InputError(f"There is nothing to score. {corrected[0]}")
    if study := _study_in(records.values()):
        plan = plan_study(study_file, live=True, allow_code=allow_code) if study_file else _plan_from_copy(study)
    elif study_file:
        raise InputError("--study is for the records of a session. To use free play in a study, name it in an arm.")
    else:
        study, episodes = infer_study(episodes)
        with error_context("The AI-alone arm (a saved partner must be in the current folder)"):
            plan = Planner(study, Path()).plan(NAME, "")
    attendance = count_attendance(records, reader.protocol)
    remarks = list(describe_attendance(attendance))
    try:
        settings, left_out = _with_people(plan.settings, episodes)
    except InputError as error:
        raise InputError(f"{error} {remarks[0]}") from None
    settings = tuple(_with_baseline(setting, plan.study) for setting in settings)
    sources = (*reader.sources(), *plan.sources)
    warnings = dict.fromkeys(
        one for setting in settings for one in (*familiar_people(setting), *weak_baselines(setting))
    )
    of_games = {arm.options.said_of_results() for setting in settings for arm in setting.arms if arm.options} - {""}
    caveats = (*changed_partners(settings), *remarks, *corrected, *left_out, *warnings, *sorted(of_games))
    if cover_items:
        settings = tuple(covered for setting in settings for covered in with_items_covered(setting))
        caveats += ("The intervals of rho and of its three arms, and the verdicts, cover people and items.",)
    plan = replace(plan, attendance=attendance, ratings=ratings_in(records.values(), reader.protocol))
    return replace(plan, name=NAME, text="", settings=settings, caveats=caveats, sources=sources)


def _study_in(records: Collection[Record]) -> Study | None:
    """The one study that all these sessions ran, or None for free play."""
    openings = [opening for record in records if (opening := opening_of(record.notes))]
    if len({opening.fingerprint for opening in openings}) > 1 or 0 < len(openings) < len(records):
        raise InputError("These records come from different studies, or from sessions and free play. Score them apart.")
    return openings[0].study if openings else None


def _plan_from_copy(study: Study) -> Plan:
    require_no_files(study)
    with error_context("The AI-alone arm"):
        return Planner(study, Path()).plan(NAME, "")


def _with_people(settings: Sequence[Setting], episodes: list[Episode]) -> tuple[tuple[Setting, ...], list[str]]:
    """The settings that were played, with people's arms from their episodes, and a remark on each arm left out."""
    played: dict[str, dict[str, list[Episode]]] = {}
    for episode in episodes:
        if label := episode.start.label:
            played.setdefault(label.setting, {}).setdefault(label.arm, []).append(episode)
    if not played or played.keys() - {setting.name for setting in settings}:
        raise InputError(f"No finished episode is of this study's games; the records have {list(played) or 'none'}.")
    left_out = []
    for setting, arms in played.items():
        for name, own in list(arms.items()) if len(arms) > 2 else ():
            if len({episode.unit for episode in own}) < 2 and role_of(own[0]) == "team":
                left_out.append(f"{setting}, {name} is left out: only {arms.pop(name)[0].unit} has played it.")
    return tuple(_filled(setting, played[setting.name]) for setting in settings if setting.name in played), left_out


def _with_baseline(setting: Setting, study: Study) -> Setting:
    """With an AI-alone arm for each AI that people met."""
    completed, missing = with_own_ais(setting, study)
    if missing:
        raise InputError(f"People played with {missing[0]}, which must also play alone. Add --study FILE to find it.")
    return completed


def _filled(setting: Setting, played: dict[str, list[Episode]]) -> Setting:
    arms = [arm for arm in setting.arms if not arm.measure and (arm.is_ai or not arm.seatings)]
    planned = {arm.name: arm for arm in setting.arms}
    for name, episodes in sorted(played.items()):
        with error_context(f"{setting.name}, {name}"):
            options = find_task(episodes[0].start.task).options_type.parse(changed_options(episodes[0].start))
            if name in planned:
                _require_same_game(options, people_in(episodes[0]), planned[name])
            arms.append(recorded_arm(name, episodes, options, setting.per_rounds))
    arms.sort(key=lambda arm: ("human", "ai", "ceiling", "team").index(arm.role))
    setting = with_held_baselines(replace(setting, arms=tuple(arms), crossplay=()))
    with error_context("Too few people have played"):
        check_roles(setting)
    return setting


def _require_same_game(played: Options, people: tuple[int, ...], planned: PlannedArm) -> None:
    """Or the AI alone would play another game than people did. Both seat orders of a team are one game."""
    wanted = people_first(planned.options or played, planned.people)
    changed = differences(wanted, people_first(played, people))
    if changed := changed + (["horizon"] if wanted.rounds != played.rounds else []):
        raise InputError(f"The study and the records differ in {', '.join(changed)}. Give the study that was run.")
