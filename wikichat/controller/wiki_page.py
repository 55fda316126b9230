"""Reading one page, with all that leads to it and from it, and what can be done to it as a whole."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from pathlib import PurePosixPath
from typing import NamedTuple

from wikichat.controller.app import App
from wikichat.controller.rendering import IMAGE_SUFFIXES
from wikichat.controller.wiki_drafts import move_draft
from wikichat.controller.wiki_moves import Trace, locate
from wikichat.formats import front_matter, outline
from wikichat.formats.diff import diff_texts
from wikichat.formats.page_facts import properties_text
from wikichat.formats.search_text import spaced_words
from wikichat.formats.wikilinks import find_links, format_link
from wikichat.model.blocks import WIKI_SCHEME, Block
from wikichat.model.chat import ChatEntry
from wikichat.model.diff import Diff
from wikichat.model.errors import WikichatError
from wikichat.model.filing import CHAT_LINK
from wikichat.model.page import Page, PageEntry, PageVersion
from wikichat.store.page_files import is_page

Undo = Callable[[], Awaitable[None]]

_ADDRESS = re.compile(r"\b[a-z]+://[^\s<>()]+")


class Place(NamedTuple):
    """Where a link leads."""

    name: str
    """What the link called it."""
    path: str = ""
    """Empty if there is no such file."""
    anchor: str = ""
    line: int | None = None
    chat_id: str = ""
    """Set if the file is a chat."""


class Origin(NamedTuple):
    """One of a page's sources."""

    label: str
    link: str = ""
    is_chat: bool = False


class Reading(NamedTuple):
    page: Page
    blocks: list[Block]
    editable: bool = False
    shared: bool = False
    """Whether a model may see it."""
    titled: bool = False
    """Whether its text begins with its title."""
    properties: Sequence[Block] = ()
    sources: tuple[Origin, ...] = ()
    """Those that the text does not list itself."""
    lists_sources: bool = False
    backlinks: tuple[PageEntry, ...] = ()
    chats: tuple[ChatEntry, ...] = ()
    trace: Trace = Trace()

    def line_of(self, anchor: str) -> int | None:
        span = outline.locate(self.page.body, anchor)
        return span and outline.line_at(self.page.body, span[0])

    @property
    def link(self) -> str:
        return format_link(self.page.slug)


def version_time(version: PageVersion) -> str:
    moment = datetime.fromisoformat(version.at).astimezone()
    return f"{moment.day} {moment:%b %Y, %H:%M:%S}"


