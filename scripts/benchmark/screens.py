"""Rows that go through the app's own screens."""

import json
import subprocess
import sys
import time

from scripts.benchmark.harness import Bench, Figures, median
from scripts.benchmark.rows import Row
from scripts.benchmark.screens_inside import SLOW_QUESTION
from scripts.benchmark.workload import ANSWER_WORDS
from scripts.environment import ROOT
from tests.support.scripted_server import Received, Script, ScriptedServer

TOKENS_A_SECOND = 50
FIRST_TOKEN_PAUSE_SECONDS = 0.05


def measure(bench: Bench) -> Figures:
    yield from _in_a_process_of_their_own(bench)
    yield Row.LAUNCH, _launch_in_a_browser(bench)


def _in_a_process_of_their_own(bench: Bench) -> Figures:
    """Its memory is then the app's alone, and its processor time leaves out the model server."""
    workload = bench.workload

    def answer(request: Received) -> Script:
        if SLOW_QUESTION in request.turns[-1][1]:
            words = workload.prose(bench.rng, 800).split(" ")[:500]
            return Script([f"{word} " for word in words], delay=1 / TOKENS_A_SECOND)
        first, _, rest = workload.prose(bench.rng, ANSWER_WORDS).partition(" ")
        return Script([first, f" {rest}"], delay=FIRST_TOKEN_PAUSE_SECONDS)

    job = {
        "long_chat": bench.long_chat,
        "short_chats": [bench.short_chat() for _ in range(25)],
        "questions": [bench.question() for _ in range(600)],
        "pages": bench.rng.choices(workload.page_slugs, k=15),
    }
    with ScriptedServer() as server:
        server.default = answer
        command = [sys.executable, "-m", "scripts.benchmark.screens_inside", server.base_url()]
        figures = json.loads(subprocess.check_output(command, input=json.dumps(job).encode(), cwd=ROOT))
    return ((Row[name], figure) for name, figure in figures.items())


def _launch_in_a_browser(bench: Bench) -> float:
    from playwright.sync_api import sync_playwright

    from tests.support.running_app import RunningApp, Tab, launch_chromium

    def launch() -> float:
        start = time.monotonic()
        app = RunningApp()
        try:
            tab = Tab(browser, app)
            tab.part("composer").wait_for()
            elapsed = time.monotonic() - start
            tab.context.close()
        finally:
            app.quit()
        return elapsed * 1000

    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        return median(launch, runs=3)
