"""`wikichat doctor`: what is wrong, and what to do about it."""

import asyncio

import click

from wikichat.cli.common import json_option, open_workspace, print_json
from wikichat.cli.terminal import printable
from wikichat.model.errors import WikichatError
from wikichat.model.health import Check
from wikichat.services.doctor import examine
from wikichat.workspace import Workspace


@click.command()
@click.option(
    "--restore", metavar="ID", help="First bring back the messages that sync dropped from this chat."
)
@click.option("--discard", metavar="ID", help="First forget the messages that sync dropped from this chat.")
@json_option
def doctor(restore: str | None, discard: str | None, as_json: bool) -> None:
    """Check the vault, the index and the model. Exits with 1 if anything needs attention."""
    workspace = open_workspace()
    if restore:
        workspace.chats.restore_dropped(restore)
    if discard:
        workspace.chats.discard_dropped(discard)
    checks = asyncio.run(_examine(workspace))
    count = sum(len(check.problems) for check in checks)
    if as_json:
        listed = [check._asdict() | {"problems": [p._asdict() for p in check.problems]} for check in checks]
        print_json({"ok": not count, "checks": listed})
    else:
        click.echo(printable("\n".join(map(_as_text, checks))))
    if count:
        raise WikichatError("1 thing needs attention." if count == 1 else f"{count} things need attention.")


async def _examine(workspace: Workspace) -> list[Check]:
    try:
        return await examine(workspace.chats, workspace.pages, workspace.models)
    finally:
        await workspace.models.aclose()


def _as_text(check: Check) -> str:
    lines = [f"{'!!' if check.problems else 'ok'}  {check.name}: {check.summary}"]
    for path, message, next_step in check.problems:
        lines += [f"    {path}: {message}" if path else f"    {message}", f"      {next_step}"]
    return "\n".join(line for line in lines if line.strip())
