"""The stopping task at the keyboard: deciding, or advising."""

from typing import Any

from hcai_bench.live.controls import TurnControls
from hcai_bench.window.page import ENTER, MIDDLE, WIDTH, Page, key_of
from hcai_envs import drawing as kit
from hcai_envs.stopping import Stopping, codes, render
from hcai_envs.stopping.scene import Scene

_BOARD = (0, 36, WIDTH, 552)


class StoppingControls(TurnControls[Stopping]):
    title = "The heaviest cat"
    _estimate: int | None = None  # as typed so far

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
            own = " Each player has a scale of their own, with its own errors." * (self.batch.seats > 1)
            parts.append(f"The scale is not exact: a reading is often off by {noise:g}, either way.{own}")
        return "\n\n".join(parts)

    def keys(self) -> str:
        advising = {
            "choice": "To advise, click a button or press 1 to 6.",
            "estimate": "To advise, click the ruler or type a number, then press Enter.",
        }[self.batch.options.advice]
        by_seat = "To decide, click a button, or press P to pass and S to select.", advising
        return " ".join(by_seat[seat] for seat in self.people)

    def draw(self, page: Page, seat: int, asking: bool) -> None:
        scene = Scene.of(self.batch, 0, seat)
        render.draw(page.area(_BOARD), scene)
        last = scene.position == scene.length - 1
        if not asking:
            page.write("Your partner is thinking...", (MIDDLE, 660), 32, kit.MUTED)
        elif seat == codes.DECIDER:
            self._prompt(
                page, seat, "This is the last cat, so it is yours." if last else "Is this the heaviest of all?"
            )
            page.button("Pass", (330, 636, 300, 64), codes.PASS, "p", "left", enabled=not last, size=36)
            page.button("Select", (650, 636, 300, 64), codes.SELECT, "s", "right", size=36)
        else:
            passed = f"Cat {scene.position} was passed. " * (scene.position > 0)
            if self.batch.options.advice == "estimate":
                self._prompt(page, seat, f"{passed}What do you think this cat weighs? Click the ruler, or type.")
                self._draw_ruler(page)
            else:
                self._prompt(page, seat, f"{passed}What is your advice on this cat?")
                for action, name in enumerate(self.batch.action_names[seat]):
                    left = 36 + 198 * action + 28 * (action >= codes.FIRST_SELECT)
                    page.button(name.capitalize(), (left, 636, 190, 64), action, str(action + 1), size=25)

    def respond(self, seat: int, press: Any) -> int | None:
        if seat == codes.DECIDER or self.batch.options.advice == "choice":
            return press if isinstance(press, int) else None
        key, estimate = key_of(press), self._estimate
        if press == "send":
            self._estimate = None
            return estimate
        if isinstance(press, int):
            self._estimate = press
        elif key.isdecimal():
            longer = 10 * (estimate or 0) + int(key)
            self._estimate = longer if longer <= codes.HEAVIEST else int(key)
        elif key == "backspace":
            self._estimate = (estimate or 0) // 10 or None
        elif key in ("left", "right") and estimate is not None:
            self._estimate = min(max(estimate + (1 if key == "right" else -1), 0), codes.HEAVIEST)
        return None

    def draw_ending(self, page: Page) -> None:
        render.draw(page.area(_BOARD), Scene.of(self.batch, 0, min(self.people)))

    def outcome(self) -> str:
        scene = Scene.of(self.batch, 0, min(self.people))
        selected = f"Cat {scene.position + 1} was selected, and really weighs {scene.label(scene.position)}."
        heaviest = scene.label(scene.weights.index(max(scene.weights)))
        return f"You win! {selected}" if scene.won else f"{selected} The heaviest weighs {heaviest}."

    def _who(self, seat: int) -> str:
        return "your partner" if seat not in self.people else "you" if len(self.people) == 1 else self.people[seat]

    def _prompt(self, page: Page, seat: int, words: str) -> None:
        page.write(f"{self.people[seat]}: " * (len(self.people) > 1) + words, (MIDDLE, 608), 30)

    def _draw_ruler(self, page: Page) -> None:
        page.panel((100, 654, 808, 10), kit.PANEL, 5)
        for weight in range(codes.HEAVIEST + 1):
            page.hotspot(page.rect((100 + 8 * weight, 630, 9, 70)), weight)
            if weight % 10 == 0:
                page.write(str(weight), (104 + 8 * weight, 690), 22, kit.MUTED)
        if self._estimate is not None:
            page.panel((96 + 8 * self._estimate, 643, 16, 32), kit.YELLOW, 6)
        label = "Estimate" if self._estimate is None else f"Say {self._estimate}"
        page.button(label, (950, 636, 240, 64), "send", ENTER, lit=True, enabled=self._estimate is not None, size=36)
