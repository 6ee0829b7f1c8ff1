"""What a person who rates clips is shown, from consent to thanks."""

from typing import Literal

from hcai_agents.preferences.comparisons import Pair
from hcai_bench.live.clips import controls_for, frames_in_step
from hcai_bench.live.controls import Controls, RealTimeControls
from hcai_bench.live.inputs import Choice, Prompt
from hcai_bench.live.machine import Script, announce_work, ask, offer_instructions, tell
from hcai_bench.live.screens import ClipsScreen, ConsentScreen, NoticeScreen
from hcai_bench.session.rating.rater import Rater
from hcai_bench.study.participants.notes import Verdict

TURN_MS = 1200  # for which each turn of a clip is shown, unless its game has a clock
CONSENT = """\
You will watch pairs of short clips in which an AI plays a game, and say which of the two AIs you prefer.

We store your id, today's date, the clips that you saw, your choices and how long each took. They may be used to study \
what people want from an AI, and to train one.

Taking part is voluntary, and you may stop at any time. To have your choices deleted, give the researcher your id. If \
you decline, nothing is stored."""
_ANSWERS: dict[Verdict, tuple[str, tuple[str, ...]]] = {  # the label and keys of each button, from the left
    "left": ("Left clip", ("left", "1")),
    "same": ("Same", ("s", "down")),
    "cannot tell": ("Cannot tell", ("c",)),
    "right": ("Right clip", ("right", "2")),
}
_KEYS = (
    "Click an answer, or press the left or right arrow, S for the same, or C if you cannot tell. R replays the clips, "
    "Space stops and starts them, and B and N step back and on."
)


def rating_script(
    rater: Rater, front_end: Literal["window", "browser"], consent: str = CONSENT, step_ms: int | None = None
) -> Script[None]:
    """It checks the clips at once. A rater who has a record has consented, and goes on from where it ends."""
    for question in {question.pair[0].seat: question for question in rater.pool}.values():
        controls_for(question.pair[0]).require_fair()
    return _run(rater, front_end, consent, step_ms)


def _run(rater: Rater, front_end: Literal["window", "browser"], consent: str, step_ms: int | None) -> Script[None]:
    people = [rater.id]
    if not rater.record and not (yield from ask({rater.id: [ConsentScreen(text=consent)]}))[rater.id].value:
        yield from tell(people, NoticeScreen(title="Thank you", text="Nothing has been stored.", button="Close"))
        return
    with rater.sitting(front_end) as sitting:
        if sitting.done < rater.pairs:
            pages = _instructions(controls_for(rater.pool[0].pair[0]), rater.pairs - sitting.done)
            yield from offer_instructions({rater.id: pages})
            yield from tell(people, *pages)
            yield from announce_work(people, "Getting the clips ready.")
        for question in sitting.questions():
            screen = clips_screen(question.pair, f"Pair {sitting.done + 1} of {rater.pairs}", step_ms)
            reply = (yield from ask({rater.id: [screen]}))[rater.id]
            assert isinstance(reply.value, int)
            sitting.answer(question, list(_ANSWERS)[reply.value], round(reply.ms))
    text = f"All of your choices are saved. To have them deleted, give the researcher your id: `{rater.id}`"
    yield from tell(people, NoticeScreen(title="Thank you", text=text, button="Close"))


def clips_screen(pair: Pair, heading: str = "", step_ms: int | None = None) -> ClipsScreen:
    controls = controls_for(pair[0])
    left, right = frames_in_step(pair)
    choices = (Choice(label=label, action=action, keys=keys) for action, (label, keys) in enumerate(_ANSWERS.values()))
    if controls.batch.seats == 1:
        question, legend = "Which AI would you rather have play for you?", "The AI plays alone. You see what it saw."
    else:
        question = "Which AI would you rather play with?"
        legend = "Judge the AI. Its teammate is a simulated person, whose view you see."
    return ClipsScreen(
        heading=heading,
        instructions=_KEYS,
        left=left,
        right=right,
        step_ms=step_ms or (controls.step_ms if isinstance(controls, RealTimeControls) else TURN_MS),
        smooth=isinstance(controls, RealTimeControls),
        legend=legend,
        prompt=Prompt(text=question, choices=tuple(choices)),
    )


def _instructions(controls: Controls, pairs: int) -> tuple[NoticeScreen, ...]:
    if controls.batch.seats == 1:
        who, wish = "An AI plays alone, and you see what it saw.", "have play for you"
    else:
        who = (
            "An AI plays with a **simulated person**, which is a computer program too. You see what that person saw, "
            'and wherever the game says "you", it means them. Imagine that you are in their place.'
        )
        wish = "play with"
    how = (
        f"You will see {'1 pair' if pairs == 1 else f'{pairs} pairs'} of clips. Both clips of a pair begin at the same "
        f"moment of one game. {who}\n\n"
        f"**Say which AI you would rather {wish}.** There is no right answer. Choose *Same* if you like both equally, "
        "and *Cannot tell* if the clips show too little.\n\n"
        f"{_KEYS} Each answer is saved at once, and Esc pauses."
    )
    rules = f"You only watch this game. These are its rules, as a player is told them.\n\n{controls.goal()}"
    return NoticeScreen(title=controls.title, text=rules), NoticeScreen(title="Your task", text=how, button="Start")
