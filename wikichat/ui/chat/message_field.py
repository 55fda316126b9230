"""The field in which a message is typed."""

import flet as ft


@ft.control
class MessageField(ft.TextField):
    """`TextField.focus()` does nothing with `shift_enter` on. The client obeys a property of that name."""

    focus: str | None = None  # type: ignore[assignment]

    def ask_for_focus(self) -> None:
        """It takes effect when the field is next sent."""
        self.focus = str(int(self.focus or 0) + 1)
