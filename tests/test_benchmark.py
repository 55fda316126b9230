"""That the benchmark runs and reports truly. No test depends on how long anything takes."""

import subprocess
import sys

from scripts.benchmark.report import YARDSTICK_MS, table
from scripts.benchmark.rows import Row
from scripts.benchmark.workload import Workload
from scripts.environment import ROOT


def cells(printed):
    lines = (line.strip("| ").split("|") for line in printed.splitlines() if line.startswith("|"))
    return {label.strip(): [cell.strip() for cell in rest] for label, *rest in lines}


def test_the_workload_follows_from_its_seed():
    assert Workload(1).chat(0) == Workload(1).chat(0) != Workload(2).chat(0)
    messages = Workload(1).long_chat.path
    assert len(messages) == 2_000
    assert 1.5e6 < sum(len(node.text) for node in messages) < 1.7e6


def test_a_goal_is_scaled_by_the_yardstick_and_by_the_workload():
    results = {Row.RESCAN: 500, Row.OPEN_COLD: 30, Row.ADD_MESSAGE: 15, Row.MEMORY: 151}
    rows = cells(table(results, {}, scale=10, yardstick=2 * YARDSTICK_MS))
    verdicts = [rows[row.label][-1] for row in (*results, Row.MAP)]
    assert verdicts == ["met", "met, scaled", "MISSED", "MISSED", "not measured"]


def test_a_tiny_run_gives_figures():
    options = ["--scale", "tiny", "--seed", "1", "--only", "store", "--only", "services"]
    printed = subprocess.check_output(
        [sys.executable, "-m", "scripts.benchmark", *options], cwd=ROOT, text=True
    )
    rows = cells(printed)
    assert all(rows[row.label][1] for row in (Row.INDEX_PAGES, Row.ADD_MESSAGE, Row.SEND_LONG, Row.PROMOTE))
