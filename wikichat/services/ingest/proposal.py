"""Turning a model's findings into changes to pages. The model chooses no path, and can only add."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from wikichat.formats import front_matter
from wikichat.formats.names import name_key, slugify
from wikichat.formats.outline import heading_key
from wikichat.formats.page import opening_line, parse_page, plain, stem_of, summary_of
from wikichat.formats.page_edits import (
    added_under,
    closed,
    inert,
    markdown_link,
    new_page,
    one_line,
    with_source,
)
from wikichat.formats.wikilinks import Link, format_link, replace_links
from wikichat.model.filing import PageChange
from wikichat.model.page import Page
from wikichat.services.filing import RESERVED_NAMES, Filing, today
from wikichat.services.ingest.findings import Finding, Findings
from wikichat.services.ingest.sources import Source, original_file, versions_on


@dataclass
class Draft:
    """A page, new or not, and what was found for it."""

    path: str
    slug: str
    title: str
    type: str
    page: Page | None = None
    findings: list[Finding] = field(default_factory=list)
    said: str = ""
    """Its words so far, by which a repeat is known."""
    private: bool = False


class Proposal:
    def __init__(self, source: Source, found: Sequence[Findings], filing: Filing) -> None:
        self.source = source
        self.original = original_file(source.document, filing.vault) if source.document else None
        self._filing = filing
        self._pages = filing.pages
        self._summaries = list(dict.fromkeys(part.summary for part in found))
        self._drafts: dict[str, Draft] = {}
        self._named: dict[str, Draft] = {}
        self._new_slugs: set[str] = set()
        self._editable = self._editable_pages({path for part in found for path in part.shown})
        for finding in (finding for part in found for finding in part.pages):
            self._add(finding)
        self._drafts = {path: draft for path, draft in self._drafts.items() if draft.findings}
        self._own = self._source_draft()
        self._worthwhile = bool(self._drafts) or (bool(found) and not source.is_filed)

    def changes(self, rejected: Collection[str] = ()) -> list[PageChange]:
        """Every proposed page, the source's first. None of them links to a new page that is `rejected`."""
        if not self._worthwhile:
            return []
        changes = [self._source_change(rejected), *(self._change(d, rejected) for d in self._drafts.values())]
        return [change for change in changes if change.after != change.before]

    def _editable_pages(self, shown: set[str]) -> dict[str, str]:
        """Paths by name: the pages in `wiki/`, and those elsewhere that the model was shown."""
        excluded = self._pages.exclusions()
        entries = [
            entry
            for entry in self._pages.entries()
            if (entry.path.startswith("wiki/") or entry.path in shown)
            and entry.type != "source"
            and name_key(stem_of(entry.path)) not in RESERVED_NAMES
            and self._pages.is_shareable(entry.path, excluded)
        ]
        by_alias = {_key(alias): entry.path for entry in entries for alias in entry.aliases}
        return by_alias | {_key(e.title): e.path for e in entries} | {_key(e.slug): e.path for e in entries}

    def _add(self, finding: Finding) -> None:
        key = _key(finding.title)
        if key not in self._named:
            if path := self._editable.get(key):
                draft = _draft_of(self._pages.read(path))
            else:
                slug = self._filing.free_slug(slugify(finding.title), self._new_slugs)
                self._new_slugs.add(slug)
                draft = Draft(f"wiki/{slug}.md", slug, finding.title, finding.type)
                draft.private = self._names_a_private_page(finding.title)
            self._named[key] = self._drafts.setdefault(draft.path, draft)
        draft = self._named[key]
        text, contradiction = (_unsaid(new, draft.said) for new in (finding.text, finding.contradiction))
        if text or contradiction:
            draft.findings.append(finding._replace(text=text, contradiction=contradiction))
            draft.said += _words(text) + _words(contradiction)

    def _names_a_private_page(self, title: str) -> bool:
        """The model cannot see such a page, and so proposes it again."""
        paths = (
            self._pages.resolve(slugify(title)),
            self._pages.resolve(title),
            self._pages.wiki().titled(title),
        )
        return any(path and not self._pages.is_shareable(path) for path in paths)

    def _source_draft(self) -> Draft:
        if self.source.page:
            return _draft_of(self._pages.read(self.source.page.path))
        slug = slugify(self.source.title)
        if self._filing.free_slug(slug, self._new_slugs) != slug:
            slug = self._filing.free_slug(f"{slug}-source", self._new_slugs)
        return Draft(f"wiki/{slug}.md", slug, self.source.title, "source")

    def _change(self, draft: Draft, rejected: Collection[str]) -> PageChange:
        cited = source = format_link(self._own.slug)
        if self._is_missing(self._own, rejected):
            cited, source = self._origins()[0], self.source.address or self._raw_link()
        if draft.page:
            text = closed(with_source(draft.page.text, source, today()))
        else:
            text = _new(draft, [source], {"private": True} if draft.private else {})
        sections: dict[str, list[str]] = {"": []}
        for finding in draft.findings:
            opening = not draft.page and heading_key(finding.section) == heading_key(draft.title)
            blocks = sections.setdefault("" if opening else self._tidied(finding.section, rejected), [])
            if finding.text:
                blocks.append(self._tidied(finding.text, rejected))
            if finding.contradiction:
                warning = self._tidied(one_line(finding.contradiction), rejected)
                blocks.append(f"> [!warning] Contradiction\n> {warning}")
        for section, blocks in sections.items():
            if blocks:
                credit = f"\n\n*Source: {cited}*" if draft.page else ""
                text = added_under(text, section, "\n\n".join(blocks) + credit)
        return _page_change(draft, text if draft.page else added_under(text, "Sources", f"- {cited}"))

    def _source_change(self, rejected: Collection[str]) -> PageChange:
        own, source = self._own, self.source
        versions = list(dict.fromkeys([*versions_on(own.page), *source.versions]))
        fields: dict[str, front_matter.Value] = {"source_id": source.identity, "ingested": versions}
        if own.page:
            text = closed(front_matter.patch(own.page.text, fields)) if not source.is_filed else own.page.text
        else:
            text = _new(own, [self._raw_link() or source.address], fields)
        summaries = (self._tidied(_unsaid(summary, own.said), rejected) for summary in self._summaries)
        pages = (format_link(d.slug, d.title) for d in self._drafts.values() if d.path not in rejected)
        for section, addition in (
            ("Summary", "\n\n".join(filter(None, summaries))),
            ("Original", _unlisted(self._origins(), text)),
            ("Pages", _unlisted(pages, text)),
        ):
            text = added_under(text, section, addition) if addition else text
        return _page_change(own, text)

    def _raw_link(self) -> str:
        return format_link(self.original.path) if self.original else ""

    def _origins(self) -> list[str]:
        address = self.source.address and markdown_link(self.source.title, self.source.address)
        return list(filter(None, (address, self._raw_link())))

    @staticmethod
    def _is_missing(draft: Draft, rejected: Collection[str]) -> bool:
        return draft.page is None and (
            draft.path in rejected or not (draft.findings or draft.type == "source")
        )

    def _tidied(self, text: str, rejected: Collection[str]) -> str:
        """A model's markdown with every link leading to a page, and nothing that loads by itself."""

        def linked(link: Link) -> str:
            written = text[link.start : link.end].partition("|")[0].strip("![]\\ ")
            if written.endswith("#") or _key(written) in self._named or _key(written) in self._editable:
                link = link._replace(target=written, anchor="")  # The # of “C#” starts no heading.
            if draft := self._named.get(_key(link.target)):
                slug = "" if self._is_missing(draft, rejected) else draft.slug
            else:
                path = self._editable.get(_key(link.target)) or self._pages.wiki().resolve(link.target)
                slug = self._pages.slug_of(path) if path and self._pages.is_shareable(path) else ""
            in_table = text.startswith("|", text.rfind("\n", 0, link.start) + 1)
            return format_link(slug, link.label or link.target, in_table=in_table) if slug else link.shown

        return inert(closed(replace_links(text, linked)))


