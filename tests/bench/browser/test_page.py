"""The participant's page, against a socket that the test holds."""

import json
import time

import pytest
from playwright.sync_api import expect

from hcai_bench.live.inputs import Choice, Entry, Form, Number, Option, Pick, Prompt
from hcai_bench.live.screens import (
    ConsentScreen,
    NoticeScreen,
    OutcomeScreen,
    QuestionScreen,
    RealTimeScreen,
    TurnScreen,
    WaitingScreen,
)
from hcai_bench.live.views import Fact, Row, Table, View
from support.browser import AXE, check_page, serious_faults

MARKUP = '<img src=x onerror="document.title=1"><b>שלום</b>'
YES = TurnScreen(view=View(), prompt=Prompt(text="Well?", choices=(Choice(label="Yes", action=1, keys=("y",)),)))
COMMENT = QuestionScreen(name="comment", text="Anything else?", style="text")
COOKING = RealTimeScreen(view=View(title="Step 1"), step_ms=150, bindings=(("w", 0), ("return", 5)), repeating=(0,))
HIDE = """(hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


class Script:
    """Stands in for the server's end of the socket."""

    def __init__(self):
        self.sockets, self.received, self.number = [], [], 0

    def attach(self, page):
        self.page = page
        page.route_web_socket("**/socket*", self._connect)

    def _connect(self, socket):
        self.sockets.append(socket)
        socket.on_message(lambda text: self.received.append(json.loads(text)))

    def send(self, **message):
        self.sockets[-1].send(json.dumps(message))

    def show(self, screen, hold=None):
        self.number += 1
        self.send(type="screen", number=self.number, screen=screen.model_dump(mode="json"), hold=hold)
        expect(self.page.get_by_role("main")).to_have_attribute("data-number", str(self.number))

    def wait_for(self, done):
        deadline = time.monotonic() + 20
        while not done():
            assert time.monotonic() < deadline
            self.page.wait_for_timeout(10)

    def heard(self, kind, *fields):
        """Once a ping has come back, so has all that the page sent before it."""
        ping = len(self.received)
        self.send(type="ping", number=ping)
        self.wait_for(lambda: any(one.get("number") == ping for one in self.received))
        return [tuple(one[field] for field in fields) for one in self.received if one["type"] == kind]


@pytest.fixture
def scripted(serve, visit):
    def scripted(by="mouse", hurry=True):
        script = Script()
        visit(serve().url, by, hurry, prepare=script.attach)
        script.wait_for(lambda: script.received)
        return script, script.page

    return scripted


def form_turn(view, fields, entries):
    entries = tuple(Entry(values=values, action=action, label=f"Play {action}") for action, values in entries)
    return TurnScreen(view=view, prompt=Prompt(text="Choose.", form=Form(fields=fields, entries=entries)))


def stop_the_clock(page):
    """Guards and response times then depend on the test alone, however busy the machine is."""
    page.evaluate("""() => {
        window.now = 0;
        performance.now = () => now;
        Object.defineProperty(Event.prototype, "timeStamp", { get: () => now });
    }""")

    def let_pass(ms):
        page.evaluate("async (ms) => { await new Promise(requestAnimationFrame); now += ms; }", ms)

    return let_pass


def test_a_bounce_a_held_key_or_a_double_click_does_not_answer_the_next_screen(scripted):
    script, page = scripted(hurry=False)
    let_pass = stop_the_clock(page)
    script.show(YES)
    let_pass(100)
    page.keyboard.press("y")
    assert script.heard("reply") == []
    let_pass(100)
    page.keyboard.press("y")
    page.keyboard.down("y")
    script.show(YES)
    let_pass(1000)
    page.keyboard.down("y")  # it repeats
    assert script.heard("reply", "screen") == [(1,)]
    page.get_by_role("button", name="Yes").click()
    script.show(YES)
    let_pass(300)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert script.heard("reply", "screen") == [(1,), (2,)]


def test_keys_of_a_real_time_game_are_let_go_and_do_not_dismiss_its_outcome(scripted):
    script, page = scripted(hurry=False)
    let_pass = stop_the_clock(page)
    script.show(COOKING, {"text": "Get ready", "seconds": 3, "blocking": True})
    let_pass(1500)
    expect(page.get_by_role("timer")).to_have_text("2")
    check_page(page)
    title = page.get_by_text("Step 1").element_handle()
    for key in ("KeyW", "KeyW", "KeyX", "Enter"):
        page.keyboard.down(key)
    script.show(COOKING)
    assert title.evaluate("(title) => title.isConnected")
    script.show(OutcomeScreen(view=View(), text="Time is up!"))
    assert script.heard("key", "key", "down") == [("w", True), ("return", True), ("w", False), ("return", False)]
    let_pass(900)
    page.keyboard.up("Enter")
    page.keyboard.down("Enter")
    let_pass(900)
    page.keyboard.down("Enter")  # it repeats
    page.keyboard.up("Enter")
    assert script.heard("reply") == []
    page.keyboard.press("Enter")
    assert script.heard("reply", "value") == [(None,)]


def test_a_response_time_leaves_out_paused_and_hidden_time(scripted):
    script, page = scripted(hurry=False)
    let_pass = stop_the_clock(page)
    rules = NoticeScreen(title="Rules", text="Say **yes**.").model_dump(mode="json")
    script.send(type="welcome", title="Cats")
    script.send(type="instructions", pages=[rules])
    page.evaluate(HIDE, True)
    script.show(COMMENT)
    script.show(YES)
    expect(page).to_have_title("● Your turn: Cats")
    let_pass(7000)
    page.evaluate(HIDE, False)
    expect(page).to_have_title("Cats")
    let_pass(200)
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog").get_by_role("strong")).to_have_text("yes")
    check_page(page)
    let_pass(5000)
    page.keyboard.press("y")
    page.keyboard.press("Escape")
    expect(page.get_by_role("group", name="Your turn")).to_be_focused()
    script.wait_for(lambda: len(script.heard("attention")) == 4)
    let_pass(400)
    page.keyboard.press("y")
    assert script.heard("reply", "ms") == [(600,)]
    assert script.heard("attention", "state") == [("hidden",), ("active",), ("paused",), ("active",)]


