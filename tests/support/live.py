"""Live games as state machines."""

from contextlib import contextmanager

from hcai_bench.live.game import LiveGame
from hcai_bench.live.machine import StateMachine
from hcai_envs.records import RecordWriter, read_record
from support.bot import Bot


@contextmanager
def playing(path, task, options, team, episodes=1, before=(), **more):
    game = LiveGame(task, options, team, **{"seed": 5, "row": 2, "step_ms": 1} | more)

    def script():
        with RecordWriter(path) as writer:
            yield from game.catch_up(before)
            for _ in range(episodes):
                yield from game.play_episode(writer)

    with StateMachine(game.people, script()) as machine:
        yield machine


def played(path, *game, watch=None, **more):
    with playing(path, *game, **more) as machine:
        Bot(watch=watch).drive(machine)
    return read_record(path)


def settled(machine):
    """Wait for the AIs, and return everybody's screen."""
    while not any(machine.screen(person).takes_reply for person in machine.people):
        machine.update(1)
    return [machine.screen(person) for person in machine.people]
