"""The wiki's index for a prompt: whole where it fits, else names alone, else the part that matters."""

from collections.abc import Iterable
from itertools import chain, groupby, islice

from wikichat.formats.page import stem_of
from wikichat.formats.wikilinks import find_links, format_link
from wikichat.services.sharing import Sharing

INDEX_FILES = ("index.md", "wiki/index.md")
SHORTEST_LINE = len("- [[a]]\n")
PARTIAL = "(Only some of the wiki's pages are listed.)"


def whole_catalogue(sharing: Sharing, budget: int) -> str | None:
    """The same text for the same wiki, so that a server's prompt cache holds. None if it cannot fit."""
    records = sharing.wiki.records
    pages, size = [], 0
    for path in filter(sharing.seems_open, records):
        pages.append(path)
        size += len(stem_of(path)) + len("- [[]]\n")
        if size > budget:
            return None
    pages = sorted(filter(sharing.allows, pages), key=lambda path: (records[path].facts.type, path))
    own, listed = _own_index(sharing, budget)
    rest = [path for path in pages if path not in listed]
    for opening, paths, detail in ((own, rest, 2), (own, rest, 1), ("", pages, 1), ("", pages, 0)):
        text = "\n\n".join(filter(None, (opening, *_by_type(sharing, paths, detail))))
        if len(text) <= budget:
            return text
    return None


def partial_catalogue(sharing: Sharing, budget: int, relevant: Iterable[str]) -> str:
    """The relevant pages, then those that most others link to."""
    lines, room, seen = [], budget - len(PARTIAL), set()
    for path in chain(relevant, islice(sharing.wiki.by_importance, budget // SHORTEST_LINE)):
        if path not in seen and sharing.seems_open(path) and sharing.allows(path):
            seen.add(path)
            line = _line(sharing, path, 2 if room > budget // 2 else 1)
            room -= len(line) + 1
            if room < 0:
                break
            lines.append(line)
    return "\n".join((*lines, PARTIAL)) if lines else ""


def _own_index(sharing: Sharing, budget: int) -> tuple[str, set[str]]:
    """What the user's index.md says, and the pages that it lists."""
    for path in INDEX_FILES:
        if (page := sharing.read(path)) and len(page.body) <= 4 * budget:
            text = sharing.text(page.body, path).strip()
            found = (sharing.wiki.resolve(link.target, path) for link in find_links(text, markdown=True))
            return text, set(filter(None, found))
    return "", set()


def _by_type(sharing: Sharing, paths: list[str], detail: int) -> Iterable[str]:
    for kind, group in groupby(paths, lambda path: sharing.wiki.records[path].facts.type):
        lines = (_line(sharing, path, detail) for path in group)
        yield "\n".join((f"## {' '.join(kind.split()).capitalize() or 'Pages'}", *lines))


def _line(sharing: Sharing, path: str, detail: int) -> str:
    """With the title from detail 1, and the summary from 2."""
    facts, slug = sharing.wiki.records[path].facts, sharing.wiki.targets.slug_of(path)
    adds_to_slug = detail and not slug.lower().replace("-", " ").endswith(
        facts.title.lower().replace("-", " ")
    )
    line = "- " + format_link(slug, sharing.text(facts.title, "") if adds_to_slug else "")
    if detail > 1 and facts.summary and not any(sharing.hides(link, path) for link in facts.summary_links):
        return f"{line}: {facts.summary}"
    return line
