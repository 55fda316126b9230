"""Kill a writer at random instants. Every file must open, and hold every message that was acknowledged.

python -m scripts.proofs.kill_writer [--kills 1000] [--seed N]
"""

import argparse
import json
import os
import random
import signal
import tempfile
import time
import traceback
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NoReturn

from wikichat.formats.chat_reader import read_chat
from wikichat.model.chat import Chat, new_chat
from wikichat.model.editing import add_message
from wikichat.model.tree import new_message
from wikichat.store.chats import ChatStore
from wikichat.store.checkpoints import Checkpoints
from wikichat.store.files import TEMPORARY
from wikichat.store.trash import Trash
from wikichat.store.vault import Vault

KILLS_PER_VAULT = 25
LONGEST_LIFE_SECONDS = 0.12


@dataclass
class Promises:
    """The text of each message, by chat and node, as far as the writer has said that it is safe."""

    saved: dict[tuple[str, str], str] = field(default_factory=dict)
    begun: dict[tuple[str, str], str] = field(default_factory=dict)


def start(vault: Vault) -> tuple[ChatStore, Checkpoints]:
    """What the app does when it opens a vault, and an Undo for each deletion."""
    chats, checkpoints = ChatStore(vault), Checkpoints(vault)
    chats.recover()
    checkpoints.recover(chats)
    chats.refresh()
    for item in Trash(vault).items():
        chats.restore(item)
    return chats, checkpoints


def write_forever(vault: Vault, pipe: int, rng: random.Random) -> NoReturn:
    def acknowledge(*fields: str) -> None:
        os.write(pipe, json.dumps(fields).encode() + b"\n")

    def words() -> str:
        return " ".join(f"w{rng.randrange(10**6)}" for _ in range(rng.randint(1, 60)))

    def ask(chat: Chat, text: str) -> Chat:
        parent = rng.choice([None, *chat.nodes]) if rng.random() < 0.2 else chat.thread.current_node
        return add_message(chat, new_message(parent, "user", text))

    chats, checkpoints = start(vault)
    while True:
        ids = [entry.id for entry in chats.entries()]
        if len(ids) < 3:
            chat = chats.create(ask(new_chat("A chat"), words()))
        else:
            chat = chats.update(rng.choice(ids), partial(ask, text=words()))
        acknowledge("saved", chat.id, chat.path[-1].id, chat.path[-1].text)
        answer = new_message(chat.path[-1].id, "assistant", words())
        for _ in range(rng.randrange(3)):
            checkpoints.save(chat.id, answer)
            acknowledge("begun", chat.id, answer.id, answer.text)
            answer = answer._replace(text=f"{answer.text} {words()}")
        chats.save_answer(chat, answer)
        acknowledge("saved", chat.id, answer.id, answer.text)
        checkpoints.clear(answer.id)
        match rng.randrange(8):
            case 0:
                chats.move(chat.id, rng.choice(["inbox", "archive", "deep dives"]))
            case 1:
                chats.update(chat.id, partial(replace, title=words()[:40]))
            case 2:
                chats.restore(chats.delete(chat.id))


def kill_once(vault: Vault, rng: random.Random, promises: Promises) -> None:
    reading, writing = os.pipe()
    seed = rng.random()
    if not (pid := os.fork()):
        try:
            write_forever(vault, writing, random.Random(seed))
        except BaseException:
            traceback.print_exc()
        os._exit(1)
    os.close(writing)
    with open(reading, "rb") as pipe:
        # Most kills wait for the writer to get going, however slow the machine. The rest hit its start.
        first = pipe.readline() if rng.random() < 0.85 else b""
        time.sleep(rng.uniform(0, LONGEST_LIFE_SECONDS))
        os.kill(pid, signal.SIGKILL)
        assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == -signal.SIGKILL, "the writer failed"
        lines = (first + pipe.read()).split(b"\n")[:-1]
    for kind, chat_id, node_id, text in map(json.loads, lines):
        (promises.saved if kind == "saved" else promises.begun)[chat_id, node_id] = text


def verify(vault: Vault, promises: Promises, counts: Counter[str]) -> None:
    for file in vault.root.rglob("*.md"):
        assert read_chat(file.read_bytes()).seal, f"{file} is not whole"
    counts["kills in the middle of a write"] += any(vault.root.parent.rglob(TEMPORARY))
    counts["answers recovered"] += Checkpoints(vault).stranded()
    chats, checkpoints = start(vault)
    for (chat_id, node_id), text in promises.saved.items():
        node = chats.load(chat_id).node(node_id)
        assert (node.text, node.status) == (text, "complete")
    for (chat_id, node_id), text in promises.begun.items():
        assert chats.load(chat_id).node(node_id).text.startswith(text)
    for (_, node_id), text in list(promises.saved.items())[-5:]:
        assert node_id in [hit.node for hit in chats.search(f'"{text[:40].rpartition(" ")[0] or text}"')]
    for entry in chats.entries():
        assert read_chat((vault.root / entry.path).read_bytes()).chat.folder == entry.folder
    assert not (chats.problems() or chats.notices() or checkpoints.stranded())
    assert not any(vault.chats.rglob(TEMPORARY))
    chats.close()  # A connection must not cross a fork.


def prove(kills: int, seed: int) -> Counter[str]:
    rng, counts = random.Random(seed), Counter[str]()
    while counts["kills"] < kills:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "vault").mkdir()
            vault, promises = Vault(Path(folder, "vault"), Path(folder, "device")), Promises()
            for _ in range(min(KILLS_PER_VAULT, kills - counts["kills"])):
                kill_once(vault, rng, promises)
                verify(vault, promises, counts)
                counts["kills"] += 1
            counts["messages acknowledged"] += len(promises.saved)
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    print("Nothing was lost.", dict(prove(**vars(parser.parse_args()))))
