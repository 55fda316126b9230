"""Whatever a user does, the file's transcript is the path on screen and no message is lost."""

import random
import re

import pytest

from tests.support.scripted_server import Script
from tests.support.trees import transcript
from wikichat.controller.app import App
from wikichat.controller.conversation import Conversation
from wikichat.model import threads
from wikichat.model.tree import get_path_to_root
from wikichat.store.chats import ChatStore

STEPS = 40


@pytest.mark.parametrize("seed", range(8))
async def test_any_sequence_keeps_the_transcript_true_and_every_message(vault, scripted, seed):
    chance = random.Random(seed)
    scripted.default = lambda request: Script(f"answer{len(scripted.chats)}")
    alive = set()
    async with App(vault.root) as app:
        conversation = Conversation.new(app)
        for step in range(STEPS):
            chat, text, asked = conversation.chat, f"typed{step}", len(scripted.chats)
            node = chance.choice(list(chat.nodes.values())) if chat.nodes else None
            actions = ["send", "edit", "regenerate", "switch", "resume", "name", "delete", "undo", "reload"]
            match chance.choice(actions) if node else "send":
                case "send":
                    await conversation.answers.send(text)
                    alive.add(text)
                case "edit":
                    await conversation.edit(node.id, text)
                    alive.add(text)
                case "regenerate":
                    await conversation.answers.regenerate(node.id if node.role == "user" else node.parent)
                case "switch":
                    conversation.enter_branch(chance.choice(chat.siblings(node.id)))
                case "resume":
                    conversation.resume_from(node.id)
                case "name":
                    conversation.go(lambda chat, name=text, at=node.id: threads.create_thread(chat, name, at))
                case "delete":
                    alive -= {chat.nodes[key].text for key in (node.id, *chat.subtree(node.id))}
                    await conversation.delete_branch(node.id)
                case "undo":
                    await (await conversation.delete_branch(node.id))()
                    assert [each.id for each in conversation.chat.path] == [each.id for each in chat.path]
                case "reload":
                    app.conversations.clear()
                    conversation = await Conversation.open(app, chat.id)
            await app.tasks.settle()

            shown = [node.text for node in conversation.chat.path]
            if len(scripted.chats) > asked:
                alive.add(f"answer{len(scripted.chats)}")
                assert words(" ".join(text for _, text in scripted.chats[-1].turns)) == shown[:-1]
            store = ChatStore(vault)
            stored = store.load(chat.id)
            assert {node.text for node in stored.nodes.values()} == alive
            assert [node.text for node in get_path_to_root(stored.nodes, stored.thread.current_node)] == shown
            assert words(transcript(vault.root / store.path_of(chat.id)).split("---\n", 2)[2]) == shown


def words(text):
    return re.findall(r"(?:typed|answer)\d+", text)
