"""The tree as a map to pinch, pan and tap."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import flet as ft

from wikichat.controller.navigator import camera
from wikichat.controller.navigator.camera import Camera, Point
from wikichat.controller.navigator.layout import lay_out
from wikichat.controller.navigator.navigator import Navigator, ThreadNames
from wikichat.controller.navigator.outline import Item
from wikichat.ui.navigator import cards
from wikichat.ui.navigator.cards import CARD, PITCH, RAISED, Card, Lines
from wikichat.ui.navigator.gradual import Gradual
from wikichat.ui.theme import HAIRLINE, SHADE
from wikichat.ui.widgets import Region, icon_button, identified

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

MARGIN = (10, 22)
ZOOM_STEP = 1.35
WHEEL_PIXELS_TO_ZOOM = 500

Placed = tuple[Card | ThreadNames | Lines, Point]
"""A card, the names of its threads, or the lines to a card's children, and where that card is."""


class MapView:
    def __init__(self, shell: Shell, navigator: Navigator, on_open: Callable[[Item], object]) -> None:
        self._shell = shell
        self._navigator = navigator
        self._on_open = on_open
        self._camera = Camera()
        self._size: Point = (1, 1)
        self._points: dict[str, Point] = {}
        self._placed: list[Placed] = []
        self._parts = Gradual(shell.app.tasks, self._draw_part, self._show_parts)
        self._items: dict[Card, Item] = {}
        self._selected: str | None = None
        self._sheet = ft.Stack(clip_behavior=ft.ClipBehavior.NONE)
        self._viewer = ft.InteractiveViewer(
            self._sheet,
            constrained=False,
            boundary_margin=ft.Margin.all(math.inf),
            min_scale=camera.SMALLEST_SCALE,
            max_scale=camera.LARGEST_SCALE,
            scale_factor=WHEEL_PIXELS_TO_ZOOM,
            interaction_end_friction_coefficient=camera.FRICTION,
            interaction_update_interval=0,
            on_interaction_start=lambda event: self._camera.hold(_point(event.local_focal_point)),
            on_interaction_update=lambda event: self._camera.drag(
                _point(event.local_focal_point), event.scale
            ),
            on_interaction_end=lambda event: self._camera.release(_point(event.velocity)),
        )
        # Unseen until its size is known and it has been centred.
        self._veil = ft.Container(
            self._viewer,
            opacity=0,
            animate_opacity=ft.Animation(150, ft.AnimationCurve.EASE_IN),
            on_size_change=self._resized,
        )
        layers = ft.Stack([identified("map", self._veil), self._buttons()], fit=ft.StackFit.EXPAND)
        self.control = Region(layers, bgcolor=SHADE, expand=True)
        self._draw()

    async def show(self) -> None:
        """Redraw. What is selected stays where it is on screen, or if it is out of sight comes into view."""
        before, was_selected = self._points, self._selected
        self._draw()
        self.control.refresh()
        now = self._points.get(self._selected or "")
        if now is None or not self._camera.view[0]:
            return
        then = before.get(self._selected or "") or before.get(was_selected or "", now)
        anchor = now if self._selected in before else self._points.get(was_selected or "", now)
        self._camera.shift(anchor[0] - then[0], anchor[1] - then[1])
        lost = self._selected != was_selected and not self._camera.sees(now, (CARD[0] / 4, CARD[1] / 2))
        if lost:
            self._camera.centre(now, self._size)
        if lost or anchor != then:
            await self._point_camera()

    def _draw(self) -> None:
        navigator = self._navigator
        points = {
            item: (MARGIN[0] + (spot.column + 0.5) * PITCH[0], MARGIN[1] + (spot.row + 0.5) * PITCH[1])
            for item, spot in lay_out(navigator.items).items()
        }
        self._selected = navigator.selected
        self._points = {item.node: point for item, point in points.items() if item.nodes}
        self._size = self._sheet.width, self._sheet.height = (
            max(x for x, _ in points.values()) + PITCH[0] / 2 + MARGIN[0],
            max(y for _, y in points.values()) + PITCH[1] / 2 + MARGIN[1],
        )
        self._items = {cards.card_for(item, navigator.chat, self._selected): item for item in points}
        names = navigator.names
        lines: list[Placed] = [
            (Lines(tuple((child.on_path, points[child]) for child in item.children)), at)
            for item, at in points.items()
            if item.children
        ]
        self._placed = [*lines]
        for card, item in self._items.items():
            self._placed.append((card, points[item]))
            if card.role and card.node in names:
                self._placed.append((names[card.node], points[item]))
        centre = self._points.get(self._selected or "", (0, 0))
        self._parts.want(sorted(self._placed, key=lambda part: math.dist(part[1], centre)))
        self._place_parts()

    def _draw_part(self, placed: Placed) -> ft.Control:
        part, at = placed
        if isinstance(part, Card):
            return cards.draw_card(part, at, self._shell.on(self._tapped, part))
        return cards.draw_lines(part, at) if isinstance(part, Lines) else cards.draw_name(part, at)

    def _place_parts(self) -> None:
        drawn = self._parts.drawn
        self._sheet.controls = [drawn[part] for part in self._placed if part in drawn]

    def _show_parts(self) -> None:
        self._place_parts()
        self.control.refresh(self._sheet)

    def _tapped(self, card: Card) -> object:
        return self._on_open(self._items[card]) if card in self._items else None

    def _buttons(self) -> ft.Control:
        box = 48 if self._shell.compact else 36
        actions = (
            (ft.Icons.REMOVE, "Zoom out", self._shell.on(self._zoom, 1 / ZOOM_STEP)),
            (ft.Icons.ADD, "Zoom in", self._shell.on(self._zoom, ZOOM_STEP)),
            (ft.Icons.FIT_SCREEN_OUTLINED, "Fit the whole map", self._shell.on(self._fit)),
        )
        buttons = ft.Column([icon_button(*action, box=box) for action in actions], spacing=0, tight=True)
        border = ft.Border.all(1, HAIRLINE)
        # At the top, because the current message is usually at the bottom.
        return ft.Container(buttons, right=10, top=10, bgcolor=RAISED, border=border, border_radius=box / 2)

    async def _resized(self, event: ft.LayoutSizeChangeEvent[ft.LayoutControl]) -> None:
        first = not self._camera.view[0]
        self._camera.view = event.width, event.height
        if first and event.width:
            await self._shell.on(self._unveil)()

    async def _unveil(self) -> None:
        self._camera.frame(self._points.get(self._selected or "", (0, 0)), self._size)
        self._veil.opacity = 1
        self.control.refresh()
        await self._point_camera()

    async def _zoom(self, factor: float) -> None:
        self._camera.zoom(factor)
        await self._point_camera()

    async def _fit(self) -> None:
        self._camera.fit(self._size)
        self._camera.centre(self._points.get(self._selected or "", (0, 0)), self._size)
        await self._point_camera()

    async def _point_camera(self) -> None:
        if self.control.mounted:
            view, viewer = self._camera, self._viewer
            # Sent together, so that the client does not paint the steps between.
            await asyncio.gather(viewer.reset(), viewer.pan(view.x, view.y), viewer.zoom(view.scale))


def _point(offset: ft.Offset) -> Point:
    return offset.x, offset.y
