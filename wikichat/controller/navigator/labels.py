"""The few words by which the navigator names a message, a fold or a thread."""

from wikichat.controller.navigator.outline import Item
from wikichat.controller.wording import counted, short_model, without_marks
from wikichat.formats.wikilinks import replace_links
from wikichat.model.chat import Chat
from wikichat.model.tree import MessageNode, Thread

UNNAMED = "Unnamed thread"


def without_links(text: str) -> str:
    return replace_links(text, lambda link: link.shown, markdown=True)


def snippet(node: MessageNode, length: int = 80) -> str:
    words = " ".join(without_marks(without_links(node.text[: length * 4])).split())
    if len(words) <= length:
        return words or "…"
    gap = words.rfind(" ", length // 2, length + 1)
    return f"{words[: gap if gap > 0 else length].rstrip(' .,:;')}…"


def speaker(node: MessageNode) -> str:
    if node.role == "user":
        return "You"
    return f"Answer by {short_model(node.model)}" if node.model else "Answer"


def version(chat: Chat, node_id: str) -> str:
    """`2/3`, or nothing for a message that has no other versions."""
    siblings = chat.siblings(node_id)
    return f"{siblings.index(node_id) + 1}/{len(siblings)}" if len(siblings) > 1 else ""


def thread_name(thread: Thread) -> str:
    return thread.name or UNNAMED


def fold_label(item: Item) -> str:
    if item.kind == "beyond":
        return f"{item.count:,} {'earlier' if item.children else 'more'}"
    return counted(len(item.nodes), "message") if item.nodes else "Start"
