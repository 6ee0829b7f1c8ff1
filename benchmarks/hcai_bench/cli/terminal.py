"""Whatever a command prints, a name in it cannot command the terminal or crash one that is not UTF-8."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from rich.console import Console
from rich.segment import Segment

from hcai_envs.errors import printable


@contextmanager
def safe_terminal() -> Iterator[None]:
    with redirect_stdout(_SafeStream(sys.stdout)), redirect_stderr(_SafeStream(sys.stderr)):
        yield


class SafeConsole(Console):
    """Rich's own colours and cursor movements reach the terminal, and none from the text that it is given."""

    def __init__(self, stderr: bool) -> None:
        stream = sys.stderr if stderr else sys.stdout
        file = stream.unfiltered if isinstance(stream, _SafeStream) else stream
        super().__init__(file=file, markup=False, emoji=False, highlight=False)

    def render_str(self, text: str, **options: Any) -> Any:
        return super().render_str(_showable(text, self.encoding), **options)  # before columns are measured

    def render(self, *arguments: Any, **options: Any) -> Iterator[Segment]:
        for segment in super().render(*arguments, **options):
            yield segment if segment.control else segment._replace(text=_showable(segment.text, self.encoding))


class _SafeStream:
    def __init__(self, unfiltered: TextIO) -> None:
        self.unfiltered = unfiltered

    def write(self, text: str) -> int:
        self.unfiltered.write(_showable(text, self.unfiltered.encoding or "utf-8"))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        if name == "buffer":  # Typer would write to it, past the filter
            raise AttributeError(name)
        return getattr(self.unfiltered, name)


def _showable(text: str, encoding: str) -> str:
    return printable(text).encode(encoding, "backslashreplace").decode(encoding)
