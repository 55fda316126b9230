"""Drives the real screens on a page with no client, and prints what each action cost.

The figures cover all that Python does, down to the encoded bytes, and none of the client's drawing.
"""

import asyncio
import itertools
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from scripts.benchmark.rows import Row
from tests.support.offline_page import OfflinePage
from wikichat.controller.app import App
from wikichat.model import editing
from wikichat.model.chat import Chat, new_chat
from wikichat.model.tree import MessageNode, new_message
from wikichat.ui import routes
from wikichat.ui.chat import message
from wikichat.ui.chat.screen import ChatScreen
from wikichat.ui.shell import Shell

SLOW_QUESTION = "Answer at a model's pace."
SENDS = 500
RUNS = 15


class Driver:
    def __init__(self, app: App, job: dict[str, Any]) -> None:
        self.app = app
        self.job = job
        message.LAYOUT_PATIENCE_SECONDS = 0  # No client will report the height of a row.
        self.client = OfflinePage()
        self.client.session.apply_page_patch({"width": 1440, "height": 900, "route": "/"})
        self.shell = Shell(self.client.page, app)
        self.questions = itertools.cycle(job["questions"])
        self.short_chats = itertools.cycle(job["short_chats"])

    @property
    def screen(self) -> ChatScreen:
        screen = self.shell.find(ChatScreen)
        assert screen
        return screen

    async def cost(self, work: Awaitable[object]) -> float:
        """The action and all that follows from it, such as a save shortly after."""
        start = time.process_time()
        await work
        await self.app.tasks.settle()
        return (time.process_time() - start) * 1000

    async def open(self, chat_id: str) -> float:
        return await self.cost(routes.open_chat(self.shell, chat_id))

    async def open_long_chat(self) -> float:
        """Read and parsed afresh each time."""
        await self.open(next(self.short_chats))
        self.app.conversations.clear()
        self.app.workspace.chats._files._remembered.clear()
        return await self.open(self.job["long_chat"])

    async def send(self, question: str = "") -> float:
        """Returns the time to the first words on screen, once the whole answer is saved."""
        answers, first_words = self.screen.conversation.answers, []

        def painted(node_id: str) -> None:
            if (writing := answers.writing(node_id)) and writing.node.text:
                first_words.append(time.process_time())

        self.screen.composer.set_text(question or next(self.questions))
        await self.app.tasks.settle()
        stop_listening = answers.grew.listen(painted)
        start = time.process_time()
        await self.screen.composer.send()
        while answers.in_view:  # noqa: ASYNC110 (`settle` would hurry the painting)
            await asyncio.sleep(0.05)
        stop_listening()
        await self.app.tasks.settle()
        return (first_words[0] - start) * 1000

    async def send_in_a_short_chat(self) -> float:
        await self.open(next(self.short_chats))
        return await self.send()

    async def fork_the_last_question(self) -> None:
        conversation = self.screen.conversation
        await self.cost(conversation.edit(conversation.chat.path[-2].id, next(self.questions)))

    async def switch(self) -> float:
        conversation = self.screen.conversation
        question = conversation.chat.path[-2].id
        step = -1 if conversation.sibling(question, -1) else 1
        return await self.cost(self.screen.transcript.switch(question, step))

    async def open_beside(self, opening: Awaitable[object]) -> float:
        cost = await self.cost(opening)
        await self.cost(self.shell.close(self.shell.stack[-1]))
        return cost


async def measure(job: dict[str, Any]) -> dict[Row, float]:
    async with App(Path(os.environ["WIKICHAT_VAULT"])) as app:
        driver = Driver(app, job)
        shell, pages, figures = driver.shell, itertools.cycle(job["pages"]), {}
        app.tasks.failed.listen(sys.exit)
        await shell.start()
        figures[Row.LAUNCH_CPU] = time.process_time() * 1000
        await app.indexer.ready.wait()
        await app.tasks.settle()
        tree = await asyncio.to_thread(app.workspace.chats.create, _bushy_chat(job["questions"]))
        holds = _time_the_event_loop()

        figures[Row.OPEN_ON_SCREEN] = await _median(driver.open_long_chat)
        figures[Row.SEND_LONG_ON_SCREEN] = await _median(driver.send)
        before = driver.client.sent
        await driver.send(SLOW_QUESTION)
        figures[Row.STREAM] = (driver.client.sent - before) / 1000
        await driver.fork_the_last_question()
        figures[Row.SWITCH_BRANCH] = await _median(driver.switch)
        figures[Row.OPEN_PAGE_ON_SCREEN] = await _median(
            lambda: driver.open_beside(routes.open_page(shell, next(pages)))
        )
        await driver.open(tree.id)
        figures[Row.MAP] = await _median(
            lambda: driver.open_beside(routes.open_navigator(shell, driver.screen.conversation))
        )
        figures[Row.SEND_SHORT_ON_SCREEN] = await _median(driver.send_in_a_short_chat)
        figures[Row.LONGEST_HANDLER] = max(holds) * 1000

        for sent in range(SENDS):
            await (driver.send() if sent % 20 else driver.send_in_a_short_chat())
        figures[Row.MEMORY] = _resident_megabytes()
        return figures


async def _median(run: Callable[[], Awaitable[float]]) -> float:
    return statistics.median([await run() for _ in range(RUNS)])


def _bushy_chat(texts: list[str]) -> Chat:
    """2,000 messages, with a fork at every tenth."""
    nodes: list[MessageNode] = []
    for number, text in zip(range(2000), itertools.cycle(texts)):
        parent = nodes[number // 20 * 2 + 1 if number % 10 == 0 else -1].id if nodes else None
        nodes.append(new_message(parent, "assistant" if number % 2 else "user", text))
    chat = replace(new_chat("A tree"), nodes={node.id: node for node in nodes[:-1]})
    return editing.add_message(chat, nodes[-1])


def _time_the_event_loop() -> list[float]:
    """From now on, the list holds the longest that any one callback has run."""
    longest, run = [0.0], asyncio.Handle._run

    def timed(handle: asyncio.Handle) -> None:
        start = time.thread_time()
        run(handle)
        longest[0] = max(longest[0], time.thread_time() - start)

    asyncio.Handle._run = timed  # type: ignore[method-assign,assignment]
    return longest


def _resident_megabytes() -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(os.getpid())])) * 1024 / 1e6


if __name__ == "__main__":
    import wikichat.ui.web  # noqa: F401 (the web server's code counts towards launch and memory)

    os.environ["WIKICHAT_BASE_URL"] = sys.argv[1]
    results = asyncio.run(measure(json.load(sys.stdin)))
    print(json.dumps({row.name: figure for row, figure in results.items()}))
