"""The experimenter's page, with a participant in another browser."""

import json

from playwright.sync_api import expect

from support.browser import check_page

MARKUP = "<img src=x onerror=alert(1)>"
BONUS = "[session.bonus]\nper_point = 1\nfloor = 0.5\nceiling = 0.5"


def test_the_experimenter_follows_and_steers_a_study(serve, visit, tmp_path):
    hostile = {"title": json.dumps(MARKUP), "arm": json.dumps(f"{MARKUP} arm")}
    server = serve(options="{ length = 2 }", recruitment='platform = "prolific"', session=BONUS, **hostile)
    page = visit(f"{server.url}admin#{server.token}").page
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    assert page.url == f"{server.url}admin"

    player = visit(f"{server.url}?PROLIFIC_PID=abc123")
    player.play_until("turn")
    page.reload()
    row = page.get_by_role("row").filter(has_text="abc123")
    row.get_by_role("button", name="New link").click()
    moved = visit(page.get_by_role("dialog").get_by_role("code").inner_text(), "touch")
    check_page(page)
    page.get_by_role("button", name="Close").click()
    moved.play_until("exit")
    expect(moved.stage).to_contain_text("$0.50")
    expect(moved.stage.get_by_role("link")).to_have_attribute(
        "href", "https://app.prolific.com/submissions/complete?cc=DONE42"
    )

    page.get_by_role("button", name="Pause enrolment").click()
    expect(page.get_by_text("Enrolment is paused")).to_be_visible()
    assert server.host.intake.paused
    expect(page.get_by_role("table", name="Arms")).to_contain_text(f"{MARKUP} arm")
    expect(page.locator("img")).to_have_count(0)
    check_page(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download bonuses").click()
    assert download.value.path().read_text().split() == ["abc123,0.50"]

    page.set_viewport_size({"width": 390, "height": 844})
    check_page(page)
    row.get_by_role("button", name="Withdraw").click()
    expect(page.get_by_role("dialog")).to_contain_text("partner's play is deleted too")
    page.keyboard.press("Enter")  # the safe button has the focus
    assert list((tmp_path / "out").glob("participant-*.jsonl"))
    row.get_by_role("button", name="Withdraw").click()
    page.get_by_role("button", name="Withdraw and delete").click()
    expect(page.get_by_role("dialog")).to_contain_text("is withdrawn")
    expect(row).to_have_count(0)
    assert not list((tmp_path / "out").glob("participant-*.jsonl"))


def test_a_wrong_token_shows_nothing_and_can_be_put_right(serve, visit, complaints):
    server = serve()
    page = visit(f"{server.url}admin#wrong").page
    expect(page.get_by_role("alert")).to_have_text("That token is not right.")
    expect(page.get_by_text("A small study")).to_have_count(0)
    check_page(page)
    assert "401" in complaints.pop()
    page.get_by_label("Address or token").fill(f"{server.url}admin#{server.token}")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nobody has joined yet.")).to_be_visible()
