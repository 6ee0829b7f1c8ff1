"""The copy of a study that each record holds, from which the AI-alone arm is played later."""

from typing import Any

from hcai_bench.live.prose import without_picture_paths
from hcai_bench.names import without_folders
from hcai_bench.study.file import WITHOUT_PEOPLE, Arm, Study, TaskEntry, partners_in
from hcai_bench.study.planning.plan import Plan, PlannedArm, Setting
from hcai_bench.study.protocol import ArmProtocol, Protocol
from hcai_bench.study.roles import RoleOptions, changed
from hcai_envs import InputError, Options
from hcai_envs.registry import find_task, partner_entries, shipped_records

_OWN = "./"  # in place of a file's folders, so that it cannot pass for a shipped partner or record


def portable_study(plan: Plan) -> Study:
    """The study without its live arms or any path. Sweeps and layouts are written out."""
    entries = [entry for task in plan.study.tasks for entry in task.swept()]
    tasks = (_entry(entry, setting, plan.study) for entry, setting in zip(entries, plan.settings, strict=True))
    session = plan.study.session and _protocol(plan.study.session)
    return plan.study.model_copy(update={"tasks": tuple(tasks), "arms": (), "session": session})


def require_no_files(study: Study) -> None:
    """Whatever has such a file's name in the folder at hand may well be another."""
    for name in (
        name for entry in study.tasks for arm in entry.arms for name in (*partners_in(arm.team), *arm.records)
    ):
        if name.startswith(_OWN):
            raise InputError(f"The study names {name.removeprefix(_OWN)}, and records hold no paths. Add --study FILE.")
    for entry in study.tasks:
        for arm in entry.arms:
            game = RoleOptions(find_task(entry.task).options_type, changed(entry.options, arm.options))
            if pool := game.person.item_pool():
                raise InputError(
                    f"The arm {arm.label} plays all of {pool.name}, and records hold only the items that were shown. "
                    "Add --study FILE."
                )


def _protocol(protocol: Protocol) -> Protocol:
    def instructions(told: Protocol | ArmProtocol) -> dict[str, Any]:
        return {"instructions": without_picture_paths(told.instructions)}

    arms = {name: arm.model_copy(update=instructions(arm)) for name, arm in protocol.for_arm.items()}
    return protocol.model_copy(update=instructions(protocol) | {"for_arm": arms})


def _entry(entry: TaskEntry, setting: Setting, study: Study) -> TaskEntry:
    arms = zip(entry.arms or study.arms, setting.arms, strict=False)  # cross-play pairs come last
    kept = ((arm, planned) for arm, planned in arms if arm.role in WITHOUT_PEOPLE or arm.records)
    return entry.model_copy(
        update={
            "name": setting.name,
            "options": _written_out(entry.options, setting.options),
            "arms": tuple(_arm(entry.task, arm, planned) for arm, planned in kept),
            "person": {},
            "crossplay": (),
            "published": {},
        }
    )


def _arm(task: str, arm: Arm, planned: PlannedArm) -> Arm:
    def portable(name: str, is_shipped: bool) -> str:
        return name if is_shipped and name == without_folders(name) else _OWN + without_folders(name)

    def partner(name: str) -> str:
        return portable(name, name.partition(":")[0] in partner_entries(task))

    return arm.model_copy(
        update={
            "name": planned.name,
            "options": _written_out(arm.options, planned.options),
            "team": tuple(partner(seat) if isinstance(seat, str) else tuple(map(partner, seat)) for seat in arm.team),
            "records": tuple(portable(name, name in shipped_records()) for name in arm.records),
        }
    )


def _written_out(given: dict[str, Any], parsed: Options | None) -> dict[str, Any]:
    """Dials stay as they were given, since a dump has neither their roles nor those that are turned off."""
    if not parsed:
        return {}
    given, names = changed({}, given), {*parsed.per_seat, *parsed.dial_names()}
    dials = {name: value for name, value in given.items() if name in names}
    return parsed.model_dump(include=set(given), exclude_none=True) | dials
