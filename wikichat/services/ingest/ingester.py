"""The steps of an ingest: choose a source, have it read, propose changes, apply them, undo them."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from wikichat.exchange.documents import Document, fetch_article, read_bytes, read_document
from wikichat.formats.page_edits import one_line
from wikichat.model.chat import default_title
from wikichat.model.errors import WikichatError
from wikichat.model.settings import QUOTES
from wikichat.model.tree import normalise
from wikichat.services.filing import RULES_FILES, Filed, Filing
from wikichat.services.ingest.findings import Findings
from wikichat.services.ingest.proposal import Proposal
from wikichat.services.ingest.reading import Reading
from wikichat.services.ingest.sources import PRIVATE, Source, chat_source, document_source
from wikichat.services.models import Models
from wikichat.services.retrieve import Retriever
from wikichat.services.sharing import Sharing
from wikichat.store.chats import ChatStore
from wikichat.store.finished_parts import FinishedParts


class Ingester:
    def __init__(self, chats: ChatStore, filing: Filing, retriever: Retriever, models: Models) -> None:
        self._chats = chats
        self._filing = filing
        self._pages = filing.pages
        self._retriever = retriever
        self._models = models
        self._finished = FinishedParts(filing.vault)

    def check_model(self) -> None:
        if self._models.default_model() == QUOTES:
            raise WikichatError("Ingest needs a model, and none is set up.", "Connect one in Settings.")

    def from_chat(self, chat_id: str, threads: Sequence[str] = ()) -> Source:
        return chat_source(self._chats.load(chat_id), threads, self._pages)

    def from_file(self, path: Path) -> Source:
        vault, relative = self._filing.vault, ""
        for place in (path.parent.resolve() / path.name, path.resolve()):
            if not place.is_relative_to(vault.root):
                continue
            relative = vault.relative(place)
            if place.is_relative_to(vault.chats):  # Read as text, it would include the rejected answers.
                self._chats.refresh()
                if chat := next((entry for entry in self._chats.entries() if entry.path == relative), None):
                    return self.from_chat(chat.id)
            if self._pages.exclusions().cover(relative):
                raise WikichatError(f"{relative} is in an excluded folder.", PRIVATE)
        return self._source(read_document(path), relative)

    def from_upload(self, data: bytes, name: str) -> Source:
        return self._source(read_bytes(data, name))

    def from_text(self, text: str, title: str = "") -> Source:
        if not (text := normalise(text)):
            raise WikichatError("There is no text to ingest.", "Paste some first.")
        name = (title.strip() or default_title(text.partition("\n")[0])).replace("/", " ")
        document = read_bytes(f"{text}\n".encode(), f"{name}.md")
        return self._source(replace(document, title=one_line(title) or document.title))

    async def from_url(self, url: str) -> Source:
        return await asyncio.to_thread(document_source, await fetch_article(url), self._pages)

    async def reading(self, source: Source, model: str | None = None, *, fresh: bool = False) -> Reading:
        """Nothing is sent until it is run. With `fresh`, even finished parts are read again."""
        await asyncio.to_thread(self.check_model)
        opened = await self._models.open(model or source.model or self._models.default_model())
        await asyncio.to_thread(self._finished.purge)
        rules = await asyncio.to_thread(self._rules)
        return await asyncio.to_thread(Reading, source, opened, rules, self._retriever, self._finished, fresh)

    def propose(self, source: Source, found: Sequence[Findings]) -> Proposal:
        """Against the pages as they are now, so proposing again takes in an edit at no cost."""
        return Proposal(source, found, self._filing)

    def apply(self, proposal: Proposal, rejected: Collection[str] = ()) -> Filed:
        """All the other pages or none. Raises `EditedError` if one has changed since the proposal."""
        accepted = [change for change in proposal.changes(rejected) if change.path not in rejected]
        if not accepted:
            raise WikichatError("There is nothing to apply.", "Accept at least one page.")
        original = proposal.original
        originals = [original] if original and original.before is None else []
        return self._filing.file("ingest", proposal.source.title, accepted, originals=originals)

    def undo(self, filed: Filed) -> None:
        self._filing.undo(filed)

    def _source(self, document: Document, path: str = "") -> Source:
        """One of the user's own notes may link to private pages, like any page that is sent."""
        source, sharing = document_source(document, self._pages), Sharing(self._pages)
        return replace(source, title=sharing.text(source.title, ""), text=sharing.text(source.text, path))

    def _rules(self) -> str:
        for name in RULES_FILES:
            path = self._pages.resolve(name)
            if path and "/" not in path and self._pages.is_shareable(path):
                return self._retriever.shareable_text(self._pages.read(path).body, path).strip()
        return ""
