"""The line that tells participants their total and their bonus."""

from collections.abc import Sequence

from hcai_bench.live.controls import find_controls
from hcai_bench.session.assignment import Block
from hcai_bench.study.participants.bonus import Score, bonus_for
from hcai_bench.study.protocol import Bonus, Protocol


class Tally:
    """Add each scored episode to `scores` when it ends. Tasks differ in scale, so each has a total of its own."""

    def __init__(self, protocol: Protocol, blocks: Sequence[Block], scores: list[Score]) -> None:
        self._protocol, self._blocks, self.scores = protocol, blocks, scores

    def during(self, block: int) -> str:
        """From the first block that withholds its scores, no figure that includes them is shown."""
        matches = [one.seating.match for one in self._blocks[: block + 1]]
        withheld = {match.task for match in matches if not find_controls(match.task).shows_score(match.options)}
        task, rule, parts = matches[-1].task, self._protocol.bonus, []
        if self._protocol.running_total and task not in withheld:
            parts.append(find_controls(task).total([score.value for score in self.scores if score.task == task]))
        if rule and rule.running:
            parts.append("Your bonus is shown at the end" if withheld else f"Bonus {self._money(rule)}")
        return ". ".join(filter(None, parts))

    def final(self) -> str:
        rule = self._protocol.bonus
        return f"Your bonus is {self._money(rule)}." if rule else ""

    def _money(self, rule: Bonus) -> str:
        return rule.written(bonus_for(self.scores, rule))
