"""Reading a markdown note as Obsidian would: any front matter or none, and tags wherever they stand."""

import re

from wikichat.formats import front_matter
from wikichat.formats.front_matter import as_list, as_tags, as_text
from wikichat.formats.prose import BLANK, prose_of
from wikichat.formats.wikilinks import replace_links
from wikichat.model.page import Page

SUMMARY_LENGTH = 120

_PUBLIC = ("false", "no", "n", "off", "0", "", "~", "null")
_PRIVATE_KEY = re.compile(r"""^["']?private["']?[ \t]*:[ \t]*["']?([^\s"']*)""", re.MULTILINE | re.IGNORECASE)
_PRIVATE_LINE = re.compile(
    r"""^\W{0,9}private\W{0,3}[:=]\W{0,9}(?:true|yes)\W*$""", re.MULTILINE | re.IGNORECASE
)
_TAG = re.compile(r"""#(?<!\S#)([^\s\0!"#$%&'()*+,.:;<=>?@\[\\\]^`{|}~，。；：！？、（）“”‘’…—]+)""")
_TEXT_LINE = re.compile(
    r"^[ \t]*+(?:>[ \t]*+)*+(?![#|<!%\0]|\[!|[-=*_]{3})(?:[-*+] (?:\[.\] )?)?(.*\w.*)", re.MULTILINE
)
_COMMENT = re.compile(r"%%.*?(?:%%|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_WEB_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_CONFLICT_COPY = re.compile(
    r"\.sync-conflict-\d{8}|\([^()/]*conflicted copy[^()/]*\)|\(conflict[ _]\d", re.IGNORECASE
)


def stem_of(path: str) -> str:
    """A page's name: its file name without `.md`."""
    return path.rpartition("/")[2][:-3]


def is_conflict_copy(path: str) -> bool:
    return bool(_CONFLICT_COPY.search(path))


def is_bookkeeping(path: str) -> bool:
    """Whether this is the wiki's catalogue or log, which mention every page and are about none."""
    return path.lower().removeprefix("wiki/") in ("index.md", "log.md")


def parse_page(text: str, path: str, slug: str = "") -> Page:
    clean = text.removeprefix("\ufeff")
    if "\r" in clean:
        clean = clean.replace("\r\n", "\n").replace("\r", "\n")
    fields, head, body, error = front_matter.parse(clean)
    tags = [*as_tags(fields.get("tags")), *as_tags(fields.get("tag")), *inline_tags(body)]
    return Page(
        path=path,
        slug=slug or stem_of(path),
        title=" ".join(as_text(fields.get("title")).split()) or stem_of(path),
        type=as_text(fields.get("type")).lower(),
        tags=tuple({tag.casefold(): tag for tag in reversed(tags)}.values())[::-1],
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
