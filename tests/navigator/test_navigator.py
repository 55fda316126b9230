import json

import pytest

from tests.navigator.shapes import chain, chat_of
from tests.support.trees import save_tree
from wikichat.controller.app import App
from wikichat.controller.conversation import Conversation
from wikichat.controller.navigator import exporting, labels
from wikichat.controller.navigator.navigator import Navigator
from wikichat.model.errors import WikichatError
from wikichat.store.chats import ChatStore

TREE = [
    ("q1", None, "Why tides?"),
    ("a1", "q1", "The Moon."),
    ("q2", "a1", "And the Sun?"),
    ("a2", "q2", "Less so."),
    ("q3", "a1", "And wind?"),
    ("a3", "q3", "That is a **surge**: see [[storm-surge|surges]]."),
]


@pytest.fixture
async def app(vault):
    async with App(vault.root) as app:
        yield app


@pytest.fixture
async def navigator(vault, app):
    save_tree(vault, "tides", "Tides", *TREE)
    return Navigator(await Conversation.open(app, "tides"))


async def reopened(navigator, vault):
    await navigator.conversation.save_position()
    return ChatStore(vault).load("tides")


async def test_looking_writes_nothing_and_resuming_moves_the_thread(navigator, vault):
    (file,) = vault.chats.rglob("*.md")
    before = file.read_bytes()
    navigator.select("q2")
    await navigator.conversation.save_position()
    assert file.read_bytes() == before
    navigator.resume()
    assert [node.id for node in (await reopened(navigator, vault)).path] == ["q1", "a1", "q2"]


async def test_steps_follow_the_branch_of_the_selection(navigator):
    assert list(navigator.steps().values()) == ["q3", "q3", None, None]
    navigator.select("q1")
    assert list(navigator.steps().values()) == [None, None, "a1", "q3"]
    navigator.select("q2")
    assert list(navigator.steps().values()) == [None, "a1", "a2", None]
    assert [(node.id, labels.version(navigator.chat, node.id)) for node in navigator.forks()] == [
        ("q3", "2/2")
    ]
    assert labels.snippet(navigator.chat.node("a3")) == "That is a surge: see surges."


async def test_threads_are_named_switched_deleted_and_brought_back(navigator, vault):
    navigator.create_thread("a3", "Wind")
    navigator.create_thread("a2", "Sun")
    wind, sun = (row.thread.id for row in navigator.thread_rows())
    for name in (" ", "wind"):
        with pytest.raises(WikichatError):
            navigator.rename_thread(sun, name)
    navigator.rename_thread(sun, "Solar")
    navigator.switch_thread(wind)
    undo = navigator.delete_thread(wind)
    chat = await reopened(navigator, vault)
    assert [thread.name for thread in chat.threads if thread.name] == ["Solar"] and len(chat.nodes) == len(
        TREE
    )
    undo()
    assert (await reopened(navigator, vault)).thread[1:3] == ("Wind", "a3")


async def test_the_selection_survives_the_deletion_of_its_branch(navigator):
    navigator.select("a2")
    await navigator.conversation.delete_branch("q2")
    navigator.refresh()
    assert navigator.selected == "a3"


@pytest.mark.parametrize(
    "parents", [chain(300), [None, *[0] * 400], [None] * 300, [None, *(n // 2 for n in range(500))]]
)
async def test_opening_folds_reaches_every_message(app, parents):
    navigator = Navigator(Conversation(app, chat_of(parents), saved=False))
    seen, opened = set(), {}
    for turn in range(len(parents)):
        seen |= {item.node for item in navigator.items if item.kind == "message"}
        if len(seen) == len(parents):
            break
        folds = [item for item in navigator.items if item.kind in ("run", "beyond")]
        fold = min(folds, key=lambda item: (item.node in seen, not item.children, opened.get(item.node, -1)))
        opened[fold.node] = turn
        navigator.open(fold)
    assert len(seen) == len(parents)


async def test_exports_hold_the_chosen_path_or_the_whole_tree(navigator):
    chat = navigator.chat
    for kind in (exporting.MARKDOWN, exporting.HTML):
        text = exporting.exported(chat, "a2", kind)
        assert "Less so." in text and "wind" not in text
    assert len(json.loads(exporting.exported(chat, "a2", exporting.JSON))["nodes"]) == len(TREE)
    assert exporting.file_name(chat, exporting.HTML) == "tides.html"


async def test_of_threads_that_end_together_the_active_one_is_named_first(navigator):
    for name in ("First", "Second", "Third"):
        navigator.create_thread("a2", name)
    navigator.switch_thread(next(thread.id for thread in navigator.chat.threads if thread.name == "Second"))
    assert navigator.names["a2"] == ("Second", "First", "Third")
