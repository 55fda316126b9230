"""Small chats with known ids, for tests that start from a tree."""

from dataclasses import replace

from wikichat.model import editing
from wikichat.model.chat import new_chat
from wikichat.model.tree import new_message
from wikichat.store.chats import ChatStore


def save_tree(vault, chat_id, title, *messages, **fields):
    """Each message is `(id, parent, text)`. Ids starting with q are questions, and the last is current."""
    chat = replace(new_chat(title), id=chat_id, **fields)
    for node_id, parent, text in messages:
        role = "user" if node_id.startswith("q") else "assistant"
        chat = editing.add_message(chat, new_message(parent, role, text)._replace(id=node_id))
    store = ChatStore(vault)
    store.ensure_folders()
    store.create(chat)
    return vault.root / store.path_of(chat_id)


def transcript(file):
    """The part of a chat's file that a person reads."""
    return file.read_text(encoding="utf-8").partition("<!-- wikichat:tree")[0]
