"""Rows for the files and their indexes."""

from functools import partial

from scripts.benchmark.harness import Bench, Figures, cpu_ms, median, median_cpu_ms
from scripts.benchmark.rows import Row
from wikichat.model.editing import add_message
from wikichat.model.tree import new_message
from wikichat.store.chats import ChatStore
from wikichat.workspace import Workspace


def measure(bench: Bench) -> Figures:
    new_device = Workspace(bench.root, bench.scratch / "new device")
    yield Row.INDEX_PAGES, cpu_ms(new_device.pages.refresh)
    yield Row.INDEX_CHATS, cpu_ms(new_device.chats.refresh)

    workspace = bench.workspace()
    chats = workspace.chats
    yield Row.RESCAN, median_cpu_ms(lambda: (workspace.pages.refresh(), chats.refresh()))

    for row, word in (
        (Row.SEARCH_RARE, bench.workload.rare_word),
        (Row.SEARCH_COMMON, bench.workload.common_word),
    ):
        assert chats.search(word)
        yield row, median_cpu_ms(partial(chats.search, word))

    def open_long_chat(store: ChatStore) -> float:
        return cpu_ms(lambda: store.load(bench.long_chat).path)

    yield Row.OPEN_COLD, median(lambda: open_long_chat(bench.workspace().chats))
    yield Row.OPEN_WARM, median(lambda: open_long_chat(chats))

    def add_to_long_chat() -> float:
        last = chats.load(bench.long_chat).path[-1]
        node = new_message(last.id, "assistant" if last.role == "user" else "user", bench.question())
        return cpu_ms(lambda: chats.update(bench.long_chat, partial(add_message, node=node)))

    yield Row.ADD_MESSAGE, median(add_to_long_chat, runs=16)
