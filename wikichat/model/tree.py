"""Messages, the threads that point into them, and the path between a message and its root."""

import os
import re
import zlib
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from wikichat.model import clock

Role = Literal["user", "assistant"]
Status = Literal["complete", "interrupted", "truncated"]

NO_DETAILS: Mapping[str, Any] = MappingProxyType({})
ID_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"

_LEADING_BLANK_LINES = re.compile(r"\A(?:[ \t]*\n)+")


# A NamedTuple, because a long chat builds thousands of these each time that it is read.
class MessageNode(NamedTuple):
    id: str
    parent: str | None
    role: Role
    text: str
    label: str
    """The time in the transcript's header: local when written, and never converted."""
    at: str = ""
    """UTC. Empty for a message that was typed into the file by hand."""
    model: str = ""
    status: Status = "complete"
    saved: tuple[str, ...] = ()
    """The pages that this answer was saved as."""
    was: tuple[str, ...] = ()
    """Sums of earlier versions, oldest first, which tell a merge that an edit is newer."""
    details: Mapping[str, Any] = NO_DETAILS
    """Other JSON fields of the record: receipt, reasoning, summary, and any that we do not know."""


class Thread(NamedTuple):
    id: str
    name: str
    current_node: str | None
    updated: str


def get_path_to_root(nodes: Mapping[str, MessageNode], node_id: str | None) -> list[MessageNode]:
    """The messages from the root down to `node_id`, in reading order."""
    path = []
    while node_id is not None:
        node = nodes[node_id]
        path.append(node)
        node_id = node.parent
    path.reverse()
    return path


def id_from(data: bytes) -> str:
    return "".join([ID_ALPHABET[byte % len(ID_ALPHABET)] for byte in data])


def new_id(length: int = 8) -> str:
    return id_from(os.urandom(length))


def normalise(text: str) -> str:
    """Text as it is stored: LF line ends, valid Unicode, and no blank lines at either end."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    content_end = len(text.rstrip(" \t\n"))
    if not content_end:
        return ""
    line_end = text.find("\n", content_end)
    return _LEADING_BLANK_LINES.sub("", text if line_end < 0 else text[:line_end])


def text_sum(text: str) -> str:
    """A short hash that ignores trailing spaces, which editors trim without asking."""
    if " \n" in text or "\t\n" in text:
        text = "\n".join(line.rstrip(" \t") for line in text.split("\n"))
    return f"{zlib.crc32(text.rstrip().encode()):08x}"


def new_message(parent: str | None, role: Role, text: str, model: str = "") -> MessageNode:
    moment = clock.now()
    return MessageNode(
        new_id(), parent, role, normalise(text), clock.label(moment), clock.stamp(moment), model
    )


def with_text(node: MessageNode, text: str) -> MessageNode:
    """A later version of the same message, such as an interrupted answer that was continued."""
    text = normalise(text)
    return node if text == node.text else node._replace(text=text, was=(*node.was, text_sum(node.text)))
