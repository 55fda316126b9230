"""How well each page and passage answers some words: BM25, with credit for words that stand together.

The scores are worked out here from the positions that FTS5 holds. Its own bm25() gives no weight to a
word in half the pages, which blinds it in a small wiki, and cannot score a page and its passages at once.
"""

import heapq
import math
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from itertools import pairwise
from typing import NamedTuple

from wikichat.formats.questions import STOPWORDS, unimportant_in
from wikichat.formats.search_text import is_unspaced
from wikichat.services.near_words import following, near_words, written_together
from wikichat.store.page_index import ROW_BITS, ROW_MASK, PageIndex
from wikichat.store.wiki import Wiki

K1, B = 1.2, 0.75
NAME_WEIGHT = 2
PAIR_WEIGHT = 0.3
UNSPACED_PAIR_WEIGHT = 1.0
"""In Chinese or Japanese a pair of characters is usually the word."""
GUESS_WEIGHT = 0.5
MAX_TERMS = 32
MAX_REMEMBERED = 100_000
"""Positions and counts, of about 150 bytes each."""

Scores = dict[int, float]


class Evidence(NamedTuple):
    """One word, or one pair of words, throughout the wiki."""

    positions: Sequence[int]
    counts: Mapping[int, int]
    """By row."""
    pages: Scores


Query = list[tuple[float, Evidence]]
"""Weighted."""


class Relevance:
    """Belongs to one state of the wiki, and remembers words, which the next turn of a chat asks for again."""

    def __init__(self, wiki: Wiki, index: PageIndex) -> None:
        self.wiki = wiki
        self._index = index
        self._lengths = {r.id: r.facts.lengths for r in wiki.records.values() if r.facts.knowledge}
        words = sum(map(sum, self._lengths.values())) or 1
        self._row_count = sum(map(len, self._lengths.values()))
        self._row_scale = K1 * B * self._row_count / words
        page_scale = K1 * B * len(self._lengths) / words
        self._norms = {page: K1 * (1 - B) + page_scale * sum(sizes) for page, sizes in self._lengths.items()}
        self._forget()

    def _forget(self) -> None:
        self._known: dict[str, Evidence] = {}
        self._row_counts: dict[str, int] = {}
        self._questions: dict[str, Query] = {}
        self._remembered = 0

    def question(self, text: str) -> Query:
        """Its words, their pairs, and the wiki's other spellings of them."""
        if text in self._questions:
            return self._questions[text]
        words = list(enumerate(self._index.words(text)))
        unimportant = unimportant_in(text)
        telling = [(at, word) for at, word in words if word.written not in unimportant]
        known = self._look_up([word.term for _, word in telling], MAX_TERMS)
        query = [(1.0, evidence) for evidence in known.values()]
        pairs = {
            (one.term, two.term, later - at): (one, two)
            for (at, one), (later, two) in pairwise(telling)
            if one.term in known and two.term in known
        }
        for one, two, gap in pairs:
            together = following(known[one].positions, known[two].positions, gap)
            weight = UNSPACED_PAIR_WEIGHT if is_unspaced(one) and gap == 1 else PAIR_WEIGHT
            query.append((weight, self._evidence(together)))
        joined = written_together(self._index, (pair for (*_, gap), pair in pairs.items() if gap == 1))
        query += [(1.0, self._evidence(found)) for found in joined if found]
        unknown = [term for term, evidence in known.items() if not evidence.positions]
        asked = {word.term: word for _, word in telling if word.term in known}
        near = near_words(self._index, asked.values(), unknown)
        query += [(GUESS_WEIGHT, self._evidence(found)) for found in near if found]
        self._questions = {text: query}
        return query

    def topic(self, text: str, most_terms: int) -> Query:
        """Only the words that best say what `text` is about."""
        terms = [word.term for word in self._index.words(text) if word.written not in STOPWORDS]
        return [(1.0, evidence) for evidence in self._look_up(terms, most_terms).values()]

    def pages(self, query: Query) -> Scores:
        total: Scores = {}
        so_far = total.get
        for weight, evidence in query:
            for page, score in evidence.pages.items():
                total[page] = so_far(page, 0) + weight * score
        return total

    def passages(self, query: Query, pages: Set[int]) -> dict[int, list[float]]:
        """For each of these pages, the score of each of its passages."""
        norms = {
            page << ROW_BITS | number: K1 * (1 - B) + self._row_scale * length
            for page in pages
            for number, length in enumerate(self._lengths.get(page, ()), 1)
        }
        names = {page << ROW_BITS for page in pages}
        scores = {page: [0.0] * len(self._lengths.get(page, ())) for page in pages}
        for weight, evidence in query:
            counts = {row: evidence.counts[row] for row in evidence.counts.keys() & norms.keys()}
            for named in evidence.counts.keys() & names:  # A page's names stand over each of its passages.
                for row in range(named + 1, named + 1 + len(scores[named >> ROW_BITS])):
                    counts[row] = counts.get(row, 0) + NAME_WEIGHT
            weight *= _idf(len(evidence.counts), self._row_count) * (K1 + 1)
            for row, count in counts.items():
                scores[row >> ROW_BITS][(row & ROW_MASK) - 1] += weight * count / (count + norms[row])
        return scores

    def _look_up(self, terms: Sequence[str], most: int) -> dict[str, Evidence]:
        if self._remembered > MAX_REMEMBERED:
            self._forget()
        known, wanted = self._known, self._most_telling(Counter(terms), most)
        for term, positions in self._index.positions(term for term in wanted if term not in known).items():
            known[term] = self._evidence(positions)
            self._remembered += len(positions) + 1
        return {term: known[term] for term in wanted}

    def _most_telling(self, counts: Mapping[str, int], most: int) -> list[str]:
        if len(counts) <= most:
            return list(counts)
        rows = self._row_counts
        if unseen := [term for term in counts if term not in rows]:
            rows |= dict.fromkeys(unseen, 0) | self._index.row_counts(unseen)
            self._remembered += len(unseen)
        worth = {t: (1 + math.log(n)) * _idf(rows[t], self._row_count) for t, n in counts.items() if rows[t]}
        return heapq.nlargest(most, worth, worth.__getitem__)

    def _evidence(self, positions: Sequence[int]) -> Evidence:
        rows = [position >> ROW_BITS for position in positions]
        names = [row for row in rows if not row & ROW_MASK]
        counts = Counter([row >> ROW_BITS for row in rows + names * (NAME_WEIGHT - 1)])
        norms = self._norms
        pages = counts.keys() & norms.keys()
        weight = _idf(len(pages), len(norms)) * (K1 + 1)
        scores = {page: weight * (count := counts[page]) / (count + norms[page]) for page in pages}
        return Evidence(positions, Counter(rows), scores)


def _idf(having: int, total: int) -> float:
    return math.log(1 + (max(total - having, 0) + 0.5) / (having + 0.5))
