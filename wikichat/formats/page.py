"""Reading a markdown note as Obsidian would: any front matter or none, and tags wherever they stand."""

import re
from collections import Counter

from wikichat.formats import front_matter
from wikichat.formats.conflicts import without_conflict_suffix
from wikichat.formats.front_matter import as_list, as_tags, as_text
from wikichat.formats.prose import BLANK, prose_of
from wikichat.formats.wikilinks import replace_links
from wikichat.model.page import Page

SUMMARY_LENGTH = 120

_PUBLIC = ("false", "no", "n", "off", "0", "", "~", "null")
_PRIVATE_KEY = re.compile(r"""^["']?private["']?[ \t]*:[ \t]*["']?([^\s"']*)""", re.MULTILINE | re.IGNORECASE)
_PRIVATE_LINE = re.compile(
    r"""^[^\w\n]{0,9}private\W{0,3}[:=：]\W{0,9}(?:true|yes)(?:[^\w\n]*$|[ \t]+#)""",
    re.MULTILINE | re.IGNORECASE,
)
_TAG = re.compile(r"""#(?<!\S#)([^\s\0!"#$%&'()*+,.:;<=>?@\[\\\]^`{|}~，。；：！？、（）“”‘’…—]+)""")
_TEXT_LINE = re.compile(
    r"^[ \t]*+(?:>[ \t]*+)*+(?![#|<!%\0]|\[!|[-=*_]{3})(?:[-*+] (?:\[.\] )?)?(.*\w.*)", re.MULTILINE
)
_COMMENT = re.compile(r"%%.*?(?:%%|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_SURELY_A_COPY = re.compile(r"20\d\d-?[01]\d-?[0-3]\d|conflicted copy", re.IGNORECASE)
_LAYOUT = re.compile(r"</?(?:a|b|br|div|em|i|img|kbd|li|p|span|sub|sup|u)\b[^<>]*>|\|(?:[ :]*-+[ :]*\|)*")
_WEB_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")


def stem_of(path: str) -> str:
    """A page's name: its file name without `.md`."""
    return path.rpartition("/")[2][:-3]


def is_conflict_copy(path: str) -> bool:
    """A page has no id to confirm it by, so the word alone, as in "Git (merge conflicts)", is not enough."""
    return without_conflict_suffix(path) != path and bool(_SURELY_A_COPY.search(path))


def is_bookkeeping(path: str) -> bool:
    """Whether this is the wiki's catalogue or log, which mention every page and are about none."""
    return path.lower().removeprefix("wiki/") in ("index.md", "log.md")


def as_typed(text: str) -> str:
    """With LF line ends and no byte order mark."""
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def as_saved(typed: str, original: str) -> str:
    """`typed` with the byte order mark and line ends of the file that it was edited from."""
    mark = "\ufeff" if original.startswith("\ufeff") else ""
    if "\r" not in original:
        return mark + typed
    parts = re.split(r"(\r\n?|\n)", original.removeprefix(mark))
    endings = dict(zip(parts[::2], parts[1::2], strict=False))
    usual = Counter(parts[1::2]).most_common(1)[0][0]
    *lines, last = as_typed(typed).split("\n")
    return mark + "".join(line + endings.get(line, usual) for line in lines) + last


def parse_page(text: str, path: str, slug: str = "") -> Page:
    fields, head, body, error = front_matter.parse(as_typed(text))
    tags: dict[str, str] = {}
    for tag in (*as_tags(fields.get("tags")), *as_tags(fields.get("tag")), *inline_tags(body)):
        tags.setdefault(tag.casefold(), tag)
    return Page(
        path=path,
        slug=slug or stem_of(path),
        title=" ".join(as_text(fields.get("title")).split()) or stem_of(path),
        type=as_text(fields.get("type")).lower(),
        tags=tuple(tags.values()),
        aliases=as_list(fields.get("aliases")) + as_list(fields.get("alias")),
        private=_is_private(fields.get("private", ""), head, body, error),
        body=body,
        text=text,
        sources=_sources(fields.get("sources") or fields.get("source")),
        updated=as_text(fields.get("updated")),
        problem=error,
        properties=fields,
    )


def _is_private(value: object, head: str, body: str, error: str) -> bool:
    """Any doubt counts as private: an odd value, a repeated key, broken YAML or misplaced front matter."""
    if not isinstance(value, str) or value.strip().lower() not in _PUBLIC:
        return True
    if "private" in head.lower() and (
        error
        or _PRIVATE_LINE.search(head)
        or any(v.lower() not in _PUBLIC for v in _PRIVATE_KEY.findall(head))
    ):
        return True
    top = body[:4000]
    return "private" in top.lower() and bool(_PRIVATE_LINE.search(prose_of(top)))


def _sources(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [value]
    return tuple(filter(None, map(_source, items)))


def _source(item: object) -> str:
    """An unquoted `[[Note]]` is a list in a list to YAML."""
    if not isinstance(item, list):
        return as_text(item)
    inner = as_text(item[0] if item and isinstance(item[0], list) else item)
    return f"[[{inner}]]" if inner else ""


def inline_tags(text: str) -> list[str]:
    if not _TAG.search(text):
        return []
    prose = replace_links(prose_of(text), lambda link: BLANK)
    return [tag.strip("/") for tag in _TAG.findall(prose) if tag.strip("/0123456789")]


def has_tag(tags: tuple[str, ...], wanted: str) -> bool:
    """`a` also matches `a/b`."""
    prefix = wanted.casefold() + "/"
    return any((tag.casefold() + "/").startswith(prefix) for tag in tags)


def plain(text: str) -> str:
    """Markdown as the words that a reader sees, near enough for a line in a list."""
    text = _WEB_LINK.sub(r"\1", replace_links(text, lambda link: link.shown))
    text = _LAYOUT.sub(" ", text)
    return re.sub(r"(?m)^[ \t>]*(?:#+ |[-*+] (?:\[.\] )?|\[![\w-]+\][-+]?)?|\*\*|`+|==", "", text)


def opening_line(page: Page) -> str:
    """The line that best says what a page is about, with its links still in it."""
    if given := as_text(page.properties.get("summary") or page.properties.get("description")):
        return given[:1000]
    top = _COMMENT.sub("", page.body[:2000])
    line = _TEXT_LINE.search(prose_of(top))
    return top[slice(*line.span(1))] if line else ""


def summary_of(line: str) -> str:
    """The first sentence, or as much of it as fits."""
    sentence, stop, _ = " ".join(plain(line).split()).partition(". ")
    if len(sentence) < SUMMARY_LENGTH:
        return sentence + stop.strip()
    return (
        sentence[: max(sentence.rfind(" ", SUMMARY_LENGTH // 2, SUMMARY_LENGTH), 0) or SUMMARY_LENGTH] + "…"
    )
