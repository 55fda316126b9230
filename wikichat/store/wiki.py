"""The wiki at one moment, in memory: which pages there are, and how they link to each other."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property

from wikichat.formats.link_targets import LinkTargets
from wikichat.formats.names import name_key
from wikichat.formats.page import stem_of
from wikichat.formats.page_facts import Facts
from wikichat.formats.search_text import fold
from wikichat.model.page import PageEntry
from wikichat.store.page_index import Record


class Wiki:
    """Never changes: a change to the index makes a new one. Each table is built when first needed."""

    def __init__(
        self, records: Mapping[str, Record], attachments: frozenset[str], before: "Wiki | None" = None
    ):
        self.records = records
        self.attachments = attachments
        same_files = before and before.attachments == attachments and before.records.keys() == records.keys()
        self._targets: LinkTargets | None = before._targets if before and same_files else None

    @property
    def targets(self) -> LinkTargets:
        self._targets = self._targets or LinkTargets([*self.records, *self.attachments])
        return self._targets

    def resolve(self, target: str, from_path: str = "") -> str | None:
        """By file name, as Obsidian does, and failing that by alias."""
        return self.targets.resolve(target, from_path) or self._by_alias.get(name_key(target))

    def titled(self, title: str) -> str | None:
        return self._by_title.get(name_key(title))

    def entry(self, path: str) -> PageEntry:
        record = self.records[path]
        return PageEntry(path, self.targets.slug_of(path), *record.facts[:6], record.stamp[0] / 1e9)

    @cached_property
    def entries(self) -> list[PageEntry]:
        return sorted(map(self.entry, self.records), key=lambda entry: (fold(entry.title), entry.path))

    @cached_property
    def paths(self) -> Mapping[int, str]:
        return {record.id: path for path, record in self.records.items()}

    def link_targets(self, path: str) -> list[str]:
        links = self.records[path].facts.links
        return links.split("\n") if links else []

    def linked_from(self, path: str) -> list[str]:
        """The other pages that `path` links to."""
        found = dict.fromkeys(self.resolve(target, path) for target in self.link_targets(path))
        return [other for other in found if other and other != path and other in self.records]

    def linking_to(self, path: str) -> list[str]:
        aliases = self.records[path].facts.aliases if path in self.records else ()
        names = [name_key(name) for name in (stem_of(path), *aliases)]
        likely = {other for name in names for other, links in self._folded_links if name in links} - {path}
        return [
            other
            for other in sorted(likely)
            if any(
                any(name in name_key(target) for name in names) and self.resolve(target, other) == path
                for target in self.link_targets(other)
            )
        ]

    @cached_property
    def by_spelling(self) -> Mapping[str, list[str]]:
        return self._grouped(lambda facts: facts.spellings)

    @cached_property
    def by_mark(self) -> Mapping[str, list[str]]:
        return self._grouped(lambda facts: facts.marks)

    def _grouped(self, keys: Callable[[Facts], str]) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for path, record in self.records.items():
            for key in keys(record.facts).split():
                groups.setdefault(key, []).append(path)
        return groups

    @cached_property
    def by_importance(self) -> list[str]:
        """Pages by how many link to their name. Editing a page's text does not move it."""
        mentions = Counter("\n".join(links for _, links in self._folded_links).split("\n"))
        return sorted(self.records, key=lambda path: (-mentions.get(name_key(stem_of(path)), 0), path))

    def complete(self, typed: str, limit: int) -> list[PageEntry]:
        """Names that start with what was typed, then names with a word that does, then any that hold it."""
        wanted = " ".join(fold(name_key(typed)).replace("-", " ").split())
        if not wanted:
            return sorted(self.entries, key=lambda entry: -entry.modified)[:limit]
        words = wanted.split()
        ranked = [
            (
                f"\n{wanted}\n" not in names,
                f"\n{wanted}" not in names,
                f" {wanted}" not in names,
                len(names),
                path,
            )
            for path, names in self._folded_names
            if words[0] in names and all(word in names for word in words)
        ]
        return [self.entry(rank[-1]) for rank in sorted(ranked)[:limit]]

    @cached_property
    def _folded_names(self) -> list[tuple[str, str]]:
        return [
            (
                path,
                fold(name_key("\n".join(("", facts.title, stem_of(path), *facts.aliases, path)))).replace(
                    "-", " "
                ),
            )
            for path, (*_, facts) in self.records.items()
        ]

    @cached_property
    def _folded_links(self) -> list[tuple[str, str]]:
        return [(path, name_key(record.facts.links)) for path, record in self.records.items()]

    @cached_property
    def _by_alias(self) -> Mapping[str, str]:
        pairs = [(path, alias) for path, record in self.records.items() for alias in record.facts.aliases]
        return {name_key(alias): path for path, alias in sorted(pairs, reverse=True)}

    @cached_property
    def _by_title(self) -> Mapping[str, str]:
        return {name_key(self.records[path].facts.title): path for path in sorted(self.records, reverse=True)}
