"""A diff on screen. Signs and a strike-through say what colour alone would not."""

from itertools import groupby

import flet as ft

from wikichat.model.diff import Diff, DiffLine
from wikichat.ui.fonts import FALLBACKS, MONO
from wikichat.ui.theme import ACCENT, HAIRLINE, INK, QUIET
from wikichat.ui.widgets import quiet

LINES_AT_ONCE = 400

_COLOURS = {"added": ACCENT, "removed": ft.Colors.ERROR}
_SIGNS = {"added": ft.Icons.ADD, "removed": ft.Icons.REMOVE}


def diff_summary(diff: Diff) -> ft.Text:
    """Such as "3 lines added · 1 removed", with the removal in red."""
    counts = [(kind, count) for kind, count in (("added", diff.added), ("removed", diff.removed)) if count]
    spans: list[ft.TextSpan] = []
    for kind, count in counts:
        unit = "" if spans else " line" if count == 1 else " lines"
        spans += [ft.TextSpan(" · ")] if spans else []
        spans.append(ft.TextSpan(f"{count:,}{unit} {kind}", ft.TextStyle(color=_COLOURS[kind])))
    return quiet("" if spans else "No change to the text", spans=spans)


def diff_view(diff: Diff) -> ft.Control:
    """Takes the width that it is given, and does not scroll by itself."""
    column = ft.Column(spacing=0, tight=True, horizontal_alignment=ft.CrossAxisAlignment.STRETCH)

    def extend(start: int) -> None:
        def more() -> None:
            column.controls.pop()
            extend(end)
            column.update()

        end = start + LINES_AT_ONCE
        runs = groupby(diff.lines[start:end], lambda line: line.kind)
        column.controls += [_run(kind, list(lines)) for kind, lines in runs]
        if rest := diff.lines[end:]:
            removed = sum(line.kind == "removed" for line in rest)
            label = f"Show {len(rest):,} more lines" + (f", {removed:,} of them removed" if removed else "")
            column.controls.append(ft.TextButton(label, on_click=more, height=48))

    extend(0)
    border = ft.Border.all(1, HAIRLINE)
    return ft.Container(column, border=border, border_radius=10, clip_behavior=ft.ClipBehavior.ANTI_ALIAS)


def _run(kind: str, lines: list[DiffLine]) -> ft.Control:
    """Neighbouring lines of one kind, as one text."""
    padding = ft.Padding(10, 4, 12, 4)
    if kind == "skipped":
        note = quiet(lines[0].text, 12, text_align=ft.TextAlign.CENTER)
        return ft.Container(note, bgcolor=ft.Colors.SURFACE_CONTAINER_LOW, padding=padding)
    colour = _COLOURS.get(kind)
    marked = ft.TextStyle(
        bgcolor=ft.Colors.with_opacity(0.22, colour or ACCENT),
        decoration=ft.TextDecoration.LINE_THROUGH if kind == "removed" else None,
    )
    spans = [ft.TextSpan("")]
    for line in lines:
        done = 0
        for start, end in line.spans:
            spans[-1].text = f"{spans[-1].text}{line.text[done:start]}"
            spans += [ft.TextSpan(line.text[start:end], marked), ft.TextSpan("")]
            done = end
        spans[-1].text = f"{spans[-1].text}{line.text[done:]}" + ("" if line is lines[-1] else "\n")
    style = ft.TextStyle(size=13, height=1.55, font_family=MONO, font_family_fallback=FALLBACKS)
    sign = ft.Icon(_SIGNS[kind], size=14, color=colour, semantics_label=kind.capitalize()) if colour else None
    text = ft.Text(spans=spans, style=style, color=INK if colour else QUIET, expand=True)
    row = ft.Row(
        [ft.Container(sign, width=14, height=20), text], vertical_alignment=ft.CrossAxisAlignment.START
    )
    return ft.Container(
        row, bgcolor=ft.Colors.with_opacity(0.09, colour) if colour else None, padding=padding
    )
