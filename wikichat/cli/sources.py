"""`wikichat sources`: the pages that a question would bring."""

import click
import orjson

from wikichat.cli.common import json_option, open_workspace, print_json, refresh_pages
from wikichat.model.errors import WikichatError
from wikichat.model.tree import MessageNode, Role, new_message, normalise

ROLES: dict[str, Role | None] = {"user": "user", "assistant": "assistant", "system": None}


@click.command()
@click.argument("question")
@click.option("--limit", type=click.IntRange(1, 10**9), default=8, show_default=True, help="How many pages.")
@json_option
def sources(question: str, limit: int, as_json: bool) -> None:
    """List the pages that QUESTION would bring, best first.

    With -, read JSON lines of {question, history: [{role, content}]} and print a JSON line for each.
    """
    workspace = open_workspace()
    refresh_pages(workspace)

    def slugs(text: str, history: list[MessageNode]) -> list[str]:
        return [page.slug for page in workspace.retriever.sources(normalise(text), history, limit)]

    if question == "-":
        for number, line in enumerate(click.open_file("-", encoding="utf-8-sig", errors="replace"), 1):
            if line.strip():
                print_json(slugs(*_request(line, number)))
    elif as_json:
        print_json(slugs(question, []))
    elif found := slugs(question, []):
        click.echo("\n".join(found))
    else:
        click.echo("No page matches.", err=True)


def _request(line: str, number: int) -> tuple[str, list[MessageNode]]:
    try:
        request = orjson.loads(line)
        turns = [
            (ROLES[turn["role"].strip().lower()], turn["content"]) for turn in request.get("history") or []
        ]
        return normalise(request["question"]), [new_message(None, role, text) for role, text in turns if role]
    except (ValueError, KeyError, TypeError, AttributeError):
        shape = '{"question": "...", "history": [{"role": "user", "content": "..."}]}'
        raise WikichatError(f"Line {number} is not a question.", f"Each line should read {shape}.") from None
