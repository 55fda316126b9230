import re
from itertools import pairwise

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.display.reading import links, tokens, walk, words
from wikichat.formats.tex import drawable

SYNTAX = [
    *"![]()<>`*_~$|\\&#=%^:- \n\t",
    *[
        "\n\n",
        "```",
        "$$",
        "\\(",
        "\\)",
        "\\[",
        "\\]",
        "[[",
        "]]",
        "==",
        "%%",
        "    ",
        "> ",
        "- ",
        "1. ",
        "\r",
    ],
    *["![", "](", "]: ", "&#33;", "&excl;", "&lbrack;", "\n|-|-|\n", "[!tip]", "[^1]", "<br>", "\x01", "a"],
    *[
        "http://x.test/i.png",
        "![a](http://x.test/i)",
        "![a]",
        "[a]: //x.test/i",
        "<img src=//x.test/i>",
        "[[Tides]]",
    ],
]
syntax_soup = st.lists(st.sampled_from(SYNTAX), max_size=24).map("".join)


@settings(max_examples=1200)
@given(syntax_soup, st.sampled_from(["", "note.md"]))
@example("\\![a](http://x.test/i)", "")
@example("!![a](http://x.test/i)", "")
@example("&#33;[a](http://x.test/i)", "")
@example("!%%hidden%%[a](http://x.test/i)", "note.md")
@example("![a]\n\n[a]: http://x.test/i", "")
@example("`![a](http://x.test/i)`", "")
@example("$![a](http://x.test/i)$", "")
@example("[![a](http://x.test/i)](http://x.test)", "note.md")
def test_no_spelling_makes_the_client_load_an_image(renderer, text, from_path):
    blocks = renderer.blocks(text, from_path)
    assert not {"image", "html_inline", "html_block"} & {token.type for token in tokens(blocks)}
    for block in walk(blocks):
        assert block.kind != "image"
        # Also for a parser that disagrees about where code begins and ends.
        if block.kind in ("prose", "maths"):
            assert not re.search(r"!\[[^\[\]]*\][(\[]", block.text)
            assert "![" not in block.text or "]:" not in block.text


@settings(max_examples=600)
@given(
    st.lists(
        st.sampled_from([mark for mark in SYNTAX if mark not in ("```", "](", "[[", "]]", "^")]), max_size=16
    )
)
def test_no_word_of_a_message_vanishes(renderer, marks):
    text = "".join(f"{mark} w{number}w " for number, mark in enumerate(marks))
    blocks = renderer.blocks(text)
    shown = words(blocks) + "".join(block.label for block in walk(blocks))
    assert [number for number in range(len(marks)) if f"w{number}w" not in shown] == []


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 and $6.",
        "From $5-$10 and 5$ or 6$.",
        "US$5, A$6 or $7/$8",
        "Between $5 and 6$ each",
        "export PATH=$HOME/$USER",
        "( spaced ) and [ spaced ]",
        "<div>text</div> and List<int>",
        "if a==b and c==d",
        "snake_case_name and 2 * 3 * 4",
        "50%% off %% here",
        "one\ntwo\nthree",
        "mail me@x.test or www.x.test",
    ],
)
def test_ordinary_text_is_shown_as_written(renderer, text):
    (block,) = renderer.blocks(text)
    assert words([block]) == text
    assert not re.search(r"\$|\( |\[ |\\[(\[]", block.text), "the client would find maths here"


def test_escaped_brackets_are_not_maths(renderer):
    assert words(renderer.blocks("\\[1\\]")) == "[1]"


@pytest.mark.parametrize("source", ["($x^2$)", "$x^2$-y", "\\(x^2\\)", "so $$x^2$$ then"])
def test_inline_maths(renderer, source):
    assert " x^2$\u200a\u2060" in renderer.blocks(source)[0].text


@pytest.mark.parametrize(
    "source", ["$$\na +\n- b\n$$", "\\[\na +\n- b\n\\]", "$$a + - b$$", "```math\na + - b\n```"]
)
def test_display_maths(renderer, source):
    assert [(block.kind, block.text) for block in renderer.blocks(f"So:\n{source}")][1:] == [
        ("maths", "a + - b")
    ]


@pytest.mark.parametrize(
    "formula",
    [
        r"\frac{a",
        r"\frac{a}",
        r"\nope",
        "x^",
        "x^a^b",
        r"\left( a",
        "a}",
        r"\begin{cases}a",
        "{" * 900 + "}" * 900,
    ],
)
def test_bad_maths_shows_its_source(renderer, formula):
    assert drawable(formula) is None
    assert [(block.kind, block.text) for block in renderer.blocks(f"$$\n{formula}\n$$")] == [
        ("code", formula)
    ]


