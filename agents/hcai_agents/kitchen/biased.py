"""Cooks with habits of their own, beside whom an AI is evaluated (Wang et al. 2024, ZSC-Eval)."""

from pathlib import Path

from hcai_agents.policy.partner import TrainedPartner, load_shipped
from hcai_envs.errors import unknown

# Each was trained beside `heuristic` for the score plus these rewards for its own events.
BIASES = {
    "fills": {"fill": 5.0, "take_dish": -10.0, "plate": -10.0},
    "serves": {"plate": 5.0, "serve": 5.0, "take_ingredient": -10.0},
    "passes": {"put_down": 1.0, "pick_up": -2.0, "fill": -10.0},
    "leaves_soups": {"plate": 10.0, "serve": -30.0},
    "rests": {"stay": 0.5},
}
EVALUATION_PARTNERS = tuple(f"biased:bias={bias}{half}" for bias in BIASES for half in ("", ":half_trained=true"))


def label_of(bias: str, half_trained: bool) -> str:
    return f"biased-{bias}{'-half' if half_trained else ''}"


class BiasedCook(TrainedPartner):
    """A network for any two-cook kitchen that was rewarded for a habit, such as only filling pots.

    Args:
        bias: One of `BIASES`.
        half_trained: Whether to take the network from early in its training.
    """

    carries = ()

    def __init__(self, bias: str = "fills", half_trained: bool = False) -> None:
        if bias not in BIASES:
            raise unknown("bias", bias, BIASES)
        super().__init__(load_shipped(Path(__file__).with_name("data") / label_of(bias, half_trained)))
