"""Work done once the first screen is up, so that no later tap has to wait for it."""

import asyncio
import functools
import gc
import importlib

from wikichat.controller.app import App

LIKELY_SCREENS = ("chat.screen", "navigator.screen", "wiki.reader", "search.screen", "search.palette")
HTTP_STACK = ("httpx", "httpcore", "anyio")


async def warm_up(app: App) -> None:
    for module in (*(f"wikichat.ui.{screen}" for screen in LIKELY_SCREENS), *HTTP_STACK):
        await asyncio.to_thread(importlib.import_module, module)
    if app.has_vault:
        await app.indexer.pages_ready.wait()
        await asyncio.to_thread(app.renderer.blocks, "A *first* [[link]] loads the parser and the names.")
    _freeze_once()


@functools.cache
def _freeze_once() -> None:
    """Code and page records last, and a collection that walked through them all would be a stutter."""
    gc.freeze()
