import asyncio
import errno
from dataclasses import replace

import pytest

from tests.support.wiki_work import ask, make_chat, write_pages
from wikichat.llm.provider import ProviderError
from wikichat.model.errors import WikichatError
from wikichat.model.receipt import reasoning_of, receipt_of
from wikichat.model.threads import select
from wikichat.services import answer
from wikichat.services.answer import continued
from wikichat.services.quotes import LABEL


def texts(space, reply):
    return [node.text for node in space.chats.load(reply.chat.id).path]


async def until(check):
    async with asyncio.timeout(20):
        while not check():  # noqa: ASYNC110
            await asyncio.sleep(0.005)


async def held_reply(space, scripted, chat=None):
    """A reply that has written "One two" and waits for the server."""
    script = scripted.reply("One two three four.", hold_after=2)
    reply = await space.replies.ask(chat and chat.id, chat and chat.thread.current_node, "Count")
    task = asyncio.create_task(reply.run())
    await until(lambda: reply.node.text == "One two")
    return reply, task, script


async def test_the_question_is_saved_before_the_model_is_called(space, scripted):
    reply = await space.replies.ask(None, None, "Why are there two tides?")
    assert (texts(space, reply), scripted.chats) == (["Why are there two tides?"], [])
    assert reply.chat.title == "Why are there two tides?"


async def test_the_model_sees_exactly_the_current_path(space, scripted):
    chat = make_chat(space, "first", "answer one", "rejected", "answer two")
    await ask(space, "instead", chat, parent=chat.path[1].id)
    assert scripted.chats[-1].turns == [("user", "first"), ("assistant", "answer one"), ("user", "instead")]


async def test_the_receipt_records_places_and_usage_but_no_page_text(space, scripted):
    scripted.reply(
        "See [[tides]].", reasoning="Let me think.", prompt_tokens=321, cached_tokens=20, cost=0.002
    )
    reply = await ask(space, "When are spring tides?")
    assert "They come at new and full moon." in scripted.chats[0].turns[-1][1]
    file = (space.vault.root / space.chats.path_of(reply.chat.id)).read_text()
    assert "full moon" not in file
    node = type(space)(space.vault.root).chats.load(reply.chat.id).path[-1]
    receipt = receipt_of(node)
    assert (receipt.sources[0].path, receipt.sources[0].places[0].line) == ("wiki/tides.md", 1)
    assert (receipt.prompt_tokens, receipt.cached_tokens, receipt.cost) == (321, 20, 0.002)
    assert (node.model, node.status, reasoning_of(node)) == ("scripted", "complete", "Let me think.")
    await ask(space, "And then?", reply.chat)
    assert "Let me think" not in scripted.chats[1].prompt


@pytest.mark.parametrize("record", [7, [], {"pages": 3, "cost": "x"}, {"pages": [[], [1], ["a.md", 0, [1]]]}])
def test_a_receipt_damaged_by_hand_still_reads(space, record):
    node = make_chat(space, "q", "a").path[-1]._replace(details={"receipt": record})
    receipt = receipt_of(node)
    assert receipt is None or (receipt.cost is None and not any(source.places for source in receipt.sources))


@pytest.mark.parametrize("ending", ["stop", "cancel"])
async def test_an_answer_that_is_stopped_keeps_its_text(space, scripted, ending):
    reply, task, _ = await held_reply(space, scripted)
    reply.stop() if ending == "stop" else task.cancel()
    await asyncio.wait([task])
    saved = space.chats.load(reply.chat.id).path[-1]
    assert (saved.text, saved.status, reply.error) == ("One two", "interrupted", None)
    assert task.cancelled() == (ending == "cancel")


async def test_a_failure_keeps_partial_text_and_never_enters_history(space, scripted):
    scripted.reply("Half an", fault="error", error="GPU on fire")
    reply = await ask(space, "one")
    assert "GPU on fire" in str(reply.error)
    assert space.chats.load(reply.chat.id).path[-1].status == "interrupted"
    scripted.fail(401, "Bad key")
    assert (await ask(space, "second", reply.chat)).error.kind == "key"
    await ask(space, "three", reply.chat)
    assert scripted.chats[-1].turns == [
        ("user", "one"),
        ("assistant", "Half an"),
        ("user", "second\n\nthree"),
    ]


async def test_retry_makes_a_sibling_and_continue_grows_the_same_node(space, scripted):
    scripted.reply("The Moon pulls the", truncated=True)
    first = await ask(space, "Why tides?")
    assert first.node.status == "truncated"
    scripted.reply("Moon pulls the sea.")
    await (await space.replies.resume(first.chat.id, first.node.id)).run()
    assert scripted.chats[-1].turns[1] == ("assistant", "The Moon pulls the")
    await (await space.replies.regenerate(first.chat.id, first.question.id)).run()
    chat = space.chats.load(first.chat.id)
    answers = [(chat.nodes[key].text, chat.nodes[key].status) for key in chat.siblings(first.node.id)]
    assert answers == [("The Moon pulls the sea.", "complete"), ("A scripted answer.", "complete")]


