"""The screens of gambles: reading or drawing, choosing, and the payoff."""

from collections.abc import Sequence

from hcai_bench.live.inputs import Choice, Prompt
from hcai_bench.live.trials import Named, TrialControls
from hcai_bench.live.views import Drawing, Fact, View, sentence_case
from hcai_envs.gambles import DRAW_A, DRAW_B, Gambles
from hcai_envs.gambles.knowledge import LABELS
from hcai_envs.gambles.scene import Side, amount

_LEARNING = {
    "description": "You are told what each can pay, and with what chance.",
    "sampling": (
        "You are not told what they pay. First draw from them to find out, up to {most} times in all. Draws are free, "
        "and pay nothing."
    ),
    "repeated": (
        "You are not told what they pay. You choose between the same two {trials} times, and each time you see only "
        "what the chosen one paid."
    ),
}


class GamblesControls(TrialControls[Gambles]):
    title = "Two gambles"

    @property
    def episode_noun(self) -> str:
        return "Problem" if self.batch.options.problems_an_episode == 1 else "Round"

    @property
    def asks_confidence(self) -> bool:
        """Only where somebody can use it, and never a hundred times over."""
        return self.batch.seats == 2 and not self._is_repeated

    def goal(self) -> str:
        options = self.batch.options
        learning = _LEARNING[options.paradigm].format(most=options.most_draws, trials=options.rounds)
        if given := options.given_draws(self.seat):
            handed = f"You are first shown {given} random draw{'s' if given > 1 else ''} from each."
            learning = f"{learning} {handed}" if self._is_repeated else handed
        fresh = " Each choice is between new gambles." if options.problems_an_episode > 1 and not options.a else ""
        task = f"Choose between two gambles, A and B, to win as many points as you can. {learning}{fresh}"
        score = (
            "Luck does not count in your score. It is how much more your choices pay on average than the worse gamble."
        )
        hidden = "" if options.feedback else "You will not see what a choice paid."
        return "\n\n".join(filter(None, [task, self.teamwork(), score, hidden]))

    def keys(self) -> str:
        draws = self.batch.options.may_draw(self.seat)
        drawing = "Press Q to draw from A, and W to draw from B. " if draws else ""
        confidence = ", type how sure you are, and press Enter" if self.asks_confidence else ""
        return f"{drawing}To choose, click, or press A or B{confidence}."

    def choices(self) -> list[Named]:
        return [Named(label, label) for label in LABELS]

    def looks(self) -> list[Choice]:
        if not self.batch.options.may_draw(self.seat):
            return []
        return [
            Choice(label=f"Draw from {label}", action=action, keys=(key,), enabled=self._draws_left > 0, group="draws")
            for label, action, key in zip(LABELS, (DRAW_A, DRAW_B), "qw", strict=True)
        ]

    def prompt(self) -> Prompt:
        prompt = super().prompt()
        if self.batch.seats == 1:
            text = "Draw, or make your choice." if self._draws_left else "Which do you choose?"
            return prompt.model_copy(update={"text": text})
        if self.asks_confidence:
            return prompt
        buttons = tuple(one.model_copy(update={"label": one.label.removesuffix(", 50%")}) for one in prompt.choices)
        return prompt.model_copy(update={"choices": buttons})

    def trial_view(self) -> View:
        scene, options = self.batch.scene(self.row, self.seat), self.batch.options
        shown = scene._replace(prompt="", notes=(), last_choice=None, last_payoff=None)
        has_history = options.show_history or self.judged_seat is not None  # in clips, players draw many at once
        if not (has_history or options.paradigm == "description" or options.given_draws(self.seat)):
            shown = shown.without_history()
        facts = [Fact(label="Draws left", value=str(self._draws_left))] if self.looks() else []
        if self._is_repeated and scene.last_choice is not None:
            facts.append(Fact(label=f"{LABELS[scene.last_choice]} paid", value=amount(scene.last_payoff or 0.0)))
        return View(
            title=f"Choice {scene.trial + 1} of {options.rounds}" if options.rounds > 1 else "",
            score=self._points(),
            facts=tuple(facts),
            cards=tuple(self.answer_cards()),
            picture=Drawing(painter="gambles", scene=shown, description=shown.knowledge()),
        )

    def ended_view(self) -> View:
        if self._is_repeated:
            return self.trial_view()
        batch, trial = self.batch, int(self.batch.ledger.round[self.row]) - 1
        choice, detail = int(batch.account.choice[self.row, trial]), ""
        if batch.options.is_described(self.seat):
            detail = Side(batch.problems.gamble(batch.state.item[self.row, trial], choice)[::-1], True).in_words()
        whose = "Your choice" if self.seat == self.decider else f"{sentence_case(self.other)} chose"
        cards = [Fact(label=whose, value=LABELS[choice], detail=detail)]
        if batch.options.feedback:
            cards.append(Fact(label="It paid", value=amount(batch.account.payoff[self.row, trial])))
        title = f"Choice {trial + 1} of {batch.options.rounds}" if batch.options.rounds > 1 else ""
        return View(title=title, score=self._points(), cards=tuple(cards))

    def verdict(self) -> str:
        """A repeated choice shows its payoff on the next trial's screen."""
        scene = self.batch.scene(self.row, self.seat)
        if self._is_repeated or scene.last_choice is None:
            return ""
        if scene.last_payoff is not None:
            return f"{LABELS[scene.last_choice]} paid {amount(scene.last_payoff)}."
        return "" if self.seat == self.decider else f"{sentence_case(self.other)} has decided."

    def outcome(self) -> str:
        options = self.batch.options
        if not options.feedback:
            return f"{self.verdict()} {'That was the last choice.' if options.rounds > 1 else ''}".strip()
        total = f" In all, you were paid {self._total()}." if options.rounds > 1 else ""
        return f"{self.verdict()}{total} Your score is {_short(self.batch.ledger.score[self.row])}.".strip()

    @classmethod
    def total(cls, scores: Sequence[float]) -> str:
        return f"Total score {_short(sum(scores))}" if scores else ""

    @property
    def _is_repeated(self) -> bool:
        return self.batch.options.paradigm == "repeated"

    @property
    def _draws_left(self) -> int:
        return int(self.batch.view("knowledge", self.seat).draws_left[self.row])

    def _points(self) -> Fact | None:
        options = self.batch.options
        return Fact(label="Paid so far:", value=self._total()) if options.feedback and options.rounds > 1 else None

    def _total(self) -> str:
        return amount(round(self.batch.account.payoff[self.row].sum(), 8))


def _short(score: float) -> str:
    return amount(round(score) if score >= 100 else float(f"{score:.3g}"))
