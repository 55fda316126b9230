"""Text as the full-text indexes hold it, queries as they read them, and the snippets that show a match.

Scripts that put no spaces between words are indexed one character to a token and searched as phrases,
so a query of any length finds them anywhere.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate

from wikichat.formats.characters import (
    EMOJI,
    NOT_ASCII,
    PLAIN_LETTERS,
    RESPELT,
    SKIN_TONES,
    is_skin_tone,
    respelt,
)

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
"""For `tokenize = "..."`. Without the marks, Indic words would fall apart at each vowel."""
MAX_QUERY_LENGTH = 1000
QUOTES = '"“”„‟«»'
SIGNED_WORD = r"[A-Za-z]++(?:\+\+|#)(?![\w+#])"
"""C++ or F#."""

Span = tuple[int, int]

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
)
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ings?|ies|ied|e[ds]|ly|[sey])$")
_NOT_ASCII = re.compile(f"{NOT_ASCII}+")
_WORD = re.compile(r"[^\W_]+")
_NAME_WORD = re.compile(f"{SIGNED_WORD}|{_WORD.pattern}")
_PUNCTUATION = re.compile(r"[\s!-/:-@\[-`{-~\u2000-\u206f\u3001\u3002]+")
_QUERY_PART = re.compile(rf"[{QUOTES}]([^{QUOTES}]*)[{QUOTES}]|([^\s{QUOTES}]+)")
_VERSION = re.compile(r"(?<![\w.])([vV]?)([0-9]+(?:\.[0-9]+)+)")


@cache
def _unspaced_run() -> re.Pattern[str]:
    # Takes milliseconds to compile, so only when needed.
    return re.compile(f"{NOT_ASCII}(?<=[{_UNSPACED}])[{_UNSPACED}]*")


@cache
def _respelt_character() -> re.Pattern[str]:
    return re.compile(RESPELT)


def is_unspaced(token: str) -> bool:
    """Whether a token is one character of a script that is written without spaces."""
    return not token.isascii() and bool(_unspaced_run().match(token))


def index_text(text: str) -> str:
    """What to insert into an FTS5 table. Plain ASCII comes back unchanged."""
    if text.isascii():
        return text
    return _respelt_character().sub(lambda found: respelt(found[0]), _spaced_out(text))


def _spaced_out(text: str) -> str:
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text).replace("\ufe0f", " ").encode(errors="replace").decode()
    return _unspaced_run().sub(lambda run: f" {' '.join(run[0])} ", text)


def phrase(text: str) -> str:
    """An FTS5 phrase in which nothing is syntax."""
    return '"' + index_text(text).replace('"', " ").replace("\0", " ") + '"'


def query_parts(query: str) -> list[str]:
    """The words and "quoted phrases" of what a person typed."""
    parts = (quoted or word for quoted, word in _QUERY_PART.findall(query[:MAX_QUERY_LENGTH]))
    return [part for part in parts if _WORD.search(index_text(part))]


def other_versions(text: str) -> list[str]:
    """For each version number, the other way to write it: the index cuts v1.2 after "v1"."""
    return [number if letter else f"v{number}" for letter, number in _VERSION.findall(text)]


def match_phrases(query: str, *, prefix: bool = True) -> list[str]:
    """An FTS5 expression for each part. With `prefix`, the word still being typed may be the start of one."""
    parts = query_parts(query)
    unfinished = prefix and len(query) > 1 and query[-2:].isalnum()
    expressions = []
    for place, part in enumerate(parts, 1):
        star = "*" * (unfinished and place == len(parts))
        other = _VERSION.sub(lambda version: other_versions(version[0])[0], part)
        expressions.append(f"({' OR '.join(phrase(form) + star for form in dict.fromkeys((part, other)))})")
    return expressions


def match_query(query: str, *, prefix: bool = True) -> str:
    """A MATCH expression that needs every part. Empty when there is nothing to search for."""
    return " AND ".join(match_phrases(query, prefix=prefix))


def fold(text: str) -> str:
    """Lower case without accents. A character may become two, as ß does, but never none."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda run: "".join(map(_fold_character, run[0])), text)
    return text.lower()


def spaced_words(text: str) -> str:
    """The folded words between single spaces, so that `in` finds a name only as whole words."""
    return f" {' '.join(_WORD.findall(fold(_spaced_out(text))))} "


def name_words(text: str) -> list[str]:
    """The folded words, with the signs that tell C++ from C#."""
    return _NAME_WORD.findall(fold(_spaced_out(text)))


def foreign_words(text: str) -> set[str]:
    """The words with letters outside ASCII, folded."""
    return set() if text.isascii() else {fold(word) for word in _WORD.findall(text) if not word.isascii()}


def spelling_of(words: list[str]) -> str:
    """Equal for `name_words` that differ only in their spaces or a plural: "to dos" and "todo"."""
    joined = "".join(words)
    return joined.removesuffix("s") if len(joined) > 3 else joined


@lru_cache(maxsize=8192)
def _fold_character(character: str) -> str:
    base = unicodedata.normalize("NFD", character)[0]
    letter = (base if base.isascii() else character).lower()[0]
    return PLAIN_LETTERS.get(letter, letter)


@lru_cache(maxsize=16)
def _highlighter(query: str) -> re.Pattern[str]:
    patterns = []
    for part in query_parts(query):
        words = fold(unicodedata.normalize("NFKC", part))
        if not words.isascii():
            pictures = (emoji for emoji in re.findall(EMOJI, words) if not is_skin_tone(emoji))
            patterns += [f"{emoji}[\ufe0f{SKIN_TONES}]?" for emoji in pictures]
            words = re.sub(f"{EMOJI}|\ufe0f", " ", words)
        patterns += [rf"v{re.escape(number)}[0-9]*" for _, number in _VERSION.findall(words)]
        for word in filter(None, _PUNCTUATION.split(_VERSION.sub(r"\2", words))):
            stem = re.escape(_ENDING.sub("", word))
            # Looking behind after the literal lets the regex engine skip ahead to it.
            patterns.append(re.escape(word) if is_unspaced(word) else rf"{stem}(?<![a-z0-9]{stem})[a-z]*")
    return re.compile("|".join(sorted(patterns, key=len, reverse=True)) or "(?!)")


def _matches(text: str, query: str) -> Iterator[Span]:
    folded = fold(text)
    spans = (match.span() for match in _highlighter(query).finditer(folded))
    if len(folded) == len(text):
        return spans
    ends = list(accumulate(map(len, map(_fold_character, text))))
    return ((bisect_right(ends, start), bisect_left(ends, end) + 1) for start, end in spans)


def first_match(text: str, query: str) -> int:
    """The offset of the first word of `text` that answers to the query, or 0."""
    return next(_matches(text, query), (0, 0))[0]


def snippet(text: str, query: str, length: int = 160) -> tuple[str, tuple[Span, ...]]:
    """One line from around the first match, and the spans in it to highlight."""
    position = first_match(text, query)
    start = max(0, position - length // 4)
    if start:
        start = text.find(" ", start, position) + 1 or start
    end = start + length
    if end < len(text):
        end = max(text.rfind(" ", end - 20, end), 0) or end
    before, line, after = "…" * (start > 0), " ".join(text[start:end].split()), "…" * (end < len(text))
    spans = _matches(" " * len(before) + line, query)  # ASCII is the quickest to fold.
    return before + line + after, tuple(spans)
