"""The phishing task's screens: an inbox for the learner and the adviser, and a list of emails for a tutor."""

from collections.abc import Sequence

from hcai_bench.language.client import Chat
from hcai_bench.live.inputs import Choice, Entry, Form, Option, Pick, Prompt, number_keys
from hcai_bench.live.passages import Passage
from hcai_bench.live.trials import Named, TrialControls
from hcai_bench.live.views import Fact, Mailbox, Message, Row, Table, View, sentence_case
from hcai_bench.phishing.explaining import chat_about, passage_on
from hcai_bench.phishing.feedback import template_feedback
from hcai_envs.phishing import GENUINE, PHISHING, Email, Phishing, PhishingOptions, Scene
from hcai_envs.phishing.rules import HANDLINGS, LABELS, NO_HANDLING, TRAINING
from hcai_envs.phishing.scene import Letter
from hcai_envs.trials import AI, NO_ANSWER, PERSON, decode_answer, encode_answer
from hcai_envs.trials.scene import Said

CONFIDENCES = (0.55, 0.65, 0.75, 0.85, 0.95)  # how the five points of the scale are recorded
_POINTS = ("Guessing", "Unsure", "Fairly sure", "Sure", "Certain")
_HANDLING_LABELS = ("Reply", "Follow its link", "Check the sender", "Check the link", "Delete it", "Report it")
_LISTED, _OFFERED, _LONGEST_CELL = 6, 9, 60  # earlier emails in the inbox; emails that a tutor is shown; characters

_FORM = Form(
    fields=(
        Pick(label="Choose an answer", options=tuple(Option(label=one.title(), keys=(one[0],)) for one in LABELS)),
        Pick(
            label="How sure are you?",
            options=tuple(Option(label=words, keys=number_keys(point)) for point, words in enumerate(_POINTS)),
        ),
    ),
    entries=tuple(
        Entry(values=(label, point), action=int(encode_answer(label, sure)), label=f"Say {LABELS[label]}")
        for label in (GENUINE, PHISHING)
        for point, sure in enumerate(CONFIDENCES)
    ),
)


