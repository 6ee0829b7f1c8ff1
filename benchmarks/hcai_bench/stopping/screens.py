"""The stopping task's screens: deciding, or advising."""

from collections.abc import Sequence

from hcai_bench.live.controls import TurnControls
from hcai_bench.live.inputs import Choice, Entry, Form, Number, Prompt, number_keys
from hcai_bench.live.views import Drawing, View
from hcai_envs.stopping import Stopping, codes
from hcai_envs.stopping.scene import Scene


class StoppingControls(TurnControls[Stopping]):
    title = "The heaviest cat"

    @property
    def private(self) -> bool:
        return any(self.batch.options.reading_noise)

    @property
    def distinct_games(self) -> int | None:
        sequences = self.batch.options.sequences
        return len(sequences[0]) if sequences else None

    def goal(self) -> str:
        options = self.batch.options
        weights = {"neutral": ", and all weights are equally likely", "plentiful": ", and heavy cats are common"}
        spread = "" if options.sequences else weights[options.distribution]
        parts = [
            f"{options.length} cats step onto a scale, one at a time. Each weighs between 0 and {codes.HEAVIEST}"
            f"{spread}. Only one can be selected, and you win if it is the heaviest of all "
            f"{options.length}. A cat that is passed never comes back, and the last one must be selected."
        ]
        if self.batch.seats > 1:
            advice = "an estimate of its weight" if options.advice == "estimate" else "whether to pass or select it"
            decider, adviser = map(self._who, (codes.DECIDER, codes.ADVISER))
            parts.append(
                f"For each cat, the adviser ({adviser}) gives advice: {advice}. Then the decider ({decider}) makes "
                "the choice, and need not follow the advice. You win or lose together."
            )
        if noise := max(options.reading_noise[seat] for seat in self.people):
            own = " Each player has a scale of their own, with its own errors." if self.batch.seats > 1 else ""
            parts.append(f"The scale is not exact: a reading is often off by {noise:g}, either way.{own}")
        return "\n\n".join(parts)

    def keys(self) -> str:
        advising = {
            "choice": "To advise, click a button or press 1 to 6.",
            "estimate": "To advise, click the ruler or type a number, then press Enter.",
        }[self.batch.options.advice]
        by_seat = "To decide, click a button, or press P to pass and S to select.", advising
        return " ".join(by_seat[seat] for seat in self.people)

    def view(self) -> View:
        scene = self.batch.scene(self.row, self.seat)
        return View(picture=Drawing(painter="stopping", scene=scene, description=_describe(scene)))

    def prompt(self) -> Prompt:
        position = int(self.batch.state.position[self.row])
        if self.seat == codes.DECIDER:
            last = position == self.batch.options.length - 1
            return Prompt(
                text="This is the last cat, so it is yours." if last else "Is this the heaviest of all?",
                choices=(
                    Choice(label="Pass", action=codes.PASS, keys=("p", "left"), enabled=not last),
                    Choice(label="Select", action=codes.SELECT, keys=("s", "right")),
                ),
            )
        passed, names = f"Cat {position} was passed. " if position else "", self.batch.action_names[self.seat]
        if self.batch.options.advice == "estimate":
            entries = (Entry(values=(weight,), action=weight, label=f"Say {weight}") for weight in range(len(names)))
            form = Form(fields=(Number(label="Estimate", high=codes.HEAVIEST),), entries=tuple(entries))
            return Prompt(text=f"{passed}What do you think this cat weighs? Click the ruler, or type.", form=form)
        choices = (
            Choice(label=name.capitalize(), action=action, keys=number_keys(action), group=name.split()[-1])
            for action, name in enumerate(names)
        )
        return Prompt(text=f"{passed}What is your advice on this cat?", choices=tuple(choices))

    @classmethod
    def total(cls, scores: Sequence[float]) -> str:
        return f"Won {sum(scores):g} of {len(scores)}" if scores else ""

    def outcome(self) -> str:
        scene = self.batch.scene(self.row, self.seat)
        selected = f"Cat {scene.position + 1} was selected, and really weighs {scene.label(scene.position)}."
        heaviest = scene.label(scene.weights.index(max(scene.weights)))
        return f"You win! {selected}" if scene.won else f"{selected} The heaviest weighs {heaviest}."

    def _who(self, seat: int) -> str:
        if seat not in self.people:
            return self.partner_name
        return "you" if len(self.people) == 1 else self.people[seat]


def _describe(scene: Scene) -> str:
    """All that the picture tells, with the news first."""
    doubt = f", give or take {scene.noise:g}" if scene.noise else ""
    sentences = [scene.status, f"Cat {scene.position + 1} weighs {scene.label(scene.position)}{doubt}"]
    if scene.advice:
        sentences.append(f"Advice: {scene.advice}")
    if len(scene.weights) > 1:
        heaviest, so_far = scene.weights.index(max(scene.weights)), " so far" if scene.won is None else ""
        sentences.append(f"The heaviest{so_far} is cat {heaviest + 1}, at {scene.label(heaviest)}")
        sentences.append(f"The weights{so_far}: " + ", ".join(map(scene.label, range(len(scene.weights)))))
    return ". ".join(sentences) + "."
