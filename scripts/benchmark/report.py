"""The yardstick for this machine's speed, and the table of results beside their goals."""

import itertools
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from scripts.benchmark.harness import median_cpu_ms
from scripts.benchmark.rows import CPU, Row
from scripts.benchmark.workload import Workload

YARDSTICK_MESSAGES = 42_000
YARDSTICK_MS = 1_190
"""On the machine that the goals were set for."""


def yardstick_ms(workload: Workload, scratch: Path) -> float:
    """Bare `sqlite3` putting 42,000 messages in one FTS5 table. A small workload repeats its own."""
    messages = ((node.text,) for chat in workload.chats() for node in chat.nodes.values())
    rows = list(itertools.islice(itertools.cycle(messages), YARDSTICK_MESSAGES))

    def insert() -> None:
        with closing(sqlite3.connect(scratch / f"yardstick-{next(runs)}.db")) as database, database:
            database.execute("CREATE VIRTUAL TABLE messages USING fts5(text)")
            database.executemany("INSERT INTO messages VALUES (?)", rows)

    runs = itertools.count()
    return median_cpu_ms(insert, runs=3 if workload.scale >= 1 else 1)


def table(results: Mapping[Row, float], peer: Mapping[Row, float], scale: float, yardstick: float) -> str:
    """Markdown. A goal for processor time is also shown scaled by the yardstick."""
    lines = [["Operation", "Unit", "Result", "Goal", "Scaled goal", "Verdict", *(["llm"] if peer else [])]]
    for row in Row:
        goal = row.goal and row.goal * (max(scale, 1) if row.grows else 1)
        scaled = goal * yardstick / YARDSTICK_MS if goal and row.unit == CPU else None
        result = results.get(row)
        cells = [row.label, row.unit, *map(_number, (result, goal, scaled)), _verdict(result, goal, scaled)]
        lines.append([*cells, _number(peer.get(row))] if peer else cells)
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _verdict(result: float | None, goal: float | None, scaled: float | None) -> str:
    if result is None:
        return "not measured"
    if goal is None:
        return ""
    if result > (scaled or goal):
        return "MISSED"
    return "met" if result <= goal else "met, scaled"


def _number(figure: float | None) -> str:
    if figure is None:
        return ""
    return f"{figure:,.0f}" if figure >= 10 else f"{figure:.2g}"
