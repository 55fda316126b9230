"""How well each page and passage answers some words: BM25, with credit for words that stand together.

The scores are worked out here from the positions that FTS5 holds. Its own bm25() gives no weight to a
word in half the pages, which blinds it in a small wiki, and cannot score a page and its passages at once.

Reading a position takes Python's time, so the rarest words are read first, up to a budget. In a large wiki
a question's commonest words are left over: they do not choose the likely pages, but do help to order them.
"""

import heapq
import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from itertools import pairwise
from typing import NamedTuple

from wikichat.formats.questions import STOPWORDS, signs_in, unimportant_in
from wikichat.formats.search_text import foreign_words, is_unspaced, other_versions
from wikichat.services.near_words import following, near_words, written_together
from wikichat.store.page_index import ROW_BITS, ROW_MASK, Frequency, PageIndex, Word
from wikichat.store.wiki import Wiki

K1, B = 1.2, 0.75
NAME_WEIGHT = 2
PAIR_WEIGHT = 0.3
WORD_PAIR_WEIGHT = 1.0
"""In Chinese or Japanese a pair of characters is usually the word, and so is "for loop"."""
GUESS_WEIGHT = 0.5
MAX_TERMS = 32
LITERAL_WEIGHT = 1 + PAIR_WEIGHT
"""In v1.2 it stands for the word "1", and for that word's pair with "2"."""
MAX_LITERALS = 3
QUESTION_POSITIONS = 8_000
TOPIC_POSITIONS = 3_000
RARE_PAIR_ROWS = 1_000
MAX_REMEMBERED = 100_000
"""Positions and counts, of about 150 bytes each."""

Scores = dict[int, float]


class Evidence(NamedTuple):
    """One word, or one pair of words, throughout the wiki."""

    positions: Sequence[int]
    counts: Mapping[int, int]
    """By row."""
    pages: Scores
    rarity: float
    """Among rows."""


Query = list[tuple[float, Evidence]]
"""Weighted."""