class PhishingControls(TrialControls[Phishing]):
    @property
    def title(self) -> str:
        return "Teach phishing" if self._is_tutor else "Phishing or genuine?"

    @property
    def episode_noun(self) -> str:
        return "Course"

    def goal(self) -> str:
        return "\n\n".join(filter(None, [self._task(), self._stages(), self._partnership(), self._scoring()]))

    def keys(self) -> str:
        if self._is_tutor:
            return "Click an email, or move with Up and Down, and press Enter."
        return "Click, or press G or P, then 1 to 5 for how sure you are, and Enter. Page Down scrolls a long email."

    def choices(self) -> list[Named]:
        return [Named(label, label) for label in LABELS]

    def opinion(self) -> Said | None:
        sight = self._sight()
        return Said.of(sight.opinion, sight.opinion_confidence) if self.batch.options.role_of(self.seat) == AI else None

    def prompt(self) -> Prompt:
        batch = self.batch
        if self._is_tutor:
            return self._pick_prompt()
        handling = batch.mail.handling[self.row, batch.state.trial[self.row]]
        if batch.options.ask_action and self.seat == PERSON and handling == NO_HANDLING:
            choices = (
                Choice(label=_HANDLING_LABELS[one], action=batch.first_look + one, keys=number_keys(one))
                for one in range(len(HANDLINGS))
            )
            return Prompt(text="What would you do with this email?", choices=tuple(choices))
        shared = super().prompt()
        buttons = tuple(
            one.model_copy(update={"label": "Keep my answer"}) if one.label.startswith("Keep") else one
            for one in shared.choices
        )
        text = "Is this email phishing?" if batch.options.answerers == 1 else shared.text
        return Prompt(text=text, choices=buttons, form=_FORM)

    def trial_view(self) -> View:
        scene = self.batch.scene(self.row, self.seat)
        if not scene.offers:
            return self._view(scene, self.answer_cards())
        rows = (Row(cells=(name, _short(letter.sender)), name=name) for name, _, letter in self._offers(scene))
        table = Table(columns=("Subject", "From"), rows=tuple(rows))
        return View(title=scene.title, score=self._points(scene), tables=(table,))

    def ended_view(self) -> View:
        scene, cards = self.batch.scene(self.row, self.seat, ended=True), []
        if scene.feedback:
            email, final = self._last_trial()
            label = "No answer" if final == NO_ANSWER else f"{self._answerer} said {LABELS[final]}"
            passage = self.passage()
            lesson = "" if not passage else passage.template if self.passage_text is None else self.passage_text
            cards.append(Fact(label=label, value=f"It is {LABELS[email.phishing]}", detail=lesson))
        return self._view(scene, cards)

    def passage(self) -> Passage | None:
        if not self._has_lesson(int(self.batch.ledger.round[self.row]) - 1):
            return None
        email, final = self._last_trial()
        was_right = self.seat == self.decider and final == email.phishing
        return passage_on(email, template_feedback(email, was_right), self.asks_model(self.batch.options))

    def next_chat(self) -> Chat:
        trial, is_picked = int(self.batch.ledger.round[self.row]), not self.batch.mail.picking[self.row]
        is_due = self.asks_model(self.batch.options) and is_picked and self._has_lesson(trial)
        return chat_about(self.batch.email(self.row, trial)) if is_due else ()

    @classmethod
    def asks_model(cls, options: PhishingOptions) -> bool:
        return options.lesson == "model"

    def _has_lesson(self, trial: int) -> bool:
        course = self.batch.course
        return self.batch.options.lesson != "points" and not self._is_tutor and course.pre <= trial < course.post

    def verdict(self) -> str:
        course, ended = self.batch.course, int(self.batch.ledger.round[self.row])
        sentences = []
        if course.feedback and course.pre < ended <= course.post:
            email, final = self._last_trial()
            sentences.append("Right: +1 point." if final == email.phishing else "Wrong: -1 point.")
        if ended == course.post:
            sentences.append("The final test comes next. It gives no feedback.")
        elif ended == course.pre:
            sentences.append("The first test is over. Training comes next.")
        return " ".join(sentences)

    def outcome(self) -> str:
        options, measures = self.batch.options, self.batch.measures()
        if not options.feedback:
            return "That was the last email."
        tests = (("first", "pre", options.pre_emails), ("final", "post", options.post_emails))
        counts = [
            f"{measures[key][self.row] * size:g} of {size} in the {name} test" for name, key, size in tests if size
        ]
        return f"{self._answerer} judged {', and '.join(counts)} correctly."

    @classmethod
    def total(cls, scores: Sequence[float]) -> str:
        return f"Final test {sum(scores) / len(scores):.0%}" if scores else ""

    @property
    def _is_tutor(self) -> bool:
        return self.batch.options.has_tutor and self.seat == AI

    @property
    def _answerer(self) -> str:
        return "You" if self.seat == self.decider else sentence_case(self.other)

    def _task(self) -> str:
        if self._is_tutor:
            return f"You teach {self.other} to tell phishing from genuine emails."
        return (
            "A **phishing** email tries to trick you into giving away money, passwords or other details. Read each "
            "email, say whether it is phishing or genuine, and say how sure you are. About half are phishing. "
            "Nothing in them can be clicked."
        )

    def _stages(self) -> str:
        options = self.batch.options
        after = "the right answer and an explanation" if options.lesson != "points" else "the right answer"
        told = f"with {after} after each" if options.feedback else "with no feedback"
        stages = (
            (options.pre_emails, "A first test of {} emails, with no feedback."),
            (options.training_emails, f"Training on {{}} emails, {told}."),
            (options.post_emails, "A final test of {} emails, with no feedback."),
        )
        return "\n".join(f"1. {words.format(count)}" for count, words in stages if count)

    def _partnership(self) -> str:
        """A learner is not told who picks, so that tutors are compared blind."""
        if self._is_tutor:
            return "You pick each training email from a list. The tests use other emails, which you do not see."
        hint = " You are shown what a classifier thinks." if self.batch.options.role_of(self.seat) == AI else ""
        return f"{self.teamwork()}{hint}".strip()

    def _scoring(self) -> str:
        has_points = self.batch.options.feedback and self.batch.options.training_emails
        points = "In training, a right answer wins a point and a wrong one loses a point. " if has_points else ""
        return f"{points}The score is the share of right answers in the final test."

    def _view(self, scene: Scene, cards: list[Fact]) -> View:
        if scene.letter is None:
            return View(title=scene.title, score=self._points(scene), cards=tuple(cards))
        trial = (0, self.batch.course.pre, self.batch.course.post)[scene.stage] + scene.number - 1
        earlier = []
        for before in range(trial - 1, trial - min(scene.number, _LISTED + 1), -1):
            letter, final = Letter.of(self.batch.email(self.row, before)), self._final(before)
            note = f"You said {LABELS[final]}" if final != NO_ANSWER and self.seat == self.decider else ""
            earlier.append(Message(sender=_short(letter.sender), subject=_short(letter.subject), note=note))
        mailbox = Mailbox(opened=Message(**scene.letter._asdict()), earlier=tuple(earlier))
        return View(title=scene.title, score=self._points(scene), mailbox=mailbox, cards=tuple(cards))

    def _points(self, scene: Scene) -> Fact | None:
        course, state = self.batch.course, self.batch.state
        if scene.stage != TRAINING or not course.feedback:
            return None
        told = self.row, slice(course.pre, min(self.batch.ledger.round[self.row], course.post))
        right = decode_answer(state.final[told])[0] == state.outcome[told]
        return Fact(label="Points:", value=str(2 * right.sum() - len(right)))

    def _pick_prompt(self) -> Prompt:
        scene = self.batch.scene(self.row, self.seat)
        offers = self._offers(scene)
        options = tuple(Option(label=name, hint=_short(letter.body, 130)) for name, _, letter in offers)
        entries = tuple(
            Entry(values=(place,), action=self.batch.first_pick + slot, label="Send this email")
            for place, (_, slot, _) in enumerate(offers)
        )
        field = Pick(label="Choose an email", options=options, in_view=True)
        return Prompt(text=f"{scene.prompt} to send next.", form=Form(fields=(field,), entries=entries))

    def _offers(self, scene: Scene) -> list[tuple[str, int, Letter]]:
        """The first few of the pool, which is in random order."""
        offers = enumerate(scene.offers[:_OFFERED], 1)
        return [(f"{number}. {_short(letter.subject)}", slot, letter) for number, (slot, letter) in offers]

    def _final(self, trial: int) -> int:
        return int(decode_answer(self.batch.state.final[self.row, trial])[0])

    def _last_trial(self) -> tuple[Email, int]:
        trial = int(self.batch.ledger.round[self.row]) - 1
        return self.batch.email(self.row, trial), self._final(trial)


def _short(text: str, most: int = _LONGEST_CELL) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else f"{line[: most - 3]}..."
