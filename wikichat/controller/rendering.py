"""Turns messages and pages into blocks, with their links resolved and their embeds filled in."""

from __future__ import annotations

import re
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from wikichat.formats import outline
from wikichat.formats.display import BlockWriter
from wikichat.formats.display_text import escape, prose, wiki_anchor
from wikichat.formats.wikilinks import Link
from wikichat.model.blocks import Block
from wikichat.model.errors import WikichatError

if TYPE_CHECKING:
    from wikichat.store.pages import PageStore

# Past any of these limits, an embed is shown as a link.
DEEPEST_EMBED = 3
MOST_EMBEDDED_PAGES = 40
MOST_EMBEDDED_BYTES = 30_000_000
LONGEST_EMBED = 50_000

IMAGE_SUFFIXES = frozenset([".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".svg"])
REPAINT_GROWTH = 1 / 8
LONGEST_OPEN_LINK = 120

_OPEN_LINK = re.compile(r"\[\[[^\[\]\n]*\]?\Z")
_IMAGE_SIZE = re.compile(r"(?:^|\|)\s*(\d{1,4})(?:x\d{1,4})?\Z")


class Renderer:
    def __init__(self, pages: PageStore) -> None:
        self._pages = pages

    def blocks(self, text: str, from_path: str = "") -> list[Block]:
        """A message, or with `from_path` the body of that page. A page reads the files that it embeds."""
        if from_path:
            return _PageRendering(self._pages).blocks(text, from_path, ((from_path, ""),))
        return self._message_writer().blocks(text)

    def stream(self) -> Stream:
        """For one reply while it is being written. Show `blocks(text)` once it has ended."""
        return Stream(self._message_writer())

    def _message_writer(self) -> BlockWriter:
        return BlockWriter(lambda target: self._pages.resolve(target) if target else None)


class Stream:
    """The blocks of a growing text. Finished blocks are neither parsed nor sent again.

    The open block must be sent whole, so a long one is repainted only when it has grown by an eighth.
    That keeps both the work and the bytes in proportion to the reply.
    """

    def __init__(self, writer: BlockWriter) -> None:
        self._writer = writer
        self._start_over()

    def _start_over(self) -> None:
        self._seen = ""
        self._settled: list[Block] = []
        self._open: list[Block] = []
        self._open_start = 0
        self._lines_before = 0

    def blocks(self, text: str) -> list[Block]:
        if unfinished := _OPEN_LINK.search(text, max(0, len(text) - LONGEST_OPEN_LINK)):
            text = text[: unfinished.start()]  # A link appears whole, without its brackets.
        if not text.startswith(self._seen):
            self._start_over()
        if len(text) - len(self._seen) > REPAINT_GROWTH * (len(self._seen) - self._open_start):
            self._seen = text
            self._parse(text[self._open_start :])
        return [*self._settled, *self._open]

    def _parse(self, tail: str) -> None:
        blocks = self._writer.blocks(tail, merge=False)
        self._open = [block._replace(line=block.line + self._lines_before) for block in blocks]
        lines = tail.split("\n")
        # A block is finished once the next has clearly begun: a bare "2" may yet become an item.
        clear_lines = len(lines) if " " in lines[-1].strip() else len(lines) - 1
        begun = [position for position, block in enumerate(blocks) if position and block.line <= clear_lines]
        paragraph = tail.rpartition("\n\n")[2]
        in_formula = paragraph.count("$$") % 2 or paragraph.count("\\[") > paragraph.count("\\]")
        if begun and not in_formula and "\r" not in tail:
            finished_lines = blocks[begun[-1]].line - 1
            self._settled += self._open[: begun[-1]]
            del self._open[: begun[-1]]
            self._open_start += sum(map(len, lines[:finished_lines])) + finished_lines
            self._lines_before += finished_lines


class _PageRendering:
    """One page with all that it embeds, which share one budget."""

    def __init__(self, pages: PageStore) -> None:
        self._pages = pages
        self._pages_left = MOST_EMBEDDED_PAGES
        self._bytes_left = MOST_EMBEDDED_BYTES

    def blocks(self, text: str, path: str, trail: tuple[tuple[str, str], ...]) -> list[Block]:
        """`trail` holds the path and anchor of each embed that led here."""

        def resolve(target: str) -> str | None:
            return self._pages.resolve(target, path) if target else path

        def embed(link: Link) -> Block | None:
            found = resolve(link.target) or ""
            suffix = PurePosixPath(found).suffix.lower()
            try:
                if suffix in IMAGE_SUFFIXES:
                    return self._image(found, link.label)
                return self._page(link._replace(target=found), trail) if suffix == ".md" else None
            except WikichatError:
                return None  # Following the link says what is wrong with the file.

        return BlockWriter(resolve, embed).blocks(text)

    def _image(self, path: str, label: str) -> Block:
        data = self._pages.read_attachment(path, limit=self._bytes_left)
        self._bytes_left -= len(data)
        size = _IMAGE_SIZE.search(label)
        words = label[: size.start()] if size else label
        return Block("image", words or PurePosixPath(path).name, data=data, width=int(size[1]) if size else 0)

    def _page(self, link: Link, trail: tuple[tuple[str, str], ...]) -> Block | None:
        place = link.target, link.anchor
        if place in trail or len(trail) > DEEPEST_EMBED or not self._pages_left:
            return None
        self._pages_left -= 1
        page = self._pages.read(link.target)
        span = outline.locate(page.body, link.anchor)
        if span is None or span[1] - span[0] > LONGEST_EMBED:
            return None
        title = prose(wiki_anchor(escape(link._replace(target=page.title).shown), link))
        body = self.blocks(page.body[slice(*span)], link.target, (*trail, place))
        return Block("embed", children=(title, *body))
