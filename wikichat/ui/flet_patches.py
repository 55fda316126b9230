"""All that the app changes inside Flet. Check each of these when Flet's pinned version moves."""

import functools
from collections.abc import Iterable
from typing import Any

import flet as ft
from flet.controls.object_patch import DiffBuilder

_PLAIN_TYPES = frozenset((type(None), bool, int, float, str))


def accept_late_results(page: ft.Page) -> None:
    """Flet ends the session if a call such as `focus` is answered after its control has left the page."""
    deliver = page.session.handle_invoke_method_results

    def deliver_to_page(control_id: int, call_id: str, result: Any, error: str | None) -> None:
        deliver(page._i, call_id, result, error)

    page.session.handle_invoke_method_results = deliver_to_page  # type: ignore[method-assign]


@functools.cache
def skip_plain_values() -> None:
    """Flet searches each of a new control's 80 or so fields for more controls, though most hold None."""
    search = DiffBuilder._configure_dataclass

    def search_unless_plain(
        builder: DiffBuilder, item: Any, parent: Any, frozen: bool, shallow: bool = False
    ) -> Iterable[Any]:
        return () if type(item) in _PLAIN_TYPES else search(builder, item, parent, frozen, shallow)

    DiffBuilder._configure_dataclass = search_unless_plain  # type: ignore[method-assign,assignment]
