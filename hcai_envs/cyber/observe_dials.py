"""The entries that follow the usual ones in a game with a dial on: what is public, the flags, and what is unseen."""

import numpy as np

from hcai_envs.compiled import kernel
from hcai_envs.cyber import network as net
from hcai_envs.cyber.bits import size
from hcai_envs.cyber.network import HOST_COUNT, HOSTS
from hcai_envs.cyber.observe import by_host, trace_of
from hcai_envs.cyber.options import CyberOptions
from hcai_envs.cyber.public import FLAG_ROUNDS, Public
from hcai_envs.cyber.rules import IMPACT_COST

_SERVERS = sum(host.value == 1 for host in HOSTS)
_COMPUTERS = sum(host.value == 0.1 for host in HOSTS)  # fewer than ten, so a loss tells how many of each are held
_MOST_DECOYS = int(net.MISINFORM_DECOYS | net.MISINFORM_INERT).bit_count()

LOSS = (
    *(f"loss.computers_{count + 1}" for count in range(_COMPUTERS)),
    *(f"loss.servers_{count + 1}" for count in range(_SERVERS)),
    "loss.impact",
)
PUBLIC_MEMORY = ("loss.rose", "loss.fell", *by_host("decoys", "restore_trace", "restore_helped"))
FLAGS = by_host("self_flag", "partner_flag")
OUT_OF_SIGHT = by_host("out_of_sight")


def sections_of(options: CyberOptions, observation: str) -> tuple[tuple[str, ...], ...]:
    """Those that an observation gains, in order."""
    dials = options.dials()
    wanted = {
        LOSS: True,
        PUBLIC_MEMORY: observation == "history",
        OUT_OF_SIGHT: "subnets" in dials,
        FLAGS: options.flags,
    }
    return tuple(section for section, present in wanted.items() if dials and present)


@kernel
def write_loss(public: Public, at: int, out: np.ndarray) -> None:
    """An entry is 1 if the latest round's loss paid for at least that many."""
    for game in range(len(out)):
        damage = public.damage[game]
        for observer in range(out.shape[1]):
            loss = out[game, observer, at:]
            for count in range(_COMPUTERS):
                loss[count] = damage % 10 > count
            for count in range(_SERVERS):
                loss[_COMPUTERS + count] = damage % IMPACT_COST // 10 > count
            loss[_COMPUTERS + _SERVERS] = damage >= IMPACT_COST


@kernel
def write_public_memory(public: Public, boards: np.ndarray, at: int, out: np.ndarray) -> None:
    """The number of a host's decoys follows from the actions. Which ports they have is hidden."""
    for game in range(len(out)):
        for observer in range(out.shape[1]):
            memory = out[game, observer, at:]
            memory[0], memory[1] = public.change[game] > 0, public.change[game] < 0
            for host in range(HOST_COUNT):
                memory[2 + 3 * host] = size(boards[game].ports[host] & ~net.OPEN_PORTS[host]) / _MOST_DECOYS
                memory[3 + 3 * host] = trace_of(public.recently_restored[game], host)
                memory[4 + 3 * host] = public.restore_helped[game] >> host & 1


@kernel
def write_out_of_sight(in_sight: np.ndarray, first_seat: int, at: int, out: np.ndarray) -> None:
    for game in range(len(out)):
        for observer in range(out.shape[1]):
            for host in range(HOST_COUNT):
                out[game, observer, at + host] = ~in_sight[first_seat + observer] >> host & 1


@kernel
def write_flags(public: Public, first_seat: int, at: int, out: np.ndarray) -> None:
    """A flag is 1 when it is raised, and fades."""
    for game in range(len(out)):
        for observer in range(out.shape[1]):
            for other in range(2):
                flags = public.flags[game, first_seat + observer ^ other]
                for host in range(HOST_COUNT):
                    out[game, observer, at + 2 * host + other] = flags[host] / FLAG_ROUNDS
