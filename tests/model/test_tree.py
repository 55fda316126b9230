import pytest
from hypothesis import given
from hypothesis import strategies as st

from wikichat.model.chat import TITLE_LENGTH, UNTITLED, default_title
from wikichat.model.tree import MessageNode, get_path_to_root, normalise, text_sum


def test_a_path_of_any_depth_reads_from_the_root():
    nodes = {str(n): MessageNode(str(n), str(n - 1) if n else None, "user", "", "") for n in range(20_000)}
    assert [node.id for node in get_path_to_root(nodes, "19999")] == list(nodes)
    assert get_path_to_root(nodes, None) == []


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("a\r\nb\rc", "a\nb\nc"),
        ("\n \n    indented  \n\t\n", "    indented  "),
        (" \n\t", ""),
        ("half \ud83d", "half \ufffd"),
        ("line\u2028separator", "line\u2028separator"),
    ],
)
def test_text_is_normalised_on_entry(typed, stored):
    assert normalise(typed) == stored


@given(st.text(" \t\r\nab\u2028"))
def test_normalising_happens_once_and_keeps_every_word(text):
    assert normalise(normalise(text)) == normalise(text)
    assert normalise(text).split() == text.split()


def test_a_sum_ignores_only_trailing_spaces():
    assert text_sum("a  \nb\t") == text_sum("a\nb") != text_sum("a\n b")


@pytest.mark.parametrize(
    ("question", "title"),
    [
        ("# Why two\ntides?", "Why two tides?"),
        ("潮" * 300, "潮" * (TITLE_LENGTH - 1) + "…"),
        ("word " * 40, "word " * 11 + "word…"),
        ("---", UNTITLED),
    ],
)
def test_the_default_title_is_the_start_of_the_question(question, title):
    assert default_title(question) == title
