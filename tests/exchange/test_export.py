import json
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from wikichat.exchange.export import export_html, export_json, export_markdown
from wikichat.model.chat import new_chat
from wikichat.model.editing import add_message
from wikichat.model.errors import NotFoundError
from wikichat.model.tree import new_message

TEXT_TAGS = {"p", "br", "em", "strong", "del", "mark", "code", "pre", "a", "span", "cite"}
TEXT_TAGS |= {"ul", "ol", "li", "blockquote", "hr", "div", "table", "tr", "th", "td"}
TEXT_TAGS |= {f"h{level}" for level in range(1, 7)}
HOSTILE = [
    "<script>alert(1)</script>",
    "<img src=https://example.org/a.png onerror=alert(1)>",
    "</div></article><iframe src=//example.org>",
    "![leak](https://example.org/?q=secret)",
    "![leak][ref]\n\n[ref]: https://example.org/a.png",
    "[a](javascript:alert(1))",
    "[a](JAVA&#83;CRIPT:alert(1))",
    "[a](data:text/html,x)",
    '[a](https://example.org/" onclick="x)',
    '[a](https://example.org "`\\"` onclick=x")',
    '```html" onload="x\n</code></pre><b>\n```',
    r"$\text{<script>}$",
    r"$\href{javascript:x}{y}$",
    r"$$\style{background:url(//example.org)}{y}$$",
    "[[<b>|<i>]]",
    "| <b> |\n|---|\n| <i> |",
    "\x02wzxhzdk:0\x03 &lt;b&gt; &#60;b&#62;",
]


def chat_of(*texts):
    chat = new_chat("Tides")
    for number, text in enumerate(texts):
        role = "assistant" if number % 2 else "user"
        chat = add_message(
            chat, new_message(chat.thread.current_node, role, text, "m1" if number % 2 else "")
        )
    return chat


def shown(text):
    chat = chat_of(text)
    page = BeautifulSoup(export_html(chat, chat.thread.current_node), "lxml")
    (message,) = page.select(".text")
    return message


def assert_inert(message):
    assert message.parent.footer, "the text broke out of its element"
    for tag in message.find_all():
        assert tag.name in TEXT_TAGS or tag.name == "math" or (tag.name[0] == "m" and tag.find_parent("math"))
        assert not [name for name in tag.attrs if name.startswith("on") or name in ("src", "style")]
        assert tag.get("href", "https://").lower().startswith(("http://", "https://", "mailto:"))


@pytest.fixture
def forked():
    chat = chat_of("Why two tides?", "The Moon.")
    return add_message(chat, new_message(chat.path[0].id, "assistant", "Two bulges."))


@pytest.mark.parametrize("export", [export_markdown, export_html])
def test_a_path_holds_only_its_own_branch(forked, export):
    _, first, second = forked.nodes
    assert "The Moon." in export(forked, first) and "Two bulges." not in export(forked, first)
    assert "Two bulges." in export(forked, second) and "The Moon." not in export(forked, second)
    with pytest.raises(NotFoundError):
        export(forked, "nowhere")


def test_json_holds_every_branch(forked):
    tree = json.loads(export_json(forked))
    question, _, second = forked.nodes
    assert [(node["parent"], node["text"]) for node in tree["nodes"]] == [
        (None, "Why two tides?"),
        (question, "The Moon."),
        (question, "Two bulges."),
    ]
    assert tree["path"] == [question, second]


def test_an_answer_that_stops_inside_code_does_not_swallow_the_next_message():
    chat = chat_of("Code?", "````py\nx = 1", "Go on")
    assert "````py\nx = 1\n````\n\n## You" in export_markdown(chat, chat.thread.current_node)


def test_what_models_write_keeps_its_structure():
    message = shown(
        "Steps:\n1. Mix **well**\n   - flour\n2. Run:\n   ```py\n   if a < b & c: d = '&lt;'\n   ```\n\n"
        "| Page | Cost |\n|---|--:|\n| [[rye\\|Rye flour]] | $5-$10 |\n\n"
        r"So \(a_1 * b_2 * c\), List<int> and https://example.org/a_b_c."
    )
    assert message.select_one("ol > li strong").text == "well"
    assert message.select_one("ol > li ul").text.strip() == "flour"
    assert message.select_one("ol > li pre").text.strip() == "if a < b & c: d = '&lt;'"
    assert [cell.text for cell in message.select("td")] == ["Rye flour", "$5-$10"]
    assert len(message.select("math msub")) == 2
    assert "List<int>" in message.text
    assert message.a["href"] == "https://example.org/a_b_c"


def test_a_formula_that_is_not_tex_is_shown_as_written():
    assert shown(r"$\frac{1}{$").code.text == r"\frac{1}{"


@pytest.mark.parametrize("text", HOSTILE)
def test_text_cannot_inject_html_or_load_anything(text):
    assert_inert(shown(text))


@given(
    st.lists(st.sampled_from([*HOSTILE, *'[]()<>`*_$\\"\n !', "\n\n", "> ", "- "]), max_size=12).map("".join)
)
def test_no_mixture_of_markup_can_either(text):
    assert_inert(shown(text))


def test_a_title_and_a_model_name_stay_text():
    chat = replace(chat_of("Hello"), title="</title><script>$x")
    chat = add_message(chat, new_message(chat.thread.current_node, "assistant", "Hi", "<b>"))
    page = BeautifulSoup(export_html(chat, chat.thread.current_node), "lxml")
    assert page.title.text == page.h1.text == chat.title
    assert not page.find(["script", "b"])


@pytest.mark.parametrize("mark", ["[", "*a _b ", "> ", "`a``"])
def test_pathological_markup_loses_no_text(mark):
    assert "end" in shown(mark * 5_000 + "end").text
