"""The wiki's list: pages by folder, type or tag, and search. A desktop shows it in the sidebar."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.wiki_browser import Group, Grouping, Listing, WikiBrowser
from wikichat.controller.wiki_drafts import drafted_pages
from wikichat.controller.wiki_editor import PageEditor
from wikichat.controller.wording import counted
from wikichat.model.page import PageHit
from wikichat.ui import routes
from wikichat.ui.popups import Choice, MenuButton
from wikichat.ui.screen import Screen
from wikichat.ui.tabs import tabs
from wikichat.ui.theme import QUIET, TINT
from wikichat.ui.widgets import (
    Handler,
    Region,
    empty_state,
    highlighted,
    icon_button,
    identified,
    quiet,
    text_field,
)
from wikichat.ui.wiki import rows
from wikichat.ui.wiki.editor import EditorScreen
from wikichat.ui.wiki.reader import PageScreen

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

TYPING_SECONDS = 0.15
GROUPINGS: dict[Grouping, tuple[str, ft.IconData]] = {
    "folder": ("Folders", ft.Icons.FOLDER_OUTLINED),
    "type": ("Types", ft.Icons.CATEGORY_OUTLINED),
    "tag": ("Tags", ft.Icons.TAG),
}


class WikiScreen(Screen):
    route = "/wiki"
    in_sidebar = takes_focus = True

    def __init__(self, shell: Shell, query: str = "", tag: str = "") -> None:
        super().__init__(shell)
        self._browser = WikiBrowser(self.app)
        self._browser.query = query
        if tag:
            self._browser.grouping, self._browser.inside = "tag", tag.casefold()
        self._listing: Listing | None = None
        self._drafts: list[str] = []
        self._asked = 0
        self._page_rows: dict[str, ft.Container] = {}

    async def load(self) -> None:
        self.watch(self.app.pages_changed, self._list_soon)
        self.watch(self.shell.moved, self._mark_open_page)
        if not self.app.indexer.pages_ready.is_set():
            self.shell.run(self._list_when_read())
        if not self.shell.device.is_phone:
            self.shell.run(self._field.focus())
        await self._browser.skip_sole_folder()
        await self._list()

    async def _list_when_read(self) -> None:
        await self.app.indexer.pages_ready.wait()
        self._list_soon()

    def build(self) -> ft.Control:
        shell = self.shell
        box = 48 if shell.compact else 40
        self._field = text_field(
            value=self._browser.query,
            hint_text="Search the wiki",
            prefix_icon=ft.Icon(ft.Icons.SEARCH, size=19, color=QUIET),
            dense=not shell.compact,
            text_size=16 if shell.compact else 14,
            on_change=shell.on(self._typed),
            on_submit=shell.on(self._open_best),
        )
        self._body = Region(self._contents(), expand=True)
        header = self.header(
            "Wiki",
            icon_button(ft.Icons.NOTE_ADD_OUTLINED, "New page", shell.on(self._ask_title), box=box),
            icon_button(
                ft.Icons.HEALTH_AND_SAFETY_OUTLINED,
                "Wiki health",
                shell.on(routes.open_health, shell),
                box=box,
            ),
        )
        search = identified("wiki-search", self._field, label="Wiki search")
        return self.frame(header, ft.Container(search, padding=ft.Padding(14, 12, 14, 4)), self._body)

    def _open_path(self) -> str:
        shown = (screen for screen in self.shell.layout.visible if isinstance(screen, PageScreen))
        return next((screen.visit.place.path for screen in shown), "")

    def _mark_open_page(self) -> None:
        open_path = self._open_path()
        for path, row in self._page_rows.items():
            if row.bgcolor != (colour := TINT if path == open_path else None):
                row.bgcolor = colour
                self.view.refresh(row)

    def _typed(self) -> None:
        self._browser.query = self._field.value
        self._list_soon()

    async def _open_best(self) -> None:
        if self._browser.query.strip() and (hits := (await self._browser.listing()).hits):
            await self._read(hits[0])

    async def _read(self, hit: PageHit) -> None:
        await routes.open_page(self.shell, hit.entry.path, line=hit.line or None, beside=False)

    def _list_soon(self) -> None:
        self.app.tasks.soon(self, TYPING_SECONDS, partial(self._list, if_changed=True))

    async def _list(self, *, if_changed: bool = False) -> None:
        self._asked = asked = self._asked + 1
        found = await self._browser.listing(), drafted_pages(self.app)
        if asked == self._asked and not (
            if_changed and found == (self._listing, self._drafts) and any(found[0][:2])
        ):
            self._listing, self._drafts = found
            self._body.show(self._contents())

    async def _enter(self, grouping: Grouping, key: str = "") -> None:
        self._browser.grouping, self._browser.inside = grouping, key
        await self._list()

    def _contents(self) -> ft.Control | None:
        listing, browser = self._listing, self._browser
        self._page_rows = {}
        if listing is None:
            return None
        empty = partial(empty_state, small=not self.shell.compact)
        if not listing.total and not self._drafts:
            if not self.app.indexer.pages_ready.is_set():
                return empty(ft.Icons.HOURGLASS_EMPTY, "Reading the wiki", "This takes a moment, once.")
            write = ft.FilledButton("Write a page", on_click=self.shell.on(self._ask_title))
            return empty(ft.Icons.MENU_BOOK_OUTLINED, "No pages yet", "Write one, or save an answer.", write)
        if browser.query.strip():
            if not listing.hits:
                return empty(ft.Icons.SEARCH_OFF, "No page matches", "Try fewer or other words.")
            return identified("wiki-list", rows.scrolling([rows.some(listing.hits, self._page)], 6, top=8))
        parts = [self._draft(path) for path in self._drafts]
        if browser.inside:
            up = self.shell.on(self._enter, browser.grouping, browser.inside.rpartition("/")[0])
            parts.append(self._up(browser.inside, up))
        items: list[Group | PageHit] = [*listing.groups, *listing.hits]
        parts.append(rows.some(items, self._item))
        if not items:
            parts.append(
                rows.note("No page has a tag yet." if browser.grouping == "tag" else "Nothing here.")
            )
        return self.frame(self._tabs(), identified("wiki-list", rows.scrolling(parts, 6, top=8), expand=True))

    def _tabs(self) -> ft.Control:
        names, keys = [name for name, _ in GROUPINGS.values()], list(GROUPINGS)
        chosen = keys.index(self._browser.grouping)
        row = tabs(names, chosen, lambda at: self.shell.on(self._enter, keys[at]), expand=True)
        return ft.Container(row, padding=ft.Padding(14, 6, 14, 0))

    def _up(self, inside: str, go: Handler) -> ft.Control:
        row = rows.row(ft.Icons.CHEVRON_LEFT, inside.replace("/", " › "), go, compact=self.shell.compact)
        return ft.Semantics(content=row, hint_text="Goes up one level")

    def _draft(self, path: str) -> ft.Control:
        async def resume() -> None:
            await self._edit(await PageEditor.open(self.app, path))

        name, compact = path.rpartition("/")[2][:-3], self.shell.compact
        return rows.row(
            ft.Icons.EDIT_NOTE, name, self.shell.on(resume), detail="Not saved yet", compact=compact
        )

    def _item(self, item: Group | PageHit) -> ft.Control:
        return self._group(item) if isinstance(item, Group) else self._page(item)

    def _group(self, group: Group) -> ft.Control:
        shell, grouping = self.shell, self._browser.grouping
        count = quiet(f"{group.pages:,}", 12, semantics_label=counted(group.pages, "page"))
        trailing = [_lock(), count] if group.excluded else [count]
        enter = shell.on(self._enter, grouping, group.key)
        name = group.name.capitalize() if grouping == "type" else group.name
        row = rows.row(GROUPINGS[grouping][1], name, enter, *trailing, compact=shell.compact)
        if grouping != "folder":
            return row
        switch = partial(self._set_excluded, group.key, not group.excluded)
        choice = (
            Choice("Let models see it", ft.Icons.LOCK_OPEN, switch)
            if group.excluded
            else Choice("Keep from models", ft.Icons.LOCK_OUTLINE, switch)
        )
        row.expand = True
        menu = MenuButton(
            shell, f"Options for {group.name}", lambda: [choice], box=48 if shell.compact else 30
        )
        return ft.Row([row, menu.control], spacing=0)

    def _page(self, hit: PageHit) -> ft.Control:
        shell, entry = self.shell, hit.entry
        searching = bool(self._browser.query.strip())
        detail = (
            highlighted(hit.snippet, hit.spans, lines=2)
            if searching and hit.snippet
            else hit.snippet
            if shell.compact
            else ""
        )
        read = shell.on(self._read, hit)
        trailing = [_lock()] if entry.private else []
        icon = ft.Icons.DESCRIPTION_OUTLINED
        row = rows.row(icon, entry.title, read, *trailing, detail=detail, compact=shell.compact)
        row.bgcolor = TINT if entry.path == self._open_path() else None
        self._page_rows[entry.path] = row
        return row

    async def _set_excluded(self, folder: str, excluded: bool) -> None:
        if not await self._browser.set_excluded(folder, excluded):
            self.shell.popups.toast(
                "It stays excluded: by a folder above it, or by Obsidian's excluded files."
            )

    def _ask_title(self) -> None:
        async def create(title: str) -> None:
            folder = self._browser.inside if self._browser.grouping == "folder" else ""
            await self._edit(await PageEditor.new(self.app, title, folder))

        self.shell.popups.prompt("New page", "Title", "", "Create", create)

    async def _edit(self, editor: PageEditor) -> None:
        await self.shell.show(EditorScreen(self.shell, editor), alone=True)


def _lock() -> ft.Control:
    return ft.Icon(ft.Icons.LOCK_OUTLINE, size=14, color=QUIET, semantics_label="Never sent to a model")
