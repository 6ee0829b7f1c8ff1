import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hcai_bench.cli.common import Assignments, Task, parse_assignments
from hcai_bench.cli.front_ends import run_script
from hcai_bench.cli.serve import require_server
from hcai_bench.names import DEFAULT_PARENT
from hcai_envs import InputError
from hcai_envs.errors import quote
from hcai_envs.files import read_text
from hcai_envs.registry import find_task
from hcai_envs.seeding import LARGEST_SEED
from hcai_envs.validation import error_context, whole_number

if TYPE_CHECKING:
    from hcai_agents.preferences.branching import ClipMaker
    from hcai_agents.preferences.raters import SimulatedRater

MOST_PAIRS = 5000
LONGEST_CONSENT = 100_000  # bytes
_EXAMPLE = '{"weights":{"score":1}}'


def rate(
    task: Task,
    rater: Annotated[
        str | None, typer.Option(metavar="ID", help="The rater's id. The same id goes on from where it stopped.")
    ] = None,
    pairs: Annotated[int, typer.Option(help="How many pairs the rater is to have rated in all.")] = 50,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The raters' folder. By default, under hcai-results.")
    ] = None,
    assignments: Assignments = None,
    ai: Annotated[
        list[str] | None,
        typer.Option(help="An AI to judge. May be repeated. By default, the reference that training starts from."),
    ] = None,
    beside: Annotated[
        list[str] | None, typer.Option(help="Who stands in for the person in the clips. May be repeated.")
    ] = None,
    seat: Annotated[int | None, typer.Option(help="The AI's seat, from 0. By default, as in training.")] = None,
    turns: Annotated[int | None, typer.Option(help="A clip's length. By default, as in training.")] = None,
    epsilon: Annotated[float | None, typer.Option(help="Share of the AI's actions in a clip that are random.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed and --pairs give the same clips to choose from.")] = 0,
    step_ms: Annotated[int | None, typer.Option(help="Milliseconds for which each turn of a clip is shown.")] = None,
    consent: Annotated[Path | None, typer.Option(metavar="FILE", help="Your own consent form, in Markdown.")] = None,
    browser: Annotated[bool, typer.Option("--browser", help="Rate in your web browser, not in a window.")] = False,
    simulated: Annotated[
        str | None, typer.Option(metavar="JSON", help=f"A simulated rater, such as {_EXAMPLE}.")
    ] = None,
    withdraw: Annotated[str | None, typer.Option(metavar="ID", help="Delete this rater's choices.")] = None,
) -> None:
    """Show a person pairs of clips, and record which AI they prefer."""
    from hcai_bench.data.ratings.records import conduct_in, read_rater
    from hcai_bench.session import withdrawal
    from hcai_bench.session.rating.rater import Rater, rate_as
    from hcai_bench.session.rating.script import CONSENT, rating_script

    find_task(task)
    folder = out or DEFAULT_PARENT / f"{task}-ratings"
    if bool(withdraw) == bool(rater or simulated):
        raise InputError("Give either --rater ID, with an id of their own for each person, or --withdraw ID.")
    if withdraw:
        if withdrawal.teammates(folder, withdraw):
            raise InputError(f"{folder} holds a study's sessions. Use `hcai session --withdraw`.")
        withdrawal.require_out_of_the_servers_hands(folder, withdraw)
        withdrawal.withdraw(folder, withdraw, partial(print, flush=True))
        return
    if simulated and (browser or consent or step_ms):
        raise InputError("A simulated rater is shown nothing. Leave out --browser, --consent and --step-ms.")
    if browser:
        require_server()
    whole_number("--pairs", pairs, 1, MOST_PAIRS)
    whole_number("--seed", seed, 0, LARGEST_SEED)
    maker = _clip_maker(task, parse_assignments(assignments), ai, beside, seat, turns, epsilon)
    print(f"The AI in the clips is {' or '.join(maker.ais)}.", flush=True)
    model = _simulated_rater(simulated) if simulated else None
    who = Rater(rater or "sim", maker, folder, pairs, seed, model)
    if model:
        rate_as(model, who)
    else:
        form = CONSENT if consent is None else _consent_in(consent)
        pace = None if step_ms is None else whole_number("--step-ms", step_ms, 1, 10_000)
        print("Making the clips. This can take a minute.", flush=True)
        script = rating_script(who, "browser" if browser else "window", form, pace)
        run_script([who.id], script, f"hcai: rate {task}", browser, "You may close this page.")
    if not who.record:
        print("Consent was not given. Nothing was stored.")
        return
    conduct = conduct_in(*read_rater(who.record)[:2])
    print(f"{who.id}{' (simulated)' if model else ''} has rated {conduct.answers} pairs. Record: {who.record}")
    if conduct.repeats:
        print(f"Of {conduct.repeats} that were shown again, {conduct.consistent} got the same answer.")
    if conduct.answers < pairs:
        print("The same command goes on from there.")


def _clip_maker(
    task: str,
    options: dict[str, Any],
    ais: list[str] | None,
    beside: list[str] | None,
    seat: int | None,
    turns: int | None,
    epsilon: float | None,
) -> "ClipMaker":
    """The one that `hcai train --method rlhf` would use."""
    from hcai_agents.training.job import Job
    from hcai_agents.training.methods.rlhf import RLHF
    from hcai_bench.study.roles import RoleOptions

    by_role = RoleOptions(find_task(task).options_type, options)
    game = by_role.ai
    seats = find_task(task).create(game, 1).seats
    if seat is not None:
        whole_number("--seat", seat, 0, seats - 1)
    if by_role.person != game:
        seat = seats - 1 if seat is None else seat
        game = by_role.seated(set(range(seats)) - {seat}, seats)
    if beside and seats == 1:
        raise InputError("This game has one seat, and so no room for a person. Leave --beside out.")
    if turns is not None:
        whole_number("--turns", turns, 1, 1000)
    if epsilon is not None and not 0 <= epsilon <= 1:
        raise InputError(f"--epsilon is a share, from 0 to 1; got {epsilon:g}.")
    given = {
        "clip_ais": ais or None,
        "partners": beside or None,
        "seat": seat,
        "clip_turns": turns,
        "clip_epsilon": epsilon,
    }
    job = Job(task, "rlhf", game, Path(), settings={name: value for name, value in given.items() if value is not None})
    return RLHF.for_job(job).clip_maker(job)


def _simulated_rater(text: str) -> "SimulatedRater":
    from hcai_agents.preferences.raters import SimulatedRater

    try:
        settings = json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(f"--simulated takes JSON in single quotes, such as '{_EXAMPLE}'; got {quote(text)}.") from None
    return SimulatedRater.parse(settings, "--simulated")


def _consent_in(path: Path) -> str:
    with error_context(path):
        if not (text := read_text(path, LONGEST_CONSENT).strip()):
            raise InputError("The consent form is empty. Write it, or leave --consent out for the usual one.")
    return text
