from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer

from hcai_bench.cli.common import Assignments, Task, parse_assignments
from hcai_bench.cli.front_ends import run_script
from hcai_bench.cli.language import (
    FEEDBACK_TIMEOUT,
    LlmKeyEnv,
    LlmMaxTokens,
    LlmModel,
    LlmTimeout,
    LlmUrl,
    feedback_model,
)
from hcai_bench.cli.serve import require_server
from hcai_bench.language.client import MAX_TOKENS
from hcai_bench.names import DEFAULT_PARENT
from hcai_bench.study.roles import RoleOptions
from hcai_envs import InputError
from hcai_envs.records import RecordWriter
from hcai_envs.registry import find_task
from hcai_envs.validation import whole_number


def play(
    task: Task,
    partner: Annotated[
        str, typer.Option(help="Any partner; `person` for two people at this computer; `none` to play alone.")
    ] = "heuristic",
    seat: Annotated[int, typer.Option(help="Your seat, from 0.")] = 0,
    assignments: Assignments = None,
    episodes: Annotated[int, typer.Option(help="Episodes to play. A learning partner remembers them.")] = 1,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same games. Default: new games.")] = None,
    name: Annotated[str, typer.Option(metavar="ID", help="Your id in the record. For two people, A,B.")] = "player",
    step_ms: Annotated[int | None, typer.Option(help="Milliseconds in a step of a real-time task.")] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the record.")] = DEFAULT_PARENT,
    browser: Annotated[bool, typer.Option("--browser", help="Play in your web browser, not in a window.")] = False,
    correct: Annotated[
        str | None, typer.Option(metavar="PARTNER", help="This partner plays your seat, and you correct it.")
    ] = None,
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
    llm_key_env: LlmKeyEnv = None,
    llm_timeout: LlmTimeout = FEEDBACK_TIMEOUT,
    llm_max_tokens: LlmMaxTokens = MAX_TOKENS,
) -> None:
    """Play a task yourself, and record it."""
    from hcai_bench.live.correcting import CorrectedGame, Corrector
    from hcai_bench.live.game import LiveGame
    from hcai_bench.live.machine import Script
    from hcai_bench.live.passage_screens import require_matching

    if browser:
        require_server()
    whole_number("--episodes", episodes, 1)
    options = parse_assignments(assignments)
    if partner == "none":
        options = find_task(task).options_type.with_one_seat({}) | options
    by_role = RoleOptions(find_task(task).options_type, options)
    batch = find_task(task).create(by_role.person, 1, seed)
    team = _team(batch.seats, whole_number("--seat", seat, 0, batch.seats - 1), partner, name)
    people = set(range(batch.seats)) if partner == "person" else {seat}
    if correct is not None:  # the seat is an AI's, as it is when that AI is trained
        team[seat], people = Corrector(team[seat].id, correct), set(range(batch.seats)) - {seat}
    seated, kind = by_role.seated(people, batch.seats), LiveGame if correct is None else CorrectedGame
    model = feedback_model(llm_url, llm_model, llm_key_env, llm_timeout, llm_max_tokens)
    require_matching([(task, batch.options)], model)
    game = kind(task, seated, team, int(batch.seeds.seed[0]), step_ms=step_ms, shared_keyboard=not browser, model=model)

    def script() -> Script[None]:
        yield from game.warm_up()
        out.mkdir(parents=True, exist_ok=True)
        yield from game.explain()
        with _new_record(out, task) as writer:
            print(f"Recording to {writer.path}", flush=True)
            for number in range(1, episodes + 1):
                heading = f"Episode {number} of {episodes}" if episodes > 1 else ""
                scores.append((yield from game.play_episode(writer, heading=heading)))

    scores: list[float] = []  # printed at the end, since a game may give no feedback
    try:
        run_script(game.people, script(), f"hcai: {task}", browser, "The game is saved. You may close this page.")
    finally:
        for number, score in enumerate(scores, 1):
            print(f"Episode {number}: score {score:g}")


def _team(seats: int, seat: int, partner: str, name: str) -> list[Any]:
    from hcai_bench.live.game import Person

    ids = [one.strip() for one in name.split(",")]
    if partner == "person" and len(ids) == 1:
        ids.append(f"{ids[0]}-2")
    if not all(ids) or len(set(ids)) != len(ids) or len(ids) != (2 if partner == "person" else 1):
        raise InputError("--name takes one id, or with --partner person two different ones, such as p1,p2.")
    if (needed := {"none": 1, "person": 2}.get(partner, seats)) != seats:
        raise InputError(f"--partner {partner} needs a game of {needed} seat(s), and this one has {seats}.")
    if seats == 1 and partner not in ("none", "heuristic"):
        raise InputError("This game has one seat, and so no room for a partner. Leave --partner out.")
    other = Person(ids[1]) if partner == "person" else partner
    return [Person(ids[0]) if index == seat else other for index in range(seats)]


def _new_record(folder: Path, task: str) -> RecordWriter:
    numbers = count(1)
    while True:
        with suppress(FileExistsError):
            return RecordWriter(folder / f"play-{task}-{next(numbers)}.jsonl")