@pytest.mark.parametrize(
    ("start", "more", "whole"),
    [
        ("It is the", "Moon.", "It is the Moon."),
        ("It is the Moon", ", mostly.", "It is the Moon, mostly."),
        ("It is mostly the", "It is mostly the Moon.", "It is mostly the Moon."),
        ("潮汐是", "月亮引起的", "潮汐是月亮引起的"),
    ],
)
def test_a_continuation_joins_cleanly(start, more, whole):
    assert continued(start, more) == whole


async def test_an_answer_does_not_pull_the_user_back_from_another_branch(space, scripted):
    chat = make_chat(space, "q", "a")
    reply, task, script = await held_reply(space, scripted, chat)
    space.chats.update(chat.id, lambda now: replace(select(now, chat.path[0].id), title="Renamed"))
    reply.follow = False
    script.release()
    await task
    saved = space.chats.load(chat.id)
    assert (saved.title, len(saved.path)) == ("Renamed", 1)
    assert saved.nodes[reply.node.id].text == "One two three four."


async def test_checkpoints_are_made_even_while_the_server_is_silent(space, scripted, monkeypatch):
    monkeypatch.setattr(answer, "CHECKPOINT_SECONDS", 0.01)

    def on_device():
        return any(b"One two" in file.read_bytes() for file in space.vault.device.glob("checkpoints/*.jsonl"))

    _, task, script = await held_reply(space, scripted)
    await until(on_device)
    script.release()
    await task
    assert not on_device()


async def test_an_answer_that_cannot_be_saved_is_kept_and_saved_later(space, scripted, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    reply, task, script = await held_reply(space, scripted)
    with monkeypatch.context() as patch:
        patch.setattr("os.replace", full)
        script.release()
        await task
    assert reply.unsaved and "could not be saved" in str(reply.error)
    assert (reply.node.text, texts(space, reply)) == ("One two three four.", ["Count"])
    await reply.save()
    assert (reply.error, texts(space, reply)) == (None, ["Count", "One two three four."])


async def test_ask_once_saves_nothing_until_it_is_kept(space, scripted):
    reply = await space.replies.once("Why tides?")
    await reply.run()
    assert not list(space.vault.chats.rglob("*.md"))
    space.replies.keep(reply)
    assert texts(space, reply) == ["Why tides?", "A scripted answer."]


async def test_a_chat_whose_model_is_gone_says_so_and_saves_nothing(space, scripted):
    chat = make_chat(space, "q", "a", model="retired")
    with pytest.raises(ProviderError) as raised:
        await ask(space, "more", chat)
    assert (raised.value.kind, len(space.chats.load(chat.id).nodes)) == ("model", 2)


async def test_with_no_model_any_chat_is_continued_by_quotes(space):
    reply = await ask(space, "When do spring tides come?", make_chat(space, "q", "a", model="vendor/retired"))
    assert reply.node.text.startswith(f"{LABEL}\n\n**[[tides]]**")
    assert "> They come at new and full moon." in reply.node.text
    assert (reply.node.model, reply.chat.model, reply.pages[0]) == ("quotes", "vendor/retired", "tides")


async def test_quotes_say_when_nothing_matches_and_keep_code_whole(space):
    assert "nothing in your wiki matches" in (await ask(space, "xylophone")).node.text
    write_pages(space.vault.root, {"Recipe.md": "```python\n# brew\nkettle = 1\n\nprint(kettle)\n```\n"})
    space.pages.refresh()
    assert (
        "> ```python\n> # brew\n> kettle = 1\n>\n> print(kettle)\n> ```"
        in (await ask(space, "kettle")).node.text
    )


async def test_a_chat_begun_on_quotes_takes_up_the_default_model(space, scripted):
    reply = await ask(space, "more", make_chat(space, "q", "a", model="quotes"))
    assert (reply.chat.model.split()[0], reply.node.text) == ("scripted", "A scripted answer.")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [(" \n", "empty"), ("word " * 30_000, "too long for scripted")],
    ids=["empty", "long"],
)
async def test_a_question_that_cannot_be_sent_saves_nothing(space, scripted, text, complaint):
    with pytest.raises(WikichatError, match=complaint):
        await ask(space, text)
    assert not list(space.vault.chats.rglob("*.md"))


async def test_asking_for_quotes_by_name_sends_nothing(space, scripted):
    chat = make_chat(space, "Why tides?", "a", model="scripted")
    reply = await space.replies.regenerate(chat.id, chat.path[0].id, "quotes")
    await reply.run()
    assert (reply.node.model, reply.chat.model, scripted.requests) == ("quotes", "scripted", [])


async def test_a_long_paragraph_is_quoted_from_the_sentence_that_matters(space):
    padding = "The weather held all week. " * 20
    write_pages(space.vault.root, {"Walk.md": f"{padding}We saw a kestrel. It hovered. {padding}"})
    space.pages.refresh()
    text = (await ask(space, "kestrel")).node.text
    assert "> … We saw a kestrel. It hovered." in text and text.endswith("week. …") and len(text) < 550
