"""Rows for what one action of the user's sets going: a send, opening a page, and saving an answer."""

import asyncio
import time

from scripts.benchmark.harness import Bench, Figures, cpu_ms, median
from scripts.benchmark.rows import Row
from wikichat.controller.rendering import Renderer
from wikichat.workspace import Workspace


def measure(bench: Bench) -> Figures:
    workspace = bench.workspace()
    workspace.start()
    with asyncio.Runner() as runner:

        def send(chat_id: str) -> float:
            return runner.run(_time_to_first_token(workspace, chat_id, bench.question()))

        yield Row.SEND_SHORT, median(lambda: send(bench.short_chat()))
        # The first send in the long chat also summarises it, which later ones do not repeat.
        yield Row.SEND_LONG, median(lambda: send(bench.long_chat))
        runner.run(workspace.models.aclose())
    yield Row.PROMPT, _largest_prompt(bench)

    renderer = Renderer(workspace.pages)

    def open_page(path: str) -> None:
        renderer.blocks(workspace.pages.read(path).body, path)
        workspace.pages.backlinks(path)

    slugs = bench.workload.page_slugs
    yield Row.OPEN_PAGE, median(lambda: cpu_ms(lambda: open_page(f"wiki/{bench.rng.choice(slugs)}.md")))

    def promote() -> float:
        chat = workspace.chats.load(bench.short_chat())
        answer = chat.path[1].id
        form = workspace.promoter.suggest(chat, answer)._replace(slug=f"saved-{bench.rng.getrandbits(32)}")
        return cpu_ms(lambda: workspace.promoter.promote(chat.id, answer, form))

    yield Row.PROMOTE, median(promote)


async def _time_to_first_token(workspace: Workspace, chat_id: str, question: str) -> float:
    """Saving the question, finding pages, building the prompt and the request, in a chat that is open."""
    parent = workspace.chats.load(chat_id).thread.current_node
    moments = [time.process_time()]
    reply = await workspace.replies.ask(chat_id, parent, question)
    await reply.run(lambda: moments.append(time.process_time()) if reply.node.text else None)
    if reply.error:
        raise reply.error
    return (moments[1] - moments[0]) * 1000


def _largest_prompt(bench: Bench) -> float:
    """What a server with a very large window receives for first questions, with the default settings."""
    from unittest import mock

    from tests.support.scripted_server import ScriptedServer

    async def ask(workspace: Workspace) -> None:
        workspace.pages.refresh()
        for _ in range(10):
            await (await workspace.replies.once(bench.question())).run(lambda: None)
        await workspace.models.aclose()

    with ScriptedServer(window=1_000_000) as server, mock.patch.dict("os.environ", server.env()):
        asyncio.run(ask(bench.workspace()))
        return max(len(request.prompt) for request in server.chats)