def _key(name: str) -> str:
    """Equal for a title and its slug, but not for “C” and “C++”, nor for a name and a path to it."""
    return re.sub(r"[\s_-]+", " ", name_key(name)).strip()


def _words(markdown: str) -> str:
    return (
        " "
        + " ".join(re.findall(r"\w+|[-+=%$€£]|&lt;|>", name_key(plain(markdown)).replace("<", "&lt;")))
        + " "
    )


def _unsaid(text: str, known: str) -> str:
    """`text` without the paragraphs whose words a page has already. Code is kept or dropped whole."""
    blocks = [text] if "```" in text or "~~~" in text else dict.fromkeys(text.split("\n\n"))
    return "\n\n".join(block for block in blocks if (words := _words(block)).strip() and words not in known)


def _unlisted(items: Iterable[str], text: str) -> str:
    return "\n".join(f"- {item}" for item in items if f"- {item}" not in text)


def _draft_of(page: Page) -> Draft:
    return Draft(page.path, page.slug, page.title, page.type, page, said=_words(page.body))


def _new(draft: Draft, sources: list[str], more: dict[str, front_matter.Value]) -> str:
    return new_page(draft.title, draft.slug, draft.type, today(), sources, (), more)


def _page_change(draft: Draft, text: str) -> PageChange:
    summary = (
        "" if draft.page or draft.private else inert(summary_of(opening_line(parse_page(text, draft.path))))
    )
    contradicts = any(finding.contradiction for finding in draft.findings)
    before = draft.page.text if draft.page else None
    return PageChange(draft.path, draft.slug, draft.title, draft.type, summary, before, text, contradicts)
