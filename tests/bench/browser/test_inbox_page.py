from playwright.sync_api import expect

from hcai_envs.phishing import options
from hcai_envs.phishing.stock import Stock
from support.inboxes import HOSTILE, made_up_bank


def test_nothing_in_an_email_is_live(serve, visit, monkeypatch):
    """`visit` also fails the test if the page asks for anything from another origin."""
    stock = Stock.of(made_up_bank(text=HOSTILE))
    monkeypatch.setattr(options, "starter_stock", lambda: stock)
    server = serve(task="phishing", options='{ horizon = 3, lesson = "written" }', arms="between")
    player = visit(server.url, by="keys")
    player.play_until("turn")
    inbox = player.page.locator(".mailbox")
    expect(inbox.locator(".message")).to_contain_text('<script>document.title="ran"</script><img src=')
    assert inbox.locator("a, img, script, strong").count() == 0 and player.page.title() != "ran"
    player.play_until("exit")
