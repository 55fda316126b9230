"""Finding and reading chats: `list`, `show` and `search`."""

from datetime import datetime

import click

from wikichat.cli.common import json_option, print_json, refreshed_chats
from wikichat.cli.terminal import printable
from wikichat.model.chat import Chat
from wikichat.model.notice import Notice
from wikichat.model.search import SearchHit

DAY = click.DateTime(["%Y-%m-%d", "%Y/%m/%d", "%Y-%m-%dT%H:%M:%S%z", "%Y-%m-%dT%H:%M:%S"])


def _say(text: str, *, err: bool = False) -> None:
    click.echo(printable(text), err=err)


def _tell(notice: Notice) -> None:
    step = " See `wikichat doctor`." if notice.dropped else ""
    _say(f"“{notice.title}”: {notice.message}{step}", err=True)


@click.command("list")
@click.option("--folder", metavar="F", help="Only the chats in this folder.")
@json_option
def list_chats(folder: str | None, as_json: bool) -> None:
    """List the chats: pinned first, then newest."""
    chats = refreshed_chats()
    entries = chats.entries(folder and chats.folder_called(folder))
    if as_json:
        print_json([entry._asdict() for entry in entries])
    elif entries:
        width = max(len(entry.folder) for entry in entries)
        _say(
            "\n".join(
                f"{e.id}  {e.updated[:10]}  {e.folder:{width}}  {'★ ' * e.pinned}{e.title}" for e in entries
            )
        )
    else:
        _say("No chats here yet. Start one with `wikichat ask`.", err=True)
    for notice in chats.notices():
        if notice.dropped:
            _tell(notice)
    if problems := chats.problems():
        _say(
            f"Files with a problem: {len(problems)}, such as {problems[0].path}. See `wikichat doctor`.",
            err=True,
        )


@click.command()
@click.argument("chat_id", metavar="ID")
@json_option
def show(chat_id: str, as_json: bool) -> None:
    """Print a chat's current thread. With --json, every branch."""
    chats = refreshed_chats(only=chat_id)
    chat = chats.load(chat_id)
    if as_json:
        print_json(_as_json(chat))
    else:
        _say(_as_text(chat))
    if chat.read_only:
        _say(f"This chat is read-only. {chat.read_only}", err=True)
    if notice := chats.notice(chat_id):
        _tell(notice)


def _as_json(chat: Chat) -> dict[str, object]:
    keys = ("id", "parent", "role", "text", "status", "at", "model", "saved")
    return {
        **{
            key: getattr(chat, key)
            for key in ("id", "title", "folder", "model", "pinned", "tags", "created", "updated")
        },
        "path": [node.id for node in chat.path],
        "nodes": [{key: getattr(node, key) for key in keys} for node in chat.nodes.values()],
        "threads": [
            {"id": t.id, "name": t.name, "current": t.current_node, "active": t.id == chat.active_thread}
            for t in chat.threads
        ],
    }


def _as_text(chat: Chat) -> str:
    parts = [f"# {chat.title}"]
    for node in chat.path:
        siblings = chat.siblings(node.id)
        version = f" ‹ {siblings.index(node.id) + 1}/{len(siblings)} ›" if len(siblings) > 1 else ""
        status = f" ({node.status})" if node.status != "complete" else ""
        parts.append(f"## {node.role} [{node.label}] {node.id}{version}{status}\n{node.text}")
    return "\n\n".join(parts)


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("query", nargs=-1, required=True)
@click.option("--folder", metavar="F", help="Only in this folder.")
@click.option("--since", type=DAY, metavar="D", help="From this day on, as 2026-05-23.")
@click.option("--until", type=DAY, metavar="D", help="Up to and including this day.")
@click.option("--model", metavar="M", help="Only answers that this model wrote.")
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True, metavar="N")
@json_option
def search(
    query: tuple[str, ...],
    folder: str | None,
    since: datetime | None,
    until: datetime | None,
    model: str | None,
    limit: int,
    as_json: bool,
) -> None:
    """Search titles, and messages on every branch. Put "a phrase" in double quotes."""
    if mistyped := [word for word in query[1:] if word.startswith("--")]:
        raise click.NoSuchOption(mistyped[0])
    first, last = (moment.date() if moment else None for moment in (since, until))
    chats = refreshed_chats()
    hits = chats.search(
        " ".join(query),
        folder=folder and chats.folder_called(folder),
        since=first,
        until=last,
        model=model,
        limit=limit,
    )
    if as_json:
        print_json([hit._asdict() for hit in hits])
    elif hits:
        click.echo("\n".join(map(_hit_as_text, hits)))
    else:
        _say("Nothing matches.", err=True)


def _hit_as_text(hit: SearchHit) -> str:
    parts, done = [], 0
    for start, end in hit.spans:
        parts += [
            printable(hit.snippet[done:start]),
            click.style(printable(hit.snippet[start:end]), bold=True),
        ]
        done = end
    heading = printable(f"{hit.chat} {hit.node or ''}  {hit.title}")
    return f"{heading}\n    {''.join(parts)}{printable(hit.snippet[done:])}"
