from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wikichat.formats import outline
from wikichat.formats.dates import days_in
from wikichat.formats.diff import diff_texts
from wikichat.formats.page import as_saved, as_typed, is_conflict_copy, parse_page
from wikichat.formats.search_text import snippet

NOTE = "---\ntitle: Rye\ntype: Concept\ntags: [bread, '#grain']\naliases: Roggen\n---\nSour #Bread #a/b.\n"
LINES = st.lists(st.sampled_from(["", "a", "b", "a b c", "a x c"]), max_size=12).map(
    lambda lines: "".join(f"{line}\n" for line in lines)
)


@pytest.mark.parametrize(
    "text",
    [
        NOTE,
        "\ufeff" + NOTE.replace("\n", "\r\n"),
        NOTE.replace("\n", "\r"),
        "\n\n" + NOTE,
        NOTE.replace("tags: [bread, '#grain']", "Tag: bread, grain").replace("aliases", "alias"),
    ],
)
def test_a_page_reads_the_same_however_it_was_saved(text):
    page = parse_page(text, "x/rye.md")
    assert page[2:8] == (
        "Rye",
        "concept",
        ("bread", "grain", "a/b"),
        ("Roggen",),
        False,
        "Sour #Bread #a/b.\n",
    )
    assert page.text == text


def test_tags_are_not_numbers_code_anchors_or_headings():
    text = "# Title\n#1984 #y1984 `#code` a#b [[Note #anchor]] https://x.org/#top #日本語，next"
    assert parse_page(text, "a.md").tags == ("y1984", "日本語")


def test_broken_yaml_still_reads_under_the_file_name():
    page = parse_page("---\ntitle: a: b\n---\nBody", "Real name.md")
    assert (page.title, page.body, page.private) == ("Real name", "Body", False)
    assert "line 2" in page.problem


def test_an_unquoted_link_is_a_source():
    assert parse_page("---\nsources:\n  - [[Book]]\n  - x.pdf\n---\n", "a.md").sources == (
        "[[Book]]",
        "x.pdf",
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Note.sync-conflict-20260102-153000-ABCDEFG.md", True),
        ("Note (Conflicted copy Laptop 202601021530).md", True),
        ("Note (laptop's conflicted copy 2026-01-02).md", True),
        ("Git (merge conflicts).md", False),
        ("Kosovo (1998-1999 conflict).md", False),
    ],
)
def test_conflict_copies_are_told_from_pages_about_conflict(name, expected):
    assert is_conflict_copy(name) == expected


def test_saving_keeps_the_bytes_of_lines_that_were_not_touched():
    original = "\ufeffone\r\ntwo\nthree\r\nend"
    assert (
        as_saved(as_typed(original).replace("two", "two\nnew"), original)
        == "\ufeffone\r\ntwo\nnew\r\nthree\r\nend"
    )


BODY = (
    "# A\none\n## B: c?\ntwo ^id\n```\n# code\n```\n"
    "# D\n## B: c?\n- x\n- y ^item\n\n| t |\n\n^table\n\nLast\n===\nend"
)


@pytest.mark.parametrize(
    ("anchor", "start"),
    [
        ("b c", "## B: c?\ntwo"),
        ("D#b-c", "## B: c?\n- x"),
        ("^ITEM", "- y"),
        ("^table", "| t |"),
        ("Last", "Last\n"),
    ],
)
def test_headings_and_blocks_are_found(anchor, start):
    assert BODY[slice(*outline.locate(BODY, anchor))].startswith(start)


def test_a_section_ends_at_the_next_of_its_level_and_code_has_none():
    assert BODY[slice(*outline.locate(BODY, "A"))].endswith("# code\n```\n")
    assert outline.locate(BODY, "code") is outline.locate(BODY, "A#D") is outline.locate(BODY, "^no") is None


@given(st.lists(st.sampled_from(["\n\n", "\n# H\n", "word " * 90, "字" * 700, "[[a long page name]] " * 30])))
def test_passages_hold_every_word_once_and_split_no_link(parts):
    body = "".join(parts)
    texts = [body[piece.start : piece.end] for piece in outline.pieces(body)]
    assert "".join("".join(texts).split()) == "".join(body.split())
    assert all(len(text) <= 1300 and text.count("[[") == text.count("]]") for text in texts)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("on 3 March 2025?", ["2025-03-03"]),
        ("March 3rd, 2025", ["2025-03-03"]),
        ("the 3rd of march", ["2025-03-03"]),
        ("25 Dec", ["2024-12-25"]),
        ("2025年3月3日", ["2025-03-03"]),
        ("Daily/20250303.md", ["2025-03-03"]),
        ("25.12.2024", ["2024-12-25"]),
        ("01/02/2025", ["2025-02-01", "2025-01-02"]),
        ("Yesterday", ["2025-03-11"]),
        ("the day before yesterday", ["2025-03-10"]),
        ("three days ago", ["2025-03-09"]),
        ("last Wednesday", ["2025-03-05"]),
        ("on Monday", ["2025-03-10"]),
        ("last week", ["2025-03-03 2025-03-09"]),
        ("last month", ["2025-02-01 2025-02-28"]),
        ("February 2024", ["2024-02-01 2024-02-29"]),
        ("31 February 2025", []),
        ("you may market 3 decks", []),
    ],
)
def test_days_are_read_as_people_write_them(text, expected):
    found = days_in(text, today=date(2025, 3, 12))
    assert [str(first) if first == last else f"{first} {last}" for first, last in found] == expected


def test_a_snippet_marks_other_forms_accents_and_scripts():
    line, spans = snippet(
        "filler " * 50 + "Crème was baking, 我的猫 and हिन्दी. " + "more " * 50, "creme bakes 猫 हिन्दी"
    )
    assert [line[start:end] for start, end in spans] == ["Crème", "baking", "猫", "हिन्दी"]


@given(LINES, LINES)
def test_a_diff_accounts_for_both_texts(before, after):
    diff = diff_texts(before, after)
    assert bool(diff.lines) == (before != after)
    for text, other_side in ((before, "added"), (after, "removed")):
        lines = text.splitlines()
        for line in (line for line in diff.lines if line.kind != other_side):
            if line.kind == "skipped":
                del lines[: int(line.text.split()[0])]
            else:
                assert lines.pop(0) == line.text
        assert not (diff.lines and lines)


def test_a_diff_points_at_the_words_that_changed():
    diff = diff_texts("the red fox\r\n", "the blue fox\n")
    assert [line.text[slice(*line.spans[0])] for line in diff.lines] == ["red", "blue"]
