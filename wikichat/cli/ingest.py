"""`wikichat ingest`: from a chat or a document to pages."""

import asyncio
import difflib
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from wikichat.cli.common import json_option, open_workspace, print_json, refresh_pages
from wikichat.cli.models import stand_in
from wikichat.cli.terminal import printable
from wikichat.exchange.documents import MAX_TEXT_BYTES
from wikichat.model.errors import NotFoundError, WikichatError
from wikichat.model.filing import PageChange
from wikichat.services.ingest.ingester import Ingester
from wikichat.services.ingest.proposal import Proposal
from wikichat.services.ingest.sources import Source
from wikichat.workspace import Workspace


@click.command()
@click.argument("what", metavar="FILE|URL|ID")
@click.option("--yes", is_flag=True, help="Apply the proposed changes.")
@click.option("--thread", "threads", multiple=True, metavar="T", help="Of a chat, read these threads.")
@click.option("--skip", multiple=True, metavar="SLUG", help="Reject this proposed page.")
@click.option("--fresh", is_flag=True, help="Read the source again, even if it was read before.")
@click.option("--model", help="Read it with this model.")
@json_option
def ingest(
    what: str,
    yes: bool,
    threads: Sequence[str],
    skip: Sequence[str],
    fresh: bool,
    model: str | None,
    as_json: bool,
) -> None:
    """Propose pages from a file, a web article, a chat, or with - from standard input."""
    workspace = open_workspace()
    workspace.ingester.check_model()
    refresh_pages(workspace)
    proposal = asyncio.run(_propose(workspace, what, threads, model, fresh))
    paths = {change.slug: change.path for change in proposal.changes()}
    if unknown := [slug for slug in skip if slug not in paths]:
        raise WikichatError(f"No page named {unknown[0]} is proposed.", "Leave out --skip to see them all.")
    rejected = {paths[slug] for slug in skip}
    changes = [change for change in proposal.changes(rejected) if change.path not in rejected]
    if yes and changes:
        workspace.ingester.apply(proposal, rejected)
    created = [change.slug for change in changes if change.before is None]
    updated = [change.slug for change in changes if change.before is not None]
    if as_json:
        print_json({"created": created, "updated": updated, "applied": yes and bool(changes)})
    elif not changes:
        click.echo("The wiki has all of this already.")
    else:
        for change in changes:
            _print_diff(change)
        counts = f"{len(created)} new, {len(updated)} updated"
        click.echo(f"Applied: {counts}." if yes else f"Proposed: {counts}. Run it again with --yes to apply.")


async def _propose(
    workspace: Workspace, what: str, threads: Sequence[str], model: str | None, fresh: bool
) -> Proposal:
    def progress(done: int, total: int) -> None:
        if sys.stderr.isatty():
            click.echo(f"\rRead {done} of {total}", err=True, nl=done == total)

    ingester = workspace.ingester
    try:
        source = await _source(ingester, what, threads)
        model = model or await stand_in(workspace.models, source.model)
        reading = await ingester.reading(source, model, fresh=fresh)
        estimate = reading.estimate
        if (unread := estimate.parts - estimate.parts_done) > (0 if sys.stderr.isatty() else 1):
            tokens = estimate.prompt_tokens + estimate.reply_tokens
            click.echo(f"Parts to read: {unread}, about {tokens:,} tokens with {estimate.model}.", err=True)
        if source.document and source.document.warning:
            click.echo(source.document.warning, err=True)
        return ingester.propose(source, await reading.run(progress))
    finally:
        await workspace.models.aclose()


async def _source(ingester: Ingester, what: str, threads: Sequence[str]) -> Source:
    if threads:
        return ingester.from_chat(what, threads)
    if what == "-":
        return ingester.from_upload(sys.stdin.buffer.read(MAX_TEXT_BYTES + 1), "pasted-text.md")
    if "://" in what:
        return await ingester.from_url(what)
    if await asyncio.to_thread(Path(what).exists):
        return ingester.from_file(Path(what))
    try:
        return ingester.from_chat(what)
    except NotFoundError:
        raise NotFoundError(f"There is no file or chat named {what}.") from None


def _print_diff(change: PageChange) -> None:
    old_name = "(new page)" if change.before is None else change.path
    before, after = (change.before or "").splitlines(), change.after.splitlines()
    for line in difflib.unified_diff(before, after, old_name, change.path, lineterm=""):
        click.secho(printable(line), fg={"+": "green", "-": "red"}.get(line[:1]))
    click.echo()
