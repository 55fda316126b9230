"""Rows for whole commands, each in a process of its own."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

import orjson

from scripts.benchmark.harness import WIKICHAT, Bench, Figures, median, usage
from scripts.benchmark.rows import Row
from wikichat.model.chat import Chat
from wikichat.model.tree import MessageNode

PROCESS_RUNS = 5


def measure(bench: Bench) -> Figures:
    def ask(chat_id: str) -> float:
        return usage(*WIKICHAT, "ask", bench.question(), "--chat", chat_id).cpu_ms

    yield Row.LIST, median(lambda: usage(*WIKICHAT, "list").cpu_ms, PROCESS_RUNS)
    yield Row.ASK_SHORT, median(lambda: ask(bench.short_chat()), PROCESS_RUNS)
    yield Row.ASK_LONG, median(lambda: ask(bench.long_chat), PROCESS_RUNS)

    export, empty_vault = bench.scratch / "conversations.json", bench.scratch / "empty vault"
    write_chatgpt_export(bench.workload.chats(), export)
    empty_vault.mkdir()
    command = (*WIKICHAT, "--vault", empty_vault, "import", export, "--json")
    first = usage(*command)
    assert len(list(empty_vault.glob("chats/*/*.md"))) == bench.workload.chat_count + 1
    yield Row.EXPORT_SIZE, export.stat().st_size / 1e6
    yield Row.IMPORT, first.cpu_ms
    yield Row.IMPORT_MEMORY, first.peak_megabytes
    yield Row.IMPORT_AGAIN, usage(*command).cpu_ms


def write_chatgpt_export(chats: Iterable[Chat], path: Path) -> None:
    with path.open("wb") as file:
        for number, chat in enumerate(chats):
            conversation = {
                "conversation_id": chat.id,
                "title": chat.title,
                "create_time": datetime.fromisoformat(chat.created).timestamp(),
                "update_time": datetime.fromisoformat(chat.updated).timestamp(),
                "current_node": chat.thread.current_node,
                "mapping": {node.id: _chatgpt_node(chat, node) for node in chat.nodes.values()},
            }
            file.write((b"," if number else b"[") + orjson.dumps(conversation))
        file.write(b"]")


def _chatgpt_node(chat: Chat, node: MessageNode) -> dict[str, Any]:
    message = {
        "id": node.id,
        "author": {"role": node.role, "name": None, "metadata": {}},
        "create_time": datetime.fromisoformat(node.at).timestamp(),
        "update_time": None,
        "content": {"content_type": "text", "parts": [node.text]},
        "status": "finished_successfully",
        "end_turn": True,
        "weight": 1.0,
        "metadata": {"model_slug": node.model, "finish_details": {"type": "stop"}, "citations": []},
        "recipient": "all",
        "channel": None,
    }
    return {
        "id": node.id,
        "message": message,
        "parent": node.parent,
        "children": chat.children.get(node.id, []),
    }
