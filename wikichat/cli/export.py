"""`wikichat export`: a chat in a form that other programs read."""

import click

from wikichat.cli.common import refreshed_chats
from wikichat.exchange.export import export_html, export_json, export_markdown


@click.command()
@click.argument("chat_id", metavar="ID")
@click.option("--thread", metavar="T", help="A thread's name or id. By default, the current one.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["md", "html", "json"], case_sensitive=False),
    default="md",
    show_default=True,
    help="A thread as Markdown or as a web page, or every branch as JSON.",
)
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
def export(chat_id: str, thread: str | None, form: str, as_json: bool) -> None:
    """Write a chat to standard output."""
    chat = refreshed_chats(only=chat_id).load(chat_id)
    tip = (chat.find_thread(thread) if thread else chat.thread).current_node
    if as_json or form == "json":
        text = export_json(chat)
    else:
        text = (export_html if form == "html" else export_markdown)(chat, tip)
    click.echo(text.encode(), nl=False)  # As bytes, so that it is UTF-8 whatever the console's code page.
