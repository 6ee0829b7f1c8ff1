"""One game as a seat may see it, in plain values: what both the picture and the text show."""

from typing import NamedTuple


class Scene(NamedTuple):
    length: int
    position: int
    weights: tuple[float, ...]  # the seat's readings so far; in a finished game, every true weight
    noise: float
    advice: str | None
    won: bool | None  # None until the game is over

    @property
    def status(self) -> str:
        if self.won is None:
            left = self.length - 1 - self.position
            return f"Cat {self.position + 1} of {self.length}: " + (f"{left} more to come" if left else "the last one")
        if self.won:
            return "Right: that was the heaviest cat"
        return f"Wrong: the heaviest was cat {self.weights.index(max(self.weights)) + 1}"

    def label(self, cat: int) -> str:
        """Whole numbers, unless they would make two different weights look like a tie for the heaviest so far."""
        weight, top = self.weights[cat], max(self.weights)
        close = {other for other in self.weights if round(other) == round(top)}
        return f"{weight:.2f}" if len(close) > 1 and weight in close else f"{round(weight)}"

    def text(self) -> str:
        labels = [self.label(cat) if cat < len(self.weights) else "?" for cat in range(self.length)]
        labels[self.position] = f"[{labels[self.position]}]"
        return "\n".join([self.status, " ".join(labels), *([f"Advice: {self.advice}"] if self.advice else [])])
