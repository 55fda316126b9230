"""A page of the wiki, and the pieces of pages that lists, searches and prompts are made of."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

PAGE_TYPES = ("entity", "concept", "source", "comparison", "overview")


class Page(NamedTuple):
    path: str
    """Relative to the vault, with `.md`."""
    slug: str
    """The file name without `.md`, with its folders where that is not unique."""
    title: str
    type: str = ""
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    private: bool = False
    body: str = ""
    """What follows the front matter, with LF line ends."""
    text: str = ""
    """The whole file as it was read, line ends and byte order mark included."""
    sources: tuple[str, ...] = ()
    updated: str = ""
    problem: str = ""
    """Why the front matter could not be read, if that is so."""
    properties: Mapping[str, Any] = MappingProxyType({})
    """All of the front matter, with keys in lower case."""


class PageEntry(NamedTuple):
    """What the index knows of a page without opening it."""

    path: str
    slug: str
    title: str
    type: str = ""
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    private: bool = False
    summary: str = ""
    modified: float = 0
    """Seconds since the epoch."""

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]


class Passage(NamedTuple):
    path: str
    slug: str
    title: str
    heading: str
    """The heading that it stands under, if any."""
    line: int
    """Where it starts in the page's body, counting from 1."""
    text: str
    partial: bool = False
    """Whether some of its page was left out."""
    score: float = 0
    """How well it answers the question, beside the other passages found with it."""
    marks: str = ""
    """Hashes by which its page, and any that it embeds, is known even after a rename."""


class PageHit(NamedTuple):
    """A page that matches a search or links to another, and the place where it does."""

    entry: PageEntry
    snippet: str = ""
    spans: tuple[tuple[int, int], ...] = ()
    """What to highlight in the snippet."""
    line: int = 0


class PageVersion(NamedTuple):
    """An earlier text of a page, kept when the app replaced it."""

    path: str
    at: str
    """When it was replaced, in UTC."""
    file: str
    """Where the text is kept, relative to the vault."""


class BrokenLink(NamedTuple):
    source: PageEntry
    target: str


class Health(NamedTuple):
    broken_links: tuple[BrokenLink, ...] = ()
    orphans: tuple[PageEntry, ...] = ()
    """Pages to which no other page links."""
