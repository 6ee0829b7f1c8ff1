import io
import sys
from pathlib import Path

import pytest

from hcai_bench.cli.common import console, table
from hcai_bench.cli.terminal import safe_terminal
from support.paths import DATA

NAME = "a\x1b]0;title\x07\x1b[2J\x9b\r\u202eb"
CLEAN = DATA / "faults/clean.csv"


def test_names_cannot_command_the_terminal_but_styles_still_work(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with safe_terminal():
        print(NAME)
        print(NAME, file=sys.stderr)
        console().print(NAME, style="bold")
    assert capsys.readouterr() == ("a]0;titleb\n\x1b[1ma]0;titleb\x1b[0m\n", "a]0;titleb\n")


def test_errors_are_stripped_and_keep_their_lines(hcai):
    with pytest.raises(SystemExit) as exit:
        hcai("score", f"{NAME}\n.csv")
    assert exit.value.code.startswith("Error: a]0;titleb\n.csv: Cannot read it")


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp437"])
def test_a_terminal_that_is_not_utf8_shows_escapes(monkeypatch, encoding):
    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(io.BytesIO(), encoding, write_through=True))
    with safe_terminal():
        print("猫")
        console().print(table("猫", "b"))
    assert sys.stdout.buffer.getvalue().count(b"\\u732b") == 2


def test_a_whole_command_on_an_ascii_terminal(hcai, monkeypatch):
    Path("猫.csv").write_text(CLEAN.read_text().replace("team", "猫\x07"), encoding="utf-8")
    monkeypatch.setattr("sys.stdout", io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    hcai("score", "猫.csv", "--team", "猫\x07", "--out", "猫")
    printed = sys.stdout.buffer.getvalue()
    assert b"1.12" in printed and b"Report: \\u732b" in printed and b"\x07" not in printed