class WikiPages:
    def __init__(self, app: App) -> None:
        self._app = app
        self._pages = app.workspace.pages
        self._chats = app.workspace.chats

    async def find(self, target: str, from_path: str = "", line: int | None = None) -> Place:
        """`target` is a link's destination, or a path in the vault."""
        place = await asyncio.to_thread(self._find, target, from_path)
        if not place.path and not place.chat_id and not self._app.indexer.pages_ready.is_set():
            await self._app.indexer.pages_ready.wait()
            place = await asyncio.to_thread(self._find, target, from_path)
        return place._replace(line=line)

    def _find(self, target: str, from_path: str) -> Place:
        # A file's own name may hold a #, though no link to it can.
        end = target.lower().find(".md#") + 3
        if whole := next((path for path in (target, target[:end]) if path in self._pages.wiki().records), ""):
            return Place(whole, whole, target[len(whole) + 1 :])
        name, _, anchor = target.partition("#")
        path = self._pages.resolve(name, from_path) or ""
        if not path or path.startswith("chats/"):
            stem = PurePosixPath(path or name).name.removesuffix(".md")
            if chat := next((c for c in self._chats.entries() if c.path.endswith(f"/{stem}.md")), None):
                return Place(name, chat_id=chat.id)
        return Place(name, path, anchor)

    async def read(self, path: str) -> Reading:
        return await asyncio.to_thread(self._read, path, Trace())

    async def read_again(self, before: Reading) -> Reading:
        """From its new place, if another program has moved it. Any draft goes with it."""
        page = before.page
        found = await asyncio.to_thread(locate, self._pages, page.path, page.text, before.trace)
        if found.path != page.path and move_draft(self._app, page.path, found.path):
            self._app.pages_changed.emit()
        return await asyncio.to_thread(self._read, found.path, found.trace)

    def _read(self, path: str, trace: Trace) -> Reading:
        file, renderer = PurePosixPath(path), self._app.renderer
        if file.suffix.lower() in IMAGE_SUFFIXES:
            return Reading(Page(path, path, file.name), renderer.blocks(f"![[{path}]]", path))
        if file.suffix.lower() not in (".md", ".txt"):
            where = self._pages.vault.root / path
            raise WikichatError("This kind of file opens in another app.", f"It is at {where}")
        page = self._pages.read(path)
        first_line = page.body[:500].lstrip().partition("\n")[0]
        section = outline.locate(page.body, "Sources")
        origins = [self._origin(source, path) for source in page.sources]
        return Reading(
            page,
            renderer.blocks(page.body, path),
            editable=is_page(path),
            shared=self._pages.is_shareable(path),
            titled=first_line.startswith("# ") and spaced_words(page.title) in spaced_words(first_line),
            properties=renderer.blocks(
                "".join(f"- {line}\n" for line in properties_text(page).splitlines()), path
            ),
            sources=self._unlisted(origins, page.body[slice(*section)] if section else "", path),
            lists_sources=section is not None,
            backlinks=tuple(sorted(self._pages.backlinks(path), key=lambda entry: entry.title.casefold())),
            chats=tuple(self._chats.chats_citing([page.slug, file.stem, path[:-3], *page.aliases])),
            trace=locate(self._pages, path, page.text, trace).trace,
        )

    def _unlisted(self, origins: Sequence[Origin], section: str, path: str) -> tuple[Origin, ...]:
        def destination(link: str) -> str:
            name = link.removeprefix(WIKI_SCHEME)
            return link if name == link else self._pages.resolve(name, path) or link

        links = [WIKI_SCHEME + link.destination for link in find_links(section, markdown=True)]
        listed = {*map(destination, links), *_ADDRESS.findall(section)}
        return tuple(origin for origin in origins if destination(origin.link) not in listed)

    def _origin(self, source: str, path: str) -> Origin:
        if source.startswith(f"{CHAT_LINK}/chat/"):
            chat_id = source.removeprefix(f"{CHAT_LINK}/chat/").partition("/")[0]
            chat = next((chat for chat in self._chats.entries() if chat.id == chat_id), None)
            return Origin(chat.title, source, True) if chat else Origin("A chat that is gone", "", True)
        if source.startswith(("http://", "https://")):
            return Origin(source.partition("//")[2], source)
        link = next(iter(find_links(source, markdown=True)), None)
        if link or self._pages.resolve(source, path):
            return Origin(
                link.shown if link else source, WIKI_SCHEME + (link.destination if link else source)
            )
        return Origin(source)

    async def set_private(self, page: Page, private: bool) -> None:
        text = front_matter.patch(page.text, {"private": private or None})
        await asyncio.to_thread(self._pages.write, page.path, text, expected=page.text)
        self._app.pages_changed.emit()

    async def delete(self, path: str) -> Undo:
        item = await asyncio.to_thread(self._pages.delete, path)
        self._app.pages_changed.emit()

        async def undo() -> None:
            await asyncio.to_thread(self._pages.restore, item)
            self._app.pages_changed.emit()

        return undo

    async def history(self, path: str) -> list[PageVersion]:
        return await asyncio.to_thread(self._pages.history, path)

    async def restoring(self, version: PageVersion) -> tuple[Diff, Callable[[], Awaitable[Undo]]]:
        """What restoring a version would change, and the function that makes exactly that change."""
        current = (await asyncio.to_thread(self._pages.read, version.path)).text
        earlier = await asyncio.to_thread(self._pages.version_text, version)

        async def replace(old: str, new: str) -> Undo:
            await asyncio.to_thread(self._pages.write, version.path, new, expected=old)
            self._app.pages_changed.emit()

            async def undo() -> None:
                await replace(new, old)

            return undo

        return await asyncio.to_thread(diff_texts, current, earlier), lambda: replace(current, earlier)
