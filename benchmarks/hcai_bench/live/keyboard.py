"""One person's keys in a real-time game."""

from collections import deque
from collections.abc import Collection, Mapping

HOLD = 0.17  # seconds after which a key that is still down is held, not tapped
MOST_TAPS = 8  # that may wait. More would play on for seconds after the last one


class Keyboard:
    """Taps wait their turn, one a step. With none waiting, the key held most recently goes on."""

    def __init__(self, bindings: Mapping[str, int], repeating: Collection[int]) -> None:
        self.bindings, self.repeating = bindings, repeating
        self._taps: deque[tuple[int, float]] = deque()

    def press(self, key: str, now: float) -> None:
        action = self.bindings.get(key)
        if action is not None and len(self._taps) < MOST_TAPS:
            self._taps.append((action, now))

    def take(self, held: Mapping[str, float], began: float, now: float) -> tuple[int, float] | None:
        """The action of the step that `began` then, and its response time in ms. None if no key was down."""
        if self._taps:
            action, when = self._taps.popleft()
            return action, 1000 * max(when - began, 0)
        down = [(since, key) for key, since in held.items() if self.bindings.get(key) in self.repeating]
        if down and now - max(down)[0] >= HOLD:
            return self.bindings[max(down)[1]], 0.0
        return None