def test_maths_is_respelled_for_the_client():
    assert (
        drawable(r"\begin{align*} a &= b \\ c &= d \end{align*}")
        == r"\begin{aligned} a &= b \\ c &= d \end{aligned}"
    )


def test_links_resolve_and_missing_ones_look_missing(renderer):
    (block,) = renderer.blocks("[[tides#Why so|why]], [[No such]] and https://x.test/a_b.")
    assert links([block]) == ["wiki:sea/Tides.md#Why%20so", "wiki:No%20such", "https://x.test/a_b"]
    assert (block.tildes, words([block])) == ("missing", "why, No such and https://x.test/a_b.")
    assert "[~~No such~~]" in block.text and "[why]" in block.text


def test_struck_text_and_missing_links_do_not_share_a_style(renderer):
    assert [block.tildes for block in renderer.blocks("~~old~~\n\n[[No such]]")] == ["struck", "missing"]


def test_nothing_in_code_is_a_link_or_changed(renderer):
    blocks = renderer.blocks("`[[Tides]]` `vec![1, 2]`\n\n```Rust\n[[Tides]] ![a](b) $5\n```")
    assert links(blocks) == []
    assert words(blocks[:1]) == "[[Tides]] vec![1, 2]"
    assert (blocks[1].label, blocks[1].text) == ("rust", "[[Tides]] ![a](b) $5")


def test_a_remote_image_becomes_a_link(renderer):
    blocks = renderer.blocks("![a chart](https://x.test/c.png)")
    assert (words(blocks), links(blocks)) == ("Image: a chart", ["https://x.test/c.png"])


def test_neighbouring_prose_is_one_block_and_code_in_a_list_keeps_its_place(renderer):
    blocks = renderer.blocks("# Title\n\nText\n\n- a\n  - b\n\n3. Run\n   ```sh\n   ls\n   ```\n4. Stop")
    assert [(block.kind, block.label, block.line) for block in blocks] == [
        ("prose", "", 1),
        ("item", "3.", 8),
        ("item", "4.", 12),
    ]
    assert [child.kind for child in blocks[1].children] == ["prose", "code"]


def test_table_cells_keep_their_bars_and_extra_cells(renderer):
    (table,) = renderer.blocks(
        "| a | b |\n|--:|---|\n| [[Tides|one]] | [[Tides\\|two]] |\n| `x|y` | z |\n| 1 | 2 | 3 |\n| 4 |"
    )
    assert [[words([cell]) for cell in row] for row in table.rows[1:]] == [
        ["one", "two"],
        ["x|y", "z"],
        ["1", "2 | 3"],
        ["4", ""],
    ]
    assert table.rows[0][0].label == "right"


@pytest.mark.parametrize(
    "text", ["> " * 500 + "deep", "".join(f"{'  ' * n}- x\n" for n in range(60)) + "  " * 60 + "- deep"]
)
def test_text_below_any_depth_of_nesting_is_kept(renderer, text):
    assert "deep" in words(renderer.blocks(text))


def test_no_run_of_text_beside_a_formula_starts_with_a_byte_order_mark(renderer):
    """The client then puts the run's last character, such as a full stop, on a line of its own."""
    assert "\ufeff" not in renderer.blocks("So $x$ and `a`.")[0].text


def test_a_column_of_formulas_is_measured_by_what_was_written(renderer):
    (table,) = renderer.blocks("| a |\n|-|\n| $x^2$ |")
    assert table.sizes[0][1] <= len("$x^2$")


@pytest.mark.parametrize(
    ("text", "bold"),
    [
        ("**注意：**请先备份。", ["注意："]),
        ("これは**「重要」**です。", ["「重要」"]),
        ("**스타터(starter)**는 중요합니다.", ["스타터(starter)"]),
        ("**优点**：速度快，**缺点：**太贵", ["优点", "缺点："]),
    ],
)
def test_bold_needs_no_spaces_in_east_asian_text(renderer, text, bold):
    found = [token for token in tokens(renderer.blocks(text)) if token.type != "text" or token.content]
    shown = [two.content.strip("\u2060") for one, two in pairwise(found) if one.type == "strong_open"]
    assert shown == bold


def test_each_paragraph_runs_in_the_direction_of_its_first_letter(renderer):
    blocks = renderer.blocks("أنا أستخدم Python كل يوم.\n\nIt says שלום.\n\n«שלום» Python")
    assert [block.right_to_left for block in blocks] == [True, False, True]
