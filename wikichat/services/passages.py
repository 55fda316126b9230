"""Spending a budget of characters on the passages that matter most."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wikichat.formats import outline
from wikichat.formats.page_facts import properties_text
from wikichat.formats.wikilinks import find_links
from wikichat.model.page import Page, Passage
from wikichat.services.sharing import Sharing
from wikichat.store.wiki import Wiki

SHORT_PAGE = 6
"""A page of up to this many passages is worth sending whole."""
MOST_FROM_A_LONG_PAGE = 10
WEAK_PAGE = 0.35
"""Below this share of the best page's score, a page gets one passage."""
LEAST_ROOM = 200
NAMED_SHARE = 0.8


class Source(NamedTuple):
    page: Page
    score: float
    passage_scores: Sequence[float]
    anchors: Sequence[str] | None
    """None unless the question names the page."""


class _Option(NamedTuple):
    worth: float
    source: int
    number: int


def choose_passages(sources: Sequence[Source], sharing: Sharing, budget: int) -> list[Passage]:
    """First the best passage of each named page and then the rest of them; then the same for the others."""
    pieces = [outline.pieces(source.page.body) or [outline.Piece(0, 0, ())] for source in sources]
    top = max((source.score for source in sources), default=0) or 1
    options = [_options(index, source, pieces[index], top) for index, source in enumerate(sources)]
    named = [options[index] for index, source in enumerate(sources) if source.anchors is not None]
    others = options[len(named) :]
    chosen: dict[tuple[int, int], tuple[str, float]] = {}
    cut: set[int] = set()
    room = budget

    def take(option: _Option, most: int, *, may_cut: bool = False) -> None:
        nonlocal room
        page, piece = sources[option.source].page, pieces[option.source][option.number]
        if option[1:] in chosen or (piece.end - piece.start > most and not may_cut):
            return
        own = (properties_text(page) if option.number == 0 else "") + page.body[piece.start : piece.end]
        own = sharing.text(own, page.path).rstrip()
        text = sharing.with_embeds(own, page.path)
        text = text if len(text) <= most else own
        if len(text) > most and may_cut:
            text = text[: most - 1] + "…" if most else ""
            cut.add(option.source)
        if len(text) <= most:
            chosen[option.source, option.number] = text, option.worth
            room -= len(text)

    for index, ranked in enumerate(named):
        take(ranked[0], room // (len(named) - index), may_cut=True)
    reserved = int(budget * (1 - NAMED_SHARE)) if others else 0
    for option in _rest(named):
        take(option, room - reserved)
    for ranked in others:
        if room >= LEAST_ROOM:
            take(ranked[0], room, may_cut=True)
    for option in (*_rest(named), *_rest(others)):
        if (option.source, options[option.source][0].number) in chosen:
            take(option, room)
    return list(_passages(sources, pieces, chosen, cut, sharing))


def _options(index: int, source: Source, pieces: Sequence[outline.Piece], top: float) -> list[_Option]:
    """A page's passages, best first."""
    # The file may have changed since it was indexed, and have more passages or fewer.
    scores = [*source.passage_scores, *[0.0] * len(pieces)][: len(pieces)]
    best = max(scores) or 1
    worths = [0.2 + score / best for score in scores]
    if source.anchors is not None:
        for start, end in filter(
            None, (outline.locate(source.page.body, anchor) for anchor in source.anchors)
        ):
            worths = [w + 2 * (p.start < end and start < p.end) for w, p in zip(worths, pieces, strict=True)]
    weight = source.score / top if source.anchors is None else 2
    options = sorted((_Option(weight * w, index, n) for n, w in enumerate(worths)), key=lambda o: -o.worth)
    if source.anchors is not None:
        return options
    if weight < WEAK_PAGE:
        return options[:1]
    if len(pieces) <= SHORT_PAGE:
        return options
    return [
        option for option in options[:MOST_FROM_A_LONG_PAGE] if scores[option.number] > best / 4
    ] or options[:3]


def _rest(pages: Sequence[Sequence[_Option]]) -> list[_Option]:
    return sorted((option for options in pages for option in options[1:]), key=lambda option: -option.worth)


def _passages(
    sources: Sequence[Source],
    pieces: Sequence[Sequence[outline.Piece]],
    chosen: dict[tuple[int, int], tuple[str, float]],
    cut: set[int],
    sharing: Sharing,
) -> Iterator[Passage]:
    for index, (page, *_) in enumerate(sources):
        numbers = sorted(number for source, number in chosen if source == index)
        partial = index in cut or len(numbers) < len(pieces[index])
        title = sharing.text(page.title, page.path)
        marks = _marks(sharing.wiki, page.path, [chosen[index, number][0] for number in numbers])
        for number in numbers:
            start, _, headings = pieces[index][number]
            heading = sharing.text(headings[-1], page.path) if headings else ""
            text, worth = chosen[index, number]
            line = outline.line_at(page.body, start)
            yield Passage(page.path, page.slug, title, heading, line, text, partial, worth, marks)


def _marks(wiki: Wiki, path: str, texts: Sequence[str]) -> str:
    """Those of a page, and of the pages that these passages of it embed."""
    links = (link for text in texts if "![" in text for link in find_links(text, markdown=True))
    paths = dict.fromkeys([path, *(wiki.resolve(link.target, path) or "" for link in links if link.embed)])
    return " ".join(wiki.records[each].facts.marks for each in paths if each in wiki.records)
