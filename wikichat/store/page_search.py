"""Looking through the wiki for a person: by the words that they typed, and for what needs mending."""

from collections import Counter
from collections.abc import Callable
from itertools import chain, islice

from wikichat.formats.outline import line_at, pieces
from wikichat.formats.page import is_bookkeeping, plain
from wikichat.formats.search_text import first_match, match_phrases, snippet
from wikichat.model.errors import WikichatError
from wikichat.model.page import BrokenLink, Health, Page, PageEntry, PageHit
from wikichat.store.page_index import ROW_BITS, ROW_MASK, PageIndex
from wikichat.store.page_order import best_first
from wikichat.store.wiki import Wiki

NAME_WEIGHT = 3


def search(
    wiki: Wiki, index: PageIndex, read: Callable[[str], Page], query: str, limit: int
) -> list[PageHit]:
    """Pages whose names hold the query, then pages that have every word of it somewhere."""
    if not query.strip():
        return []
    scores: dict[int, float] = {}
    having: Counter[int] = Counter()
    phrases = match_phrases(query)
    for phrase in phrases:
        matches = index.matches(phrase)
        having.update({row >> ROW_BITS for row, _ in matches})
        for row, score in matches:
            scores[row] = scores.get(row, 0) + score * (1 if row & ROW_MASK else NAME_WEIGHT)
    named = [entry.path for entry in wiki.complete(query, limit // 5 + 1)]
    page_scores: dict[str, float] = {}
    passages = dict.fromkeys(named, 0)
    for row in sorted(scores, key=scores.__getitem__, reverse=True):
        path = wiki.paths.get(row >> ROW_BITS)
        if path and having[row >> ROW_BITS] == len(phrases) and not passages.get(path) and path not in named:
            passages[path] = row & ROW_MASK
            page_scores.setdefault(path, scores[row])
    ranked = chain(named, best_first(page_scores, lambda path: wiki.records[path].facts.day))
    return [_hit(wiki.entry(path), read, passages[path], query) for path in islice(ranked, max(limit, 0))]


def _hit(entry: PageEntry, read: Callable[[str], Page], number: int, query: str) -> PageHit:
    try:
        body = read(entry.path).body if number else ""
    except WikichatError:
        body = ""  # Gone since it was indexed; opening it will say so.
    if not (matching := pieces(body)[number - 1 : number]):
        return PageHit(entry, *snippet(entry.summary, query))
    start, end, _ = matching[0]
    line = line_at(body, start + first_match(body[start:end], query))
    return PageHit(entry, *snippet(plain(body[start:end]), query), line)


def health(wiki: Wiki, resolve: Callable[[str, str], str | None]) -> Health:
    """The catalogue and the log link to everything, so they save no page from being an orphan."""
    broken, linked = [], set()
    for entry in wiki.entries:
        for target in wiki.link_targets(entry.path):
            found = resolve(target, entry.path)
            if not found:
                broken.append(BrokenLink(entry, target))
            elif found != entry.path and not is_bookkeeping(entry.path):
                linked.add(found)
    orphans = (entry for entry in wiki.entries if entry.path not in linked and not is_bookkeeping(entry.path))
    return Health(tuple(broken), tuple(orphans))
