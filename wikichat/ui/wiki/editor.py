"""Writing a page, with a preview beside the text where there is room, and in its place where there is not."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.link_completion import OpenLink, open_link
from wikichat.controller.wiki_editor import PageEditor, Preview
from wikichat.model.diff import Diff
from wikichat.model.page import PageEntry
from wikichat.ui import routes
from wikichat.ui.diff import diff_summary, diff_view
from wikichat.ui.popups import Choice, MenuButton
from wikichat.ui.screen import Screen
from wikichat.ui.theme import HAIRLINE
from wikichat.ui.widgets import Region, banner, gutter, icon_button, identified, one_line, quiet
from wikichat.ui.wiki import rows
from wikichat.ui.wiki.name_bar import NameBar
from wikichat.ui.wiki.prose import Prose
from wikichat.ui.wiki.scrolling import scroll_once_laid_out
from wikichat.ui.wiki.text_area import TextArea

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

SIDE_BY_SIDE_FROM = 900
PREVIEW_DELAY_SECONDS = 0.3
SHARE_ABOVE_CURSOR = 0.3
MARGIN = 20
GONE = "This page is gone"


def why_gone(path: str) -> str:
    return f"{path} was deleted, or moved to where it cannot be found."


class EditorScreen(Screen):
    takes_focus = True

    def __init__(self, shell: Shell, editor: PageEditor, *, over_its_page: bool = False) -> None:
        super().__init__(shell)
        self.route = routes.page_route(editor.path, "wiki-edit")
        self._editor = editor
        self._over_its_page = over_its_page
        self._previewing = False
        self._area = TextArea(shell, editor.opening, self._typed, self._catch_up_soon)
        self._link: OpenLink | None = None
        """The link for which names are on offer, or are being looked up."""
        self._names = NameBar(shell, self._complete)
        self._previewed: tuple[str, Preview] | None = None
        self._previewed_line = 0

    @property
    def uses_escape(self) -> bool:
        return self._names.chosen is not None

    @property
    def _split(self) -> bool:
        return self.width >= SIDE_BY_SIDE_FROM

    def build(self) -> ft.Control:
        editor = self._editor
        room = self.width / 2 if self._split else self.width
        side = max(gutter(room), MARGIN)
        self._names, self._link, self._previewed = NameBar(self.shell, self._complete), None, None
        self._name = one_line(editor.name, 15, weight=ft.FontWeight.W_600)
        self._state, self._problem = quiet(self._state_text(), 12), Region()
        self._prose = Prose([], self._follow, room - 2 * side)
        panes: list[ft.Control] = []
        if self._split or not self._previewing:
            panes.append(self._area.build(editor.text, ft.Padding(side, MARGIN, side, MARGIN)))
        if self._split or self._previewing:
            self._column = rows.scrolling([self._problem, self._prose.control], side, top=MARGIN)
            edge = ft.Border.only(left=ft.BorderSide(1, HAIRLINE)) if self._split else None
            panes.append(ft.Container(identified("page-preview", self._column), border=edge, expand=True))
            self._prose.control.when_shown = self._preview_shown
        both = ft.Row(panes, spacing=0, expand=True, vertical_alignment=ft.CrossAxisAlignment.STRETCH)
        return self.frame(self._header(), both, self._names.control)

    async def load(self) -> None:
        self.watch(self.app.pages_changed, lambda: self.shell.run(self._follow_file()))

    def dispose(self) -> None:
        super().dispose()
        if self._editor.changed:
            self.app.pages_changed.emit()  # So that the page and the list say that there is a draft.

    async def key(self, event: ft.KeyboardEvent) -> None:
        if (event.ctrl or event.meta) and event.key == "S":
            await self._save(self._editor.save)
        elif event.key == "Escape":
            self._offer(None, [])
        else:
            self._names.key(event.key)

    def _header(self) -> ft.Control:
        shell = self.shell
        box = 48 if shell.compact else 40
        actions: list[ft.Control] = []
        if not self._split:
            icon = ft.Icons.EDIT_OUTLINED if self._previewing else ft.Icons.VISIBILITY_OUTLINED
            actions.append(
                icon_button(icon, "Write" if self._previewing else "Preview", shell.on(self._flip), box=box)
            )
        discard = Choice("Discard changes", ft.Icons.UNDO, self._discard, danger=True)
        actions.append(MenuButton(shell, "Editor options", lambda: [discard], box=box).control)
        save = shell.on(self._save, self._editor.save)
        actions.append(ft.FilledButton("Save", on_click=save, margin=ft.Margin.symmetric(horizontal=8)))
        return self.header(ft.Column([self._name, self._state], spacing=0, tight=True), *actions)

    def _state_text(self) -> str:
        if self._editor.gone:
            return GONE
        return "Not saved yet" if self._editor.changed else "No changes"

    async def _follow_file(self) -> None:
        editor = self._editor
        await editor.follow()
        self._name.value, self._state.value = editor.name, self._state_text()
        self.view.refresh(self._name, self._state)
        if (route := routes.page_route(editor.path, "wiki-edit")) != self.route:
            self.route = route
            self.shell.show_route()
            self.shell.popups.toast(f"This page has moved to {editor.path}")

    def _flip(self) -> None:
        self._previewing = not self._previewing
        self.rebuild()

    async def _typed(self) -> None:
        before, text, link = self._editor.text, self._area.text, self._link
        if link and self._names.chosen and text == f"{before[: link.cursor]}\n{before[link.cursor :]}":
            # Enter is known by its line break, since switching the field to submit would drop the focus.
            self._complete(self._names.chosen)
            return
        self._link = link = open_link("", self._area.before_cursor(text))
        self._take(text)
        pages = await self.app.pages_starting(link.typed) if link else []
        if link is self._link:
            self._offer(link, pages)

    def _offer(self, link: OpenLink | None, pages: list[PageEntry]) -> None:
        self._link = link
        self._names.show(pages)
        self._area.lend_arrow_keys(bool(pages))

    def _take(self, text: str) -> None:
        self._editor.typed(text)
        self._state.value = self._state_text()
        self.view.refresh(self._state)
        self._catch_up_soon()

    def _complete(self, page: PageEntry) -> None:
        if self._link:
            text, cursor = self._link.completed(self._editor.text, page.slug)
            self._offer(None, [])
            self._take(text)
            self._area.replace(text, cursor)

    def _preview_shown(self) -> None:
        self._previewed_line = 0
        self.app.tasks.soon(self, 0, self._catch_up)

    def _catch_up_soon(self) -> None:
        self.app.tasks.soon(self, PREVIEW_DELAY_SECONDS, self._catch_up)

    async def _catch_up(self) -> None:
        """With the text and the cursor, which change too often to be followed at once."""
        text = self._editor.text
        before_cursor = self._area.before_cursor(text)
        if self._link and self._link.cursor != len(before_cursor):
            self._offer(None, [])
        if self._prose.control.mounted:
            await self._show_preview(text, before_cursor)

    async def _show_preview(self, text: str, before_cursor: str) -> None:
        if not self._previewed or self._previewed[0] != text:
            preview = await self._editor.preview()
            self._previewed, self._previewed_line = (text, preview), 0
            self._prose.show(preview.blocks)
            warning = ft.Icons.WARNING_AMBER_ROUNDED
            self._problem.show(banner(warning, preview.problem, error=True) if preview.problem else None)
        preview = self._previewed[1]
        if (line := preview.line_after(before_cursor)) != self._previewed_line:
            self._previewed_line = line
            above = (self.shell.page.height or 0) * SHARE_ABOVE_CURSOR
            if key := self._prose.anchor(line, preview.body_lines, above):
                await scroll_once_laid_out(self._column, self._prose.control, scroll_key=key, duration=150)

    async def _follow(self, link: str) -> None:
        await self.shell.on(routes.follow_link, self.shell, link, self._editor.path)()

    async def _save(self, save: Callable[[], Awaitable[bool]]) -> None:
        if await save():
            if self._over_its_page:
                await self.shell.close(self)
            else:
                await routes.open_page(self.shell, self._editor.path, beside=False)
        elif self._editor.conflict:
            self._offer_choice(self._editor.conflict)
        else:
            self._offer_to_recreate()

    def _offer_to_recreate(self) -> None:
        popups = self.shell.popups
        words = quiet(f"{why_gone(self._editor.path)} Your text is kept as a draft.", 15)
        again = popups.closing(partial(self._save, self._editor.keep_mine))
        popups.dialog(
            GONE,
            words,
            popups.cancel_button("Keep editing"),
            ft.FilledButton("Create it again", on_click=again),
        )

    def _offer_choice(self, diff: Diff) -> None:
        popups = self.shell.popups
        words = "Saving yours would change it as below. Whichever version you set aside stays in its history."
        popups.dialog(
            "This page changed elsewhere",
            ft.Column([quiet(words, 15), diff_summary(diff), diff_view(diff)], tight=True),
            popups.cancel_button("Keep editing"),
            ft.TextButton("Use theirs", on_click=popups.closing(self._discard)),
            ft.FilledButton(
                "Save mine", on_click=popups.closing(partial(self._save, self._editor.keep_mine))
            ),
            width=640,
        )

    async def _discard(self) -> None:
        editor, shell = self._editor, self.shell
        await editor.discard()
        await shell.close(self)

        async def undo() -> None:
            editor.typed(editor.text)
            await shell.show(EditorScreen(shell, editor))

        if editor.changed:
            shell.popups.toast("Changes discarded", "Undo", undo)
