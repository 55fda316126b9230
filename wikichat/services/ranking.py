"""Which pages a question is about: by its words, by the turns before it, and by what a vault adds to words."""

import heapq
import math
import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from wikichat.formats.dates import Days, days_in
from wikichat.formats.page import has_tag, inline_tags, stem_of
from wikichat.formats.search_text import fold, index_text
from wikichat.formats.wikilinks import find_links
from wikichat.model.tree import MessageNode
from wikichat.services.relevance import Relevance, Scores
from wikichat.store.wiki import Wiki

QUESTION_LENGTH = 6000
TURN_LENGTH = 2000
TURNS = 8
CANDIDATES = 60

# Each of these is in units of ln(number of pages): about what one rare word is worth.
LAST_QUESTION, LAST_ANSWER, OLDER_QUESTIONS = 0.3, 0.5, 0.2
LAST_ANSWER_TERMS, QUESTION_TERMS = 16, 12
EARLIER_PAGE = 0.5
WHOLE_NAME = 0.5
TAG = 2.0
DAY = 3.0

LINKED_SHARE = 0.15
LINKING_PAGES = 3


class Ranking(NamedTuple):
    pages: dict[str, float]
    """Best first."""
    passages: Sequence[tuple[float, Scores]]
    """Weights, and the scores of passages that they apply to."""


def rank(
    relevance: Relevance,
    question: str,
    history: Sequence[MessageNode],
    earlier_pages: Sequence[str],
    today: date,
) -> Ranking:
    wiki = relevance.wiki
    if len(question) > QUESTION_LENGTH:  # The request in a long paste stands at one end of it.
        question = f"{question[: QUESTION_LENGTH // 2]} {question[-QUESTION_LENGTH // 2 :]}"
    unit = math.log(len(wiki.records) + 2)
    days = days_in(question, today)
    asked = relevance.match(" ".join((question, *(str(first) for first, last in days if first == last))))
    scores, passages = asked.pages, [(1.0, asked.passages)]
    # Each turn is searched by itself: joined to the question, an old topic would drown a new one.
    for weight, text, terms in _turns(history):
        match = relevance.match(text, terms, closely=False)
        if match.pages:
            scale = weight * unit / max(match.pages.values())
            passages.append((scale, match.passages))
            for page, score in match.pages.items():
                scores[page] = scores.get(page, 0) + scale * score
    pages = {wiki.paths[page]: score for page, score in scores.items()}
    for path, bonus in list(_bonuses(wiki, question, days, earlier_pages, pages)):
        if path in wiki.records and wiki.records[path].facts.knowledge:
            pages[path] = pages.get(path, 0) + bonus * unit
    _spread_along_links(wiki, pages)
    return Ranking(dict(sorted(pages.items(), key=lambda item: (-item[1], item[0]))), passages)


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
    wiki: Wiki, question: str, days: Sequence[Days], earlier_pages: Sequence[str], pages: dict[str, float]
) -> Iterator[tuple[str, float]]:
    for place, path in enumerate(earlier_pages):
        yield path, EARLIER_PAGE / (1 + place / 2)
    words = _words(question)
    for path in heapq.nlargest(CANDIDATES, pages, pages.__getitem__):
        facts = wiki.records[path].facts
        names = (name for name in map(_words, {facts.title, stem_of(path), *facts.aliases}) if name in words)
        if length := max((name.count(" ") - 1 for name in names), default=0):
            yield path, WHOLE_NAME * min(length, 3) / 2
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


def _words(text: str) -> str:
    return " " + " ".join(re.findall(r"[^\W_]+", fold(index_text(text)))) + " "


def _spread_along_links(wiki: Wiki, pages: dict[str, float]) -> None:
    """What the best pages link to is likely to help; less so the more links they have."""
    best = heapq.nlargest(LINKING_PAGES, pages.items(), lambda item: item[1])
    leaders = {path for path, _ in best}
    for path, score in best:
        linked = [] if wiki.records[path].facts.private else wiki.linked_from(path)
        for other in linked:
            if other not in leaders and wiki.records[other].facts.knowledge:
                raised = pages.get(other, 0) + LINKED_SHARE * score / math.sqrt(len(linked))
                pages[other] = max(pages.get(other, 0), min(raised, score * 0.99))
