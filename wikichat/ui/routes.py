"""Every place that the app can go, by name and by address. A screen's code is imported only when needed."""

from __future__ import annotations

import contextlib
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, unquote, urlsplit

import flet as ft

from wikichat.controller.conversation import Conversation
from wikichat.model.blocks import WIKI_SCHEME
from wikichat.model.chat import Chat
from wikichat.model.errors import NotFoundError, WikichatError
from wikichat.model.filing import CHAT_LINK
from wikichat.model.tree import MessageNode

if TYPE_CHECKING:
    from wikichat.ui.screen import Screen
    from wikichat.ui.shell import Shell


def root_screen(shell: Shell) -> Screen:
    if shell.app.has_vault:
        from wikichat.ui.chat_list.screen import ChatListScreen

        return ChatListScreen(shell)
    from wikichat.ui.welcome import Welcome

    return Welcome(shell)


async def go(shell: Shell, route: str) -> None:
    path = urlsplit(route).path.rstrip("/")
    match [unquote(part) for part in path.split("/")[1:]]:
        case ["chat", chat_id]:
            await open_chat(shell, chat_id)
        case ["chat", chat_id, node_id]:
            await open_chat(shell, chat_id, node_id)
        case ["new"]:
            await new_chat(shell, route=path)
        case ["new", chat_id]:
            try:
                await open_chat(shell, chat_id, route=path)
            except NotFoundError:
                await new_chat(shell, route=path)
        case ["map", chat_id, *_]:
            await open_map(shell, chat_id)
        case ["wiki" | "wiki-edit" | "wiki-history", first, *rest]:
            await open_page(shell, "/".join([first, *rest]))
        case [name, *_]:
            if command := next((command for command in COMMANDS if command.route == f"/{name}"), None):
                await command.open(shell)


def page_route(path: str, screen: str = "wiki") -> str:
    return f"/{screen}/" + quote(path.removesuffix(".md"), errors="replace")


async def follow_link(shell: Shell, link: str, from_path: str = "") -> None:
    if link.startswith(WIKI_SCHEME):
        await open_page(shell, link.removeprefix(WIKI_SCHEME), from_path)
    elif link.startswith(f"{CHAT_LINK}/chat/"):
        await go(shell, link.removeprefix(CHAT_LINK))
    elif not await shell.device.open_url(link):
        shell.popups.toast("Only web and mail links are opened.", "Copy link", partial(shell.copy, link))


async def open_chat(shell: Shell, chat_id: str, node_id: str | None = None, *, route: str = "") -> None:
    """With a node, show that message without moving the thread."""
    from wikichat.ui.chat.screen import ChatScreen

    screen = shell.find(ChatScreen)
    if screen and screen.conversation.chat.id == chat_id:
        shell.return_to(screen)
    else:
        screen = ChatScreen(shell, await Conversation.open(shell.app, chat_id), route)
        await shell.show(screen, alone=True)
    if node_id:
        await screen.transcript.reveal(node_id)


async def new_chat(shell: Shell, draft: str = "", *, once: bool = False, route: str = "") -> None:
    from wikichat.ui.chat.screen import ChatScreen

    conversation = Conversation.new(shell.app)
    conversation.answers.once = once
    if draft:
        shell.app.remember(conversation.draft_key, draft + shell.app.recall(conversation.draft_key))
    await shell.show(ChatScreen(shell, conversation, route), alone=True)


async def open_last_chat(shell: Shell) -> None:
    """Fill the middle of a desktop window, under whatever is open beside it."""
    from wikichat.ui.chat.screen import LAST_CHAT, ChatScreen

    conversation = Conversation.new(shell.app)
    if chat_id := shell.app.recall(LAST_CHAT):
        with contextlib.suppress(WikichatError):
            conversation = await Conversation.open(shell.app, chat_id)
    await shell.show_underneath(ChatScreen(shell, conversation))


def chat_in_view(shell: Shell) -> str | None:
    from wikichat.ui.chat.screen import ChatScreen

    shown = (screen for screen in shell.layout.visible if isinstance(screen, ChatScreen))
    return next((screen.conversation.chat.id for screen in shown), None)


async def leave_chat(shell: Shell, chat_id: str) -> None:
    """Close a chat that has been deleted, if it is open."""
    from wikichat.ui.chat.screen import LAST_CHAT, ChatScreen

    if (screen := shell.find(ChatScreen)) and screen.conversation.chat.id == chat_id:
        shell.app.remember(LAST_CHAT, "")
        await shell.close(screen)


