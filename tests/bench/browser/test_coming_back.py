"""A reload and a second tab, against the real server."""

from playwright.sync_api import expect

from hcai_envs.records import read_whole_record
from support.browser import check_page


def test_a_turn_outlasts_a_reload_and_a_second_tab(serve, visit, tmp_path):
    server = serve(task="cyber", options="{ horizon = 2 }")
    first = visit(server.url)
    first.play_until("turn")
    first.act()
    first.look()
    turn = first.stage.inner_text()
    first.page.reload()
    expect(first.stage).to_have_text(turn, use_inner_text=True)

    second = visit(server.url, beside=first)
    expect(second.stage).to_have_text(turn, use_inner_text=True)
    first.page.bring_to_front()
    expect(first.stage.get_by_role("heading")).to_have_text("The study is open in another tab")
    check_page(first.page)
    first.button("Continue here").click()
    expect(first.stage).to_have_text(turn, use_inner_text=True)
    expect(second.button("Continue here")).to_be_visible()

    first.page.get_by_role("button", name="Pause").click()
    expect(first.page.get_by_role("dialog")).to_contain_text("An attacker starts on User0")
    first.page.get_by_role("button", name="Go on").click()
    picture = first.stage.get_by_role("img")
    box = picture.bounding_box()
    picture.click(position={"x": box["width"] / 2, "y": box["height"] / 6})  # the middle of the map's top row
    expect(first.stage.get_by_role("radio", name="User2")).to_be_checked()
    first.play_until("exit")
    first.page.reload()
    expect(first.stage.get_by_role("code")).to_have_text("DONE42")
    (path,) = (tmp_path / "out").glob("*.jsonl")
    assert [episode.rounds for episode in read_whole_record(path).episodes] == [2, 2]
