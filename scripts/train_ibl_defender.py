"""Rebuild the `ibl` defender's memories, with Privileged shown and hidden, and draw the learning curves of both forms.

Each agent defends alone against Beeline. The first one's memory is shipped, whatever its score.
"""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from hcai_agents.cyber.ibl import MEMORIES, IBLDefender, LearningDefender, WholeTableDefender
from hcai_bench.report.plots import COLOURS, FAINT, as_svg, figure
from hcai_envs import Team, make_batch
from hcai_envs.files import write_atomically

AGENTS, EPISODES, SEED = 8, 1000, 1
BLOCK = 20  # episodes in each point of a curve
PICTURE = Path(__file__).parents[1] / "docs" / "images" / "ibl-defender.svg"


def train(defender: LearningDefender, save_to: Path | None = None, show_privileged: bool = True) -> np.ndarray:
    """(episodes, agents) losses."""
    team = Team(make_batch("cyber", AGENTS, seed=SEED, seats=1, show_privileged=show_privileged), [defender])
    losses = -np.array([team.play_episode() for _ in range(EPISODES)])
    if save_to:
        defender.minds.save(save_to, agent=0)
    return losses


def learning_curves(forms: dict[str, np.ndarray]) -> bytes:
    with figure(6.4, 3.4) as plot:
        axes = plot.subplots()
        middles = np.arange(1, EPISODES + 1).reshape(-1, BLOCK).mean(axis=1)
        for (name, losses), colour in zip(forms.items(), (COLOURS["team"], COLOURS["ai"]), strict=True):
            blocks = losses.reshape(-1, BLOCK, AGENTS).mean(axis=1)
            axes.fill_between(middles, blocks.min(axis=1), blocks.max(axis=1), color=colour, alpha=0.2, linewidth=0)
            axes.plot(middles, blocks.mean(axis=1), color=colour, label=name)
        axes.set(xlim=(0, EPISODES), ylim=(0, None), xlabel="episode, alone against Beeline", ylabel="loss an episode")
        axes.set_title(f"Mean and range of {AGENTS} agents, in blocks of {BLOCK} episodes", fontsize=10, loc="left")
        axes.grid(axis="y", color=FAINT)
        axes.legend()
        return as_svg(plot)


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        table = pool.submit(train, WholeTableDefender())
        shown, hidden = (
            pool.submit(train, IBLDefender(pretrained=False), MEMORIES[name], name == "shown")
            for name in ("shown", "hidden")
        )
    forms = {"whole table (ibl_table)": table.result(), "host-centred (ibl)": shown.result()}
    write_atomically(PICTURE, learning_curves(forms))
    for name, losses in (forms | {"ibl, with Privileged hidden": hidden.result()}).items():
        print(f"{name}: loses {losses[-100:].mean():.1f} an episode in the last 100")
