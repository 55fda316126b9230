"""The parts of a page's body: its headings, its blocks, and the passages that are searched and sent."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wikichat.formats.names import name_key
from wikichat.formats.prose import prose_of

PASSAGE_LENGTH = 1000
SHORTEST_PASSAGE = 300

# These begin with a line break because a literal start is found many times faster than `^`.
_HEADING = re.compile(r"\n {0,3}(#{1,6})[ \t]+([^\n]*)")
_UNDERLINE = re.compile(r"\n {0,3}(?:(=)=*|--+)[ \t]*(?=\n|\Z)")
_NOT_A_PARAGRAPH = re.compile(r"\s*(?:[-*+] |\d+[.)] |[>#|<\0]|[-=]*\s*$)")
_LIST_ITEM = re.compile(r"[ \t]*(?:[-*+]|\d+[.)])[ \t]")
_UNINDENTED = re.compile(r"\n\S")
_BREAKS = ("\n\n", "\n", ". ", "。", " ")


class Heading(NamedTuple):
    level: int
    text: str
    start: int


class Piece(NamedTuple):
    start: int
    end: int
    headings: tuple[str, ...]
    """Those that it stands under, outermost first."""


def headings(body: str, prose: str | None = None) -> list[Heading]:
    prose = "\n" + (prose or prose_of(body))
    found = []
    for match in _HEADING.finditer(prose):
        text = body[match.start(2) - 1 : match.end() - 1].rstrip()
        unclosed = text.rstrip("#")
        found.append(
            Heading(len(match[1]), unclosed.rstrip() if unclosed[-1:] == " " else text, match.start())
        )
    for match in _UNDERLINE.finditer(prose):
        start = prose.rfind("\n", 0, match.start())
        if start >= 0 and not _NOT_A_PARAGRAPH.match(prose[start + 1 : match.start()]):
            found.append(Heading(1 if match[1] else 2, body[start : match.start() - 1].strip(), start))
    return sorted(found, key=lambda heading: heading.start)


def heading_key(text: str) -> str:
    """Equal for a heading and any link to it: links drop punctuation, and GitHub's put hyphens for spaces."""
    return "".join(filter(str.isalnum, name_key(text))) or text.strip()


def locate(body: str, anchor: str) -> tuple[int, int] | None:
    """The offsets of the section `Heading#Subheading` or the block `^id`, if the body has it."""
    if anchor.startswith("^"):
        return _locate_block(body, anchor[1:])
    start, end = 0, len(body)
    below = headings(body)
    for key in map(heading_key, filter(None, anchor.split("#"))):
        index = next((i for i, heading in enumerate(below) if heading_key(heading.text) == key), None)
        if index is None:
            return None
        found, after = below[index], below[index + 1 :]
        start, end = found.start, next((later.start for later in after if later.level <= found.level), end)
        below = [later for later in after if later.start < end]
    return start, end


def _locate_block(body: str, block_id: str) -> tuple[int, int] | None:
    marker = re.search(
        rf"(?<![^\s\]])\^{re.escape(block_id)}[ \t]*$", prose_of(body), re.MULTILINE | re.IGNORECASE
    )
    if not marker:
        return None
    line_start = body.rfind("\n", 0, marker.start()) + 1
    if _LIST_ITEM.match(body, line_start):
        return line_start, marker.end()
    gap = body.rfind("\n\n", 0, len(body[: marker.start()].rstrip()))
    return gap + 2 if gap >= 0 else 0, marker.end()


def line_at(body: str, offset: int) -> int:
    return body.count("\n", 0, offset) + 1


def pieces(body: str, prose: str | None = None) -> list[Piece]:
    """The whole body in passages, cut at headings, else paragraphs, else sentences."""
    found: list[Piece] = []
    trail: list[Heading] = []
    start = len(body) - len(body.lstrip("\n"))
    above: tuple[str, ...] = ()
    for heading in [*headings(body, prose), Heading(0, "", len(body))]:
        if heading.start - start >= SHORTEST_PASSAGE or not heading.level:
            found += (Piece(*span, above) for span in _cut(body, start, heading.start))
            start = heading.start
        trail = [*(outer for outer in trail if outer.level < heading.level), heading]
        # A short section joins the next, and the passage is named for the later one.
        if heading.level and (heading.start == start or len(above) < len(trail)):
            above = tuple(outer.text[:200] for outer in trail)
    return found


def _cut(body: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > PASSAGE_LENGTH * 1.3:
        window = start + PASSAGE_LENGTH // 2, start + PASSAGE_LENGTH * 11 // 10
        cuts = (at + len(mark) for mark in _BREAKS if (at := body.rfind(mark, *window)) >= 0)
        cut = next(cuts, start + PASSAGE_LENGTH)
        # Half a list item or half a link would escape the check for private pages.
        if body[cut] in " \t" and (outer := _UNINDENTED.findall(body, window[0] - 200, cut)):
            cut = body.rfind(outer[-1], window[0] - 200, cut) + 1
        opened = body.rfind("[[", start + 2, cut)
        if opened > max(body.rfind("]]", start, cut), cut - 400):
            cut = opened - (body[opened - 1] == "!")
        yield start, cut
        start = cut
    if body[start:end].strip():
        yield start, end
