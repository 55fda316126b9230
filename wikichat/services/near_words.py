"""Where the wiki has a question's word in another spelling or form."""

import difflib
from collections.abc import Iterable, Iterator, Sequence, Set

from wikichat.formats.search_text import fold
from wikichat.store.page_index import PageIndex, Word

MAX_UNKNOWN = 4
SHORTEST_HALF = 2
SHORT_STEM = 3

_IRREGULAR = """
begin began begun, break broke broken, bring brought, build built, buy bought, catch caught, child children,
choose chose chosen, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feel felt,
fight fought, fly flew flown, forget forgot forgotten, grow grew grown, hide hid hidden, hold held, keep kept,
lead led, leave left, lend lent, lose lost, meet met, pay paid, ride rode ridden, rise rose risen, run ran,
sell sold, send sent, shoot shot, sing sang sung, sleep slept, speak spoke spoken, spend spent,
steal stole stolen, swim swam, teach taught, throw threw thrown, wake woke, wear wore worn, win won,
write wrote written, die died dying, foot feet, man men, mouse mice, tooth teeth, woman women
"""
_CASE_ENDINGS = ("", *"а я у ю е ы и і о ь ой ей ою ом ем ам ям ах ях ов ев ами ями".split())  # noqa: SIM905
"""Russian and Ukrainian."""
_FORMS = {word: group for group in _IRREGULAR.split(",") for word in group.split()}


def near_words(
    index: PageIndex, words: Iterable[Word], unknown: Sequence[str], foreign: Set[str]
) -> Iterator[list[int]]:
    """For each word, the positions of its other forms.

    `unknown` are the terms that the wiki lacks, and `foreign` the words that had letters outside ASCII.
    """
    for written, term in words:
        terms, found = [], []
        if written in _FORMS:
            terms = [form.term for form in index.words(_FORMS[written]) if form.term != term]
        elif SHORT_STEM <= len(term) <= 40 and term.isalpha():
            if not term.isascii() or fold(written) in foreign:
                terms = sorted({*_other_endings(index, term), *_other_cases(index, term)} - {term})
            if not terms and len(term) > SHORT_STEM and term in unknown[:MAX_UNKNOWN]:
                found = _written_apart(index, written)
                terms = [] if found else _slips(index, term)
        yield found or [at for positions in index.positions(terms).values() for at in positions]


def written_together(index: PageIndex, pairs: Iterable[tuple[Word, Word]]) -> Iterable[list[int]]:
    """The positions of "hashmap" for "hash map"."""
    joined = " ".join(one.written + two.written for one, two in pairs if one.written.isascii())
    return index.positions({word.term for word in index.words(joined)}).values()


def following(first: Sequence[int], second: Sequence[int], gap: int) -> list[int]:
    """Where one word stands `gap` places before another."""
    if len(first) > len(second):
        return list({position - gap for position in second}.intersection(first))
    return list({position + gap for position in first}.intersection(second))


def _other_endings(index: PageIndex, term: str) -> list[str]:
    """The index stems only English. In other alphabets, words that differ in their endings stand in."""
    if len(term) <= SHORT_STEM:
        return []
    others = index.terms_starting(term[: max(4, len(term) - 2)], 30)
    return [other for other in others if len(other) <= len(term) + 3]


def _other_cases(index: PageIndex, term: str) -> Iterable[str]:
    """Too many words share three letters, so a stem that short takes only the endings of a noun."""
    stem = term[:SHORT_STEM]
    if term.isascii() or term[SHORT_STEM:] not in _CASE_ENDINGS:
        return ()
    return index.frequencies(stem + ending for ending in _CASE_ENDINGS)


def _written_apart(index: PageIndex, word: str) -> list[int]:
    """The positions of "wi-fi" for "wifi"."""
    cuts = range(SHORTEST_HALF, len(word) - SHORTEST_HALF + 1)
    halves = [half.term for half in index.words(" ".join(f"{word[:at]} {word[at:]}" for at in cuts))]
    present = index.frequencies(halves)
    for one, two in zip(halves[::2], halves[1::2], strict=False):
        if one in present and two in present:
            positions = index.positions((one, two))
            if found := following(positions[one], positions[two], 1):
                return found
    return []


def _slips(index: PageIndex, term: str) -> list[str]:
    """The words of the wiki that this one may be a misspelling of."""
    letters = set(term)
    others = index.terms_starting(term[:2], 2000)
    alike = [other for other in others if len(letters.symmetric_difference(other)) < 4]
    return difflib.get_close_matches(term, alike, 3, 0.8)
