"""Markdown source to blocks. Neighbouring prose is merged, so that a message needs few controls."""

import re
from collections.abc import Callable, Iterator, Sequence

from markdown_it.token import Token

from wikichat.formats.display_text import (
    Resolve,
    TextWriter,
    has_markup,
    has_right_to_left,
    local_link,
    prose,
    reads_right_to_left,
    styles_in,
)
from wikichat.formats.markdown_syntax import parse_blocks, parse_spans
from wikichat.formats.tex import drawable
from wikichat.formats.wikilinks import Link
from wikichat.model.blocks import Block

Embed = Callable[[Link], Block | None]
"""The block that shows an embedded page or image, or None to show a link to it."""
Tree = tuple[Token, list["Tree"]]

LONGEST_MERGE = 4000
LONGEST_PAGE_MERGE = 600
"""Short enough that scrolling to a block shows the passage that was asked for."""
WRAPPED_WIDTHS = range(50, 121)

# Text with none of these means the same to the client as it stands, and needs no parsing.
_NOT_PLAIN = re.compile(r"[\\`*_~\[<&$|@\r\x00-\x03]|\n[ \t#>+=\d-]|==|://|www\.|\( ")
_CALLOUT = re.compile(r"\[!([\w-]{1,40})(?:\|[^\]\n]*)?\]([+-]?)[ \t]*(.*)\n?")
_TASK = re.compile(r"\[([ xX/-])\][ \t]+(?=\S)")
_BLOCK_ID = re.compile(r"(?:^|\s)\^[A-Za-z0-9-]+\Z")
_FOOTNOTE = re.compile(r"\[\^([^\]\s]+)\]:")
_NOT_READ = re.compile(r"\]\([^()\s]*\)|\$ \$|\\vphantom\{.*?\} |[\[*`$\u200a\u2060\x01-\x03]")
_ENTITY = re.compile(r"&#\d+;")
_LINE_INDENT = re.compile(r"\n[ \t]+")


class BlockWriter:
    """Writes one document. With `embed` it is a page: it has embeds, and its comments are hidden."""

    def __init__(self, resolve: Resolve, embed: Embed | None = None) -> None:
        self._embed = embed
        self._env: dict[str, object] = {"page": embed is not None}
        self._writer = TextWriter(resolve, self._env)

    def blocks(self, text: str, *, merge: bool = True) -> list[Block]:
        """Without `merge`, each paragraph and each item of a list is a block."""
        is_one_block = merge and not self._embed and len(text) < LONGEST_MERGE and not has_right_to_left(text)
        if is_one_block and not _NOT_PLAIN.search(f"\n{text}"):
            return [prose(text)] if text.strip() else []
        drafts = list(self._drafts(_trees(parse_blocks(text, self._env))))
        return list(self._finished(drafts, merge=merge))

    def _finished(self, drafts: Sequence[Block], *, merge: bool = True) -> tuple[Block, ...]:
        """Drafts of prose still hold stand-ins for styles, and know nothing of their neighbours."""
        limit = (LONGEST_PAGE_MERGE if self._embed else LONGEST_MERGE) if merge else 0
        merged: list[Block] = []
        for draft in drafts:
            last = merged[-1] if merged else None
            if (
                last
                and last.kind == draft.kind == "prose"
                and len(last.text) + len(draft.text) < limit
                and not (self._embed and draft.text.startswith("#"))
                and len(styles_in(last.text) | styles_in(draft.text)) < 2
                and reads_right_to_left(last.text) == reads_right_to_left(draft.text)
            ):
                merged[-1] = last._replace(text=f"{last.text}\n\n{draft.text}")
            else:
                merged.append(draft)
        return tuple(prose(block.text, block.line) if block.kind == "prose" else block for block in merged)

    def _drafts(self, trees: Sequence[Tree]) -> Iterator[Block]:
        for token, children in trees:
            line = _line_of(token)
            match token.type:
                case "paragraph_open":
                    yield from self._paragraph(children[0][0].content, line)
                case "heading_open":
                    title = self._writer.text(children[0][0].content.replace("\n", " ")).replace("\n", " ")
                    yield Block("prose", f"{'#' * int(token.tag[1])} {title}", line)
                case "hr":
                    yield Block("prose", "***", line)
                case "fence" | "code_block":
                    yield _code(token, line)
                case "maths_block":
                    yield _maths(token.content, line)
                case "table":
                    yield self._table(token, line)
                case "blockquote_open":
                    yield self._quote(children, line)
                case "bullet_list_open" | "ordered_list_open":
                    yield from self._list(token, children)
                case "definition" if not self._embed:  # In an answer these are its list of sources.
                    parts = (f"[{token.meta['label']}]:", token.meta["url"], token.meta["title"])
                    text = Token("text", "", 0, content=" ".join(parts).strip())
                    yield Block("prose", self._writer.tokens([text]), line)

    def _paragraph(self, source: str, line: int) -> Iterator[Block]:
        source = _LINE_INDENT.sub("\n", source)
        if note := _FOOTNOTE.match(source):
            source = self._writer.footnote_mark(note[1]) + source[note.end() :]
        if self._embed:
            source = _unwrapped(_BLOCK_ID.sub("", source))
        if not (self._embed and "![" in source and has_markup(source)):
            yield from _prose_draft(self._writer.text(source), line)
            return
        spans, done = parse_spans(source, self._env), 0
        for position, span in enumerate(spans):
            link = local_link(span) if span.level == 0 else None
            if link and link.embed and (embedded := self._embed(link)):
                yield from _prose_draft(self._writer.tokens(spans[done:position]), line)
                yield embedded._replace(line=line)
                done = position + 1
        yield from _prose_draft(self._writer.tokens(spans[done:]), line)

    def _quote(self, children: list[Tree], line: int) -> Block:
        if not (callout := _take_prefix(children, _CALLOUT)):
            return Block("quote", line=line, children=self._finished(list(self._drafts(children))))
        kind, fold, title = callout.groups()
        heading = prose(self._writer.text(title.strip() or kind.capitalize()), line)
        body = self._finished(list(self._drafts(children)))
        return Block("callout", line=line, label=kind.lower(), children=(heading, *body), folded=fold == "-")

    def _list(self, token: Token, items: list[Tree]) -> Iterator[Block]:
        """Prose where the client can draw the list alone; else items, which can hold any block."""
        drafts = []
        for number, (item, children) in enumerate(items, int(token.attrs.get("start", 1))):
            marker = f"{number}{item.markup}" if token.tag == "ol" else "-"
            if task := _take_prefix(children, _TASK):
                marker = "[x]" if task[1] in "xX" else "[ ]"
            drafts.append((marker, _line_of(item), list(self._drafts(children))))
        simple = all(
            marker[0] != "[" and len(marker) <= 3 and inner and all(block.kind == "prose" for block in inner)
            for marker, _, inner in drafts
        )
        for marker, line, inner in drafts:
            if simple:
                text = "\n\n".join(block.text for block in inner).replace("\n", "\n " + " " * len(marker))
                yield Block("prose", f"{marker} {text}", line)
            else:
                yield Block("item", line=line, label=marker, children=self._finished(inner))

    def _table(self, token: Token, line: int) -> Block:
        texts = [[self._writer.text(cell).strip() for cell in row] for row in token.meta["rows"]]
        rows = [
            tuple(prose(cell, label=align) for cell, align in zip(row, token.meta["aligns"], strict=True))
            for row in texts
        ]
        sizes = [_column_size(column) for column in zip(*texts, strict=True)]
        return Block("table", line=line, rows=tuple(rows), sizes=tuple(sizes))


