"""Chats of a given shape."""

from dataclasses import replace

from wikichat.model.chat import new_chat
from wikichat.model.tree import MessageNode, Thread


def chat_of(parents, current=None):
    """Message `m3` is the child of `parents[3]`, and the last is current unless another is named."""
    nodes = {}
    for number, parent in enumerate(parents):
        above = None if parent is None else f"m{parent}"
        role = "assistant" if above and nodes[above].role == "user" else "user"
        nodes[f"m{number}"] = MessageNode(f"m{number}", above, role, f"Message {number}", "12:00:00")
    thread = Thread("main", "", f"m{len(nodes) - 1 if current is None else current}", "")
    return replace(new_chat("Shapes"), nodes=nodes, threads=(thread,))


def chain(length):
    return [None, *range(length - 1)]
