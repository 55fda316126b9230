import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wikichat.formats.link_targets import LinkTargets
from wikichat.formats.prose import BLANK, prose_of
from wikichat.formats.wikilinks import find_links, format_link, replace_links

MARKDOWN = st.lists(
    st.sampled_from(
        ["`", "```", "~~~", "\n", "    ", "> ", "- ", "$", "$$", "[[", "]]", "[", "](", ")", "a", "\\", "!"]
    )
).map("".join)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[[Note]]", ("Note", "", "", False)),
        ("[[ a/b.md # One#Two | the label ]]", ("a/b.md", "One#Two", "the label", False)),
        ("![[Note#^block-1]]", ("Note", "^block-1", "", True)),
        ("[[#Here]]", ("", "Here", "", False)),
        ("| [[Note\\|label]] |", ("Note", "", "label", False)),
        ("[[Vec|`Vec<T>`]]", ("Vec", "", "`Vec<T>`", False)),
        ("It cost $5, see [[Note]], or $6", ("Note", "", "", False)),
        ("- item\n\n    [[Note]]", ("Note", "", "", False)),
        ("a stray ` tick\n\n[[Note]] and ` another", ("Note", "", "", False)),
        ("> ```\n> code\n\n[[Note]]", ("Note", "", "", False)),
        ("%% [[Note]] %%", ("Note", "", "", False)),
        ('[x](../My%20Note.md#A%20B "title")', ("../My Note.md", "A B", "x", False)),
        ("![x](<a (1).png>)", ("a (1).png", "", "x", True)),
    ],
)
def test_a_link_is_read_as_obsidian_reads_it(text, expected):
    assert [link[:4] for link in find_links(text, markdown=True)] == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "`[[a]]`",
        "`` ` [[a]] ``",
        "```\n[[a]]\n```",
        "````\n```\n[[a]]\n```\n````",
        "~~~\n[[a]]",
        "> ```\n> [[a]]\n> ```",
        "1. ```\n   [[a]]\n   ```",
        "text\n\n    [[a]]",
        "$[[a]]$",
        "$$\n[[a]]\n$$",
        "\\[[a]]",
        "[[a\nb]]",
        "[[]]",
        "[a](https://example.org/a.md) [b](mailto:b)",
    ],
)
def test_these_hold_no_link(text):
    assert find_links(text, markdown=True) == []


@given(MARKDOWN)
def test_blanking_code_moves_nothing(text):
    assert all(shown in (original, BLANK) for original, shown in zip(text, prose_of(text), strict=True))


@given(MARKDOWN)
def test_replacing_each_link_with_itself_changes_nothing(text):
    assert replace_links(text, lambda link: text[link.start : link.end], markdown=True) == text


@given(st.text(st.characters(exclude_characters="`$\\"), max_size=20), st.booleans())
def test_no_label_breaks_out_of_its_link(label, in_table):
    written = format_link("a/page", label, in_table=in_table)
    assert [(link.target, link.end) for link in find_links(written)] == [("a/page", len(written))]


CAFE = unicodedata.normalize("NFD", "places/Café.md")
TARGETS = LinkTargets(
    [
        "Top.md",
        "a/Top.md",
        "a/Note.md",
        "long/Note.md",
        "long/er/Note.md",
        "v1.2.md",
        "img/p.png",
        CAFE,
        "Ёж.md",
    ]
)


@pytest.mark.parametrize(
    ("target", "source", "expected"),
    [
        ("top", "a/Note.md", "Top.md"),
        ("Note", "long/er/x.md", "long/er/Note.md"),
        ("Note", "Top.md", "a/Note.md"),
        ("er/note.MD", "", "long/er/Note.md"),
        ("r/Note", "", None),
        ("./Top", "a/Note.md", "a/Top.md"),
        ("../Note.md", "long/er/Note.md", "long/Note.md"),
        ("../../Top", "a/Note.md", None),
        ("/Note", "a/Top.md", None),
        ("v1.2", "", "v1.2.md"),
        ("P.png", "", "img/p.png"),
        ("p", "", None),
        ("CAFÉ", "", CAFE),
        ("ёж", "", "Ёж.md"),
    ],
)
def test_a_link_goes_where_obsidian_sends_it(target, source, expected):
    assert TARGETS.resolve(target, source) == expected


def test_a_slug_has_folders_only_where_its_name_is_shared():
    assert [TARGETS.slug_of(path) for path in ("a/Top.md", "Top.md", "img/p.png")] == [
        "a/Top",
        "Top",
        "p.png",
    ]


def test_thousands_of_files_may_share_a_name():
    targets = LinkTargets(f"project {n}/docs/README.md" for n in range(20_000))
    assert all(
        targets.resolve(f"project {n}/docs/readme") == f"project {n}/docs/README.md" for n in range(20_000)
    )
    assert targets.resolve("README", "project 77/docs/a.md") == "project 77/docs/README.md"
    assert targets.resolve("docs/README") == "project 0/docs/README.md"