def _trees(tokens: Sequence[Token]) -> list[Tree]:
    open_lists: list[list[Tree]] = [[]]
    for token in tokens:
        if token.nesting < 0:
            open_lists.pop()
            continue
        children: list[Tree] = []
        open_lists[-1].append((token, children))
        if token.nesting > 0:
            open_lists.append(children)
    return open_lists[0]


def _line_of(token: Token) -> int:
    return token.map[0] + 1 if token.map else 1


def _take_prefix(children: list[Tree], pattern: re.Pattern[str]) -> re.Match[str] | None:
    """Remove a marker from the start of the first paragraph, if it is there."""
    if not children or children[0][0].type != "paragraph_open":
        return None
    inline = children[0][1][0][0]
    if match := pattern.match(inline.content):
        inline.content = inline.content[match.end() :]
    return match


def _prose_draft(markdown: str, line: int) -> Iterator[Block]:
    if markdown := _LINE_INDENT.sub("\n", markdown).strip(" \t\n"):
        yield Block("prose", markdown, line)


def _unwrapped(paragraph: str) -> str:
    """A line end is a break, as in Obsidian, unless the whole paragraph was wrapped to a fixed width."""
    *lines, last = paragraph.split("\n")
    if all(len(line) in WRAPPED_WIDTHS and not line.endswith(("  ", "\\")) for line in lines):
        return " ".join([*lines, last])
    return paragraph


def _code(token: Token, line: int) -> Block:
    language = re.match(r"[\w+#-]*", token.info.strip())
    label = language[0].lower() if language else ""
    code = token.content.removesuffix("\n")
    return _maths(code, line) if label == "math" else Block("code", code, line, label)


def _maths(source: str, line: int) -> Block:
    formula = drawable(source)
    return Block("maths", formula, line) if formula else Block("code", source, line, "latex")


def _column_size(cells: Sequence[str]) -> tuple[int, int]:
    head, *body = (_ENTITY.sub("x", _NOT_READ.sub("", cell)) for cell in cells)
    lines = [line for cell in body for line in cell.split("\n")]
    longest_word = max((_width(word) for line in (head, *lines) for word in line.split()), default=1)
    # A long header over short cells may take two lines.
    return longest_word, max([_width(head) // 2 + 1, *map(_width, lines)])


def _width(text: str) -> int:
    """In Latin letters. Those of East Asia, like emoji, are twice as wide."""
    return len(text) if text.isascii() else len(text) + sum(letter >= "\u2e80" for letter in text)
