"""The body of a chat file: messages under their headers, and the tree block that stands among them."""

import re
from typing import NamedTuple

from wikichat.model.tree import MessageNode, Role, normalise

MAX_MESSAGES = 100_000
OPENER = "<!-- wikichat:tree"
CLOSER = "-->"
LABEL = re.compile(r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?")

# Each pattern starts at the line break before its line: a literal start is many times quicker than `^`.
_HEADER = rf"## (?ai:(user|assistant)) \\?\[({LABEL.pattern})\\?\]"  # Some formatters escape brackets.
_NOTE = r"→ saved to \[\[([^\n]+)\]\]"
_LINE_END = r"[ \t]*+(?![^\n])"
_CARRIAGE_RETURNS = re.compile(r"\r(?<!\r\r)\r*+(?![^\n])")
_HEADERS = re.compile(rf"\n{_HEADER}{_LINE_END}")
_NOTES = re.compile(rf"\n?\n{_NOTE}{_LINE_END}")
_CLOSING = re.compile(rf"\n{CLOSER}{_LINE_END}")
_RESERVED = rf"(?=\\*+(?:(?:{_HEADER}|{_NOTE}|<{{7}}|>{{7}}){_LINE_END}|{OPENER}|<{{7}} |>{{7}} ))"
_TO_ESCAPE = re.compile(rf"\n{_RESERVED}")
_ESCAPED = re.compile(rf"\n\\{_RESERVED}")


class Block(NamedTuple):
    role: Role
    label: str
    text: str
    saved: tuple[str, ...] = ()


class Body(NamedTuple):
    preamble: str
    """What stands above the first message."""
    blocks: list[Block]
    trees: list[str]
    """Each tree block, from just after its opener's name."""


def read_body(body: str) -> Body:
    if "\r" in body:
        body = _CARRIAGE_RETURNS.sub("", body)
    trees: list[str] = []
    preamble, *parts = _HEADERS.split("\n" + body, MAX_MESSAGES + 1)
    # Left as it is, a stray marker could pair with a later one and pass for a conflict.
    preamble = _without_trees(preamble, trees).replace("\n<<<<<<<", "\n\\<<<<<<<")[1:]
    blocks = []
    for role, label, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        saved: tuple[str, ...] = ()
        if "<" in text:
            text = _without_trees(text, trees)
        if "→" in text:
            saved = tuple(dict.fromkeys(_NOTES.findall(text)))
            text = _NOTES.sub("", text)
        if "\\" in text:
            text = _ESCAPED.sub("\n", text)
        text = text.strip("\n")
        if text[:1].isspace() or text[-1:].isspace() or "\r" in text:
            text = normalise(text)
        blocks.append(Block("user" if role[0] in "uU" else "assistant", label, text, saved))
    return Body(preamble, blocks, trees)


def _without_trees(text: str, trees: list[str]) -> str:
    before, *opened = text.split("\n" + OPENER)
    kept = [before]
    for rest in opened:
        tree, *after = _CLOSING.split(rest, maxsplit=1)
        trees.append(tree)
        kept += [text for text in after if text.strip()]
    return "".join(kept)


def write_block(node: MessageNode) -> bytes:
    text = "\n" + node.text
    if "#" in text or "→" in text or "<" in text or ">" in text:
        text = _TO_ESCAPE.sub(r"\n\\", text)
    notes = "".join([f"→ saved to [[{slug}]]\n\n" for slug in node.saved]) if node.saved else ""
    return f"## {node.role} [{node.label}]{text}\n\n{notes}".encode()
