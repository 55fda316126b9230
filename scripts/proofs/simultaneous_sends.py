"""Two processes ask in one chat at the same instant, again and again. No message may be lost.

python -m scripts.proofs.simultaneous_sends [--pairs 200]
"""

import argparse
import asyncio
import multiprocessing
import os
import tempfile
from multiprocessing.synchronize import Barrier
from pathlib import Path

from wikichat.formats.chat_reader import read_chat
from wikichat.model.chat import new_chat
from wikichat.workspace import Workspace

SENDERS = ("app", "terminal")
WAIT_SECONDS = 120


def send(folder: Path, chat_id: str, sender: str, pairs: int, together: Barrier) -> None:
    os.environ["WIKICHAT_PROVIDER"] = "quotes"
    workspace = Workspace(folder / "vault", folder / "device")
    workspace.start()

    async def ask_all() -> None:
        for number in range(pairs):
            parent = workspace.chats.load(chat_id).thread.current_node
            together.wait(WAIT_SECONDS)
            reply = await workspace.replies.ask(chat_id, parent, f"Why tides? {sender} {number}")
            await reply.run(lambda: None)
            assert not reply.error, reply.error

    asyncio.run(ask_all())


def prove(pairs: int) -> dict[str, int]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "vault").mkdir()
        (folder / "vault" / "Tides.md").write_text("The Moon raises the tides.\n")
        chats = Workspace(folder / "vault", folder / "device").chats
        chat_id = chats.create(new_chat("Contested")).id
        context = multiprocessing.get_context("spawn")
        together = context.Barrier(len(SENDERS))
        senders = [context.Process(target=send, args=(folder, chat_id, s, pairs, together)) for s in SENDERS]
        for process in senders:
            process.start()
        for process in senders:
            process.join()
        assert [process.exitcode for process in senders] == [0, 0]

        [file] = (folder / "vault" / "chats").rglob("*.md")
        chat = read_chat(file.read_bytes()).chat
        questions = [node for node in chat.nodes.values() if node.role == "user"]
        expected = [f"Why tides? {sender} {number}" for sender in SENDERS for number in range(pairs)]
        assert sorted(node.text for node in questions) == sorted(expected)
        assert all(any(chat.nodes[key].role == "assistant" for key in chat.children[q.id]) for q in questions)
        assert len(chats.search("why tides app", limit=pairs * 4)) >= pairs
        assert not (chats.problems() or chats.notices())
        chats.close()
        return {"pairs": pairs, "messages": len(chat.nodes)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=200)
    print("Nothing was lost.", prove(parser.parse_args().pairs))
