"""Scrolling to something that has only just been sent."""

import asyncio
import contextlib
from typing import Any

import flet as ft

from wikichat.ui.widgets import Region

LAYOUT_SECONDS = 0.35
SCROLL_WAIT_SECONDS = 2


async def scroll_once_laid_out(column: ft.Column, content: Region, **place: Any) -> None:
    """`content` is a part of the column, and tells whether that is still on screen."""
    await asyncio.sleep(LAYOUT_SECONDS)  # The client cannot scroll to what it has not laid out.
    if content.mounted:
        # If the page is left meanwhile, the client never answers.
        with contextlib.suppress(RuntimeError, TimeoutError):
            await asyncio.wait_for(column.scroll_to(**place), SCROLL_WAIT_SECONDS)
