"""A sideways swipe that follows the finger, and that scrolling and sloppy drags never set off."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import flet as ft

from wikichat.ui.widgets import Region

if TYPE_CHECKING:
    from wikichat.ui.shell import Shell

FAR_ENOUGH = 72
FLICK_DISTANCE = 32
FLICK_SPEED = 600
STEEPEST = 0.5
"""Rise over run: anything steeper was meant as a scroll."""
RESISTANCE = 0.4
SETTLE = ft.Animation(180, ft.AnimationCurve.EASE_OUT)


class Swipe:
    """Only a finger swipes: a mouse dragged over the same content selects its text.

    `on_swipe` gets 1 for a swipe to the left, which brings in what is next, and -1 for one to the right.
    Where `leads_somewhere` is false for that step, the content drags heavily.
    """

    def __init__(
        self,
        shell: Shell,
        content: Region,
        width: Callable[[], float],
        *,
        on_swipe: Callable[[int], object],
        on_long_press: Callable[[], object],
        leads_somewhere: Callable[[int], bool] = lambda step: True,
        on_lean: Callable[[int], None] = lambda step: None,
    ) -> None:
        self._shell = shell
        self._content = content
        self._width = width
        self._on_swipe = on_swipe
        self._on_long_press = on_long_press
        self._leads_somewhere = leads_somewhere
        self._on_lean = on_lean
        self._origin = ft.Offset(0, 0)
        # The content is a region, so that moving it does not compare all that is inside it.
        self.control = ft.GestureDetector(
            content,
            offset=ft.Offset(0, 0),
            animate_offset=SETTLE,
            allowed_devices=[ft.PointerDeviceType.TOUCH],
            exclude_from_semantics=True,
            drag_interval=16,
            on_horizontal_drag_start=self._began,
            on_horizontal_drag_update=self._moved,
            on_horizontal_drag_end=self._ended,
            on_long_press_start=shell.on(self._held),
        )

    def _began(self, event: ft.DragStartEvent[Any]) -> None:
        self._origin = event.global_position

    def _moved(self, event: ft.DragUpdateEvent[Any]) -> None:
        run = self._run_to(event.global_position)
        step = 1 if run < 0 else -1
        self._on_lean(step if run else 0)
        self._slide(run if self._leads_somewhere(step) else run * RESISTANCE, ft.Animation(16))

    async def _ended(self, event: ft.DragEndEvent[Any]) -> None:
        run, speed = self._run_to(event.global_position), event.primary_velocity or 0
        flicked = abs(run) >= FLICK_DISTANCE and abs(speed) >= FLICK_SPEED
        taken_back = run * speed < 0 and abs(speed) >= FLICK_SPEED / 2
        self._slide(0, SETTLE)
        self._on_lean(0)
        if (abs(run) >= FAR_ENOUGH or flicked) and not taken_back:
            self._shell.run(self._shell.device.tick())
            await self._shell.on(self._on_swipe, 1 if run < 0 else -1)()

    def _held(self) -> object:
        self._shell.run(self._shell.device.tick())
        return self._on_long_press()

    def _run_to(self, position: ft.Offset) -> float:
        run, rise = position.x - self._origin.x, position.y - self._origin.y
        return run if abs(rise) <= abs(run) * STEEPEST else 0

    def _slide(self, pixels: float, animation: ft.Animation) -> None:
        self.control.offset = ft.Offset(pixels / self._width(), 0)
        self.control.animate_offset = animation
        self._content.refresh(self.control)
