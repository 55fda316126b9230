"""Starting the app: in a window where there can be one, and otherwise in a browser."""

import asyncio
import sys
from pathlib import Path

import flet as ft
from flet.app import AppCallable
from flet.utils import is_linux_server

from wikichat.controller.app import App
from wikichat.ui.shell import Shell


def launch(vault: Path | None, *, web: bool, port: int, open_browser: bool) -> None:
    obstacle = "" if web else _window_obstacle()
    if not web and not obstacle:
        run_window(vault)
        return
    if obstacle:
        print(f"{obstacle}, so wikichat will run in your browser instead.", file=sys.stderr)
    from wikichat.ui.web import serve

    async def run() -> None:
        async with App(vault) as app:
            # With no display, Python would start a text browser in this terminal.
            await serve(
                _window_for(app),
                app.assets,
                app.home / "uploads",
                port,
                open_browser and not is_linux_server(),
            )

    asyncio.run(run())


def run_window(vault: Path | None = None) -> None:
    async def run() -> None:
        async with App(vault) as app:
            await ft.run_async(_window_for(app), host="127.0.0.1", assets_dir=str(app.assets))

    asyncio.run(run())


def _window_for(app: App) -> AppCallable:
    async def open_window(page: ft.Page) -> None:
        await Shell(page, app).start()

    return open_window


def _window_obstacle() -> str:
    if is_linux_server():
        return "There is no display"
    import flet_desktop

    try:
        flet_desktop.ensure_client_cached()
    except OSError as error:
        return f"Flet could not download its window ({getattr(error, 'reason', error)})"
    return ""
