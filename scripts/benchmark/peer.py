"""The same rows for `llm`, the quickest comparable tool, in a virtual environment of its own."""

import json
import os
import subprocess
from pathlib import Path

from scripts.benchmark.command_line import PROCESS_RUNS
from scripts.benchmark.harness import MODEL, Bench, Figures, median, usage
from scripts.benchmark.rows import Row
from scripts.environment import ROOT, create, program

PEER = "llm==0.36"
ENVIRONMENT = ROOT / ".cache" / "benchmark-peer"


def measure(bench: Bench) -> Figures:
    python, llm = program("python", ENVIRONMENT), program("llm", ENVIRONMENT)
    if not python.exists():
        create(ENVIRONMENT)
    subprocess.run([python, "-m", "pip", "install", "-q", PEER], check=True, stdout=subprocess.DEVNULL)

    home = bench.scratch / "llm"
    home.mkdir()
    os.environ["LLM_USER_PATH"] = str(home)
    model = {"model_id": MODEL, "model_name": MODEL, "api_base": bench.server}
    (home / "extra-openai-models.yaml").write_text(json.dumps([model]))
    with (home / "chats.jsonl").open("w") as file:
        for chat in bench.workload.chats():
            print(json.dumps([chat.id, [node.text for node in chat.path]]), file=file)

    job = {
        "model": MODEL,
        "long_chat": bench.long_chat,
        "short_chat": bench.short_chat(),
        "question": bench.question(),
        "rare_word": bench.workload.rare_word,
        "common_word": bench.workload.common_word,
    }
    inside = [str(python), "-P", str(Path(__file__).with_name("peer_inside.py")), json.dumps(job)]
    for name, figure in json.loads(subprocess.check_output(inside)).items():
        yield Row[name], figure

    def ask(chat_id: str) -> float:
        return usage(llm, "-m", MODEL, "--cid", chat_id, bench.question()).cpu_ms

    # It has no list of chats. This shows its latest 50 turns.
    yield Row.LIST, median(lambda: usage(llm, "logs", "--short", "-n", 50).cpu_ms, PROCESS_RUNS)
    yield Row.ASK_SHORT, median(lambda: ask(bench.short_chat()), PROCESS_RUNS)
    yield Row.ASK_LONG, median(lambda: ask(bench.long_chat), PROCESS_RUNS)
