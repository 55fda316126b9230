"""One window: its stack of screens, its address, and its keys."""

import inspect
import time
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import flet as ft

from wikichat.controller.app import App
from wikichat.controller.signal import Signal
from wikichat.controller.tasks import describe
from wikichat.model.errors import CancelledError
from wikichat.ui import flet_patches, routes
from wikichat.ui.device import Device
from wikichat.ui.fonts import FONTS, NATIVE_FONTS
from wikichat.ui.layout import Layout
from wikichat.ui.popups import Popups
from wikichat.ui.screen import Screen
from wikichat.ui.theme import make_theme
from wikichat.ui.warm_up import warm_up
from wikichat.ui.widgets import Handler

P = ParamSpec("P")
S = TypeVar("S", bound=Screen)

RESIZE_SETTLES_SECONDS = 0.12
KEY_OPENS_WITHIN_SECONDS = 1.5
PAGE_KEYS = {"Page Down": 1, "Page Up": -1}
PAGE_SHARE = 0.7

# Otherwise a handler that sends nothing makes Flet compare the whole page. It must be set at import.
ft.context.disable_auto_update()


class Shell:
    def __init__(self, page: ft.Page, app: App) -> None:
        self.page = page
        self.app = app
        self.device = Device(page)
        self.layout = Layout(page)
        self.popups = Popups(self)
        self.stack: list[Screen] = []
        self.moved: Signal[[]] = Signal()
        self.on_escape: Callable[[], None] | None = None
        """Set by a field that takes the Escape key for itself while it is open."""
        self._entered_at = -KEY_OPENS_WITHIN_SECONDS
        self._routes_pushed: list[str] = []
        self._subscriptions: list[Callable[[], None]] = []

    @property
    def compact(self) -> bool:
        """One screen at a time, as on a phone."""
        return self.layout.compact

    @property
    def by_keyboard(self) -> bool:
        """Whether a key probably caused what is happening, so that the focus should follow."""
        return time.monotonic() - self._entered_at < KEY_OPENS_WITHIN_SECONDS

    @property
    def _sidebar_depth(self) -> int:
        return sum(screen.in_sidebar for screen in self.stack)

    async def start(self) -> None:
        page = self.page
        flet_patches.accept_late_results(page)
        flet_patches.skip_plain_values()
        page.title = "wikichat"
        page.fonts = FONTS if page.web else NATIVE_FONTS
        page.theme, page.dark_theme = make_theme(dark=False), make_theme(dark=True)
        page.theme_mode = ft.ThemeMode(self.app.settings.theme)
        page.on_resize = page.on_connect = self._resized
        page.on_route_change = self._route_changed
        page.on_view_pop = self.on(lambda: self.close(self.stack[-1]))
        page.on_keyboard_event = self._key_pressed
        page.on_app_lifecycle_state_change = self._lifecycle_changed
        page.on_disconnect = self.app.tasks.hurry
        page.on_close = self._dispose
        self._subscriptions = [
            self.app.tasks.failed.listen(self.popups.toast),
            self.app.noticed.listen(self.popups.toast),
            self.app.settings_changed.listen(self._apply_theme),
            self.app.vault_opened.listen(lambda: self.run(self._start_over("/"))),
        ]
        if self.device.is_phone and not page.web:
            from flet_secure_storage import SecureStorage

            self.app.models.keys.storage = SecureStorage()
        if page.web:  # Before any text is shown, or the client's selection areas would later break Tab.
            await ft.BrowserContextMenu().disable()
        await self._start_over(page.route)
        if self.app.has_vault and (failure := self.app.start_failure or self.app.indexer.failure):
            self.popups.toast(failure)
        self.run(warm_up(self.app))

    def on(self, action: Callable[P, object], *args: P.args, **kwargs: P.kwargs) -> Handler:
        """An event handler for a function or coroutine function. A failure is shown, and ends nothing."""

        async def handle() -> None:
            try:
                result = action(*args, **kwargs)
                if inspect.isawaitable(result):
                    await result
            except CancelledError:
                pass
            except Exception as error:
                self.popups.toast(describe(error))

        return handle

    def run(self, work: object) -> None:
        """Let a coroutine go on in the background."""
        if inspect.isawaitable(work):
            self.app.tasks.start(work)

    def find(self, kind: type[S]) -> S | None:
        return next((screen for screen in reversed(self.stack) if isinstance(screen, kind)), None)

    async def show(self, screen: Screen, *, alone: bool = False) -> None:
        """Open a screen in place of any of its kind, or with `alone` of all but the sidebar's."""
        await self._make_way_for(screen)
        if alone:
            self._close_from(self._sidebar_depth)
        elif same_kind := self.find(type(screen)):
            self._close_from(self.stack.index(same_kind))
        await self.show_on_top(screen)

    async def show_on_top(self, screen: Screen) -> None:
        """Open a screen, and keep all the others."""
        await self._make_way_for(screen)
        self.stack.append(screen)
        await self._open(screen)

    async def show_underneath(self, screen: Screen) -> None:
        """Open a screen without closing what a desktop shows beside it."""
        await self._make_way_for(screen)
        if self.compact:
            self._close_from(self._sidebar_depth)
        self.stack.insert(self._sidebar_depth, screen)
        await self._open(screen)

    def can_close(self, screen: Screen) -> bool:
        return screen is not self.stack[0]

    async def close(self, screen: Screen) -> None:
        """Close a screen, and all that was opened from it."""
        if screen in self.stack[1:]:
            if screen.in_sidebar:
                self.stack.remove(screen)
                screen.dispose()
            else:
                self._close_from(self.stack.index(screen))
            await self._fill_middle()

    def return_to(self, screen: Screen) -> None:
        """Uncover an open screen. The pane beside it stays."""
        if screen not in self.layout.visible:
            self._close_from(self.stack.index(screen) + 1)
        self._arrange()

    def show_route(self) -> None:
        """Put the top screen's route in the address bar."""
        route = self.stack[-1].route
        if route != (self._routes_pushed or [self.page.route])[-1]:
            self._routes_pushed.append(route)
            self.run(self.page.push_route(route))
        self.moved.emit()

    async def copy(self, text: str) -> None:
        await self.device.copy(text)
        self.popups.toast("Copied")

    async def page_through(
        self, event: ft.KeyboardEvent, scrollable: ft.ScrollableControl, *, reverse: bool = False
    ) -> None:
        """Obey Page Up and Page Down, which the client does only while the focus is inside what scrolls."""
        if step := PAGE_KEYS.get(event.key):
            distance = step * PAGE_SHARE * (self.page.height or 0)
            await scrollable.scroll_to(delta=-distance if reverse else distance, duration=120)

    async def _make_way_for(self, screen: Screen) -> None:
        """A dialog that is still closing takes the focus back, and one that is covered returns on Back."""
        await self.popups.clear(wait=self.compact or screen.takes_focus)

    async def _open(self, screen: Screen) -> None:
        by_keyboard = self.by_keyboard
        self._arrange()
        await screen.load()
        if by_keyboard and screen.way_out and screen.view.mounted and not screen.takes_focus:
            self.run(screen.way_out.focus())

    async def _start_over(self, route: str) -> None:
        await self.popups.clear()
        self._close_from(0)
        self.stack.append(root := routes.root_screen(self))
        if self.app.has_vault:
            await self.on(routes.go, self, route)()
        await self._fill_middle()
        await root.load()

    async def _fill_middle(self) -> None:
        """A desktop has the chat list at the side, so it always needs a screen in the middle."""
        if self.app.has_vault and not self.compact and all(s.beside or s.in_sidebar for s in self.stack):
            await routes.open_last_chat(self)
        else:
            self._arrange()

    def _arrange(self) -> None:
        self.layout.arrange(self.stack)
        self.show_route()

    def _close_from(self, position: int) -> None:
        while len(self.stack) > position:
            self.stack.pop().dispose()

    def _apply_theme(self) -> None:
        self.page.theme_mode = ft.ThemeMode(self.app.settings.theme)
        self.page.update()

    def _resized(self) -> None:
        self.app.tasks.soon((self, "resize"), RESIZE_SETTLES_SECONDS, self._fit)

    async def _fit(self) -> None:
        if self.layout.must_change:  # The new views would cover an open dialog.
            await self.popups.all_closed()
        await self._fill_middle()

    async def _route_changed(self, event: ft.RouteChangeEvent) -> None:
        if event.route in self._routes_pushed:
            del self._routes_pushed[: self._routes_pushed.index(event.route) + 1]
            return
        earlier = next((screen for screen in self.stack if screen.route == event.route), None)
        closes_dialog = earlier and self.popups.any_open
        await self.popups.clear()
        if closes_dialog:
            self.show_route()
        elif earlier:
            self._close_from(self.stack.index(earlier) + 1)
            await self._fill_middle()
        elif self.app.has_vault:
            await self.on(routes.go, self, event.route)()

    async def _key_pressed(self, event: ft.KeyboardEvent) -> None:
        if event.key == "Enter" and not self.device.is_phone:
            self._entered_at = time.monotonic()
        if self.popups.any_open:
            if self.popups.on_key:
                await self.on(self.popups.on_key, event.key)()
        elif self.app.has_vault:
            await self.on(self._obey, event)()

    async def _obey(self, event: ft.KeyboardEvent) -> None:
        escape, visible = event.key == "Escape", list(self.layout.visible)
        if escape and self.popups.menu_is_open:  # The client closes it.
            self.popups.menu_is_open = False
        elif escape and self.on_escape:
            self.on_escape()
        elif (event.ctrl or event.meta) and (shortcut := routes.SHORTCUTS.get(event.key)):
            await shortcut(self)
        else:
            leaves = escape and not any(screen.uses_escape for screen in visible)
            for screen in visible:
                await screen.key(event)
            if leaves and (closable := self._last_closable()):
                await self.close(closable)

    def _last_closable(self) -> Screen | None:
        return next((s for s in reversed(self.stack) if s.way_out and s in self.layout.visible), None)

    def _lifecycle_changed(self, event: ft.AppLifecycleStateChangeEvent) -> None:
        if event.state == ft.AppLifecycleState.RESUME:
            self.app.look_for_changes()
        else:
            self.app.tasks.hurry()

    def _dispose(self) -> None:
        self._close_from(0)
        while self._subscriptions:
            self._subscriptions.pop()()
