"""Editing a page. What is typed is kept as a draft until it is saved, and no outside edit is overwritten."""

from __future__ import annotations

import asyncio
from typing import NamedTuple

from wikichat.controller.app import App
from wikichat.controller.wiki_drafts import Draft, draft_of, drafted_pages, keep_draft, move_draft
from wikichat.controller.wiki_moves import locate
from wikichat.formats.diff import diff_texts
from wikichat.formats.names import checked_name, slugify
from wikichat.formats.page import as_saved, as_typed, parse_page, stem_of
from wikichat.formats.page_edits import new_page
from wikichat.model import clock
from wikichat.model.blocks import Block
from wikichat.model.diff import Diff
from wikichat.model.errors import NotFoundError, WikichatError
from wikichat.store.page_files import is_page
from wikichat.store.pages import PageChangedError


class Preview(NamedTuple):
    blocks: list[Block]
    problem: str
    """What is wrong with the front matter, if anything."""
    head_lines: int
    body_lines: int

    def line_after(self, text: str) -> int:
        """The line of the body, as blocks count them, on which this much of the page ends."""
        return max(1, text.count("\n") + 1 - self.head_lines)


class PageEditor:
    def __init__(self, app: App, path: str, draft: Draft) -> None:
        self._app = app
        self._pages = app.workspace.pages
        self.path = self._draft_path = path
        self._base, self.text, self._trace = draft
        self._theirs: str | None = None
        self.conflict: Diff | None = None
        """Set when the file has changed elsewhere: what saving anyway would do to it."""
        self.gone = False
        """Whether the file was deleted, or moved to where it cannot be found."""

    @classmethod
    async def open(cls, app: App, path: str, start: str | None = None) -> PageEditor:
        """With any draft that was left. `start` is the text for a page that does not exist yet."""
        if not (draft := draft_of(app, path)):
            try:
                base = (await asyncio.to_thread(app.workspace.pages.read, path)).text
                draft = Draft(base, as_typed(base))
            except NotFoundError:
                if start is None:
                    raise
                draft = Draft(None, start)
        editor = cls(app, path, draft)
        await editor.follow()
        return editor

    @classmethod
    async def new(cls, app: App, title: str, folder: str = "") -> PageEditor:
        """Pages in `wiki/` are named by slug, and others as Obsidian names them."""
        title, folder = " ".join(title.split()), folder or "wiki"
        if not title:
            raise WikichatError("The page has no title.", "Type one.")
        name = slugify(title) if folder.partition("/")[0] == "wiki" else checked_name(title)
        return await cls._starting(app, f"{folder}/{name}.md", title)

    @classmethod
    async def for_link(cls, app: App, target: str) -> PageEditor:
        """A page named exactly as a broken link names it, so that the link then works."""
        parts = [checked_name(part) for part in target.removesuffix(".md").split("/") if part.strip(".")]
        path = "/".join(parts if len(parts) > 1 else ["wiki", *parts]) + ".md"
        return await cls._starting(app, path, stem_of(path))

    @classmethod
    async def _starting(cls, app: App, path: str, title: str) -> PageEditor:
        if not is_page(path):
            raise WikichatError(f"{path} is not a place for a page.", "Choose another name.")
        if taken := await asyncio.to_thread(app.workspace.pages.resolve, f"/{path}"):
            raise WikichatError(f"There is already a page at {taken}.", "Choose another title.")
        today = clock.now().astimezone().date().isoformat()
        head = new_page(title, stem_of(path), "concept", today, (), (), {})
        return await cls.open(app, path, f"{head}\n# {title}\n\n")

    @property
    def name(self) -> str:
        return stem_of(self.path)

    @property
    def is_new(self) -> bool:
        return self._base is None

    @property
    def changed(self) -> bool:
        return self.is_new or self.text != as_typed(self._base or "")

    @property
    def opening(self) -> str:
        """What stands before the cursor at first: all of a new page, and the front matter of any other."""
        return self.text if self.is_new else self.text.removesuffix(parse_page(self.text, self.path).body)

    def typed(self, text: str) -> None:
        self.text = text
        self._keep_draft(self.changed)

    async def preview(self) -> Preview:
        def render(text: str) -> Preview:
            page = parse_page(text, self.path)
            blocks, breaks = self._app.renderer.blocks(page.body, self.path), page.body.count("\n")
            return Preview(blocks, page.problem, text.count("\n") - breaks, breaks + 1)

        return await asyncio.to_thread(render, self.text)

    async def follow(self) -> None:
        """Go with the file, and take the draft along, if another program has moved it."""
        if self._base is None:
            return
        found = await asyncio.to_thread(locate, self._pages, self.path, self._base, self._trace)
        self.path, self._trace, self.gone = found
        if self._draft_path != self.path and move_draft(self._app, self._draft_path, self.path):
            self._draft_path = self.path
            self._app.pages_changed.emit()

    async def save(self) -> bool:
        """False if the file is `gone`, or changed elsewhere: see `conflict`."""
        path, typed, base = self.path, self.text, self._base
        if self.changed:
            self._keep_draft(True)
            text = as_saved(typed, base or "")
            try:
                await asyncio.to_thread(self._pages.write, path, text, expected=base)
            except PageChangedError:
                await asyncio.to_thread(self._pages.refresh)  # A move may be newer than the index.
                self._app.pages_changed.emit()
                await self.follow()
                if self.path != path:
                    return await self.save()
                await self._find_conflict()
                return False
            self._base, self.conflict, self.gone = text, None, False
            self._app.pages_changed.emit()
        self.typed(self.text)  # More may have been typed meanwhile.
        return True

    async def keep_mine(self) -> bool:
        """Save over the other version, which goes into the page's history, or make a page that is gone."""
        self._base = self._theirs
        return await self.save()

    async def discard(self) -> None:
        """Leave the file as it is. The draft goes into the page's history, in case it is wanted after all."""
        if self._draft_path in drafted_pages(self._app):
            await asyncio.to_thread(
                self._pages.keep_version, self.path, as_saved(self.text, self._base or "")
            )
        self._keep_draft(False)
        self._app.pages_changed.emit()

    async def _find_conflict(self) -> None:
        try:
            self._theirs = (await asyncio.to_thread(self._pages.read, self.path)).text
        except NotFoundError:
            self._theirs, self.conflict, self.gone = None, None, True
        else:
            self.conflict = await asyncio.to_thread(diff_texts, self._theirs, self.text)

    def _keep_draft(self, keep: bool) -> None:
        keep_draft(self._app, self._draft_path, Draft(self._base, self.text, self._trace) if keep else None)
