"""Which pages a question is about: by its words, by the turns before it, and by names, dates and links."""

import heapq
import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from wikichat.formats.dates import Days, days_in
from wikichat.formats.page import has_tag, inline_tags, stem_of
from wikichat.formats.search_text import spaced_words
from wikichat.formats.wikilinks import find_links
from wikichat.model import clock
from wikichat.model.tree import MessageNode
from wikichat.services.relevance import Query, Relevance
from wikichat.store.wiki import Wiki

QUESTION_LENGTH = 6000
TURN_LENGTH = 2000
TURNS = 8
CANDIDATES = 40
PASSAGE_SHARE = 0.5

# Each of these is in units of ln(number of pages): about what one rare word is worth.
LAST_QUESTION, LAST_ANSWER, OLDER_QUESTIONS = 0.3, 0.5, 0.2
LAST_ANSWER_TERMS, QUESTION_TERMS = 16, 12
EARLIER_PAGE = 0.5
WHOLE_NAME = 0.5
TAG = 2.0
DAY = 3.0

LINKED_SHARE = 0.15
LINKING_PAGES = 3
REFERRING_BACK = 1.5

_REFERS_BACK = re.compile(
    r"\b(?:its?|they|them|their|that|this|these|those|he|she|his|her|him|ones?|there)\b"
    r"|^(?:and|what about|how about|then|so|no)\b",
    re.IGNORECASE,
)


class Ranking(NamedTuple):
    pages: dict[str, float]
    """Best first."""
    query: Query
    """The question and the turns before it, weighted, by which to choose passages."""


def rank(
    relevance: Relevance,
    question: str,
    history: Sequence[MessageNode],
    earlier_pages: Sequence[str],
    *,
    is_open: Callable[[str], bool],
    limit: int,
) -> Ranking:
    """At least `limit` pages where so many match, of those that `is_open` accepts."""
    wiki = relevance.wiki
    if len(question) > QUESTION_LENGTH:  # The request in a long paste stands at one end of it.
        question = f"{question[: QUESTION_LENGTH // 2]} {question[-QUESTION_LENGTH // 2 :]}"
    unit = math.log(len(wiki.records) + 2)
    days = days_in(question, clock.now().astimezone().date())
    asked = relevance.question(" ".join((question, *(str(first) for first, last in days if first == last))))
    whole = relevance.pages(asked)
    scores, query = dict(whole), list(asked)
    leaning = REFERRING_BACK if _REFERS_BACK.search(question) else 1
    # Each turn is searched by itself: joined to the question, an old topic would drown a new one.
    for weight, text, terms in _turns(history):
        topic = relevance.topic(text, terms)
        if found := relevance.pages(topic):
            scale = leaning * weight * unit / max(found.values())
            query += [(scale, evidence) for _, evidence in topic]
            for page, score in found.items():
                scores[page] = scores.get(page, 0) + scale * score
    for path, bonus in _bonuses(wiki, question, days, earlier_pages):
        if path in wiki.records and wiki.records[path].facts.knowledge:
            scores[wiki.records[path].id] = scores.get(wiki.records[path].id, 0) + bonus * unit

    # Only the likeliest pages are looked at passage by passage.
    in_order = sorted(scores, key=scores.__getitem__, reverse=True)
    allowed = (page for page in in_order if is_open(wiki.paths[page]))
    pages, words = {}, spaced_words(question)
    for page, passages in relevance.passages(asked, set(islice(allowed, CANDIDATES + limit))).items():
        path = wiki.paths[page]
        closer = PASSAGE_SHARE * (max(passages) - whole.get(page, 0))
        pages[path] = scores[page] + closer + WHOLE_NAME * unit * _name_in(wiki, path, words)
    _spread_along_links(wiki, pages)
    return Ranking(dict(sorted(pages.items(), key=lambda item: (-item[1], item[0]))), query)


def named_pages(wiki: Wiki, text: str) -> dict[str, list[str]]:
    """The pages that `text` links to, each with the headings or blocks that it names."""
    named: dict[str, list[str]] = {}
    for link in find_links(text):
        path = wiki.resolve(link.target) or wiki.titled(link.target)
        if path and path in wiki.records:
            named.setdefault(path, []).extend([link.anchor] if link.anchor else [])
    return named


def _turns(history: Sequence[MessageNode]) -> Iterator[tuple[float, str, int]]:
    recent = history[-TURNS:][::-1]
    questions = [node.text[:TURN_LENGTH] for node in recent if node.role == "user"]
    if questions:
        yield LAST_QUESTION, questions[0], QUESTION_TERMS
    if answer := next((node.text for node in recent if node.role == "assistant"), ""):
        yield LAST_ANSWER, answer[:TURN_LENGTH], LAST_ANSWER_TERMS
    if questions[1:]:
        yield OLDER_QUESTIONS, "\n".join(questions[1:]), QUESTION_TERMS


def _bonuses(
    wiki: Wiki, question: str, days: Sequence[Days], earlier_pages: Sequence[str]
) -> Iterator[tuple[str, float]]:
    for place, path in enumerate(earlier_pages):
        yield path, EARLIER_PAGE / (1 + place / 2)
    for tag in inline_tags(question)[:10]:
        yield from ((path, TAG) for path, record in wiki.records.items() if has_tag(record.facts.tags, tag))
    for first, last in days[:10]:
        span = first.isoformat(), last.isoformat()
        for path, record in wiki.records.items():
            if own := record.facts.days:
                spans = list(zip(own[::2], own[1::2], strict=True))
                if span in spans:
                    yield path, DAY
                elif any(span[0] <= start and end <= span[1] for start, end in spans):
                    yield path, DAY / 2


def _name_in(wiki: Wiki, path: str, words: str) -> float:
    """How surely the question spells out one of a page's names: the longer the name, the surer."""
    facts = wiki.records[path].facts
    names = map(spaced_words, {facts.title, stem_of(path), *facts.aliases})
    return min(max((len(name.split()) for name in names if name in words), default=0), 3) / 2


def _spread_along_links(wiki: Wiki, pages: dict[str, float]) -> None:
    """What the best pages link to is likely to help; less so the more links they have."""
    best = heapq.nlargest(LINKING_PAGES, pages.items(), lambda item: item[1])
    leaders = {path for path, _ in best}
    for path, score in best:
        linked = wiki.linked_from(path)
        for other in linked:
            if other not in leaders and wiki.records[other].facts.knowledge:
                raised = pages.get(other, 0) + LINKED_SHARE * score / math.sqrt(len(linked))
                pages[other] = max(pages.get(other, 0), min(raised, score * 0.99))
