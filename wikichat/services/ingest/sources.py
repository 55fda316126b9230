"""Whatever is ingested, as a title and a text."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from wikichat.exchange.documents import Document
from wikichat.formats.names import distinct_name, name_key, slugify
from wikichat.formats.page import parse_page
from wikichat.model.chat import Chat
from wikichat.model.errors import WikichatError
from wikichat.model.filing import chat_link
from wikichat.model.page import Page
from wikichat.model.settings import QUOTES
from wikichat.model.tree import MessageNode, get_path_to_root
from wikichat.services.history import shareable_turns, transcript_entry, withheld_answers
from wikichat.store.changes import FileChange
from wikichat.store.pages import PageStore
from wikichat.store.vault import Vault

PRIVATE = "Nothing private is sent to a model."


@dataclass(frozen=True)
class Source:
    title: str
    text: str
    identity: str
    """The same for each version of one source. Its page holds this as `source_id`."""
    versions: tuple[str, ...]
    """What is being read: a hash of a document, or the ends of a chat's threads. Held as `ingested`."""
    address: str = ""
    """A link to the chat or the web page."""
    document: Document | None = None
    page: Page | None = None
    """Its page in the wiki, if it was ingested before."""
    model: str = ""
    """A chat is read by its own model, so that one kept on a local server stays there."""

    @property
    def is_filed(self) -> bool:
        return set(self.versions) <= set(versions_on(self.page))


def digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:24]


def versions_on(page: Page | None) -> list[str]:
    listed = page.properties.get("ingested") if page else None
    return [item for item in listed if isinstance(item, str)] if isinstance(listed, list) else []


def document_source(document: Document, pages: PageStore) -> Source:
    if parse_page(document.text, document.name).private:
        raise WikichatError(f"{document.name} is marked private.", PRIVATE)
    version = digest(" ".join(document.text.split()))
    identity = document.url or version
    page = _page_for(identity, version, pages)
    return Source(document.title, document.text, identity, (version,), document.url, document, page)


def chat_source(chat: Chat, threads: Sequence[str], pages: PageStore) -> Source:
    """The named threads, or the current one. Of a chat that has grown, only the new messages are read."""
    chosen = [chat.find_thread(thread) for thread in threads] or [chat.thread]
    ends = tuple(dict.fromkeys(thread.current_node for thread in chosen if thread.current_node))
    if not ends:
        raise WikichatError(f"“{chat.title}” has no messages to ingest.")
    address = chat_link(chat.id)
    page = _page_for(address, "", pages)
    nodes = _on_paths(chat, ends)
    read = _on_paths(chat, [end for end in versions_on(page) if end in chat.nodes])
    if new := [node for node in nodes.values() if node.id not in read]:
        nodes = {node.id: node for node in new}
    messages = list(nodes.values())
    entries = []
    turns = shareable_turns(messages, withheld_answers(messages, pages))
    for previous, node, turn in zip([None, *messages], messages, turns, strict=False):
        if node.parent and node.parent != (previous and previous.id):
            entries.append("(A branch from an earlier point of the conversation.)\n\n")
            if chat.nodes[node.parent].role == "user":
                entries += map(transcript_entry, shareable_turns([chat.nodes[node.parent]], set()))
        entries.append(transcript_entry(turn))
    model = "" if chat.model == QUOTES else chat.model
    return Source(chat.title, "".join(entries), address, ends, address, page=page, model=model)


def original_file(document: Document, vault: Vault) -> FileChange:
    """Where the original is kept in `raw/`. If it is there already, before and after are the same."""
    kept = [file for file in vault.raw.iterdir() if file.is_file()] if vault.raw.is_dir() else []
    for file in kept:
        if file.stat().st_size == len(document.original) and file.read_bytes() == document.original:
            return FileChange(vault.relative(file), document.original, document.original)
    name = PurePosixPath(document.name)
    taken = {name_key(file.name) for file in kept}
    # The name differs from that of the source's page, so that a link to either is not ambiguous.
    stem = f"{slugify(name.stem)}-original" if name.suffix.lower() == ".md" else slugify(name.stem)
    free = distinct_name(stem, f".{slugify(name.suffix, 'txt', 12)}", taken)
    return FileChange(f"raw/{free}", None, document.original)


def _on_paths(chat: Chat, ends: Sequence[str]) -> dict[str, MessageNode]:
    return {node.id: node for end in ends for node in get_path_to_root(chat.nodes, end)}


def _page_for(identity: str, version: str, pages: PageStore) -> Page | None:
    for entry in pages.entries():
        if entry.type == "source" and (pages.vault.root / entry.path).is_file():
            page = pages.read(entry.path)
            if page.properties.get("source_id") == identity or version in versions_on(page):
                return page
    return None
