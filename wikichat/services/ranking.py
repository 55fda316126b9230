"""Which pages a question is about: by its words, by the turns before it, and by names, dates and links."""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from wikichat.formats.dates import Days, days_guessed, days_in, days_meant
from wikichat.formats.page import has_tag, inline_tags
from wikichat.formats.questions import is_personal, latest_of, refers_back, subject_of
from wikichat.formats.search_text import name_words, spelling_of
from wikichat.formats.wikilinks import find_links
from wikichat.model import clock
from wikichat.model.tree import MessageNode
from wikichat.services.recency import lifted_by_date, newest_pages
from wikichat.services.relevance import Query, Relevance
from wikichat.store.page_order import best_first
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
NEWEST = 3.0
EARLIER_DAY = 1.0
GUESSED_DAY = 0.25
EARLIER_NAME = 0.5

LINKED_SHARE = 0.15
LINKING_PAGES = 3
REFERRING_BACK = 1.5
LONGEST_NAME = 12
"""In words, or in Chinese characters."""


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
    today = clock.now().astimezone().date()
    days = days_in(question, today)
    dates = (str(first) for first, last in days if first == last)
    latest = latest_of(question)
    asked = relevance.question(" ".join((subject_of(question) if latest is None else latest, *dates)))
    whole = relevance.pages(asked.rare)
    scores, query = dict(whole), list(asked.rare)
    leaning = REFERRING_BACK if refers_back(question) else 1
    # Each turn is searched by itself: joined to the question, an old topic would drown a new one.
    for weight, text, terms in _turns(history):
        topic = relevance.topic(text, terms)
        if found := relevance.pages(topic):
            scale = leaning * weight * unit / max(found.values())
            query += [(scale, evidence) for _, evidence in topic]
            for page, score in found.items():
                scores[page] = scores.get(page, 0) + scale * score
    last = next((node.text[:TURN_LENGTH] for node in reversed(history[-2:]) if node.role == "user"), "")
    personal = is_personal(question)
    # After other turns, "which is the latest?" is about their topic.
    only_by_time = latest is not None and not whole and not days and (personal or not (latest or history))
    newest = islice(newest_pages(wiki, today, is_open), limit) if only_by_time else ()
    for path, bonus in chain(
        ((path, NEWEST / (1 + place / 8)) for place, path in enumerate(newest)),
        ((path, EARLIER_PAGE / (1 + place / 2)) for place, path in enumerate(earlier_pages)),
        _tagged(wiki, question),
        _dated(wiki, days, DAY),
        _dated(wiki, [] if days else days_guessed(question, today), GUESSED_DAY),
        _dated(wiki, [] if days else days_meant(question, days_in(last, today)), EARLIER_DAY),
        _spelt_out(wiki, question, WHOLE_NAME),
        _spelt_out(wiki, last, WHOLE_NAME * EARLIER_NAME * leaning),
    ):
        if path in wiki.records and wiki.records[path].facts.knowledge:
            scores[wiki.records[path].id] = scores.get(wiki.records[path].id, 0) + bonus * unit

    # Only the likeliest pages are looked at passage by passage, so the newest must be among them.
    lift = partial(lifted_by_date, wiki, today=today, is_open=is_open, personal=personal)
    by_date = latest is not None and not only_by_time
    chances = scores
    if by_date:
        lifted = lift({wiki.paths[page]: score for page, score in scores.items()})
        chances = scores | {wiki.records[path].id: score for path, score in lifted.items()}
    in_order = best_first(chances, lambda page: wiki.records[wiki.paths[page]].facts.day)
    allowed = (page for page in in_order if is_open(wiki.paths[page]))
    likely = set(islice(allowed, CANDIDATES + limit))
    common = relevance.common_words(asked, likely)
    from_common = relevance.pages(common)
    pages = {
        wiki.paths[page]: scores[page]
        + PASSAGE_SHARE * (max(passages) - whole.get(page, 0))
        + (1 - PASSAGE_SHARE) * from_common.get(page, 0)
        for page, passages in relevance.passages(asked.rare + common, likely).items()
    }
    if by_date:
        pages |= lift(pages)
    _spread_along_links(wiki, pages)
    order = best_first(dict(sorted(pages.items())), lambda path: wiki.records[path].facts.day)
    return Ranking({path: pages[path] for path in order}, query + common)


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


def _tagged(wiki: Wiki, question: str) -> Iterator[tuple[str, float]]:
    for tag in inline_tags(question)[:10]:
        yield from ((path, TAG) for path, record in wiki.records.items() if has_tag(record.facts.tags, tag))


def _dated(wiki: Wiki, days: Sequence[Days], bonus: float) -> Iterator[tuple[str, float]]:
    """Pages about those very days, then pages about some of them, then pages written on one."""
    for first, last in days[:10]:
        span = first.isoformat(), last.isoformat()
        for path, (*_, facts) in wiki.records.items():
            if facts.days:
                spans = list(zip(facts.days[::2], facts.days[1::2], strict=True))
                if span in spans:
                    yield path, bonus
                elif any(span[0] <= start and end <= span[1] for start, end in spans):
                    yield path, bonus / 2
            elif span[0] <= facts.created <= span[1]:
                yield path, bonus / (2 if first == last else 4)


def _spelt_out(wiki: Wiki, text: str, bonus: float) -> Iterator[tuple[str, float]]:
    """Pages that `text` calls by a whole name, even one of stopwords. The longer the name, the surer."""
    words = name_words(text)
    lengths: dict[str, int] = {}
    for length in range(1, LONGEST_NAME + 1):
        runs = {spelling_of(words[at : at + length]) for at in range(len(words) - length + 1)}
        lengths |= {path: length for run in runs & wiki.by_spelling.keys() for path in wiki.by_spelling[run]}
    return ((path, bonus * min(length, 3) / 2) for path, length in lengths.items())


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
