"""Setting up pages and chats, asking about them, and scripting what a model finds in a source."""

import json

from wikichat.model.chat import new_chat
from wikichat.model.editing import add_message
from wikichat.model.tree import new_message


def write_pages(root, pages):
    for path, text in pages.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())


def snapshot(root):
    """Every file of a vault, apart from the history of its pages."""
    files = (file for file in root.rglob("*") if file.is_file() and "page-history" not in file.parts)
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}


def make_chat(workspace, *texts, model="", title="A chat"):
    """A chat in which the user and the assistant take turns."""
    chat = new_chat(title, model)
    for number, text in enumerate(texts):
        role = "assistant" if number % 2 else "user"
        chat = add_message(chat, new_message(chat.thread.current_node, role, text))
    return workspace.chats.create(chat)


async def ask(workspace, text, chat=None, parent=...):
    """Ask, by default at the end of the chat, and wait for the answer."""
    if parent is ...:
        parent = workspace.chats.load(chat.id).thread.current_node if chat else None
    reply = await workspace.replies.ask(chat and chat.id, parent, text)
    await reply.run()
    return reply


def found(*pages, summary="What the source says."):
    """A model's reply to an ingest. Each page is (title, text) or a dictionary."""
    usual = {"type": "concept", "section": "", "contradiction": ""}
    records = [page if isinstance(page, dict) else {"title": page[0], "text": page[1]} for page in pages]
    return json.dumps({"summary": summary, "pages": [usual | record for record in records]})
