"""What the index keeps of a page: the facts that lists and ranking need, and the rows that are searched."""

import heapq
import zlib
from typing import NamedTuple

from wikichat.formats import outline
from wikichat.formats.dates import days_in
from wikichat.formats.front_matter import as_text
from wikichat.formats.page import is_bookkeeping, is_conflict_copy, opening_line, stem_of, summary_of
from wikichat.formats.prose import prose_of
from wikichat.formats.search_text import index_text, name_words, spelling_of
from wikichat.formats.wikilinks import find_links
from wikichat.model.page import Page

NAMES_LENGTH = 2000
PROPERTIES_LENGTH = 1000
MARKED_LINES = 2
_HOUSEKEEPING = {"slug", "created", "updated", "modified", "cssclasses"}
_READ_ELSEWHERE = {"title", "type", "tags", "tag", "aliases", "alias", "source", "sources", "private"}


class Facts(NamedTuple):
    title: str
    type: str = ""
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    private: bool = False
    summary: str = ""
    summary_links: tuple[str, ...] = ()
    links: str = ""
    """The targets of its links, one to a line: most are never split up."""
    days: tuple[str, ...] = ()
    """The first and last day that it is about, in ISO form, for each date in its name."""
    created: str = ""
    """The day on which it says that it was written."""
    spellings: str = ""
    """The `spelling_of` each of its names, between spaces."""
    marks: str = ""
    """Hashes of its longest lines, between spaces, by which it is known after a rename."""
    lengths: tuple[int, ...] = ()
    """The words in each passage."""
    knowledge: bool = False
    """False for the catalogue, the log, conflict copies and unreadable files."""
    problem: tuple[str, ...] = ()
    """A message and the next step."""

    @property
    def day(self) -> str:
        """Its place in time, in ISO form. Empty if it has no date."""
        return self.days[0] if self.days else self.created


def properties_text(page: Page) -> str:
    """The properties that say something, such as `author: ...`, as lines."""
    left_out = _HOUSEKEEPING | _READ_ELSEWHERE
    values = ((key, as_text(value)) for key, value in page.properties.items() if key not in left_out)
    lines = [f"{key}: {' '.join(value.split())}\n" for key, value in values if value]
    text = "".join(lines)
    return text if len(text) <= PROPERTIES_LENGTH else text[: text.rfind("\n", 0, PROPERTIES_LENGTH) + 1]


def describe(page: Page) -> tuple[Facts, list[str]]:
    """The rows are the page's names, and then one for each of `outline.pieces`."""
    body, prose = page.body, prose_of(page.body)
    pieces = outline.pieces(body, prose)
    passages = [" ".join((*piece.headings, body[piece.start : piece.end])) for piece in pieces] or [""]
    passages[0] += "\n" + properties_text(page)
    # The catalogue and the log change with every new page, and say nothing of their own.
    rows = [] if is_bookkeeping(page.path) else [index_text(text) for text in (_names(page), *passages)]
    head = page.text[: len(page.text) - len(body)]
    links = find_links(head, prose=head) + find_links(body, markdown=True, prose=prose)
    opening = opening_line(page)
    dated = days_in(page.path) or days_in(f"{page.title} {as_text(page.properties.get('date'))}")
    created = days_in(as_text(page.properties.get("created")))
    names = {page.title, stem_of(page.path), *page.aliases}
    longest = heapq.nlargest(MARKED_LINES, filter(None, map(str.strip, body.split("\n"))), len)
    facts = Facts(
        *(page.title, page.type, page.tags, page.aliases, page.private),
        summary=summary_of(opening),
        summary_links=tuple(link.target for link in find_links(opening, markdown=True, prose=opening)),
        links="\n".join(dict.fromkeys(link.target for link in links if link.target)),
        days=tuple(day.isoformat() for days in dated for day in days),
        created=created[0][0].isoformat() if created else "",
        spellings=" ".join(sorted({spelling_of(name_words(name)) for name in names})),
        marks=" ".join(f"{zlib.crc32(line.encode(errors='replace')):08x}" for line in longest),
        lengths=tuple(row.count(" ") + 1 for row in rows[1:]),
        knowledge=not is_bookkeeping(page.path) and not is_conflict_copy(page.path),
        problem=_problem(page),
    )
    return facts, rows


def _names(page: Page) -> str:
    first_line = page.body[:300].lstrip().partition("\n")[0]
    names = (
        page.title,
        stem_of(page.path),
        first_line[2:] if first_line.startswith("# ") else "",
        *page.aliases,
    )
    distinct = {"".join(filter(str.isalnum, name.lower())): name for name in names}
    folders = page.path.removeprefix("wiki/").split("/")[:-1]
    return "\n".join((*distinct.values(), *page.tags, *folders))[:NAMES_LENGTH]


def _problem(page: Page) -> tuple[str, ...]:
    if is_conflict_copy(page.path):
        return (
            "It is a conflict copy left by a sync tool.",
            "Copy what you want into the page, then delete it.",
        )
    if page.problem:
        return page.problem, "Correct it in an editor" + (
            "; until then it counts as private." if page.private else "."
        )
    return ()
