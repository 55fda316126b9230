"""Text as the full-text indexes hold it, queries as they read them, and the snippets that show a match.

Scripts that put no spaces between words are indexed one character to a token and searched as phrases,
so a query of any length finds them anywhere.
"""

import re
import unicodedata
from functools import cache, lru_cache

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
"""For `tokenize = "..."`. Without the marks, Indic words would fall apart at each vowel."""
MAX_QUERY_LENGTH = 1000

Span = tuple[int, int]

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
)
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ings?|ies|ied|e[ds]|ly|[sey])$")
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_WORD = re.compile(r"[^\W_]+")
_PUNCTUATION = re.compile(r"[\s!-/:-@\[-`{-~\u2000-\u206f\u3001\u3002]+")
_QUERY_PART = re.compile(r'"([^"]*)"|([^\s"]+)')


@cache
def _unspaced_run() -> re.Pattern[str]:
    return re.compile(f"[{_UNSPACED}]+")  # Takes milliseconds to compile, so only when needed.


def is_unspaced(token: str) -> bool:
    """Whether a token is one character of a script that is written without spaces."""
    return not token.isascii() and bool(_unspaced_run().match(token))


def index_text(text: str) -> str:
    """What to insert into an FTS5 table. Plain ASCII comes back unchanged."""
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
    return [part for part in parts if any(character.isalnum() for character in part)]


def match_phrases(query: str, *, prefix: bool = True) -> list[str]:
    """One FTS5 phrase for each part. With `prefix`, the word still being typed may be the start of one."""
    phrases = [phrase(part) for part in query_parts(query)]
    if prefix and phrases and len(query) > 1 and query[-2:].isalnum():
        phrases[-1] += "*"
    return phrases


def match_query(query: str, *, prefix: bool = True) -> str:
    """A MATCH expression that needs every part. Empty when there is nothing to search for."""
    return " ".join(match_phrases(query, prefix=prefix))


def fold(text: str) -> str:
    """Lower case without accents, and of the same length, so that offsets carry over."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda run: "".join(map(_fold_character, run[0])), text)
    return text.lower()


def spaced_words(text: str) -> str:
    """The folded words between single spaces, so that `in` finds a name only as whole words."""
    return f" {' '.join(_WORD.findall(fold(index_text(text))))} "


def spelling_of(words: str) -> str:
    """Equal for `spaced_words` that differ only in their spaces or a plural: "to dos" and "todo"."""
    joined = words.replace(" ", "")
    return joined.removesuffix("s") if len(joined) > 3 else joined


@lru_cache(maxsize=8192)
def _fold_character(character: str) -> str:
    base = unicodedata.normalize("NFD", character)[0]
    return (base if base.isascii() else character).lower()[0]


@lru_cache(maxsize=16)
def _highlighter(query: str) -> re.Pattern[str]:
    patterns = []
    for part in query_parts(query):
        for word in filter(None, _PUNCTUATION.split(fold(unicodedata.normalize("NFKC", part)))):
            stem = re.escape(_ENDING.sub("", word))
            # Looking behind after the literal lets the regex engine skip ahead to it.
            patterns.append(re.escape(word) if is_unspaced(word) else rf"{stem}(?<![a-z0-9]{stem})[a-z]*")
    return re.compile("|".join(sorted(patterns, key=len, reverse=True)) or "(?!)")


def first_match(text: str, query: str) -> int:
    """The offset of the first word of `text` that answers to the query, or 0."""
    found = _highlighter(query).search(fold(text))
    return found.start() if found else 0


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
    matches = _highlighter(query).finditer(fold(" " * len(before) + line))  # ASCII is the quickest to fold.
    return before + line + after, tuple(match.span() for match in matches)
