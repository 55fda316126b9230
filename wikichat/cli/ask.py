"""`wikichat ask`: a question, and its answer as it is written."""

import asyncio
import sys

import click

from wikichat.cli.common import json_option, open_workspace, print_json
from wikichat.cli.terminal import printable
from wikichat.llm.provider import ProviderError
from wikichat.model.errors import WikichatError
from wikichat.services.reply import MAX_QUESTION, Reply


@click.command()
@click.argument("text")
@click.option("--chat", "chat_id", metavar="ID", help="Continue this chat.")
@click.option("--from", "parent", metavar="NODE", help="Ask under this message, or with `root` at the top.")
@click.option("--once", is_flag=True, help="Save no chat.")
@click.option("--model", envvar="WIKICHAT_MODEL", help="Answer with this model, not the chat's own.")
@json_option
def ask(
    text: str, chat_id: str | None, parent: str | None, once: bool, model: str | None, as_json: bool
) -> None:
    """Ask about the wiki. With - for TEXT, read the question from standard input."""
    if parent and not chat_id:
        raise click.UsageError("--from needs --chat.")
    if once and chat_id:
        raise click.UsageError("--once saves nothing, so it cannot continue a --chat.")
    if text == "-":
        text = sys.stdin.buffer.read(4 * MAX_QUESTION + 4).decode("utf-8-sig", "replace")
    workspace = open_workspace()
    if not once:
        workspace.chats.ensure_folders()
    workspace.pages.refresh()
    if chat_id and not parent:
        parent = workspace.chats.load(chat_id).thread.current_node
    elif parent == "root":
        parent = None

    async def answer() -> Reply:
        replies = workspace.replies
        try:
            reply = await (replies.once(text, model) if once else replies.ask(chat_id, parent, text, model))
            await (reply.run() if as_json else _stream(reply))
        except ProviderError as error:
            if error.kind != "model" or model:
                raise
            default = workspace.models.default_model()
            raise WikichatError(error.message, f'To use the default, pass --model "{default}".') from error
        finally:
            await workspace.models.aclose()
        return reply

    _report(asyncio.run(answer()), as_json)


async def _stream(reply: Reply) -> None:
    printed = 0

    def show() -> None:
        nonlocal printed
        if reply.phase == "writing" and len(text := reply.node.text) > printed:
            click.echo(printable(text[printed:]), nl=False)
            printed = len(text)

    try:
        await reply.run(show)
    finally:
        if printed:
            click.echo()


def _report(reply: Reply, as_json: bool) -> None:
    node = reply.node
    chat_id = reply.chat.id if reply.stored else None
    if as_json and reply.begun:
        node_id = node.id if reply.stored else None
        print_json(
            {"chat": chat_id, "node": node_id, "text": node.text, "pages": reply.pages}
            | {"status": node.status, "model": node.model}
        )
    if reply.error:
        kept = f"The question is saved in chat {chat_id}." if chat_id else ""
        raise WikichatError(str(reply.error), kept)
    if not as_json and node.status == "truncated":
        click.echo("The answer was cut off at the model's limit.", err=True)
    if not as_json and chat_id and sys.stderr.isatty():
        click.secho(f"Continue with --chat {chat_id}", err=True, dim=True)
