"""`wikichat import`: history from ChatGPT, Claude or Open WebUI."""

import sys
from pathlib import Path

import click

from wikichat.cli.common import json_option, open_workspace, print_json
from wikichat.controller.importing import contents, omissions
from wikichat.model.importing import ImportReport
from wikichat.services.importing import Importer

STEPS = 1000


@click.command("import")
@click.argument("export", metavar="FILE", type=click.Path(path_type=Path))
@click.option("--dry-run", is_flag=True, help="Say what would be imported, and write nothing.")
@click.option("--bring-back", is_flag=True, help="Also import chats that were imported before and deleted.")
@json_option
def import_history(export: Path, dry_run: bool, bring_back: bool, as_json: bool) -> None:
    """Import a ChatGPT, Claude or Open WebUI export: its ZIP, folder or JSON file."""
    importer = open_workspace().importer
    if dry_run or not as_json:
        report = importer.survey(export, bring_back=bring_back)
        click.echo(f"Found {contents(report)}.", err=as_json)
    if not dry_run:
        report = _run(importer, export, bring_back)
    counts = {
        "added": report.added,
        "updated": report.updated,
        "unchanged": report.unchanged,
        "skipped": len(report.skipped),
    }
    for heading, lines in omissions(report):
        click.echo("\n  ".join([heading, *lines]), err=True)
    if report.deleted_here:
        click.echo("--bring-back imports the deleted ones again.", err=True)
    if as_json:
        print_json(counts)
    else:
        summary = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items())
        click.echo(f"{summary}{' (dry run: nothing was written)' if dry_run else ''}.")


def _run(importer: Importer, export: Path, bring_back: bool) -> ImportReport:
    with click.progressbar(
        length=STEPS, label="Importing", file=sys.stderr, hidden=not sys.stderr.isatty()
    ) as bar:

        def progress(done: int, total: int) -> None:
            bar.update(STEPS * done // max(total, 1) - bar.pos)

        try:
            return importer.run(export, progress, bring_back=bring_back)
        except KeyboardInterrupt:
            importer.abandon()
            raise