async def open_search(shell: Shell, query: str = "") -> None:
    from wikichat.ui.search.screen import SearchScreen

    if earlier := shell.find(SearchScreen):
        await shell.close(earlier)
    await shell.show_underneath(SearchScreen(shell, query))


async def open_palette(shell: Shell) -> None:
    from wikichat.ui.search.palette import Palette

    await Palette(shell).open()


async def open_trash(shell: Shell) -> None:
    from wikichat.ui.trash import TrashScreen

    await shell.show(TrashScreen(shell))


async def open_navigator(shell: Shell, conversation: Conversation) -> None:
    from wikichat.ui.navigator.screen import NavigatorScreen

    await shell.show(NavigatorScreen(shell, conversation))


async def open_map(shell: Shell, chat_id: str) -> None:
    if chat_in_view(shell) != chat_id:
        await open_chat(shell, chat_id)
    await open_navigator(shell, await Conversation.open(shell.app, chat_id))


async def open_health(shell: Shell) -> None:
    from wikichat.ui.wiki.health import HealthScreen

    await shell.show(HealthScreen(shell), alone=True)


async def open_wiki(shell: Shell, query: str = "", tag: str = "") -> None:
    from wikichat.ui.wiki.browser import WikiScreen

    for earlier in [screen for screen in shell.stack[1:] if screen.in_sidebar]:
        await shell.close(earlier)
    await shell.show_underneath(WikiScreen(shell, query, tag))


async def open_page(
    shell: Shell, target: str, from_path: str = "", line: int | None = None, *, beside: bool | None = None
) -> None:
    """By default a page opens where the page in view is, or else beside the chat."""
    from wikichat.ui.wiki.reader import show_page

    await show_page(shell, target, from_path, line, beside)


async def open_receipt(shell: Shell, node: MessageNode) -> None:
    from wikichat.ui.receipt import ReceiptScreen

    await shell.show(ReceiptScreen(shell, node, chat_in_view(shell) or ""))


async def open_promote(shell: Shell, chat: Chat, node_id: str) -> None:
    from wikichat.ui.promote import PromoteDialog

    await PromoteDialog.open(shell, chat, node_id)


async def open_ingest(shell: Shell, chat: Chat | None = None) -> None:
    from wikichat.ui.ingest.screen import IngestScreen

    await shell.show(IngestScreen(shell, chat))


async def open_import(shell: Shell) -> None:
    from wikichat.ui.importing import ImportScreen

    await shell.show(ImportScreen(shell))


async def open_settings(shell: Shell) -> None:
    from wikichat.ui.settings.screen import SettingsScreen

    await shell.show(SettingsScreen(shell))


async def pick_model(shell: Shell, current: str, on_pick: Callable[[str], object]) -> None:
    from wikichat.ui.model_picker import ModelPicker

    await ModelPicker(shell, current, on_pick).open()


class Command(NamedTuple):
    label: str
    icon: ft.IconData
    route: str
    open: Callable[[Shell], Awaitable[None]]
    is_tool: bool = False
    """Whether it is in the list's menu, having no button of its own."""


COMMANDS = (
    Command("New chat", ft.Icons.ADD, "/new", new_chat),
    Command("Ask once", ft.Icons.BOLT, "/ask", partial(new_chat, once=True), is_tool=True),
    Command("Search chats", ft.Icons.SEARCH, "/search", open_search),
    Command("Browse the wiki", ft.Icons.MENU_BOOK_OUTLINED, "/wiki", open_wiki),
    Command("Wiki health", ft.Icons.HEALTH_AND_SAFETY_OUTLINED, "/wiki-health", open_health),
    Command("Ingest a source", ft.Icons.AUTO_STORIES_OUTLINED, "/ingest", open_ingest, is_tool=True),
    Command("Import history", ft.Icons.MOVE_TO_INBOX_OUTLINED, "/import", open_import, is_tool=True),
    Command("Trash", ft.Icons.DELETE_OUTLINE, "/trash", open_trash, is_tool=True),
    Command("Settings", ft.Icons.SETTINGS_OUTLINED, "/settings", open_settings),
)
SHORTCUTS: dict[str, Callable[[Shell], Awaitable[None]]] = {"K": open_palette, "N": new_chat}
"""With Ctrl, or Cmd on a Mac."""