def test_a_new_connection_keeps_what_was_typed_and_resends_nothing(scripted):
    script, page = scripted()
    script.show(COMMENT)
    script.show(COMMENT.model_copy(update={"heading": "Last"}))
    page.keyboard.type("Half done")
    page.keyboard.press("Enter")
    assert script.heard("reply", "screen", "value") == [(2, "Half done")]
    script.sockets[0].close(code=1012)
    expect(page.get_by_role("status")).to_contain_text("Reconnecting")
    script.wait_for(lambda: len(script.sockets) == 2)
    script.number = 0
    script.show(COMMENT.model_copy(update={"heading": "Last"}))
    expect(page.get_by_role("status")).to_be_empty()
    page.keyboard.type("!")
    page.keyboard.press("Enter")
    assert script.heard("reply", "screen", "value") == [(2, "Half done"), (1, "Half done!")]
    assert script.heard("hello", "seq", "touch_only") == [(1, False), (1, False)]
    script.sockets[1].close(code=4002)
    expect(page.get_by_role("heading")).to_have_text("Please allow cookies")
    check_page(page)


def test_a_number_has_no_default_and_stays_in_its_range(scripted):
    script, page = scripted("touch")
    assert script.heard("hello", "touch_only") == [(True,)]
    field = Number(label="How sure?", low=50, high=100, unit="%")
    script.show(form_turn(View(), (field,), ((number, (number,)) for number in range(50, 101))))
    box, confirm = page.get_by_role("textbox"), page.locator("form button")
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", "Not set")
    page.keyboard.press("Enter")
    for typed, label in (("7", "From 50% to 100%"), ("101", "From 50% to 100%"), ("7.5", "How sure?")):
        box.fill(typed)
        expect(confirm).to_contain_text(label)
        expect(confirm).to_be_disabled()
    box.fill("٨٨")
    expect(confirm).to_contain_text("Play 88")
    page.locator(".ruler").tap()  # in the middle, where a slider's own default is
    confirm.tap()
    assert script.heard("reply", "value") == [(75,)]


def test_the_keys_of_a_form_are_those_of_the_window(scripted):
    script, page = scripted()
    table = Table(columns=("Host",), rows=tuple(Row(cells=(name,), name=name) for name in "xyz"))
    kinds = Pick(label="Action", options=(Option(label="Look"), Option(label="Mend", hint="It costs 1.")))
    hosts = Pick(label="Host", options=tuple(Option(label=name) for name in "xyz"), in_view=True)
    turn = form_turn(View(tables=(table,)), (kinds, hosts), [(0, (0, None)), *((1 + at, (1, at)) for at in range(3))])
    for keys in ("1", "2 ArrowUp", "ArrowDown ArrowDown ArrowLeft", "Tab Space Tab ArrowRight ArrowDown"):
        script.show(turn)
        for key in (*keys.split(), "Enter"):
            page.keyboard.press(key)
    expect(page.get_by_text("It costs 1.")).to_be_visible()
    script.show(turn.model_copy(update={"view": View()}))  # with no rows to pick from, the hosts have buttons
    page.get_by_role("radio", name="Mend").click()
    page.get_by_role("radio", name="y").click()
    page.get_by_role("button", name="Play").click()
    assert script.heard("reply", "value") == [(0,), (3,), (2,), (1,), (2,)]


def test_markup_stays_text_and_a_key_does_not_agree_to_an_unread_text(scripted):
    script, page = scripted()
    fact, table = (
        Fact(label=MARKUP, value=MARKUP, detail=MARKUP),
        Table(columns=(MARKUP,), rows=(Row(cells=(MARKUP,)),)),
    )
    view = View(title=MARKUP, score=fact, facts=(fact,), text=MARKUP, board=MARKUP, tables=(table,), cards=(fact,))
    for screen in (
        WaitingScreen(view=view, text=MARKUP),
        OutcomeScreen(view=view, text=MARKUP, heading=MARKUP, tally=MARKUP),
        QuestionScreen(name="quiz", text=MARKUP, style="choice", choices=(MARKUP, "No"), note=MARKUP),
        ConsentScreen(text=f"# {MARKUP}\n\n1. {MARKUP}\n   - [Ask](mailto:lab@example.org)\n\n" + "More.\n\n" * 30),
    ):
        script.show(screen, {"text": MARKUP, "seconds": None, "blocking": False})
        expect(page.get_by_role("main")).to_contain_text(MARKUP)
        expect(page.locator("img, b")).to_have_count(0)
        check_page(page)
    expect(page.locator("ol ul a")).to_have_attribute("href", "mailto:lab@example.org")
    page.keyboard.press("y")
    assert script.heard("reply") == []
    page.get_by_role("button", name="I agree").scroll_into_view_if_needed()
    page.keyboard.press("Enter")
    page.keyboard.press("n")
    assert script.heard("reply", "value") == [(False,)]


@pytest.mark.skipif(not AXE.exists(), reason="needs axe: run npm install")
def test_axe_would_find_a_fault(scripted):
    script, page = scripted()
    script.show(COMMENT)
    page.get_by_role("textbox").evaluate("(box) => box.removeAttribute('aria-labelledby')")
    assert any(fault.startswith("label") for fault in serious_faults(page))
