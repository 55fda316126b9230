"""Answering with no model: the wiki's own best passages, labelled as such."""

import re
from collections.abc import Sequence
from itertools import groupby

from wikichat.formats.wikilinks import format_link
from wikichat.model.page import Passage

SEARCH_CHARACTERS = 16_000
PAGES_QUOTED = 3
QUOTE_LENGTH = 600

LABEL = "*Quotes from your wiki. No model wrote this.*"
NOTHING_FOUND = (
    "*No quotes: nothing in your wiki matches this question.*\n\n"
    "Try other words, or name a page by typing two opening square brackets. "
    "For written answers, connect a model in Settings."
)

_FENCE = re.compile(r"[ \t]*(```+|~~~+)")
_HEADING = re.compile(r"#{1,6} .*")
# Word starts stand in for stems, and pairs of characters for words in scripts that have no spaces.
_TERMS = re.compile(r"(?=([\u3040-\u9fff\uac00-\ud7af]{2}))|\b(\w{3,5})")


def quoted_answer(question: str, passages: Sequence[Passage]) -> str:
    pages = [list(group) for _, group in groupby(passages, lambda passage: passage.path)]
    if not pages:
        return NOTHING_FOUND
    wanted = _terms(question)
    parts = [LABEL, *(_quote(page, wanted) for page in pages[:PAGES_QUOTED])]
    if others := pages[PAGES_QUOTED:]:
        parts.append("See also " + " · ".join(format_link(page[0].slug) for page in others))
    return "\n\n".join(parts)


def _terms(text: str) -> set[str]:
    return {pair or word for pair, word in _TERMS.findall(text.casefold())}


def _quote(page: list[Passage], wanted: set[str]) -> str:
    """The page's paragraph that says most about the question, and as much after it as is quick to read."""
    blocks = [(passage, block) for passage in page for block in _blocks(passage.text)]
    source = f"**{format_link(page[0].slug)}**"
    if not blocks:
        return source
    found = [wanted & _terms(f"{passage.heading} {block}") for passage, block in blocks]
    rarity = {term: 1 / sum(term in terms for terms in found) for term in set().union(*found)}
    best = max(range(len(blocks)), key=lambda at: sum(rarity[term] for term in sorted(found[at])))
    passage, text = blocks[best]
    for following, block in blocks[best + 1 :]:
        if following is not passage or len(text) + len(block) > QUOTE_LENGTH:
            break
        text += f"\n\n{block}"
    if passage.heading not in ("", passage.title):
        source += f" › {passage.heading}"
    return f"{source}\n\n" + "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def _blocks(text: str) -> list[str]:
    """Paragraphs, lists, tables and whole pieces of code, without headings."""
    blocks: list[list[str]] = [[]]
    fence = ""
    for line in text.split("\n"):
        if mark := _FENCE.match(line):
            fence = "" if fence and mark[1].startswith(fence) else fence or mark[1]
        if fence or mark or (line.strip() and not _HEADING.fullmatch(line)):
            blocks[-1].append(line)
        else:
            blocks.append([])
    if fence:
        blocks[-1].append(fence)
    return ["\n".join(block) for block in blocks if block]
