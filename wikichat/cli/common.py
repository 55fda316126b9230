"""What every command needs: its vault, and a way to print JSON."""

from pathlib import Path

import click
import orjson

from wikichat.model.errors import WikichatError
from wikichat.store.chats import ChatStore
from wikichat.store.vault import device_home
from wikichat.workspace import Workspace

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")


def open_workspace() -> Workspace:
    """The vault named by --vault or WIKICHAT_VAULT, or else the app's, recovered from any crash.

    Each command refreshes the indexes that it needs.
    """
    root: Path | None = click.get_current_context().find_root().params["vault"]
    if root is None:
        from wikichat.store.settings import chosen_vault

        root = chosen_vault(device_home())
    if root is None:
        raise WikichatError("No wiki has been chosen.", "Pass --vault DIR, or open a folder in the app.")
    workspace = Workspace(root)
    workspace.recover()
    return workspace


def refreshed_chats(only: str | None = None) -> ChatStore:
    """With any copies from sync merged. `only` is the id of the one chat that the command needs."""
    chats = open_workspace().chats
    if only is None:
        chats.refresh()
    else:
        chats.refresh_chat(only)
    return chats


def refresh_pages(workspace: Workspace) -> None:
    """Also says if more or less than the user chose may be kept from models."""
    workspace.pages.refresh()
    for problem in workspace.pages.exclusion_problems():
        click.echo(f"{problem.path}: {problem.message} {problem.next_step}", err=True)


def print_json(value: object) -> None:
    click.echo(orjson.dumps(value))
