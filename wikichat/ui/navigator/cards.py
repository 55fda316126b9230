"""How a message, a fold and the lines between them are drawn on the map."""

from collections.abc import Iterable
from typing import NamedTuple

import flet as ft
import flet.canvas as cv

from wikichat.controller.navigator import labels
from wikichat.controller.navigator.camera import Point
from wikichat.controller.navigator.navigator import ThreadNames
from wikichat.controller.navigator.outline import Item
from wikichat.model.chat import Chat
from wikichat.ui.theme import ACCENT, HAIRLINE, INK, QUIET
from wikichat.ui.widgets import Handler, Region, one_line

CARD = (146, 50)
PILL = (112, 30)
PITCH = (156, 72)
BEND = 11
RAISED = ft.Colors.SURFACE_CONTAINER_LOWEST
FAINT_LINE = ft.Colors.with_opacity(0.55, ft.Colors.OUTLINE)

_BUBBLE = ft.BorderRadius(14, 4, 14, 14)
_PADDING = ft.Padding.symmetric(horizontal=10)
_HALO = ft.BoxShadow(spread_radius=4, color=ft.Colors.with_opacity(0.3, ACCENT))
_TEXT = ft.TextStyle(size=13, height=1.25)


class Card(NamedTuple):
    """All that decides how an item looks, so that an unchanged one is not sent again."""

    node: str
    text: str
    role: str
    """Empty for a fold."""
    on_path: bool
    current: bool = False
    selected: bool = False

    @property
    def spoken(self) -> str:
        if not self.role:
            return f"Show {self.text}" if self.node else self.text
        return f"{'You' if self.role == 'user' else 'Answer'}{', current' * self.current}: {self.text}"


class Lines(NamedTuple):
    children: tuple[tuple[bool, Point], ...]
    """Whether each is on the current path, and where it is."""


def card_for(item: Item, chat: Chat, selected: str | None) -> Card:
    if item.kind != "message":
        return Card(item.node, labels.fold_label(item), "", item.on_path)
    node = chat.nodes[item.node]
    current = node.id == chat.thread.current_node
    return Card(node.id, labels.snippet(node), node.role, item.on_path, current, node.id == selected)


def draw_card(card: Card, at: Point, on_click: Handler) -> ft.Control:
    width, height = CARD if card.role else PILL
    fill, ink, line = _colours(card)
    text = ft.Text(
        card.text,
        style=_TEXT,
        color=ink,
        max_lines=2,
        overflow=ft.TextOverflow.ELLIPSIS,
        semantics_label=card.spoken,
    )
    return Region(
        text,
        left=at[0] - width / 2,
        top=at[1] - height / 2,
        width=width,
        height=height,
        padding=_PADDING,
        alignment=ft.Alignment.CENTER_LEFT if card.role else ft.Alignment.CENTER,
        bgcolor=fill,
        border=ft.Border.all(1.5 if card.selected else 1, ACCENT if card.selected else line),
        border_radius=_BUBBLE if card.role == "user" else 8 if card.role else height / 2,
        shadow=_HALO if card.selected else None,
        on_click=on_click if card.node else None,
    )


def _colours(card: Card) -> tuple[ft.ColorValue, ft.ColorValue, ft.ColorValue]:
    """Fill, text and outline."""
    if card.current:
        return ACCENT, ft.Colors.ON_PRIMARY, ACCENT
    if card.role == "user":
        fill = ft.Colors.PRIMARY_CONTAINER if card.on_path else ft.Colors.SURFACE_CONTAINER_HIGH
        return fill, INK if card.on_path else QUIET, fill
    if not card.on_path:
        return RAISED if card.role else ft.Colors.SURFACE, QUIET, HAIRLINE
    return RAISED, INK if card.role else ACCENT, ft.Colors.with_opacity(0.5, ACCENT)


def name_tag(names: ThreadNames) -> ft.Container:
    """The first name, and a count of the others that a long name cannot push out."""
    style = ft.TextStyle(weight=ft.FontWeight.W_600, color=ft.Colors.ON_TERTIARY_CONTAINER)
    first, *others = names
    parts: list[ft.Control] = [
        one_line(first, 11, style=style, semantics_label=f"Thread {first}", expand=True, expand_loose=True)
    ]
    if others:
        parts.append(one_line(f"+{len(others)}", 11, style=style, semantics_label=f"and {', '.join(others)}"))
    words = ft.Row(parts, spacing=4, tight=True)
    padding = ft.Padding.symmetric(vertical=1, horizontal=8)
    return ft.Container(words, bgcolor=ft.Colors.TERTIARY_CONTAINER, border_radius=9, padding=padding)


def draw_name(names: ThreadNames, at: Point) -> ft.Control:
    """A tag across the foot of a card."""
    return ft.Container(
        ft.Semantics(content=name_tag(names), container=True),
        left=at[0] - CARD[0] / 2,
        top=at[1] + CARD[1] / 2 - 6,
        width=CARD[0],
        alignment=ft.Alignment.TOP_CENTER,
        ignore_interactions=True,
    )


def draw_lines(lines: Lines, at: Point) -> ft.Control:
    columns = [at[0], *(x for _, (x, _) in lines.children)]
    left = min(columns) - BEND
    paths: list[cv.Shape] = [
        _path((at[0] - left, 0), ends, on_path=on_path)
        for on_path in (False, True)
        if (ends := [(x - left, y - at[1]) for kind, (x, y) in lines.children if kind == on_path])
    ]
    return Region(cv.Canvas(paths), left=left, top=at[1], width=max(columns) + BEND - left, height=PITCH[1])


def _path(start: Point, ends: Iterable[Point], *, on_path: bool) -> cv.Path:
    """From a parent down, across in the gap between rows, and down again to each child."""
    elements: list[cv.Path.PathElement] = []
    x0, y0 = start
    for x1, y1 in ends:
        elements.append(cv.Path.MoveTo(x0, y0))
        if x0 != x1:
            middle, turn = (y0 + y1) / 2, max(-BEND, min(BEND, (x1 - x0) / 2))
            elements += [
                cv.Path.LineTo(x0, middle - BEND),
                cv.Path.QuadraticTo(x0, middle, x0 + turn, middle),
                cv.Path.LineTo(x1 - turn, middle),
                cv.Path.QuadraticTo(x1, middle, x1, middle + BEND),
            ]
        elements.append(cv.Path.LineTo(x1, y1))
    paint = ft.Paint(
        ACCENT if on_path else FAINT_LINE, stroke_width=2.5 if on_path else 1.5, style=ft.PaintingStyle.STROKE
    )
    return cv.Path(elements, paint=paint)
