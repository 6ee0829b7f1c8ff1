from queue import Queue
from threading import Thread

from playwright.sync_api import expect

from hcai_bench.cli import app
from hcai_bench.data.ratings.records import read_rater
from support.browser import check_page


def test_clips_play_and_are_judged_by_key_and_by_mouse(visit, tmp_path, monkeypatch):
    monkeypatch.setattr("webbrowser.open_new", (links := Queue()).put)
    arguments = "rate kitchen --browser --rater p1 --pairs 2 --turns 5 --step-ms 20 --ai random --beside random --out"
    command = Thread(target=app, args=([*arguments.split(), str(tmp_path)],), kwargs={"standalone_mode": False})
    command.daemon = True
    command.start()
    player = visit(links.get(timeout=60))
    for number, key in enumerate(["y", "Enter", "Enter"], 1):
        player.page.locator(f"main[data-number='{number}']").wait_for()
        player.page.keyboard.press(key)
    count = player.stage.locator(".count")
    expect(count).to_have_text("6 of 6")
    player.page.keyboard.press("b")
    expect(count).to_have_text("5 of 6")
    check_page(player.page, fits=True)
    player.page.keyboard.press("ArrowRight")
    expect(player.page.locator("#where")).to_have_text("Pair 2 of 2")
    player.button("Same").click()
    player.button("Close").click()
    command.join(20)
    opening, ratings, _ = read_rater(tmp_path / "participant-p1.jsonl")
    assert opening.front_end == "browser" and [rating.choice for rating in ratings] == ["right", "same"]
    assert ratings[0].ms > 600
