"""`python -m scripts.benchmark`: make the workload, measure each row, and print it beside its goal."""

import gc
import importlib
import os
import platform
import random
import tempfile
from pathlib import Path

import click

from scripts.benchmark import report
from scripts.benchmark.harness import Bench, prepared
from scripts.benchmark.rows import Row
from scripts.benchmark.workload import SCALES, Workload

SUITES = ("store", "services", "command_line", "screens")
"""Modules of this package, each with `measure(bench) -> Figures`."""


@click.command()
@click.option("--scale", type=click.Choice(list(SCALES)), default="1", help="Times 2,000 chats and pages.")
@click.option(
    "--seed", type=int, default=lambda: random.randrange(1_000_000), help="By default, a fresh one."
)
@click.option("--peer", is_flag=True, help="Also measure llm, which is installed from PyPI into .cache/.")
@click.option("--only", type=click.Choice(SUITES), multiple=True, help="Run only these suites.")
def main(scale: str, seed: int, peer: bool, only: tuple[str, ...]) -> None:
    """Measure speed and memory, on Linux or macOS. Times are medians of processor time."""
    workload = Workload(seed, SCALES[scale])
    with tempfile.TemporaryDirectory(prefix="wikichat-benchmark-") as scratch:
        click.echo("Making the workload", err=True)
        with prepared(workload, Path(scratch)) as bench:
            yardstick = report.yardstick_ms(workload, bench.scratch)
            results = {row: figure for suite in only or SUITES for row, figure in _run(suite, bench).items()}
            peer_results = _run("peer", bench) if peer else {}
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    click.echo(f"Scale {scale}, seed {seed}. {machine}, Python {platform.python_version()}.")
    click.echo(f"Yardstick: {yardstick:,.0f} ms, where the goals assume {report.YARDSTICK_MS:,} ms.\n")
    click.echo(report.table(results, peer_results, workload.scale, yardstick))


def _run(suite: str, bench: Bench) -> dict[Row, float]:
    click.echo(f"Measuring: {suite}", err=True)
    gc.collect()
    return dict(importlib.import_module(f"scripts.benchmark.{suite}").measure(bench))


if __name__ == "__main__":
    main()
