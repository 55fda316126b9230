"""Links between pages, as Obsidian writes them: `[[target#anchor|label]]` and `[label](target.md)`."""

import re
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote

from wikichat.formats.prose import prose_of

WIKILINK = r"\[\[(?P<inner>(?:[^\[\]\n]|\[(?!\[)[^\[\]\n]*\])+)\]\]"
_MARKDOWN_LINK = (
    r"\[(?P<label>[^\[\]\n]*)\]\([ \t]*+"
    r"(?:<(?P<bracketed>[^<>\n]+)>|(?P<bare>(?:[^\s()\[]|\([^\s()]*\))++))"
    r"""(?:[ \t]+(?:"[^"\n]*"|'[^'\n]*'))?[ \t]*\)"""
)
_WIKILINKS = re.compile(WIKILINK)
_ALL_LINKS = re.compile(f"{WIKILINK}|{_MARKDOWN_LINK}")
_REMOTE = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//")


class Link(NamedTuple):
    target: str
    """A page's name or path. Empty for a place in the same page."""
    anchor: str = ""
    """`Heading`, `Heading#Subheading` or `^block-id`."""
    label: str = ""
    embed: bool = False
    start: int = 0
    end: int = 0
    """Where it stands in the text, an embed's `!` included."""

    @property
    def destination(self) -> str:
        return f"{self.target}#{self.anchor}" if self.anchor else self.target

    @property
    def shown(self) -> str:
        """The words that a reader sees."""
        return self.label or " › ".join(part for part in (self.target, *self.anchor.split("#")) if part)


def parse_link(inner: str) -> Link:
    """Read what stands between the double brackets."""
    destination, bar, label = inner.partition("|")
    if bar:
        destination = destination.removesuffix("\\")  # A table needs its bars escaped.
    target, _, anchor = destination.partition("#")
    return Link(target.strip(), anchor.strip(), label.strip())


def find_links(text: str, *, markdown: bool = False, prose: str | None = None) -> list[Link]:
    """The wikilinks outside code and maths; with `markdown`, also `[label](path)` links to local files.

    `prose` is for a caller that has `prose_of(text)` already. Pass the text itself to look in code too.
    """
    if "[[" not in text and not (markdown and "](" in text):
        return []
    links = []
    for match in (_ALL_LINKS if markdown else _WIKILINKS).finditer(prose or prose_of(text)):
        start = match.start()
        before = text[max(start - 1, 0) : start]
        link = _link_of(match, text)
        if link and link.destination and before != "\\":
            embed = before == "!"
            links.append(Link(link.target, link.anchor, link.label, embed, start - embed, match.end()))
    return links


def _link_of(match: re.Match[str], text: str) -> Link | None:
    # The match is in the prose, where code inside a label or heading has been blanked.
    if match["inner"]:
        return parse_link(text[slice(*match.span("inner"))])
    address = match["bracketed"] or match["bare"]
    if _REMOTE.match(address):
        return None
    target, _, anchor = address.partition("#")
    return Link(unquote(target), unquote(anchor), text[slice(*match.span("label"))])


def replace_links(text: str, replacement: Callable[[Link], str | None], *, markdown: bool = False) -> str:
    """`text` with each link swapped for what `replacement` returns, or kept where that is None."""
    pieces, done = [], 0
    for link in find_links(text, markdown=markdown):
        if (new := replacement(link)) is not None:
            pieces += [text[done : link.start], new]
            done = link.end
    return "".join([*pieces, text[done:]])


def format_link(slug: str, label: str = "", *, in_table: bool = False) -> str:
    """`[[slug|label]]`, with no label where it would only repeat the slug."""
    label = " ".join(label.replace("[", "(").replace("]", ")").replace("|", "/").split())
    bar = "\\|" if in_table else "|"
    return f"[[{slug}{bar}{label}]]" if label and label != slug else f"[[{slug}]]"
