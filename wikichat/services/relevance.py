"""How well each page and passage answers some words: BM25, with credit for words that stand together.

The scores are worked out here from the positions that FTS5 holds. Its own bm25() gives no weight to a word
in half the pages, which blinds it in a small wiki, and would need a query for each way that we look at a word.
"""

import difflib
import heapq
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from wikichat.formats.search_text import is_unspaced
from wikichat.formats.stopwords import STOPWORDS
from wikichat.store.page_index import ROW_BITS, ROW_MASK, PageIndex
from wikichat.store.wiki import Wiki

K1, B = 1.2, 0.75
NAME_WEIGHT = 2.0
PASSAGE_SHARE = 0.5
PAIR_WEIGHT = 0.3
UNSPACED_PAIR_WEIGHT = 1.0
"""In Chinese or Japanese a pair of characters is usually the word."""
GUESS_WEIGHT = 0.5
MAX_TERMS = 32
MAX_CACHED_POSITIONS = 200_000

Scores = dict[int, float]


class Evidence(NamedTuple):
    """What one word or pair adds to the score of each page, and of each passage, by their numbers."""

    pages: Scores
    passages: Scores


class Match(NamedTuple):
    pages: Scores
    passages: Scores
    terms: frozenset[str]


class Relevance:
    """Belongs to one state of the wiki, and remembers words, which the next turn of a chat asks for again."""

    def __init__(self, wiki: Wiki, index: PageIndex) -> None:
        self.wiki = wiki
        self._index = index
        lengths = {
            record.id: record.facts.lengths for record in wiki.records.values() if record.facts.knowledge
        }
        self._page_norms = _norms({page: sum(sizes) for page, sizes in lengths.items()})
        self._row_norms = _norms(
            {page << ROW_BITS | n: size for page, sizes in lengths.items() for n, size in enumerate(sizes, 1)}
        )
        self._known: dict[str, tuple[list[int], Evidence]] = {}
        self._row_counts: dict[str, int] = {}

    def match(self, text: str, most_terms: int = MAX_TERMS, *, closely: bool = True) -> Match:
        """`closely` adds pairs of words, and guesses at words that the wiki does not have."""
        words = list(enumerate(self._index.words(text)))
        telling = [(at, word.term) for at, word in words if word.written not in STOPWORDS]
        if closely and not telling:  # A name such as "The Who".
            telling = [(at, word.term) for at, word in words] if len(words) < 4 else []
        known = self._look_up(self._most_telling([term for _, term in telling], most_terms))
        weighted = [(1.0, evidence) for _, evidence in known.values()]
        if closely:
            pairs = {(one, two, later - at) for (at, one), (later, two) in pairwise(telling)}
            for one, two, gap in sorted(pairs):
                if (
                    one in known
                    and two in known
                    and (together := _following(known[one][0], known[two][0], gap))
                ):
                    weight = UNSPACED_PAIR_WEIGHT if is_unspaced(one) and gap == 1 else PAIR_WEIGHT
                    weighted.append((weight, self._evidence(together)))
            unknown = [term for term, (positions, _) in known.items() if not positions]
            weighted += [(GUESS_WEIGHT, self._evidence(self._near(term))) for term in unknown[:4]]
        pages = _total((weight * (1 - PASSAGE_SHARE), evidence.pages) for weight, evidence in weighted)
        passages = _total((weight, evidence.passages) for weight, evidence in weighted)
        best = {row >> ROW_BITS: passages[row] for row in sorted(passages, key=passages.__getitem__)}
        pages = {page: score + PASSAGE_SHARE * best.get(page, 0) for page, score in pages.items()}
        return Match(pages, passages, frozenset(known))

    def _most_telling(self, terms: Sequence[str], most: int) -> list[str]:
        counts = Counter(terms)
        if len(counts) <= most:
            return list(counts)
        if unseen := [term for term in counts if term not in self._row_counts]:
            self._row_counts |= dict.fromkeys(unseen, 0) | self._index.row_counts(unseen)
        rows = len(self._row_norms)
        worth = {
            t: (1 + math.log(n)) * _idf(self._row_counts[t], rows)
            for t, n in counts.items()
            if self._row_counts[t]
        }
        return heapq.nlargest(most, worth, worth.__getitem__)

    def _look_up(self, terms: Sequence[str]) -> dict[str, tuple[list[int], Evidence]]:
        known = self._known
        if sum(len(positions) for positions, _ in list(known.values())) > MAX_CACHED_POSITIONS:
            known = self._known = {}
        for term, positions in self._index.positions(term for term in terms if term not in known).items():
            known[term] = positions, self._evidence(positions)
        return {term: known[term] for term in terms}

    def _near(self, term: str) -> list[int]:
        """Where the wiki has a word that this one may be a slip for, or another form of."""
        if len(term) < 4 or not term.isalpha():
            return []
        alike = (
            other for other in self._index.terms_starting(term[:2], 2000) if abs(len(other) - len(term)) < 4
        )
        guesses = difflib.get_close_matches(term, [o for o in alike if len(set(o) ^ set(term)) < 4], 3, 0.8)
        return [position for found in self._index.positions(guesses).values() for position in found]

    def _evidence(self, positions: Iterable[int]) -> Evidence:
        page_norms, row_norms = self._page_norms, self._row_norms
        rows: dict[int, float] = dict(Counter([position >> ROW_BITS for position in positions]))
        pages: Scores = {}
        for row, count in rows.items():
            page = row >> ROW_BITS
            pages[page] = pages.get(page, 0) + (count if row & ROW_MASK else count * NAME_WEIGHT)
        # A page's names stand over each of its passages.
        for names in [row for row in rows if not row & ROW_MASK]:
            row = names + 1
            while row in row_norms:
                rows[row] = rows.get(row, 0) + NAME_WEIGHT
                row += 1
        return Evidence(_bm25(pages, page_norms), _bm25(rows, row_norms))


def _idf(having: int, total: int) -> float:
    return math.log(1 + (max(total - having, 0) + 0.5) / (having + 0.5))


def _norms(lengths: Mapping[int, int]) -> Scores:
    scale = K1 * B * len(lengths) / (sum(lengths.values()) or 1)
    return {key: K1 * (1 - B) + scale * length for key, length in lengths.items()}


def _bm25(counts: Mapping[int, float], norms: Scores) -> Scores:
    keys = counts.keys() & norms.keys()
    weight = _idf(len(keys), len(norms)) * (K1 + 1)
    return {key: weight * (count := counts[key]) / (count + norms[key]) for key in keys}


def _following(first: list[int], second: list[int], gap: int) -> set[int]:
    if len(first) > len(second):
        return {position - gap for position in second}.intersection(first)
    return {position + gap for position in first}.intersection(second)


def _total(parts: Iterable[tuple[float, Scores]]) -> Scores:
    total: Scores = {}
    so_far = total.get
    for weight, scores in parts:
        for key, score in scores.items():
            total[key] = so_far(key, 0) + weight * score
    return total
