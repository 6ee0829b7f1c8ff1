"""Checking that a `[session]` table fits the games and arms of its study."""

from collections import Counter
from collections.abc import Sequence

from hcai_bench.study.planning.plan import Setting
from hcai_bench.study.protocol import Bonus, Protocol
from hcai_envs.errors import InputError, unknown


def check_protocol(protocol: Protocol, settings: Sequence[Setting]) -> None:
    arms = {
        setting.name: [arm.name for arm in setting.arms if arm.human_seat == "live" and arm.seatings]
        for setting in settings
    }
    played = list(dict.fromkeys(name for names in arms.values() for name in names))
    for name in protocol.for_arm:
        if name not in played:
            raise InputError(f"for_arm takes the arms that people play. {unknown('arm', name, played)}")
    for arm in (arm for setting in settings for arm in setting.arms if arm.name in arms[setting.name]):
        if arm.options and (why := arm.options.why_not_in_sessions()):
            raise InputError(why)
    _check_single_episodes(protocol, settings)
    if protocol.bonus:
        _check_bonus(protocol.bonus, [setting for setting in settings if arms[setting.name]])


def _check_single_episodes(protocol: Protocol, settings: Sequence[Setting]) -> None:
    episodes = Counter[tuple[object, ...]]()
    for setting in settings:
        for arm in setting.arms:
            if arm.human_seat == "live" and arm.role != "pair" and arm.options and (why := arm.options.why_only_once()):
                condition = setting.task, protocol.condition_of(setting.name, arm.name)
                episodes[condition] += setting.episodes + protocol.practice
                if episodes[condition] > 1:
                    raise InputError(
                        f"{why} Set episodes = 1, and in [session] set practice = 0, "
                        'arms = "between" and tasks = "between".'
                    )


def _check_bonus(rule: Bonus, settings: Sequence[Setting]) -> None:
    tasks = {setting.name: setting.task.name for setting in settings if setting.task}
    for name in rule.for_task:
        if name not in (known := dict.fromkeys([*tasks, *tasks.values()])):
            raise InputError(f"bonus.for_task: {unknown('task', name, known)}")
    at_one_rate = sorted({task for name, task in tasks.items() if rule.rate_of(name, task) is rule})
    if len(at_one_rate) > 1:
        raise InputError(
            f"The scores of {' and '.join(at_one_rate)} are on different scales, so one per_point cannot serve them. "
            f"Add [session.bonus.for_task.{at_one_rate[-1]}], with its own."
        )
    for setting in settings:
        rate = rule.rate_of(setting.name, tasks[setting.name])
        if setting.own_scale and setting.own_scale.zero < 0 and rate.per_point and "zero" not in rate.model_fields_set:
            raise InputError(
                f"Scores in {setting.name} can be losses, which earn no bonus. Give the bonus a zero: the score of "
                "an episode that earns nothing, such as zero = -100."
            )
