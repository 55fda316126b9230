"""The vault and the server that every row runs against, and the ways to time things."""

import contextlib
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from scripts.benchmark.rows import Row
from scripts.benchmark.workload import Workload
from scripts.environment import ROOT
from wikichat.workspace import Workspace

Figures = Iterator[tuple[Row, float]]
"""What a suite's `measure(bench)` yields."""

MODEL = "scripted"
RUNS = 15
WIKICHAT = (sys.executable, "-m", "wikichat")

# A child's peak memory starts from its parent's, so a small process stands between it and the benchmark.
_METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print((used.ru_utime + used.ru_stime) * 1000, used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
"""


@dataclass(frozen=True)
class Bench:
    """The WIKICHAT_* variables name this vault and server, for this process and for those that it starts."""

    workload: Workload
    scratch: Path
    root: Path
    """The workload's vault, already indexed. Rows add messages and pages to it as they go."""
    server: str
    """The base URL of a model server, in a process of its own, that answers at once."""
    rng: random.Random

    def workspace(self) -> Workspace:
        """With nothing in memory yet."""
        return Workspace(self.root)

    def question(self) -> str:
        return self.workload.question(self.rng)

    def short_chat(self) -> str:
        """The id of some chat of 20 messages."""
        return self.workload.chat(self.rng.randrange(self.workload.chat_count)).id

    @property
    def long_chat(self) -> str:
        return self.workload.long_chat.id


class Usage(NamedTuple):
    cpu_ms: float
    peak_megabytes: float


@contextlib.contextmanager
def prepared(workload: Workload, scratch: Path) -> Iterator[Bench]:
    command = [sys.executable, "-m", "tests.support.scripted_server"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = f"{server.stdout.readline().strip()}/v1"
            bench = Bench(workload, scratch, scratch / "vault", url, random.Random(workload.seed))
            _point_at(bench)
            bench.root.mkdir()
            workspace = bench.workspace()
            workload.write(workspace.vault)
            workspace.start()
            yield bench
        finally:
            server.terminate()


def _point_at(bench: Bench) -> None:
    """The user's own settings and key must play no part."""
    for name in [name for name in os.environ if name.startswith("WIKICHAT_")]:
        del os.environ[name]
    os.environ.update(
        WIKICHAT_HOME=str(bench.scratch / "home"),
        WIKICHAT_VAULT=str(bench.root),
        WIKICHAT_PROVIDER="openai",
        WIKICHAT_BASE_URL=bench.server,
        WIKICHAT_MODEL=MODEL,
        WIKICHAT_API_KEY="none",
    )


def cpu_ms(work: Callable[[], object]) -> float:
    """The processor time of all of this process's threads, in the system too."""
    start = time.process_time()
    work()
    return (time.process_time() - start) * 1000


def median(figure: Callable[[], float], runs: int = RUNS) -> float:
    return statistics.median(figure() for _ in range(runs))


def median_cpu_ms(work: Callable[[], object], runs: int = RUNS) -> float:
    return median(lambda: cpu_ms(work), runs)


def usage(*command: object) -> Usage:
    """What a whole process used. It must succeed."""
    meter = [sys.executable, "-S", "-c", _METER, *map(str, command)]
    return Usage(*map(float, subprocess.check_output(meter, cwd=ROOT).split()))