class Question(NamedTuple):
    rare: Query
    common: list[tuple[float, Sequence[int]]]
    """For each word or pair that is left over, its weight and the rows that hold it."""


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
        self._known: dict[str, Evidence] = {}
        self._remembered = 0
        self._frequencies: dict[str, Frequency] = {}
        self._last_question: dict[str, Question] = {}

    def question(self, text: str) -> Question:
        """Its words, their pairs, and the wiki's other spellings of them."""
        if question := self._last_question.get(text):
            return question
        unimportant = unimportant_in(text)
        telling = [(at, w) for at, w in enumerate(self._index.words(text)) if w.written not in unimportant]
        terms = self._most_telling([word.term for _, word in telling], MAX_TERMS)
        words = {word.term: word for _, word in telling if word.term in terms}
        known = self._look_up(terms, QUESTION_POSITIONS)
        question = Question(
            [(1.0, evidence) for evidence in known.values()],
            [(1.0, self._index.rows_with(word)) for term, word in words.items() if term not in known],
        )
        pairs = {
            (one.term, two.term, later - at): (one, two)
            for (at, one), (later, two) in pairwise(telling)
            if one.term in words and two.term in words
        }
        for (*_, gap), pair in pairs.items():
            self._add_pair(question, *pair, gap, known)
        joined = written_together(self._index, (pair for (*_, gap), pair in pairs.items() if gap == 1))
        question.rare.extend((1.0, self._evidence(found)) for found in joined if found)
        unknown = [term for term, evidence in known.items() if not evidence.positions]
        near = near_words(self._index, words.values(), unknown, foreign_words(text))
        question.rare.extend((GUESS_WEIGHT, self._evidence(found)) for found in near if found)
        self._add_literals(question, text)
        self._last_question = {text: question}
        return question

    def _add_literals(self, question: Question, text: str) -> None:
        """What the index cuts up or drops: C++, `?`, and v1.2 for 1.2."""
        for literal in (*signs_in(text), *other_versions(text))[:MAX_LITERALS]:
            if rows := self._index.rows_holding(literal):
                question.rare.append((LITERAL_WEIGHT, self._evidence_of_rows(rows)))

    def _add_pair(
        self, question: Question, one: Word, two: Word, gap: int, known: Mapping[str, Evidence]
    ) -> None:
        is_one_word = gap == 1 and (is_unspaced(one.term) or one.written in STOPWORDS)
        weight = WORD_PAIR_WEIGHT if is_one_word else PAIR_WEIGHT
        if one.term in known and two.term in known:
            together = following(known[one.term].positions, known[two.term].positions, gap)
            question.rare.append((weight, self._evidence(together)))
        elif gap == 1:  # Two common characters can make a rare word.
            rows = self._index.rows_with(one, two)
            if len(rows) > RARE_PAIR_ROWS:
                question.common.append((weight, rows))
            else:
                question.rare.append((weight, self._evidence_of_rows(rows)))

    def common_words(self, question: Question, pages: Set[int]) -> Query:
        """The rest of the question, in these pages alone. A word counts once in each passage."""
        query = []
        for weight, rows in question.common:
            positions = [
                row << ROW_BITS
                for page in pages
                for row in rows[bisect_left(rows, page << ROW_BITS) : bisect_left(rows, page + 1 << ROW_BITS)]
            ]
            query.append((weight, self._evidence(positions, _idf(len(rows), self._row_count))))
        return query

    def topic(self, text: str, most_terms: int) -> Query:
        """Only the words that best say what `text` is about."""
        terms = [word.term for word in self._index.words(text) if word.written not in STOPWORDS]
        known = self._look_up(self._most_telling(terms, most_terms), TOPIC_POSITIONS)
        return [(1.0, evidence) for evidence in known.values()]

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
            weight *= evidence.rarity * (K1 + 1)
            for row, count in counts.items():
                scores[row >> ROW_BITS][(row & ROW_MASK) - 1] += weight * count / (count + norms[row])
        return scores

    def _most_telling(self, terms: Sequence[str], most: int) -> dict[str, Frequency]:
        counts, seen = Counter(terms), self._frequencies
        if len(seen) > MAX_REMEMBERED // 5:
            seen = self._frequencies = {}
        if unseen := [term for term in counts if term not in seen]:
            seen |= dict.fromkeys(unseen, Frequency(0, 0)) | self._index.frequencies(unseen)
        if len(counts) <= most:
            return {term: seen[term] for term in counts}
        worth = {
            term: (1 + math.log(count)) * _idf(seen[term].rows, self._row_count)
            for term, count in counts.items()
            if seen[term].rows
        }
        return {term: seen[term] for term in heapq.nlargest(most, worth, worth.__getitem__)}

    def _look_up(self, terms: Mapping[str, Frequency], budget: int) -> dict[str, Evidence]:
        """The rarest of the terms, until `budget` positions are spent."""
        wanted = []
        for term in sorted(terms, key=terms.__getitem__):
            if budget > 0:
                wanted.append(term)
                budget -= terms[term].positions
        if self._remembered > MAX_REMEMBERED:
            self._known, self._remembered = {}, 0
        known = self._known
        for term, positions in self._index.positions(term for term in wanted if term not in known).items():
            known[term] = self._evidence(positions)
            self._remembered += len(positions) + 1
        return {term: known[term] for term in wanted}

    def _evidence_of_rows(self, rows: Sequence[int]) -> Evidence:
        return self._evidence([row << ROW_BITS for row in rows])

    def _evidence(self, positions: Sequence[int], rarity: float = 0) -> Evidence:
        """`rarity` is given when the positions are not all of them."""
        rows = Counter([position >> ROW_BITS for position in positions])
        counts: dict[int, int] = {}
        so_far, norms = counts.get, self._norms
        for row, count in rows.items():
            if (page := row >> ROW_BITS) in norms:
                counts[page] = so_far(page, 0) + (count if row & ROW_MASK else count * NAME_WEIGHT)
        weight = (rarity or _idf(len(counts), len(norms))) * (K1 + 1)
        scores = {page: weight * count / (count + norms[page]) for page, count in counts.items()}
        return Evidence(positions, rows, scores, rarity or _idf(len(rows), self._row_count))


def _idf(having: int, total: int) -> float:
    return math.log(1 + (max(total - having, 0) + 0.5) / (having + 0.5))
