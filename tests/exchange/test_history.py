"""What each app's export turns into."""

import pytest

from tests.exchange.samples import EXPORTS, as_bytes, conversation, transcript, tree
from wikichat.exchange.export import export_json
from wikichat.exchange.history.fields import moment
from wikichat.exchange.history.reading import Found, read_export
from wikichat.model import clock
from wikichat.model.receipt import reasoning_of


def chats_in(path):
    return [found.chat for found in read_export(path) if isinstance(found, Found)]


@pytest.mark.parametrize("name", ["chatgpt", "claude", "open-webui"])
def test_hidden_text_and_tool_traffic_stay_out(name):
    assert "SECRET" in (EXPORTS / f"{name}.json").read_text(encoding="utf-8")
    chat, *_ = chats_in(EXPORTS / f"{name}.json")
    assert "SECRET" not in export_json(chat)
    assert chat.folder == name


def test_chatgpt():
    found, skipped = read_export(EXPORTS / "chatgpt.json")
    chat = found.chat
    question, cut_short, answer, spoken, made = chat.nodes.values()
    assert question.text == "How do bees winter?\n\n*Attachment not imported: hive.jpg*"
    assert chat.children[question.id] == [cut_short.id, answer.id]
    assert (cut_short.status, cut_short.model, answer.model) == ("interrupted", "gpt-5", "gpt-5-thinking")
    assert answer.text == (
        "Let me check.\n\nThey cluster around the queen in Finland, shivering. "
        r"([Hive \[notes\]](https://example.org/hive_%28bees%29))"
    )
    assert reasoning_of(answer) == "Look it up."
    assert spoken.text == "Write a checklist and draw it."
    assert made.text.split("\n\n") == [
        "**Checklist**",
        "- Feed fondant",
        "*Attachment not imported: file-9*",
        "Done 🐝 ([Fondant](https://example.org/f)).",
    ]
    assert chat.path == [question, answer, spoken, made]
    assert (chat.title, chat.pinned, chat.model) == ("Winter bees", True, "")
    assert (chat.created, chat.updated) == ("2025-12-29T09:20:00Z", "2025-12-29T09:35:00Z")
    assert found.attachments == ["hive.jpg", "file-9"]
    assert skipped == ("Never started", "No messages.")


def test_claude():
    chat, older = chats_in(EXPORTS / "claude.json")
    question, first, retry = chat.nodes.values()
    assert question.text.endswith(
        "**recipe.txt**\n\n```txt\nKaolin 30\n```\n\n*Attachment not imported: pot.png*"
    )
    assert chat.title == "Why did my glaze crawl?"
    assert (first.text, first.parent) == ("Dust.", question.id)
    assert retry.text == (
        "Too much clay. ([example.org](https://www.example.org/crawl)) Calcine it.\n\n"
        "**Firing**\n\n```python\nhold(600)\n```"
    )
    assert reasoning_of(retry) == "Count the clay."
    assert chat.path == [question, retry]
    assert transcript(older) == ["Cone 6?", "1222 °C."]


def test_open_webui():
    (chat,) = chats_in(EXPORTS / "open-webui.json")
    question, first, second = chat.nodes.values()
    assert question.text == "Which knot is this?\n\n*Attachment not imported: knot*"
    assert first.text == "A bowline [1].\n\nSources:\n\n1. [example.org](https://example.org/bowline)"
    assert reasoning_of(first) == "A fixed loop & a tail."
    assert (second.text, second.model, second.status) == ("A sheet", "qwen3", "interrupted")
    assert chat.path == [question, first]
    assert chat.tags == ("rope-work", "archived")


@pytest.mark.parametrize(
    ("name", "shapes"),
    [
        # For each chat: its messages, its leaves, and the length of the chosen path.
        ("chatgpt-real-branched", [(11, 3, 6)]),
        ("chatgpt-real-browsing-citations", [(6, 1, 6), (4, 1, 4)]),
        ("chatgpt-synthetic-reasoning-branched", [(3, 2, 2)]),
        ("claude-synthetic-branched", [(4, 2, 3), (2, 1, 2)]),
        ("claude-thinking-flat", [(2, 1, 2)]),
        ("openwebui-branched", [(9, 3, 6)]),
        ("openwebui-real-linear", [(2, 1, 2)]),
    ],
)
def test_samples_from_elsewhere_have_the_right_tree(outside_data, name, shapes):
    chats = chats_in(outside_data(f"exports/{name}.json"))
    assert [(len(c.nodes), len(c.nodes.keys() - c.children.keys()), len(c.path)) for c in chats] == shapes
    assert not [node for chat in chats for node in chat.nodes.values() if "【" in node.text]


def test_a_loop_a_missing_parent_and_a_bad_pointer_lose_nothing(save):
    links = ("A?", "B."), ("B.", "A?"), ("C?", "gone"), ("D.", "C?")
    (chat,) = chats_in(save(conversation("broken", *links, current="nowhere")))
    assert sorted(text for text, _ in tree(chat)) == ["A?", "B.", "C?", "D."]
    assert transcript(chat) == ["C?", "D."]


def test_words_with_an_unknown_speaker_are_kept_and_a_system_prompt_is_not(save):
    roles = {"Be brief.": "system", "Hello?": " User", "Hi.": "bot"}
    messages = [{"role": role, "content": text} for text, role in roles.items()]
    (chat,) = chats_in(save({"title": "Flat", "messages": messages}))
    assert [(node.role, node.text) for node in chat.path] == [("user", "Hello?"), ("assistant", "Hi.")]


def test_depth_needs_no_recursion(save):
    texts = [f"{number}{'?.'[number % 2]}" for number in range(5000)]
    links = list(zip(texts, [None, *texts], strict=False))
    (chat,) = chats_in(save(conversation("deep", *reversed(links), current=texts[-1])))
    assert transcript(chat) == texts


@pytest.mark.parametrize(
    "spelling",
    [
        1767000000,
        1767000000123,
        "1767000000.5",
        "2025-12-29 09:20",
        "2025-12-29t09:20:00z",
        "2025-12-29T10:20+01:00",
    ],
)
def test_times_in_any_usual_spelling(spelling):
    assert clock.stamp(moment(None, 0, "soon", spelling)) == "2025-12-29T09:20:00Z"


def test_chatgpt_keeps_the_words_of_a_speaker_that_is_new_or_spelt_otherwise(tmp_path):
    export = conversation("c", ("Why?", None), ("Because.", "Why?"))
    export["mapping"]["Why?"]["message"]["author"]["role"] = "User"
    export["mapping"]["Because."]["message"]["author"]["role"] = "agent"
    (tmp_path / "c.json").write_bytes(as_bytes(export))
    [chat] = chats_in(tmp_path / "c.json")
    assert [(node.role, node.text) for node in chat.path] == [("user", "Why?"), ("assistant", "Because.")]
