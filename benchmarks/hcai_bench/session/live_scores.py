"""From records to a plan: people's arms come from their play, and the AI-alone arm is still to be simulated."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mode
from typing import Any

from hcai_bench.plan import Plan, PlannedArm, Planner, Setting, check_roles, plan_study, recorded_arm
from hcai_bench.recorded import RecordShelf, ais_in, role_of
from hcai_bench.session.desk import Withdrawals
from hcai_bench.session.notes import END, opening_of, reason_to_exclude
from hcai_bench.study import Arm, Study, TaskEntry
from hcai_envs import InputError, Options
from hcai_envs.records import Episode, Record
from hcai_envs.registry import find_task
from hcai_envs.validation import blame

Played = dict[str, dict[str, list[Episode]]]  # by setting, then by arm


def portable_study(plan: Plan) -> Study:
    """The study without its live arms, with every option written out and only the last part of any path."""
    tasks = []
    for setting, entry in zip(plan.settings, [one for task in plan.study.tasks for one in task.swept()], strict=True):
        arms = []
        for arm, planned in zip(entry.arms or plan.study.arms, setting.arms, strict=False):
            if arm.role == "ai" or arm.records:
                names = {key: tuple(Path(name).name for name in getattr(arm, key)) for key in ("team", "records")}
                options = {key: value for key, value in _written_out(planned.options).items() if key in arm.options}
                arms.append(arm.model_copy(update={"name": planned.name, "options": options, **names}))
        options = {key: value for key, value in _written_out(setting.options).items() if key in entry.options}
        tasks.append(
            entry.model_copy(
                update={"name": setting.name, "options": options, "arms": tuple(arms), "crossplay": (), "published": {}}
            )
        )
    return plan.study.model_copy(update={"tasks": tuple(tasks), "arms": ()})


def _written_out(options: Options | None) -> dict[str, Any]:
    return options.model_dump(exclude_none=True) if options else {}


def plan_scoring(names: Sequence[str], study_file: str | None) -> Plan:
    records = RecordShelf(Path()).records(names)
    if not records:
        raise InputError(f"There is no record in {', '.join(names)}. Check the path.")
    openings = [opening for record in records.values() if (opening := opening_of(record.notes))]
    if len({opening.fingerprint for opening in openings}) > 1 or 0 < len(openings) < len(records):
        raise InputError("These records come from different studies, or from sessions and free play. Score them apart.")
    if study_file and not openings:
        raise InputError("--study is for the records of a session. To use free play in a study, name it in an arm.")
    given = plan_study(study_file, live=True) if study_file else None
    study = given.study if given else openings[0].study if openings else None
    reasons = {path: reason_to_exclude(record, study.session if study else None) for path, record in records.items()}
    kept = [record for path, record in records.items() if not reasons[path]]
    episodes = [episode for record in kept for episode in record.episodes if not episode.practice]
    whole = [episode for episode in episodes if episode.score is not None]
    study, played = (study, _by_label(whole)) if study else _infer_study(whole)
    with blame("The AI-alone arm (for files that the study names, add --study FILE)"):
        plan = given or Planner(study, Path()).plan("score", "")
    left_out: list[str] = []
    settings = [
        _with_people(setting, played.pop(setting.name), left_out) for setting in plan.settings if setting.name in played
    ]
    if played or not settings:
        raise InputError(f"No finished episode is of this study's games; the records have {list(played) or 'none'}.")
    attendance = _attendance(records, reasons, len(episodes) - len(whole))
    counted = ", ".join(f"{name.replace('_', ' ')} {count}" for name, count in attendance.items())
    caveats = (f"Participants: {counted}.", *left_out)
    return replace(plan, name="score", text="", settings=tuple(settings), caveats=caveats, attendance=attendance)


def _with_people(setting: Setting, played: dict[str, list[Episode]], left_out: list[str]) -> Setting:
    arms: list[PlannedArm] = [arm for arm in setting.arms if arm.role == "ai" or not arm.seatings]
    for name, episodes in sorted(played.items()):
        people = {episode.unit for episode in episodes}
        if len(people) < 2 and role_of(episodes[0]) == "team" and len(played) > 2:
            left_out.append(f"{setting.name}, {name} is left out: only {min(people)} has played it.")
            continue
        with blame(f"{setting.name}, {name}"):
            options = find_task(episodes[0].start.task).options_type.parse(episodes[0].start.options)
            arms.append(recorded_arm(name, episodes, options, setting.per_rounds))
    arms.sort(key=lambda arm: ("human", "ai", "team").index(arm.role))
    setting = replace(setting, arms=tuple(arms), crossplay=())
    with blame("Too few people have played"):
        check_roles(setting)
    return setting


def _by_label(episodes: list[Episode]) -> Played:
    played: Played = {}
    for episode in episodes:
        if label := episode.start.label:
            played.setdefault(label.setting, {}).setdefault(label.arm, []).append(episode)
    return played


def _infer_study(episodes: list[Episode]) -> tuple[Study, Played]:
    """For free play: a setting for each game, with each AI that was met playing alone as people did."""
    games: dict[str, list[Episode]] = {}
    for episode in filter(lambda episode: episode.unit, episodes):
        options = find_task(episode.start.task).options_type
        alone = options.parse(episode.start.options | ({"seats": 1} if "seats" in options.model_fields else {}))
        games.setdefault(json.dumps([episode.start.task, alone.game()]), []).append(episode)
    tasks, played = [], {}
    for number, games_episodes in enumerate(games.values(), 1):
        name = games_episodes[0].start.task + f" {number}" * (len(games) > 1)
        played[name] = arms = {}
        for episode in games_episodes:
            arms.setdefault(" + ".join(["people", *ais_in(episode)]), []).append(episode)
        if "people" not in arms or len(arms) < 2:
            raise InputError(
                f"rho needs records of people alone and of people with an AI; {name} has only {list(arms)}."
            )
        start = arms["people"][0].start
        lengths = [length for episode in games_episodes if (length := episode.start.options.get("horizon"))]
        options = start.options | ({"horizon": mode(lengths)} if lengths else {})
        partners = sorted({partner for episode in games_episodes for partner in ais_in(episode)})
        ais = tuple(Arm(role="ai", team=(partner,) * len(start.holders)) for partner in partners)
        per_rounds = mode(lengths) if len(set(lengths)) > 1 else None
        tasks.append(TaskEntry(task=start.task, name=name, options=options, arms=ais, per_rounds=per_rounds))
    if not tasks:
        raise InputError("The records hold no finished episode with a person in it.")
    return Study(title="Recorded play", tasks=tuple(tasks), participants=32, episodes=10), played


def _attendance(records: dict[Path, Record], reasons: dict[Path, str | None], unfinished: int) -> dict[str, int]:
    counts: Counter[str] = Counter()
    scored = set()
    for path, record in records.items():
        people = {h.name for episode in record.episodes for h in episode.start.holders if h.kind != "ai"}
        if reasons[path]:
            counts[f"excluded {reasons[path]}".replace(" ", "_")] += len(people)
        else:
            scored |= people
            if opening_of(record.notes) and END not in record.notes:
                counts["who_did_not_finish"] += len(people)
    withdrawals = [Withdrawals.of(folder) for folder in {path.parent for path in records}]
    counts["withdrawn_with_a_companion"] = sum(one.companions for one in withdrawals)
    counts["unfinished_episodes_left_out"] = unfinished
    return {"scored": len(scored), "withdrawn": sum(one.withdrawn for one in withdrawals), **+counts}
