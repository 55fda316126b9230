"""The device's own services: clipboard, browser and haptics."""

import flet as ft

OPENABLE_SCHEMES = ("http://", "https://", "mailto:")


class Device:
    def __init__(self, page: ft.Page) -> None:
        self._clipboard = ft.Clipboard()
        self._launcher = ft.UrlLauncher()
        self._haptics = ft.HapticFeedback()
        self.is_phone = page.platform is not None and page.platform.is_mobile()
        """A phone or tablet, in the app or in its browser."""
        self.is_mac = page.platform == ft.PagePlatform.MACOS

    async def copy(self, text: str) -> None:
        await self._clipboard.set(text)

    async def open_url(self, url: str) -> bool:
        """Links come from notes and models, so one that could start a program is refused."""
        if allowed := url.lower().startswith(OPENABLE_SCHEMES):
            await self._launcher.launch_url(url)
        return allowed

    async def tick(self) -> None:
        await self._haptics.selection_click()
