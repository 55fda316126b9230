"""The doctor's report on the vault, the index and the model."""

from __future__ import annotations

from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.settings_vault import VaultSettings
from wikichat.model.health import Check
from wikichat.model.progress import Problem
from wikichat.ui.settings.parts import INSET, buttons, inset, row, section, stack
from wikichat.ui.theme import ACCENT
from wikichat.ui.widgets import Region, quiet

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

EXPLAINED = "Looks over your files, the index and the model’s server. It sends no text and spends no tokens."
SHOWN_PROBLEMS = 10
TEXT_INDENT = INSET + 40


class CheckUpSection:
    def __init__(self, shell: Shell, vault: VaultSettings) -> None:
        self._shell = shell
        self._vault = vault
        self._checks: list[Check] = []
        self.view = Region()
        self._show()

    def _show(self, *, busy: bool = False) -> None:
        on = self._shell.on
        actions: list[ft.Control] = [
            ft.OutlinedButton("Checking…" if busy else "Check now", disabled=busy, on_click=on(self._run))
        ]
        if self._checks:
            actions.append(
                ft.TextButton("Copy the report", on_click=on(self._shell.copy, _report(self._checks)))
            )
        self.view.show(
            section("Check-up", inset(quiet(EXPLAINED, 14)), buttons(*actions), *map(_check, self._checks))
        )

    async def _run(self) -> None:
        self._show(busy=True)
        try:
            self._checks = await self._vault.examine()
        finally:
            self._show()


def _check(check: Check) -> ft.Control:
    if not check.problems:
        return row(ft.Icons.CHECK_CIRCLE_OUTLINE, check.name, check.summary, color=ACCENT)
    lines = [ft.Text(_wording(problem), size=14) for problem in check.problems[:SHOWN_PROBLEMS]]
    if (more := len(check.problems) - len(lines)) > 0:
        lines.append(quiet(f"And {more:,} more. Copy the report to see them all.", 14))
    return stack(
        row(ft.Icons.ERROR_OUTLINE, check.name, check.summary, color=ft.Colors.ERROR),
        ft.Container(stack(*lines, spacing=8), padding=ft.Padding(TEXT_INDENT, 0, INSET, 8)),
    )


def _wording(problem: Problem) -> str:
    return " ".join(filter(None, [problem.path and f"{problem.path}:", problem.message, problem.next_step]))


def _report(checks: list[Check]) -> str:
    return "\n".join(
        "\n  ".join([f"{each.name}: {each.summary}", *map(_wording, each.problems)]) for each in checks
    )
