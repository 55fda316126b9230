"""A chat together with whatever else its file holds, and the writing of that file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from wikichat.formats import front_matter
from wikichat.formats.front_matter import Quoted, Value
from wikichat.formats.transcript import write_block
from wikichat.formats.tree_block import Record, write_line, write_record, write_tree
from wikichat.model.chat import Chat
from wikichat.model.settings import ModelRef
from wikichat.model.tree import MessageNode, text_sum

SETTINGS = ("title", "model", "pinned", "folder")
SERVER_KEY = "model_server"
"""Apart from `model`, which other programs read as a name. It is left out when empty."""

Written = dict[str, tuple[MessageNode, bytes, bytes]]
"""The block, if it is on the path, and the record that were last written for each node."""


class Recorded(NamedTuple):
    """The nodes as they were read, and for each its record and the line that this stood on."""

    nodes: Sequence[MessageNode] = ()
    records: Sequence[Record] = ()
    lines: Sequence[str] = ()


@dataclass(frozen=True)
class ChatFile:
    chat: Chat
    head: str = ""
    """The front matter as it stands in the file."""
    stated: Mapping[str, Value] = field(default_factory=dict)
    """What `head` says for each of its keys."""
    preamble: str = ""
    newline: str = "\n"
    changed: Mapping[str, int] = field(default_factory=dict)
    """When each setting and tag was last changed, in Unix milliseconds, for merging."""
    thread_details: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    kept_lines: tuple[str, ...] = ()
    """Lines of the tree block that mean nothing to this version."""
    seal: str = ""
    """Tells one save from another. Empty unless the tree block is there, and exactly as it was saved."""
    typed: tuple[MessageNode, ...] = ()
    """The messages that a person has added or reworded in the transcript since that save."""
    merged: bool = False
    """Whether a tool has merged the text since it was last saved."""
    warning: str = ""
    recorded: Recorded = field(default=Recorded(), compare=False, repr=False)
    """Spares the first save from encoding every record again."""


def tag_key(tag: str) -> str:
    return f"tag {text_sum(tag)}"


def with_chat(file: ChatFile, chat: Chat, milliseconds: int) -> ChatFile:
    """The file holding a later state of its chat."""
    keys = [key for key in SETTINGS if getattr(chat, key) != getattr(file.chat, key)]
    keys += [tag_key(tag) for tag in sorted(set(chat.tags) ^ set(file.chat.tags))]
    # Whatever this clock says, a change comes after the one that it replaces.
    moments = {key: max(milliseconds, file.changed.get(key, 0) + 1) for key in keys}
    return replace(file, chat=chat, changed={**file.changed, **moments})


def fields_of(chat: Chat) -> dict[str, Value]:
    model = ModelRef.parse(chat.model)
    return {
        "id": Quoted(chat.id),
        "title": Quoted(chat.title),
        "folder": chat.folder,
        "created": chat.created,
        "updated": chat.updated,
        "model": model.name,
        SERVER_KEY: model.server,
        "pinned": chat.pinned,
        "message_count": len(chat.path),
        "tags": tuple(chat.tags),
    }


def write_chat(file: ChatFile, written: Written | None = None) -> tuple[bytes, ChatFile]:
    """The bytes, and the file as it then is. Passing the same `written` again reuses unchanged nodes."""
    chat, written = file.chat, {} if written is None else written
    on_path = {node.id for node in chat.path}
    for node, (_, digest), line in zip(*file.recorded, strict=True):
        written[node.id] = node, write_block(node) if digest else b"", line.encode()
    blocks, lines = [], []
    for node_id, node in chat.nodes.items():
        shown = node_id in on_path
        entry = written.get(node_id)
        if entry is None or entry[0] is not node or bool(entry[1]) != shown:
            block = write_block(node) if shown else b""
            entry = written[node_id] = node, block, write_record(node, text_sum(node.text) if shown else "")
        blocks.append(entry[1])
        lines.append(entry[2])

    fields = fields_of(chat)
    stated = {SERVER_KEY: "", **file.stated}
    changes: dict[str, Value | None] = {key: new for key, new in fields.items() if stated.get(key) != new}
    if changes.get(SERVER_KEY) == "":
        changes[SERVER_KEY] = None
    if file.head:
        head = front_matter.patch(file.head, changes)
    else:
        head = front_matter.render({key: new for key, new in fields.items() if new or key != SERVER_KEY})
    tree, seal = write_tree(lines + _other_lines(file))
    pieces = [f"{file.preamble}\n".encode(), *blocks, *tree]
    if file.newline != "\n":
        head = head.replace("\r\n", "\n").replace("\n", file.newline)
        pieces = [b"".join(pieces).replace(b"\n", file.newline.encode())]
    return b"".join([head.encode(), *pieces]), replace(
        file,
        head=head,
        stated={**file.stated, **fields},
        seal=seal,
        typed=(),
        merged=False,
        recorded=Recorded(),
    )


def _other_lines(file: ChatFile) -> list[bytes]:
    chat = file.chat
    records: list[dict[str, Any]] = [
        {"thread": thread.id, "name": thread.name, "current": thread.current_node, "updated": thread.updated}
        | ({"active": True} if thread.id == chat.active_thread else {})
        | dict(file.thread_details.get(thread.id, {}))
        for thread in chat.threads
    ]
    records += [{"deleted": key, "sums": sums} for key, sums in chat.deleted.items()]
    if chat.visited:
        records.append({"visited": chat.visited})
    if file.changed:
        records.append({"changed": dict(sorted(file.changed.items()))})
    return [*map(write_line, records), *(line.encode() for line in file.kept_lines)]
