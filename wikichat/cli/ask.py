"""`wikichat ask`: a question, and its answer as it is written."""

import asyncio
import sys

import click

from wikichat.cli.common import json_option, open_workspace, print_json, refresh_pages
from wikichat.cli.models import stand_in
from wikichat.cli.terminal import printable
from wikichat.llm.provider import ProviderError
from wikichat.model.errors import WikichatError
from wikichat.model.settings import model_label
from wikichat.services.reply import MAX_QUESTION, Reply


@click.command()
@click.argument("text")
@click.option("--chat", "chat_id", metavar="ID", help="Continue this chat.")
@click.option("--from", "parent", metavar="NODE", help="Ask under this message, or with `root` at the top.")
@click.option("--once", is_flag=True, help="Save no chat.")
@click.option("--model", help="Answer with this model, not the chat's own.")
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
        text = _piped_question()
    workspace = open_workspace()
    if not once:
        workspace.chats.ensure_folders()
    refresh_pages(workspace)
    chat = None if chat_id is None else workspace.chats.load(chat_id)
    if chat and not parent:
        parent = chat.thread.current_node
    elif parent == "root":
        parent = None

    async def answer() -> Reply:
        replies = workspace.replies
        try:
            other = model or await stand_in(workspace.models, chat.model if chat else "")
            reply = await (replies.once(text, other) if once else replies.ask(chat_id, parent, text, other))
            await (reply.run() if as_json else _stream(reply))
        except ProviderError as error:
            if error.kind != "model" or model or not chat:
                raise
            default = workspace.models.default_model()
            raise WikichatError(error.message, f'To use the default, pass --model "{default}".') from error
        finally:
            await workspace.models.aclose()
        if chat and other and not model and not reply.error:
            click.echo(
                f"“{model_label(chat.model)}” is not on offer, so {reply.node.model} answered.", err=True
            )
        return reply

    _report(asyncio.run(answer()), as_json)


def _piped_question() -> str:
    try:
        return str(click.open_file("-", encoding="utf-8-sig").read(MAX_QUESTION + 1))
    except UnicodeDecodeError:
        raise WikichatError("The question is not UTF-8 text.", "Save it as UTF-8 and try again.") from None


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
