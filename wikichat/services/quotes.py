"""Answering with no model: the wiki's own best passages, labelled as such."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from wikichat.formats.page_edits import closed
from wikichat.formats.wikilinks import format_link
from wikichat.model.page import Passage

SEARCH_CHARACTERS = 16_000
PAGES_QUOTED = 3
QUOTE_LENGTH = 450

LABEL = "*Quotes from your wiki. No model wrote this.*"
NOTHING_FOUND = (
    "*No quotes: nothing in your wiki matches this question.*\n\n"
    "Try other words, or name a page by typing two opening square brackets. "
    "For written answers, connect a model in Settings."
)

_FENCE = re.compile(r"[ \t]*(```+|~~~+)")
# A page's properties, a list of links, or a note of where the text came from.
_NOT_PROSE = re.compile(r"[a-z_-]+: |[-*] \[\[|\*(?:Saved from the chat|Source:) \[")
_CODE_OR_TABLE = re.compile(r"```|~~~|^\|", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[。\n])(?=.)|(?<=[a-z)][.!?] )(?=[A-Z])")
_HEADING = re.compile(r"#{1,6} +(.*)")
# Word starts stand in for stems, and pairs of characters for words in scripts that have no spaces.
_TERMS = re.compile(r"(?=([\u3040-\u9fff\uac00-\ud7af]{2}))|\b(\w{3,5})")


class Block(NamedTuple):
    passage_line: int
    heading: str
    text: str


def quoted_answer(question: str, passages: Sequence[Passage]) -> str:
    pages = [list(group) for _, group in groupby(passages, lambda passage: passage.path)]
    if not pages:
        return NOTHING_FOUND
    wanted = _terms(question)
    parts, others = [LABEL], []
    for page in pages:
        block = _best_block(page, wanted) if len(parts) <= PAGES_QUOTED else None
        if block and (page is pages[0] or not _NOT_PROSE.match(block.text)):
            parts.append(_quote(page[0], block))
        else:
            others.append(format_link(page[0].slug))
    if others:
        parts.append(f"See also {' · '.join(others)}")
    return "\n\n".join(parts)


def _quote(page: Passage, block: Block) -> str:
    source = f"**{format_link(page.slug)}**"
    if block.heading not in ("", page.title):
        source += f" › {block.heading}"
    return f"{source}\n\n" + "\n".join(f"> {line}".rstrip() for line in closed(block.text).split("\n"))


def _terms(text: str) -> set[str]:
    return {pair or word for pair, word in _TERMS.findall(text.casefold())}


def _best_block(page: list[Passage], wanted: set[str]) -> Block | None:
    """The page's paragraph that says most about the question, and as much after it as is quick to read."""
    blocks = [block for passage in page for block in _blocks(passage)]
    if not blocks:
        return None
    found = [wanted & _terms(f"{block.heading} {block.text}") for block in blocks]
    rarity = {term: 1 / sum(term in terms for terms in found) for term in set().union(*found)}
    worth = [
        (sum(rarity[term] for term in sorted(terms)) + 0.01) * (0.4 if _NOT_PROSE.match(block.text) else 1)
        for block, terms in zip(blocks, found, strict=True)
    ]
    best = worth.index(max(worth))
    line, heading, text = blocks[best]
    if len(text) > QUOTE_LENGTH and not _CODE_OR_TABLE.search(text):
        return Block(line, heading, _excerpt(text, rarity))
    for block in blocks[best + 1 :]:
        if (block.passage_line, block.heading) != (line, heading) or len(text + block.text) > QUOTE_LENGTH:
            break
        text += f"\n\n{block.text}"
    return Block(line, heading, text)


def _excerpt(text: str, rarity: Mapping[str, float]) -> str:
    """The sentence of a long paragraph that says most, and as many after it as are quick to read."""
    sentences = _SENTENCE_END.split(text)
    worth = [sum(rarity.get(term, 0) for term in sorted(_terms(sentence))) for sentence in sentences]
    start = worth.index(max(worth))
    end = start + 1
    while end < len(sentences) and sum(map(len, sentences[start : end + 1])) <= QUOTE_LENGTH:
        end += 1
    excerpt = "".join(sentences[start:end]).strip()
    return (
        "… " * (start > 0 and not excerpt.startswith(("- ", "* "))) + excerpt + " …" * (end < len(sentences))
    )


def _blocks(passage: Passage) -> Iterator[Block]:
    """Paragraphs, lists, tables and whole pieces of code."""
    heading = "" if f"# {passage.heading}" in passage.text else passage.heading
    lines: list[str] = []
    in_code = False
    for line in [*passage.text.split("\n"), None]:
        in_code ^= bool(line and _FENCE.match(line))
        opening = _HEADING.fullmatch(line or "")
        if line is not None and (in_code or (line.strip() and not opening)):
            lines.append(line)
            continue
        if lines:
            yield Block(passage.line, heading, "\n".join(lines))
        lines, heading = [], opening[1] if opening else heading
