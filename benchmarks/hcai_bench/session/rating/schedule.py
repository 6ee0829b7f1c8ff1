"""Which pair a rater is shown next, and on which sides."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from hcai_agents.preferences.asking import next_pairs
from hcai_agents.preferences.clips import Clip, counts_in
from hcai_agents.preferences.comparisons import Comparisons, Pair
from hcai_bench.data.ratings.answers import PREFERENCES
from hcai_bench.study.participants.notes import Verdict

REPEAT_EVERY = 10  # each tenth pair is an earlier one, with its sides swapped
_REST = 3  # the latest pairs are too fresh in the mind to be repeated
_AT_ONCE = 5  # pairs that are chosen between two fits


@dataclass(frozen=True, eq=False)
class Question:
    pair: Pair  # the left clip, and the right
    counts: np.ndarray  # (2, objectives)

    @property
    def swapped(self) -> "Question":
        return Question((self.pair[1], self.pair[0]), self.counts[::-1])

    @property
    def key(self) -> frozenset[Hashable]:
        """The same for a pair that is made again, whichever its sides."""
        return frozenset(map(clip_key, self.pair))


def clip_key(clip: Clip) -> Hashable:
    start = clip.episode.start
    return start.seed, start.row, clip.first_turn, clip.seat, clip.episode.actions.astype(np.int64).tobytes()


def questions_on(pairs: Sequence[Pair]) -> list[Question]:
    counts = counts_in([clip for pair in pairs for clip in pair]) if pairs else np.zeros(0)
    return [Question(pair, counts[2 * place : 2 * place + 2]) for place, pair in enumerate(pairs)]


class Schedule:
    """`earlier` is what the rater has answered already. No such pair is taken from the pool again."""

    def __init__(
        self, pool: Sequence[Question], earlier: Sequence[tuple[Question, Verdict]], rng: np.random.Generator
    ) -> None:
        self.answered, self._rng = list[tuple[Question, Verdict]](), rng
        self._seen_once: dict[frozenset[Hashable], Question] = {}
        for question, verdict in earlier:
            self.tell(question, verdict)
        seen = {question.key for question, _ in earlier}
        self._pool = [question for question in pool if question.key not in seen]
        self._chosen: list[Question] = []
        self._objectives = pool[0].pair[0].episode.start.batch().objective_names

    def next_question(self) -> Question:
        if (len(self.answered) + 1) % REPEAT_EVERY == 0 and (rested := list(self._seen_once.values())[:-_REST]):
            return rested[self._rng.integers(len(rested))].swapped
        if not self._chosen:
            differences = np.array([question.counts[0] - question.counts[1] for question in self._pool])
            places = next_pairs(self._comparisons(), differences, _AT_ONCE, self._rng).tolist()
            self._chosen = [self._pool[place] for place in places]
            self._pool = [question for place, question in enumerate(self._pool) if place not in places]
        question = self._chosen.pop(0)
        return question.swapped if self._rng.random() < 0.5 else question

    def tell(self, question: Question, verdict: Verdict) -> None:
        self.answered.append((question, verdict))
        if not self._seen_once.pop(question.key, None):
            self._seen_once[question.key] = question

    def _comparisons(self) -> Comparisons:
        told = [(question, verdict) for question, verdict in self.answered if verdict != "cannot tell"]
        counts = np.reshape([question.counts for question, _ in told], (len(told), 2, len(self._objectives)))
        preference = np.array([PREFERENCES[verdict] for _, verdict in told])
        return Comparisons(self._objectives, counts, preference, np.zeros(len(told), object), np.zeros(len(told), bool))
