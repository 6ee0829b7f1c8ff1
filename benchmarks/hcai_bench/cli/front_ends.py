"""Showing a script to the people at this computer."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hcai_bench.live.machine import Script


def run_script(people: Sequence[str], script: "Script[None]", title: str, browser: bool, farewell: str) -> None:
    """In a window, or in a browser, whose last page says `farewell`."""
    if browser:
        from hcai_bench.web.single_game import play_in_browser

        with suppress(KeyboardInterrupt):
            asyncio.run(play_in_browser(people, script, title, farewell))
        return

    from hcai_bench.live.machine import StateMachine
    from hcai_bench.window.front_end import run_in_window

    with StateMachine(people, script) as machine:
        run_in_window(machine, title)
