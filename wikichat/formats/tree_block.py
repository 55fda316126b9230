"""The tree block: a JSON record a line for each message, thread and deletion, closed by a seal."""

import json
import zlib
from dataclasses import dataclass, field
from typing import Any

import orjson

from wikichat.formats.transcript import CLOSER, LABEL, OPENER
from wikichat.model.tree import NO_DETAILS, MessageNode, Thread, normalise

VERSION = 1
NO_LABEL = "00:00:00"
_RECORD_KEYS = {"id", "parent", "role", "label", "sum", "at", "model", "status", "was", "saved", "text"}

Record = tuple[MessageNode, str]
"""A message, and the sum of its text if that text is in the transcript rather than in the record."""


@dataclass
class Tree:
    records: list[Record] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    """The line that each record stands on."""
    threads: list[Thread] = field(default_factory=list)
    active: list[Thread] = field(default_factory=list)
    thread_details: dict[str, dict[str, Any]] = field(default_factory=dict)
    deleted: dict[str, tuple[str, ...]] = field(default_factory=dict)
    visited: tuple[str, ...] = ()
    changed: dict[str, int] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)
    damaged: list[str] = field(default_factory=list)
    seal: str = ""
    """Its last line, if the block is exactly as it was saved."""
    newer: bool = False


def read_trees(blocks: list[str]) -> Tree:
    tree = Tree()
    tombstones: dict[str, dict[str, None]] = {}
    for block in blocks:
        version, *lines = block.split("\n")
        digits = version.strip()
        tree.newer |= digits.isascii() and digits.isdigit() and digits.lstrip("0") not in ("", str(VERSION))
        lines = [stripped for line in lines if (stripped := line.strip())]
        if len(blocks) == 1 and lines and lines[-1] == _seal("\n".join(lines[:-1]).encode()):
            tree.seal = lines[-1]
        for line in lines:
            try:
                fields = orjson.loads(line)
                if not tree.seal:
                    orjson.dumps(fields)  # It reads deeper nesting than it can write.
                if "role" in fields:
                    tree.records.append(read_record(fields))
                    tree.lines.append(line)
                elif not _read_other(fields, tree, tombstones):
                    tree.unknown.append(line)
            except (ValueError, TypeError, KeyError, AttributeError):
                # Written back, it must not read as a header or a conflict marker, or end the block.
                tree.damaged.append("\\" * (line[0] in "#<>") + line.replace(CLOSER, "--\\u003e"))
    tree.deleted = {key: tuple(sums) for key, sums in tombstones.items()}
    return tree


def read_record(fields: dict[str, Any]) -> Record:
    """Takes the known keys out of `fields`, and raises if any has the wrong type."""
    take = fields.pop
    node_id, parent, role, label = take("id"), take("parent", None), take("role"), take("label", NO_LABEL)
    text, digest, at, model = take("text", None), take("sum", ""), take("at", ""), take("model", "")
    status = take("status", "complete")
    saved = _strings(take("saved")) if "saved" in fields else ()
    was = _strings(take("was")) if "was" in fields else ()
    "".join((node_id, "" if parent is None else parent, digest, at, model, status))  # All must be strings.
    if role not in ("user", "assistant") or not node_id or not (digest or text is not None):
        raise ValueError("not a message")
    if text is not None:
        text, digest = normalise(text), ""
    label = label if LABEL.fullmatch(label) else NO_LABEL
    values = node_id, parent, role, text or "", label, at, model, status, saved, was, fields or NO_DETAILS
    return MessageNode._make(values), digest


def _read_other(fields: dict[str, Any], tree: Tree, tombstones: dict[str, dict[str, None]]) -> bool:
    if "thread" in fields:
        take = fields.pop
        current = take("current", None)
        thread_id, name, updated, _ = _strings(
            [take("thread"), take("name", ""), take("updated", ""), current or ""]
        )
        tree.threads.append(Thread(thread_id, name, current or None, updated))
        if take("active", False):
            tree.active.append(tree.threads[-1])
        if fields:
            tree.thread_details[thread_id] = fields
    elif "deleted" in fields:
        deleted_id, *sums = _strings([fields["deleted"], *fields.get("sums", ())])
        tombstones.setdefault(deleted_id, {}).update(dict.fromkeys(sums))
    elif "visited" in fields:
        tree.visited = _strings(fields["visited"])
    elif "changed" in fields:
        for key, moment in fields["changed"].items():
            tree.changed[key] = min(max(int(moment), tree.changed.get(key, 0)), 2**53)
    else:
        return "seal" in fields.keys()  # noqa: SIM118 (a JSON list or string has no keys, and is damage)
    return True


def _strings(values: object) -> tuple[str, ...]:
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise TypeError("not a list of strings")
    return tuple(values)


def write_record(node: MessageNode, digest: str = "") -> bytes:
    """With a `digest`, the text and its notes are left to the transcript."""
    fields: dict[str, Any] = {"id": node.id, "parent": node.parent, "role": node.role, "label": node.label}
    if digest:
        fields["sum"] = digest
    if node.at:
        fields["at"] = node.at
    if node.model:
        fields["model"] = node.model
    if node.status and node.status != "complete":
        fields["status"] = node.status
    if node.was:
        fields["was"] = node.was
    if node.saved and not digest:
        fields["saved"] = node.saved
    if node.details:
        fields |= {key: value for key, value in node.details.items() if key not in _RECORD_KEYS}
    if not digest:
        fields["text"] = node.text
    return write_line(fields)


def write_line(fields: dict[str, Any]) -> bytes:
    """Nothing in the line can close the HTML comment that hides the block."""
    try:
        # Lines are cached by the thousand, and orjson's own bytes each keep a 4 kB allocation.
        line = bytes(memoryview(orjson.dumps(fields, default=dict)))
    except orjson.JSONEncodeError:  # Half a surrogate pair in a model's reasoning must not cost the answer.
        line = normalise(json.dumps(fields, ensure_ascii=False, separators=(",", ":"), default=dict)).encode()
    return line.replace(b"-->", rb"--\u003e").replace(b"--!>", rb"--!\u003e")


def write_tree(lines: list[bytes]) -> tuple[list[bytes], str]:
    """The block in pieces, and its seal."""
    content = b"\n".join(lines)
    seal = _seal(content)
    return [f"{OPENER} {VERSION}\n".encode(), content, f"\n{seal}\n{CLOSER}\n".encode()], seal


def _seal(content: bytes) -> str:
    return f'{{"seal":"{zlib.crc32(content):08x}"}}'
