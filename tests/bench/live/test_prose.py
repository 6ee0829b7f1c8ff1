import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hcai_bench.live.prose import Span, blocks_of, picture_paths, without_picture_paths
from hcai_bench.live.screens import NoticeScreen
from hcai_bench.live.views import Image

LONG_LINE = "This line is long enough to have been broken only so that it fits a"


def outline(text, pictures=None):
    return [(block.kind, block.level, block.marker, block.text) for block in blocks_of(text, pictures)]


def test_headings_and_nested_lists():
    assert outline("## Steps\n3. Look\n   - here\n7. Choose\n\nEnd\n\n1) a\n1) b") == [
        ("heading", 2, "", "Steps"),
        ("item", 0, "3.", "Look"),
        ("item", 1, "", "here"),
        ("item", 0, "7.", "Choose"),
        ("paragraph", 0, "", "End"),
        ("item", 0, "1)", "a"),
        ("item", 0, "2)", "b"),
    ]


def test_styles_and_only_safe_links():
    (block,) = blocks_of("**a *b***`c`[d](https://e.org)[f](file.txt)[g](ftp://h)")
    assert block.spans == (
        Span(text="a ", bold=True),
        Span(text="b", bold=True, italic=True),
        Span(text="c", code=True),
        Span(text="d", link="https://e.org"),
        Span(text="fg"),
    )


@pytest.mark.parametrize(
    "text",
    [
        "Dr A\nRoom 2\nTel. 555",
        "Guard Op_Server0 and Op_Host1.",
        "You get 2*3*4 cents * a factor.",
        "Name: ______ Date: ______",
        "> 18 years old",
        "[1]: Smith",
        "#1 rule: <b>R&D</b> <script>x</script>",
        f"{LONG_LINE} file.\nA new sentence",
    ],
)
def test_plain_text_reads_as_it_was_written(text):
    assert [block.spans for block in blocks_of(text)] == [(Span(text=text),)]


def test_wrapped_and_indented_lines_flow_and_a_rule_makes_no_heading_of_a_paragraph():
    text = f"    {LONG_LINE}\n    file, and goes on\n-----"
    assert outline(text) == [("paragraph", 0, "", f"{LONG_LINE} file, and goes on")]


@given(st.lists(st.sampled_from(["word", " ", "\n", "\n\n", "*", "**", "_", "- ", "# ", "`", "[", "]", ">", "    "])))
def test_no_word_is_lost(pieces):
    text = "".join(pieces)
    if "```" not in text:  # a fence's first line names a language
        assert sum(block.text.count("word") for block in blocks_of(text)) == text.count("word")


def test_a_picture_splits_its_paragraph_and_its_path_is_in_no_block():
    text, picture = 'See ![a **cat**](<my cat.png> "title") and ![a dog](dog.png).', Image.of(np.zeros((1, 1, 3), "B"))
    blocks = blocks_of(text, {"my cat.png": picture})
    assert [block.picture.description if block.picture else block.text for block in blocks] == [
        "See",
        "a cat",
        "and a dog.",
    ]
    assert picture_paths(text) == ["my cat.png", "dog.png"]
    assert not re.search(r"\.png", without_picture_paths(text) + repr(blocks))


def test_a_screen_makes_its_blocks_and_they_survive_json():
    screen = NoticeScreen(title="", text="# A\n- *b*")
    assert [block.kind for block in screen.blocks] == ["heading", "item"]
    assert NoticeScreen.model_validate_json(screen.model_dump_json()) == screen
