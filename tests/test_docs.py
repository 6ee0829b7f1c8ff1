"""The manual's examples run, its links lead somewhere, and its reference pages leave nothing out.

Each page runs in an empty folder. A fenced block whose first line is a comment with a file's name is saved as that
file. A `python` block is executed. In a `console` block each `$ hcai` line is run, and must print the lines below it.
"""

import re
import shlex
from pathlib import Path

import pytest
import typer

from hcai_bench.cli import app
from hcai_bench.study.file import Arm, Study, TaskEntry, shipped_studies
from hcai_bench.study.protocol import Bonus, Exclusions, Protocol, Question, QuizQuestion
from hcai_bench.study.recruitment import Recruitment
from support.bot import Bot
from support.paths import DATA, ROOT

DOCS = ROOT / "docs"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(DOCS.rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def single_spaced(text):
    return " ".join(text.split())


def run_commands(block, hcai):
    for command, shown in re.findall(r"^\$ hcai (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        with Bot():  # takes the keyboard, if a window opens
            printed = single_spaced(hcai(*shlex.split(command, comments=True)))
        assert printed
        for line in shown.splitlines():
            assert single_spaced(line) in printed


def not_named_in(page, names):
    text = (DOCS / page).read_text()
    return [name for name in names if f"`{name}`" not in text]


RELEASED_EXAMPLES = sorted(DATA.glob("released-examples/*/*.txt"))  # the code blocks of each release's manual


@pytest.mark.parametrize("page", [*PAGES, *RELEASED_EXAMPLES], ids=lambda page: page.relative_to(ROOT).as_posix())
def test_examples_run(page, hcai):
    namespace = {}
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE):
        if named := re.match(r"# ([\w/-]+\.\w+)\n", code):
            Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(named[1]).write_text(code)
        elif language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        elif language == "console":
            run_commands(code, hcai)


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```|`!\[.*?`", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)
    links = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("contents", [ROOT / "README.md", DOCS / "index.md"], ids=lambda page: page.name)
def test_a_table_of_contents_links_to_every_page(contents):
    linked = {contents.parent / link for link in re.findall(r"\]\(([^)#]+)", contents.read_text())}
    assert set(DOCS.rglob("*.md")) - linked - {contents} == set()


def test_every_command_and_shipped_study_is_listed():
    commands = typer.main.get_command(app).commands
    assert not_named_in("reference/commands.md", [f"hcai {name}" for name in commands]) == []
    assert not_named_in("guides/studies.md", shipped_studies()) == []


def test_every_key_of_a_study_file_is_described():
    keys = {
        key for table in (Study, TaskEntry, Arm, Protocol, Question, QuizQuestion, Bonus) for key in table.model_fields
    }
    keys |= set(Recruitment.model_fields)
    keys |= {f"exclude.{key}" for key in Exclusions.model_fields}
    assert not_named_in("reference/study-file.md", keys - {"questions", "exclude"}) == []  # tables of other keys
