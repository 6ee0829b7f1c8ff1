import pytest
from hypothesis import given
from hypothesis import strategies as st

from hcai_envs.files import read_text

NAMES = ["José", "Zoë", "Müller", "François", "Søren", "Åsa", "Núñez", "Inês", "João", "Straße", "didn\u2019t"]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def run(text, encoding):
        path = tmp_path_factory.getbasetemp() / "text"
        path.write_bytes(text.encode(encoding))
        return read_text(path, 10_000)

    return run


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff")))
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_never_taken_for_anything_else(read, encoding, text):
    assert read(text, encoding) == text


@given(st.lists(st.sampled_from(NAMES), min_size=1, max_size=3))
def test_a_short_windows_file_keeps_its_accents(read, names):
    text = "arm,unit,score\n" + "".join(f"human,{name},1\n" for name in names)
    assert read(text.replace("\n", "\r\n"), "cp1252") == text


@pytest.mark.parametrize("encoding", ["mac_roman", "cp1250", "cp1251", "cp932", "gbk", "cp850"])
def test_other_code_pages_keep_numbers_and_separators(read, encoding):
    name = "Иван" if encoding in ("cp1251", "cp932", "gbk") else "Müller"
    header, row, _ = read(f"arm;unit;score\rhuman;{name};1,5\r", encoding).split("\n")
    assert header == "arm;unit;score" and row.split(";")[::2] == ["human", "1,5"]
