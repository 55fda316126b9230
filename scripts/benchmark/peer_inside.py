"""Times `llm` through its own Python API. It runs in the peer's environment, and prints rows by name."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import llm
import sqlite_utils
from llm.cli import load_conversation, logs_db_path
from llm.logs import LogStore, log_rows

SEARCH_HITS = 50
"""As many as wikichat gives."""


def median_cpu_ms(work: Callable[[], object], runs: int = 15) -> float:
    figures = []
    for _ in range(runs):
        start = time.process_time()
        work()
        figures.append((time.process_time() - start) * 1000)
    return statistics.median(figures)


def main(job: dict[str, str]) -> dict[str, float]:
    store = LogStore(sqlite_utils.Database(logs_db_path()))
    replayed = llm.get_model(job["model"])

    def log_turn(conversation: Any, question: str, answer: str) -> None:
        """It has no importer. Logging each turn is how a chat gets into its store and its search index."""
        replayed.execute = lambda *arguments, **options: iter([answer])
        response = conversation.prompt(question)
        response.text()
        store.log(response)

    def import_all() -> None:
        with (llm.user_dir() / "chats.jsonl").open() as lines:
            for chat_id, texts in map(json.loads, lines):
                conversation = llm.Conversation(replayed, id=chat_id)
                for question, answer in zip(texts[::2], texts[1::2], strict=True):
                    log_turn(conversation, question, answer)

    def search(word: str) -> None:
        assert log_rows(store, query=word, count=SEARCH_HITS)

    def first_token(chat_id: str) -> float:
        conversation = load_conversation(chat_id)
        return median_cpu_ms(lambda: next(iter(conversation.prompt(job["question"]))))

    figures = {"IMPORT": median_cpu_ms(import_all, runs=1)}
    figures["SEARCH_RARE"] = median_cpu_ms(partial(search, job["rare_word"]))
    figures["SEARCH_COMMON"] = median_cpu_ms(partial(search, job["common_word"]))
    figures["OPEN_COLD"] = figures["OPEN_WARM"] = median_cpu_ms(
        partial(store.thread_messages, job["long_chat"])
    )
    figures["SEND_SHORT"] = first_token(job["short_chat"])
    figures["SEND_LONG"] = first_token(job["long_chat"])
    long_chat = load_conversation(job["long_chat"])
    long_chat.model = replayed
    figures["ADD_MESSAGE"] = median_cpu_ms(partial(log_turn, long_chat, job["question"], "An answer."))
    return figures


if __name__ == "__main__":
    print(json.dumps(main(json.loads(sys.argv[1]))))
