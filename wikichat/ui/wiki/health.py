"""What needs mending in the wiki: unreadable files, broken links, and pages that nothing links to."""

from __future__ import annotations

from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.wiki_browser import WikiBrowser
from wikichat.model.page import BrokenLink, Health, PageEntry
from wikichat.model.progress import Problem
from wikichat.ui import routes
from wikichat.ui.screen import Screen
from wikichat.ui.widgets import empty_state, gutter, quiet
from wikichat.ui.wiki import rows

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

FIRST_ROWS = 10


class HealthScreen(Screen):
    route = "/wiki-health"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._found: tuple[Health, list[Problem]] | None = None

    async def load(self) -> None:
        self.watch(self.app.pages_changed, lambda: self.app.tasks.soon(self, 0.2, self._check))
        await self._check()

    async def _check(self) -> None:
        found = await WikiBrowser(self.app).health()
        if found != self._found:
            self._found = found
            self.rebuild()

    def build(self) -> ft.Control:
        header = self.header("Wiki health")
        if self._found is None:
            return self.frame(header, ft.ProgressBar(semantics_label="Checking the wiki"))
        (broken, orphans), problems = self._found
        if not (broken or orphans or problems):
            detail = "Every link leads somewhere, and every page is linked to."
            return self.frame(header, empty_state(ft.Icons.CHECK_CIRCLE_OUTLINE, "All is well", detail))
        parts: list[ft.Control] = []
        if problems:
            parts += [
                rows.label(f"Files · {len(problems):,}"),
                rows.some(problems, self._problem, FIRST_ROWS),
            ]
        parts.append(rows.label(f"Broken links · {len(broken):,}"))
        parts.append(rows.some(broken, self._broken, FIRST_ROWS) if broken else rows.note("None."))
        parts.append(rows.label(f"Orphans · {len(orphans):,}"))
        parts.append(rows.note("No other page links to these." if orphans else "None."))
        parts.append(rows.some(orphans, self._orphan, FIRST_ROWS))
        return self.frame(header, rows.scrolling(parts, gutter(self.width) - rows.INSET))

    def _row(self, icon: ft.IconData, title: str, detail: str | ft.Control, path: str) -> ft.Control:
        open_it = self.shell.on(routes.open_page, self.shell, path)
        return rows.row(icon, title, open_it, detail=detail, compact=self.shell.compact)

    def _problem(self, problem: Problem) -> ft.Control:
        detail = quiet(f"{problem.message} {problem.next_step}")
        return self._row(ft.Icons.WARNING_AMBER_ROUNDED, problem.path, detail, problem.path)

    def _broken(self, link: BrokenLink) -> ft.Control:
        async def show() -> None:
            line = await WikiBrowser(self.app).line_of(link)
            await routes.open_page(self.shell, link.source.path, line=line)

        detail = f"in {link.source.title}"
        return rows.row(
            ft.Icons.LINK_OFF, link.target, self.shell.on(show), detail=detail, compact=self.shell.compact
        )

    def _orphan(self, entry: PageEntry) -> ft.Control:
        return self._row(ft.Icons.DESCRIPTION_OUTLINED, entry.title, entry.folder, entry.path)
