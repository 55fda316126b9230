"""Work done once the first screen is up, so that no later tap has to wait for it."""

import asyncio
import functools
import gc
import importlib

from wikichat.controller.app import App

LIKELY_SCREENS = ("chat.screen", "navigator.screen", "wiki.reader", "search.screen", "search.palette")


async def warm_up(app: App) -> None:
    await asyncio.to_thread(_import_likely_screens)
    if app.has_vault:
        await app.indexer.pages_ready.wait()
        await asyncio.to_thread(app.renderer.blocks, "A *first* [[link]] loads the parser and the names.")


@functools.cache
def _import_likely_screens() -> None:
    for screen in LIKELY_SCREENS:
        importlib.import_module(f"wikichat.ui.{screen}")
    importlib.import_module("httpx")
    # Code is never freed, and a collection that walked through all of it would be felt as a stutter.
    gc.freeze()
