"""Reading a page. Each one opened is a screen on top of the last, so Back retraces the links."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import flet as ft

from wikichat.controller.wiki_drafts import drafted_pages
from wikichat.controller.wiki_editor import PageEditor
from wikichat.controller.wiki_page import Place, Reading, WikiPages
from wikichat.model.chat import default_title
from wikichat.model.errors import NotFoundError, WikichatError
from wikichat.ui import routes
from wikichat.ui.popups import Choice, MenuButton
from wikichat.ui.screen import Screen
from wikichat.ui.widgets import Region, banner, empty_state, gutter, icon_button, identified
from wikichat.ui.wiki import page_parts, rows
from wikichat.ui.wiki.editor import GONE, EditorScreen, why_gone
from wikichat.ui.wiki.history import HistoryScreen
from wikichat.ui.wiki.prose import Prose
from wikichat.ui.wiki.scrolling import scroll_once_laid_out

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

LONGEST_TRAIL = 20
READ_ON_PIXELS = 1200


@dataclass
class Visit:
    place: Place
    next: Visit | None = None
    """Where Forward leads."""


async def show_page(shell: Shell, target: str, from_path: str, line: int | None, beside: bool | None) -> None:
    place = await WikiPages(shell.app).find(target, from_path, line)
    if place.chat_id:
        await routes.open_chat(shell, place.chat_id)
        return
    top = shell.stack[-1]
    reader = top if isinstance(top, PageScreen) and beside in (None, top.beside) else None
    if reader and place.path and reader.visit.place.path == place.path:
        await reader.reveal(place)
    elif reader:
        reader.visit.next = Visit(place)
        await reader.forward()
    elif beside is False or all(screen.in_sidebar for screen in shell.stack):
        await shell.show(PageScreen(shell, Visit(place), beside=False), alone=True)
    else:
        await _push(shell, PageScreen(shell, Visit(place), beside=True))


async def _push(shell: Shell, screen: PageScreen) -> None:
    trail = [other for other in shell.stack if isinstance(other, PageScreen)]
    for old in trail[:-LONGEST_TRAIL]:
        shell.stack.remove(old)
        old.dispose()
    await shell.show_on_top(screen)


def _in_header(reading: Reading) -> tuple[object, ...]:
    return reading.page.path, reading.editable, reading.shared, reading.link


class PageScreen(Screen):
    def __init__(self, shell: Shell, visit: Visit, *, beside: bool) -> None:
        super().__init__(shell)
        self.visit = visit
        self.beside = beside
        place = visit.place
        self.route = routes.page_route(place.path or place.name)
        self._pages = WikiPages(self.app)
        self._reading: Reading | None = None
        self._last_read: Reading | None = None
        """Outlasts the file, which may yet turn up in another place."""
        self._failure: WikichatError | None = None
        self._prose: Prose | None = None
        self._bar, self._top, self._foot = Region(), Region(), Region()
        self._offset, self._covered = 0.0, False

    async def load(self) -> None:
        await self._read()
        if self in self.shell.stack:  # It may have been closed while it was being read.
            self.watch(self.app.pages_changed, self._changed)
            self.watch(self.shell.moved, self._moved)
            await self.reveal(self.visit.place)

    async def reveal(self, place: Place) -> None:
        self.visit.place = place
        if self._reading and place.anchor and self._line() is None:
            self.shell.popups.toast(f"This page has no “{place.anchor}”.")
        self.rebuild()
        self._offset = 0
        if self._prose and self._prose.key:
            await self._scroll(scroll_key=self._prose.key, duration=200)

    def _moved(self) -> None:
        """A desktop forgets how far a covered page was scrolled."""
        was_covered, self._covered = self._covered, self not in self.shell.layout.visible
        if was_covered and not self._covered and self._offset and not self.shell.compact:
            self.shell.run(self._scroll(offset=self._offset))

    async def _scroll(self, **place: Any) -> None:
        if self._prose:
            await scroll_once_laid_out(self._column, self._prose.control, **place)

    async def forward(self) -> None:
        if self.visit.next:
            self._bar.show(self._header())
            await _push(self.shell, PageScreen(self.shell, self.visit.next, beside=self.beside))

    async def key(self, event: ft.KeyboardEvent) -> None:
        if self is not self.shell.stack[-1]:
            return
        if (event.ctrl or event.meta) and event.key == "[":
            await self.shell.close(self)
        elif (event.ctrl or event.meta) and event.key == "]":
            await self.forward()
        elif self._prose:
            await self.shell.page_through(event, self._column)

    def build(self) -> ft.Control:
        self._bar, self._prose = Region(self._header()), None
        if self._reading is None:
            return self.frame(self._bar, self._absent())
        side = self._side
        self._prose = Prose(self._reading.blocks, self._follow, self.width - 2 * side, self._line())
        self._top, self._foot = Region(), Region()
        self._draw_around(self._reading)
        text = ft.Column(
            [self._top, self._prose.control], spacing=0, margin=ft.Margin(rows.INSET, 0, rows.INSET, 0)
        )
        text.horizontal_alignment = ft.CrossAxisAlignment.STRETCH
        self._column = rows.scrolling([text, self._foot], side - rows.INSET, top=20)
        self._column.on_scroll, self._column.scroll_interval = self._scrolled, 100
        return self.frame(self._bar, identified("page", ft.SelectionArea(self._column), expand=True))

    @property
    def _side(self) -> float:
        return max(gutter(self.width), 20 if self.shell.compact else 28)

    def _line(self) -> int | None:
        place = self.visit.place
        return self._reading.line_of(place.anchor) if self._reading and place.anchor else place.line

    async def _read(self) -> None:
        place = self.visit.place
        if not place.path:  # It may have been created since.
            place = self.visit.place = await self._pages.find(place.name)
        try:
            if not place.path:
                raise NotFoundError(f"There is no page named “{place.name}”.")
            last = self._last_read
            reading = await (self._pages.read_again(last) if last else self._pages.read(place.path))
        except WikichatError as error:
            self._reading, self._failure = None, error
            return
        self._reading, self._last_read, self._failure = reading, reading, None
        if (path := reading.page.path) != place.path:
            self.visit.place, self.route = place._replace(name=path, path=path), routes.page_route(path)
            self.shell.show_route()

    def _changed(self) -> None:
        self.app.tasks.soon(self, 0.05, self._reload)

    async def _reload(self) -> None:
        before = self._reading
        await self._read()
        if before and (now := self._reading) and self._prose:
            self._prose.show(now.blocks)
            self._draw_around(now)
            # A new header would orphan its menu, if that is open.
            if _in_header(before) != _in_header(now):
                self._bar.show(self._header())
        else:
            self.rebuild()

    def _draw_around(self, reading: Reading) -> None:
        notes = []
        if reading.page.path in drafted_pages(self.app):
            resume = self._resume_button(reading)
            notes.append(banner(ft.Icons.EDIT_NOTE, "You have changes that are not saved yet.", resume))
        self._top.show(page_parts.top(self.shell, reading, notes))
        self._foot.show(page_parts.foot(self.shell, reading, self._follow, self.width - 2 * self._side))

    def _resume_button(self, reading: Reading) -> ft.Control:
        return ft.TextButton("Continue editing", on_click=self.shell.on(self._edit, reading))

    def _header(self) -> ft.Control:
        shell, reading, place = self.shell, self._reading, self.visit.place
        box = 48 if shell.compact else 40
        actions: list[ft.Control] = []
        if reading and reading.editable:
            ask = shell.on(routes.new_chat, shell, f"{reading.link} ")
            if reading.shared:
                actions.append(icon_button(ft.Icons.CHAT_BUBBLE_OUTLINE, "Ask about this page", ask, box=box))
            actions.append(
                icon_button(ft.Icons.EDIT_OUTLINED, "Edit", shell.on(self._edit, reading), box=box)
            )
            actions.append(
                MenuButton(
                    shell, "Page options", lambda: self._choices(self._reading or reading), box=box
                ).control
            )
        back = icon_button(ft.Icons.ARROW_BACK, "Back", shell.on(shell.close, self), box=box)
        forward = icon_button(ft.Icons.ARROW_FORWARD, "Forward", shell.on(self.forward), box=box)
        # On a desktop the pair stays in place, so that one click too many on Back does not go forward.
        for button, possible in ((back, len(self._trail()) > 1), (forward, self.visit.next is not None)):
            button.disabled, button.opacity = not possible, 1 if possible else 0.35
        steps: list[ft.Control] = [] if forward.disabled else [forward]
        close = icon_button(ft.Icons.CLOSE, "Close", shell.on(self._close_all), box=box)
        if not shell.compact:
            steps = [] if back.disabled and forward.disabled else [back, forward]
            actions.append(close)
        where = page_parts.crumbs(place.path or place.name)
        header = self.header(ft.Row([*steps, where], spacing=4), *actions, closable=False)
        self.way_out = self.way_out or close
        return header

    def _trail(self) -> list[Screen]:
        """This page, after those that led straight to it."""
        stack = self.shell.stack
        end = start = stack.index(self) if self in stack else 0
        while start and isinstance(stack[start - 1], PageScreen) and stack[start - 1].beside == self.beside:
            start -= 1
        return stack[start : end + 1]

    async def _close_all(self) -> None:
        await self.shell.close(self._trail()[0])

    def _choices(self, reading: Reading) -> list[Choice]:
        page, shell = reading.page, self.shell
        switch = partial(self._pages.set_private, page, not page.private)
        return [
            Choice("Copy link", ft.Icons.LINK, partial(shell.copy, reading.link)),
            Choice(
                "History",
                ft.Icons.HISTORY,
                lambda: shell.show(HistoryScreen(shell, page, beside=self.beside)),
            ),
            Choice("Let models see it", ft.Icons.LOCK_OPEN, switch)
            if page.private
            else Choice("Keep from models", ft.Icons.LOCK_OUTLINE, switch),
            Choice("Delete", ft.Icons.DELETE_OUTLINE, partial(self._delete, reading), danger=True),
        ]

    def _absent(self) -> ft.Control:
        failure, place = self._failure, self.visit.place
        if failure is None:
            return ft.Container()
        if not isinstance(failure, NotFoundError):
            again = ft.TextButton("Try again", on_click=self.shell.on(self._reload))
            return empty_state(ft.Icons.DESCRIPTION_OUTLINED, "This cannot be shown", str(failure), again)
        create = ft.FilledButton("Create it", on_click=self.shell.on(self._create, place.path or place.name))
        words = place.name.rpartition("/")[2].removesuffix(".md").replace("-", " ")
        search = ft.TextButton("Search the wiki", on_click=self.shell.on(routes.open_wiki, self.shell, words))
        if last := self._last_read:
            resume = [self._resume_button(last)] if place.path in drafted_pages(self.app) else []
            return empty_state(ft.Icons.SEARCH_OFF, GONE, why_gone(place.path), *resume, search)
        return empty_state(ft.Icons.NOTE_ADD_OUTLINED, "No such page", str(failure), create, search)

    async def _follow(self, link: str) -> None:
        await self.shell.on(routes.follow_link, self.shell, link, self.visit.place.path)()

    def _scrolled(self, event: ft.OnScrollEvent) -> None:
        self._offset = event.pixels
        if self._prose and event.max_scroll_extent - event.pixels < READ_ON_PIXELS:
            self._prose.extend()

    async def _edit(self, reading: Reading) -> None:
        editor = await PageEditor.open(self.app, reading.page.path)
        await self.shell.show(EditorScreen(self.shell, editor, over_its_page=True))

    async def _create(self, name: str) -> None:
        editor = await PageEditor.for_link(self.app, name)
        await self.shell.show(EditorScreen(self.shell, editor, over_its_page=True))

    async def _delete(self, reading: Reading) -> None:
        undo = await self._pages.delete(reading.page.path)
        await self.shell.close(self)
        self.shell.popups.toast(f"Moved “{default_title(reading.page.title)}” to the trash", "Undo", undo)
