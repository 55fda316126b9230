"""Writing a page, with a preview beside the text where there is room, and in its place where there is not."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.link_completion import OpenLink, open_link
from wikichat.controller.wiki_editor import PageEditor
from wikichat.model.diff import Diff
from wikichat.ui import routes
from wikichat.ui.diff import diff_summary, diff_view
from wikichat.ui.fonts import FALLBACKS, MONO
from wikichat.ui.popups import Choice, MenuButton
from wikichat.ui.screen import Screen
from wikichat.ui.theme import HAIRLINE
from wikichat.ui.widgets import Region, banner, end_of, gutter, icon_button, identified, one_line, quiet
from wikichat.ui.wiki import rows
from wikichat.ui.wiki.prose import Prose

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

SIDE_BY_SIDE_FROM = 900
PREVIEW_DELAY_SECONDS = 0.3
CURSOR_SECONDS = 0.1
MARGIN = 20
GONE = "This page is gone"


def why_gone(path: str) -> str:
    return f"{path} was deleted, or moved to where it cannot be found."


def _cursor_after(text: str) -> ft.TextSelection:
    return ft.TextSelection(end_of(text), end_of(text))


class EditorScreen(Screen):
    takes_focus = True

    def __init__(self, shell: Shell, editor: PageEditor, *, over_its_page: bool = False) -> None:
        super().__init__(shell)
        self.route = routes.page_route(editor.path, "wiki-edit")
        self._editor = editor
        self._over_its_page = over_its_page
        self._previewing = False
        self._cursor = _cursor_after(editor.text if editor.is_new else "")

    @property
    def _split(self) -> bool:
        return self.width >= SIDE_BY_SIDE_FROM

    def build(self) -> ft.Control:
        shell, editor = self.shell, self._editor
        room = self.width / 2 if self._split else self.width
        side = max(gutter(room), MARGIN)
        self._field = ft.TextField(
            value=editor.text,
            multiline=True,
            expand=True,
            fit_parent_size=True,
            selection=self._cursor,
            on_selection_change=self._cursor_moved,
            border=ft.NoInputBorder(),
            content_padding=ft.Padding(side, MARGIN, side, MARGIN),
            text_vertical_align=ft.VerticalAlignment.START,
            text_style=ft.TextStyle(14, 1.6, font_family=MONO, font_family_fallback=FALLBACKS),
            on_change=shell.on(self._typed),
        )
        self._name = one_line(editor.name, 15, weight=ft.FontWeight.W_600)
        self._state, self._problem, self._names = quiet(self._state_text(), 12), Region(), Region()
        self._prose = Prose([], self._follow, room - 2 * side)
        panes: list[ft.Control] = []
        if self._split or not self._previewing:
            panes.append(identified("page-text", self._field, label="Page text", expand=True))
        if self._split or self._previewing:
            preview = rows.scrolling([self._problem, self._prose.control], side, top=MARGIN)
            edge = ft.Border.only(left=ft.BorderSide(1, HAIRLINE)) if self._split else None
            panes.append(ft.Container(identified("page-preview", preview), border=edge, expand=True))
            self._preview_soon(0)
        both = ft.Row(panes, spacing=0, expand=True, vertical_alignment=ft.CrossAxisAlignment.STRETCH)
        return self.frame(self._header(), both, self._names)

    async def load(self) -> None:
        self.watch(self.app.pages_changed, lambda: self.shell.run(self._follow_file()))
        if not self.shell.device.is_phone:
            self.shell.run(self._field.focus())

    def dispose(self) -> None:
        super().dispose()
        if self._editor.changed:
            self.app.pages_changed.emit()  # So that the page and the list say that there is a draft.

    async def key(self, event: ft.KeyboardEvent) -> None:
        if (event.ctrl or event.meta) and event.key == "S":
            await self._save(self._editor.save)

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

    def _cursor_moved(self, event: ft.TextSelectionChangeEvent[ft.TextField]) -> None:
        self._cursor = event.selection  # A preview or a resize makes a new field.

    def _flip(self) -> None:
        self._previewing = not self._previewing
        self.rebuild()

    async def _typed(self) -> None:
        link = open_link(self._editor.text, self._field.value)
        self._take(self._field.value)
        entries = await self.app.pages_starting(link.typed) if link else []
        names: list[ft.Control] = [
            ft.TextButton(entry.title, on_click=self.shell.on(self._complete, link, entry.slug), height=48)
            for entry in entries
            if link
        ]
        if names or self._names.content:
            bar = ft.Row(names, scroll=ft.ScrollMode.HIDDEN, margin=ft.Margin.symmetric(horizontal=8))
            edge = ft.Border.only(top=ft.BorderSide(1, HAIRLINE))
            self._names.show(ft.Container(bar, border=edge) if names else None)

    def _take(self, text: str) -> None:
        self._editor.typed(text)
        self._state.value = self._state_text()
        self.view.refresh(self._state)
        if self._split:
            self._preview_soon(PREVIEW_DELAY_SECONDS)

    async def _complete(self, link: OpenLink, slug: str) -> None:
        text, cursor = link.completed(self._editor.text, slug)
        self._take(text)
        self._names.show(None)
        self._field.value = text
        self.view.refresh(self._field)
        await self._field.focus()
        # The client puts the cursor at the end of a new text, so it is placed afterwards.
        await asyncio.sleep(CURSOR_SECONDS)
        self._field.selection = self._cursor = _cursor_after(text[:cursor])
        self.view.refresh(self._field)

    def _preview_soon(self, seconds: float) -> None:
        self.app.tasks.soon(self, seconds, self._preview)

    async def _preview(self) -> None:
        blocks, problem = await self._editor.preview()
        self._prose.show(blocks)
        self._problem.show(banner(ft.Icons.WARNING_AMBER_ROUNDED, problem, error=True) if problem else None)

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
