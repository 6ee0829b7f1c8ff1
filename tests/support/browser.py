"""A participant in a real browser, who knows the study only by what its pages show."""

import json
import random
from itertools import cycle
from pathlib import Path

from playwright.sync_api import expect

AXE = Path(__file__).resolve().parents[2] / "node_modules/axe-core/axe.min.js"
LAPTOP = {"viewport": {"width": 1366, "height": 650}}  # what a browser's bars leave of 1366 by 768
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
GAME_SCREENS = ("turn", "outcome", "real_time")
# A new screen ignores input for a moment. Dating every event later saves the tests from waiting for that.
HURRY = """
const stamp = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp").get;
Object.defineProperty(Event.prototype, "timeStamp", { get() { return stamp.call(this) + 1000; } });
"""
_READY = "main[aria-busy=false]:not([data-kind=waiting], [data-kind=connecting])"
_OVERFLOW = """async () => {
    await new Promise(requestAnimationFrame);
    const { scrollWidth, scrollHeight } = document.documentElement;
    return [scrollWidth, scrollHeight];
}"""
_FAULTS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .filter((fault) => ["serious", "critical"].includes(fault.impact))
    .map((fault) => `${fault.id}: ${fault.nodes.map((node) => node.html)}`)"""


def serious_faults(page):
    """What axe finds. It finds nothing if it is not installed, and one test then says so by skipping."""
    if not AXE.exists():
        return []
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    return page.evaluate(_FAULTS)


def check_page(page, axe=True, fits=False):
    width, height = page.evaluate(_OVERFLOW)
    assert width <= page.viewport_size["width"], "The page scrolls sideways."
    assert not fits or height <= page.viewport_size["height"], "The page does not fit the window."
    assert not axe or serious_faults(page) == []


class Player:
    """Plays by "mouse", "touch" or "keys". `sent` has each message of the page, and `kinds` screens' kinds by number.

    Every screen must fit the window. Axe checks the first screen of each look, and `audited` remembers those.
    """

    def __init__(self, page, by, audited):
        self.page, self.by, self.audited = page, by, audited
        self.stage = page.get_by_role("main")
        self.sent, self.kinds = [], {}
        self._chance, self._uses_form = random.Random(0), cycle([True, False])
        page.on("websocket", lambda socket: socket.on("framesent", lambda text: self.sent.append(json.loads(text))))

    def messages(self, kind):
        return [message for message in self.sent if message["type"] == kind]

    def can_act(self):
        return self.page.locator(f"{_READY}:not([data-kind=exit])").count() > 0

    def look(self):
        """Wait for a screen on which there is something to do, and return its kind."""
        return self.page.locator(_READY).get_attribute("data-kind")

    def play_until(self, wanted="exit"):
        while (kind := self.look()) != wanted:
            assert kind != "exit", self.stage.inner_text()
            self.act()
        self.check(kind)

    def check(self, kind):
        parts = self.stage.evaluate("(main) => [...main.querySelectorAll('[class]')].map((part) => part.className)")
        look = kind, self.by == "touch", frozenset(parts) - {"dock", "dock stuck", "dock stuck over"}
        check_page(self.page, axe=look not in self.audited, fits=kind in GAME_SCREENS and self.by != "touch")
        self.audited.add(look)

    def act(self):
        kind = self.look()
        self.kinds[int(self.stage.get_attribute("data-number"))] = kind
        if kind == "real_time":
            return self.cook()
        self.check(kind)
        if kind == "consent":
            return self.press(self.button("I agree"))
        if kind == "question":
            self._answer()
        if kind == "turn":
            return self._take_turn()
        return self.press(self.stage.get_by_role("button"))

    def cook(self):
        """Tap keys until the clock runs out."""
        keys = cycle(["ArrowLeft", "KeyW", "Space", "KeyD"])
        while self.stage.get_attribute("data-kind") == "real_time":
            self.page.keyboard.press(next(keys))
            self.page.wait_for_timeout(50)

    def button(self, name):
        return self.stage.get_by_role("button", name=name, exact=True)

    def press(self, control):
        """At a keyboard, by the key that is shown on it."""
        if self.by == "keys":
            self.page.keyboard.press(control.locator("kbd").inner_text().lower().replace("enter", "Enter"))
        elif self.by == "touch":
            control.tap()
        else:
            control.click()

    def _answer(self):
        """The last choice."""
        if self.stage.get_by_role("textbox").count():
            self.page.keyboard.type("Fine, 谢谢")
        elif self.by == "keys":
            self.page.keyboard.press(str(self.stage.get_by_role("radio").count()))
        else:
            self.press(self.stage.get_by_role("radio").last)

    def _take_turn(self):
        choices, form = self.stage.locator("button:enabled:not(form *)").all(), self.stage.locator("form")
        if not form.count() or (choices and not next(self._uses_form)):
            return self.press(self._chance.choice(choices))
        for field in form.get_by_role("group").filter(has=self.page.locator("legend")).all():
            tiles = field.locator("label:has(kbd)" if self.by == "keys" else "label")
            self.press(self._chance.choice(tiles.all()))
        if rows := self.stage.locator("tr:has(input)").all():
            self.page.keyboard.press("ArrowUp") if self.by == "keys" else self.press(self._chance.choice(rows))
        if form.get_by_role("slider").count():
            self.page.keyboard.type("70") if self.by == "keys" else self.press(form.locator(".ruler"))
        expect(form.get_by_role("button")).to_be_enabled()
        return self.press(form.get_by_role("button"))
