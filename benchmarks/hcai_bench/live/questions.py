"""The screens of a task whose trials are questions, each with a right answer."""

from collections.abc import Sequence

from hcai_bench.live.trials import Named, TrialControls, Trials
from hcai_bench.live.views import Fact, sentence_case
from hcai_envs.trials import NO_ANSWER


class QuestionControls(TrialControls[Trials]):
    """It says whether each answer was right, and keeps the tally."""

    @property
    def episode_noun(self) -> str:
        return "Question" if self.batch.options.rounds == 1 else "Round"

    def verdict(self) -> str:
        final, truth = self._last_trial()
        if self.batch.options.feedback:
            return "Right!" if final == truth else "There was no answer." if final == NO_ANSWER else "Wrong."
        return "" if self.seat == self.decider else f"{sentence_case(self.other)} has decided."

    def outcome(self) -> str:
        options = self.batch.options
        if options.rounds == 1:
            return self.verdict()
        total = f"In all, {self._right_so_far()} were right." if options.feedback else "That was the last question."
        return f"{self.verdict()} {total}".strip()

    def heading(self, trial: int) -> str:
        """The title of a question's view.

        Args:
            trial: Its place in the episode, from 0.
        """
        rounds = self.batch.options.rounds
        return f"Question {trial + 1} of {rounds}" if rounds > 1 else ""

    def tally(self) -> Fact | None:
        """The score of a question's view."""
        options = self.batch.options
        right = self._right_so_far() if options.feedback and options.rounds > 1 else ""
        return Fact(label="Right:", value=right) if right else None

    def result_cards(self, names: Sequence[Named], truth_label: str = "The right answer") -> list[Fact]:
        """The final answer of the latest question that has ended and, with feedback, the right one.

        Args:
            names: That question's options.
            truth_label: What to call the right one.
        """
        final, truth = self._last_trial()
        whose = "Your answer" if self.seat == self.decider else f"{sentence_case(self.other)} decided"
        cards = [Fact(label=whose, value="No answer" if final == NO_ANSWER else names[final].in_full)]
        if self.batch.options.feedback:
            cards.append(Fact(label=truth_label, value=names[truth].in_full))
        return cards

    def _last_trial(self) -> tuple[int, int]:
        """Its final answer and its truth."""
        log, trial = self.batch.log(), self.batch.ledger.round[self.row] - 1
        return int(log.final[self.row, trial]), int(log.truth[self.row, trial])

    def _right_so_far(self) -> str:
        log, ended = self.batch.log(), self.batch.ledger.round[self.row]
        return f"{(log.final == log.truth)[self.row, :ended].sum()} of {ended}" if ended else ""
