"""What an answer was made from. It says where each passage is, and never holds a page's text."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from wikichat.model.tree import MessageNode

Phase = Literal["searching", "summarising", "waiting", "thinking", "writing"]
"""What an unfinished answer is busy with."""


class Place(NamedTuple):
    line: int
    heading: str


class Source(NamedTuple):
    """A page that was sent, and which of its passages."""

    path: str
    places: tuple[Place, ...]
    partial: bool = False
    """Whether some of the page was left out."""
    marks: str = ""
    """Hashes by which the page, and any that it embeds, is known even after a rename."""


class Receipt(NamedTuple):
    sources: tuple[Source, ...] = ()
    """Best first."""
    window: int = 0
    estimate: int = 0
    """The prompt's size in tokens, as reckoned before it was sent."""
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cached_tokens: int | None = None
    cost: float | None = None
    verbatim: int = 0
    """How many earlier messages were sent word for word."""
    summarised: int = 0
    """How many messages, from the first on, were sent as a summary."""
    left_out: int = 0
    """How many messages neither fitted nor could be summarised."""
    withheld: int = 0
    """How many earlier answers were held back because they drew on a page that is now private."""
    index_cut: bool = False
    """Whether only part of the wiki's index fitted."""
    shrunk: bool = False
    """Whether the server refused the first prompt as too long."""


def with_receipt(node: MessageNode, receipt: Receipt, reasoning: str = "") -> MessageNode:
    record: dict[str, Any] = {
        name: value
        for name, value in receipt._asdict().items()
        if name != "sources" and value != Receipt._field_defaults[name]
    }
    record["pages"] = [
        [source.path, int(source.partial), *map(list, source.places)] for source in receipt.sources
    ]
    record["marks"] = [source.marks for source in receipt.sources]
    details = {**node.details, "receipt": record}
    return node._replace(details=details | {"reasoning": reasoning} if reasoning else details)


def receipt_of(node: MessageNode) -> Receipt | None:
    """None for a question, and for an answer that was imported or typed by hand."""
    record = node.details.get("receipt")
    if not isinstance(record, Mapping):
        return None
    figures: dict[str, Any] = {
        name: record[name] for name in Receipt._fields[1:] if isinstance(record.get(name), int | float)
    }
    sources = tuple(
        Source(path, tuple(_places(page[2:])), page[1:2] == [1], marks)
        for page, (path, marks) in zip(_pages(node), marked_paths(node), strict=True)
    )
    return Receipt(sources, **figures)


def source_paths(node: MessageNode) -> list[str]:
    """The pages of a receipt, read quickly enough to go through a whole long chat."""
    return [page[0] for page in _pages(node)]


def marked_paths(node: MessageNode) -> list[tuple[str, str]]:
    """Each of the `source_paths` with its marks."""
    paths = source_paths(node)
    marks = node.details["receipt"].get("marks") if paths else None
    usable = isinstance(marks, list) and len(marks) == len(paths)
    return list(zip(paths, map(str, marks or ()) if usable else [""] * len(paths), strict=True))


def reasoning_of(node: MessageNode) -> str:
    reasoning = node.details.get("reasoning")
    return reasoning if isinstance(reasoning, str) else ""


def _pages(node: MessageNode) -> list[list[Any]]:
    record = node.details.get("receipt")
    pages = record.get("pages") if isinstance(record, dict) else None
    if not isinstance(pages, list):
        return []
    return [page for page in pages if isinstance(page, list) and page and isinstance(page[0], str)]


def _places(items: list[Any]) -> list[Place]:
    return [Place(*item) for item in items if isinstance(item, list) and list(map(type, item)) == [int, str]]
