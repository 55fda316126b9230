"""`wikichat promote`: an answer becomes a page."""

import click

from wikichat.cli.common import json_option, open_workspace, print_json
from wikichat.formats.front_matter import as_tags
from wikichat.model.errors import WikichatError
from wikichat.model.filing import NameTakenError, PageForm
from wikichat.model.page import PAGE_TYPES


@click.command()
@click.argument("chat_id", metavar="ID")
@click.argument("node_id", metavar="NODE")
@click.option("--title", help="The page's title. By default, the answer's heading or its question.")
@click.option("--slug", default="", help="The file's name. By default, made from the title.")
@click.option("--type", "kind", type=click.Choice(PAGE_TYPES), help="The type of page.")
@click.option("--tags", help="Separated by commas. By default, the chat's.")
@click.option("--append", is_flag=True, help="If the page exists, add the answer to its end.")
@json_option
def promote(
    chat_id: str,
    node_id: str,
    title: str | None,
    slug: str,
    kind: str | None,
    tags: str | None,
    append: bool,
    as_json: bool,
) -> None:
    """Save an answer as a wiki page."""
    workspace = open_workspace()
    workspace.pages.refresh()
    chat = workspace.chats.load(chat_id)
    usual = workspace.promoter.suggest(chat, node_id)
    form = PageForm(
        usual.title if title is None else title,
        slug,
        kind or usual.type,
        usual.tags if tags is None else as_tags(tags),
        usual.private,
    )
    try:
        page = workspace.promoter.promote(chat.id, node_id, form, append=append).pages[0]
    except NameTakenError as error:
        raise WikichatError(error.message, f"Pass --append, or --slug {error.free_slug}.") from None
    if as_json:
        print_json({"slug": page.slug, "path": page.path})
    else:
        click.echo(page.path)
