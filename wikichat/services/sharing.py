"""The one gate between the wiki and a model. What is private stays behind it, its name included."""

import re
from functools import cached_property
from urllib.parse import unquote

from wikichat.formats import outline
from wikichat.formats.page import is_bookkeeping, is_conflict_copy, stem_of
from wikichat.formats.search_text import spaced_words
from wikichat.formats.wikilinks import Link, find_links, replace_links
from wikichat.model.errors import WikichatError
from wikichat.model.page import Page
from wikichat.store.pages import PageStore

HIDDEN = "(private)"
EMBED_LENGTH = 2000

_BULLET = re.compile(r"[ \t>]*(?:[-*+]|\d+[.)])[ \t]+[*_]*")
_DEFINITION = re.compile(r" {0,3}\[[^\]]+\]:[ \t]*<?([^>\s]+)")
_ADDRESS = re.compile(
    r"""href=["'](?P<quoted>[^"'<>]+)["'](?:[^<>]*>[^<>]*</a>)?"""
    r"|(?:\[[^\[\]]*\]\()?obsidian://[^\s)]{0,300}?file=(?P<file>[^\s&)]+)[^\s)]*\)?"
)
_LINK_SIGNS = ("[[", "](", "]:", "href=", "obsidian://")


class Sharing:
    """Made afresh for each request, so that it answers for the files as they are now."""

    def __init__(self, pages: PageStore) -> None:
        self.wiki = pages.wiki()
        self.excluded = pages.exclusions()
        self._pages = pages
        self._allowed: dict[str, bool] = {}

    def allows(self, path: str) -> bool:
        if path not in self._allowed:
            self._allowed[path] = self._pages.is_shareable(path, self.excluded)
        return self._allowed[path]

    def seems_open(self, path: str) -> bool:
        """By the index alone: quick, for narrowing a choice that `allows` then settles."""
        facts = self.wiki.records[path].facts
        return facts.knowledge and not facts.private and not self.excluded.cover(path)

    def hides(self, target: str, from_path: str) -> bool:
        """Whether a link would give away a private page."""
        found = self.wiki.resolve(target, from_path) or self.wiki.titled(target) if target else None
        return not self.allows(found) if found else self.excluded.cover(target.lstrip("./"))

    def read(self, path: str) -> Page | None:
        """A page that a model may see. Its text still has to go through `text`."""
        try:
            page = self._pages.read(path) if path in self.wiki.records and self.allows(path) else None
        except WikichatError:
            return None
        return None if page is None or page.private else page

    def text(self, text: str, from_path: str) -> str:
        """Without its links to private pages, in code or not, and without list items that describe one."""
        strict = is_bookkeeping(from_path)
        if not strict and not any(sign in text for sign in _LINK_SIGNS):
            return text
        kept = []
        dropped_indent = None
        for line in text.split("\n"):
            indent = len(line) - len(line.lstrip()) if line.strip() else -1
            if dropped_indent is not None and indent > dropped_indent:
                continue
            shown = self._listing_line(line, from_path) if strict else self._line(line, from_path)
            dropped_indent = indent if shown is None else None
            if shown is not None:
                kept.append(shown)
        return "\n".join(kept)

    def with_embeds(self, text: str, from_path: str) -> str:
        """`text`, with the start of whatever it embeds set in after each embed."""

        def embedded(link: Link) -> str | None:
            path = link.embed and link.target and self.wiki.resolve(link.target, from_path)
            page = self.read(path) if path else None
            span = page and outline.locate(page.body, link.anchor)
            if not page or not span:
                return None
            part = page.body[span[0] : min(span[1], span[0] + 2 * EMBED_LENGTH)]
            return f"{text[link.start : link.end]}\n{self.text(part, page.path)[:EMBED_LENGTH].strip()}\n"

        return replace_links(text, embedded, markdown=True) if "![" in text else text

    def _line(self, line: str, from_path: str) -> str | None:
        if (definition := _DEFINITION.match(line)) and self.hides(unquote(definition[1]), from_path):
            return None
        bullet = _BULLET.match(line)
        pieces, done = [], 0
        for link in find_links(line, markdown=True, prose=line):
            if self.hides(link.target, from_path):
                if bullet and bullet.end() == link.start:
                    return None
                pieces += [line[done : link.start], HIDDEN]
                done = link.end

        def address(match: re.Match[str]) -> str:
            target = unquote(match["quoted"] or match["file"]).partition("#")[0]
            return HIDDEN if self.hides(target, from_path) else match[0]

        return _ADDRESS.sub(address, "".join([*pieces, line[done:]]))

    def _listing_line(self, line: str, from_path: str) -> str | None:
        """The catalogue and the log are about their pages, so a line stays only if all it names is safe."""
        targets = (link.target for link in find_links(line, markdown=True, prose=line) if link.target)
        found = (self.wiki.resolve(target, from_path) for target in targets)
        if not all(path and self.allows(path) for path in found):
            return None
        unlinked = spaced_words(replace_links(line, lambda link: "|", markdown=True))
        names = self._private_names
        return (
            None
            if any(name in unlinked for word in unlinked.split() for name in names.get(word, ()))
            else line
        )

    @cached_property
    def _private_names(self) -> dict[str, list[str]]:
        """By their first word."""
        names: dict[str, list[str]] = {}
        for path, record in self.wiki.records.items():
            if not self.allows(path) and not is_conflict_copy(path):
                for name in map(spaced_words, (record.facts.title, stem_of(path), *record.facts.aliases)):
                    names.setdefault(name[1:].partition(" ")[0], []).append(name)
        return names
