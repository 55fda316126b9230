import asyncio
from dataclasses import replace

import pytest

from tests.support.trees import save_tree, transcript
from wikichat.controller.answers import ModelMissingError
from wikichat.controller.app import App
from wikichat.controller.conversation import Conversation
from wikichat.controller.organising import Organiser
from wikichat.model.errors import WikichatError

TREE = [("q1", None, "Why?"), ("a1", "q1", "The Moon.")]


@pytest.fixture
async def app(vault, scripted):
    async with App(vault.root) as app:
        yield app


@pytest.fixture
def file(vault):
    return save_tree(vault, "tides", "Tides", *TREE)


@pytest.fixture
async def conversation(file, app):
    return await Conversation.open(app, "tides")


async def half_written(conversation, scripted):
    """Start a second answer to the question, and give its script and id once its first word is in."""
    script = scripted.reply("First second", hold_after=1)
    await conversation.answers.regenerate("q1")
    node_id = conversation.chat.thread.current_node
    while not conversation.answers.writing(node_id).node.text:  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    return script, node_id


async def test_leaving_an_answer_and_coming_back_while_it_streams(app, conversation, scripted, file):
    script, node_id = await half_written(conversation, scripted)
    conversation.enter_branch("a1")
    await conversation.save_position()
    assert not conversation.answers.in_view
    conversation.enter_branch(node_id)
    await conversation.save_position()
    assert conversation.answers.in_view == [node_id]
    script.release()
    await app.tasks.settle()
    assert "First second" in transcript(file) and conversation.chat.path[-1].status == "complete"


async def test_deleting_a_branch_while_it_streams_can_be_undone(conversation, scripted, file):
    _, node_id = await half_written(conversation, scripted)
    undo = await conversation.delete_branch(node_id)
    assert "First" not in file.read_text() and "The Moon." in transcript(file)
    await undo()
    assert (conversation.chat.path[-1].text, conversation.chat.path[-1].status) == ("First", "interrupted")


async def test_deleting_a_chat_while_it_streams_does_not_bring_it_back(app, conversation, scripted, vault):
    script, _ = await half_written(conversation, scripted)
    undo = await Organiser(app).delete("tides")
    script.release()
    await app.tasks.settle()
    assert not list(vault.chats.rglob("*.md"))
    await undo()
    assert "First" in next(vault.chats.rglob("*.md")).read_text()


async def test_quitting_keeps_a_half_written_answer_and_the_draft(vault, scripted, file):
    async with App(vault.root) as app:
        conversation = await Conversation.open(app, "tides")
        await half_written(conversation, scripted)
        app.remember(conversation.draft_key, "Unsent")
    async with App(vault.root) as app:
        conversation = await Conversation.open(app, "tides")
        assert (conversation.chat.path[-1].text, app.recall(conversation.draft_key)) == ("First", "Unsent")


async def test_a_failed_regeneration_shows_at_the_old_answer_and_can_be_retried(app, conversation, scripted):
    scripted.fail(402, "Insufficient credits")
    await conversation.answers.regenerate("q1")
    await app.tasks.settle()
    failure = conversation.answers.failure
    assert list(conversation.chat.nodes) == ["q1", "a1"] and failure.in_settings
    await failure.retry()
    await app.tasks.settle()
    assert conversation.chat.path[-1].text == "A scripted answer." and not conversation.answers.failure


async def test_a_question_asked_once_is_saved_only_when_kept(app, vault):
    conversation = Conversation.new(app)
    conversation.answers.once = True
    await conversation.answers.send("Quick one")
    await app.tasks.settle()
    assert len(conversation.chat.path) == 2 and not list(vault.chats.rglob("*.md"))
    await conversation.create()
    assert "A scripted answer." in transcript(next(vault.chats.rglob("*.md")))


async def test_a_question_too_big_for_the_model_is_refused_unsaved(conversation, file):
    before = file.read_bytes()
    with pytest.raises(WikichatError):
        await conversation.answers.send("word " * 100_000)
    assert file.read_bytes() == before


async def test_a_chat_whose_model_is_gone_sends_nothing(conversation, scripted):
    await conversation.apply(lambda chat: replace(chat, model="llama @ gone.invalid"))
    with pytest.raises(ModelMissingError):
        await conversation.answers.send("Anyone?")
    assert not scripted.chats


async def test_a_chain_3000_deep_with_a_fork_of_50(vault, app):
    chain = [(f"q{n}", f"q{n - 1}" if n else None, f"Step {n}") for n in range(3000)]
    file = save_tree(vault, "deep", "Deep", *chain, *((f"a{n}", "q0", f"Version {n}") for n in range(49)))
    conversation = await Conversation.open(app, "deep")
    while previous := conversation.sibling(conversation.chat.path[1].id, -1):
        conversation.enter_branch(previous)
    await conversation.save_position()
    assert len(conversation.chat.path) == 3000 and "Step 2999" in transcript(file)


async def test_a_question_asked_once_and_kept_midway_still_gets_its_answer(app, vault, scripted):
    conversation = Conversation.new(app)
    conversation.answers.once = True
    script = scripted.reply("Late words", hold_after=0)
    await conversation.answers.send("Quick one")
    await Organiser(app).rename(conversation.chat.id, "Worth keeping")
    script.release()
    await app.tasks.settle()
    text = transcript(next(vault.chats.rglob("*.md")))
    assert "Late words" in text and "Worth keeping" in text


async def test_an_answer_that_ends_does_not_pull_the_user_from_their_own_edit(
    app, conversation, scripted, file
):
    script, _ = await half_written(conversation, scripted)
    await conversation.edit("a1", "My own wording.")
    script.release()
    await app.tasks.settle()
    assert "My own wording." in transcript(file) and "First second" in file.read_text()


async def test_an_edited_answer_is_still_withheld_once_its_page_is_private(app, vault, scripted):
    page = vault.root / "Safe.md"
    page.write_text("The safe's combination is 4711.")
    await asyncio.to_thread(app.workspace.pages.refresh)
    conversation = Conversation.new(app)
    await conversation.answers.send("What is the safe's combination?")
    await app.tasks.settle()
    await conversation.edit(conversation.chat.path[-1].id, "It is 4711.")
    page.write_text(f"---\nprivate: true\n---\n{page.read_text()}")
    await conversation.answers.send("Say that again")
    await app.tasks.settle()
    assert "4711" in scripted.chats[0].prompt and "4711" not in scripted.chats[1].prompt
