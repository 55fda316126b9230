"""Read damaged chat files until time is up. Each is refused clearly, or gives a tree that saves and merges.

python -m scripts.proofs.fuzz_chat_parser [--seconds 600] [--seed N]
"""

import argparse
import faulthandler
import itertools
import json
import random
import re
import time
from collections import Counter

from wikichat.formats.chat_file import ChatFile, write_chat
from wikichat.formats.chat_reader import UnavailableError, read_chat
from wikichat.formats.merge import merge
from wikichat.formats.union import is_deleted, supersedes
from wikichat.model.chat import Chat
from wikichat.model.errors import WikichatError
from wikichat.model.tree import MessageNode, Thread, normalise

HANG_SECONDS = 60
ODD_LINES = [
    *(
        "## user [10:00]",
        "## ASSISTANT [9:00:01] ",
        "\\## user [10:00]",
        "→ saved to [[page]]",
        "",
        " ",
        "\\",
    ),
    *(
        "<!-- wikichat:tree 1",
        "<!-- wikichat:tree 2",
        "-->",
        "---",
        "...",
        "```",
        "\r",
        "\0",
        "\u2028",
        "\ufeff",
    ),
    *("<<<<<<< HEAD", "=======", "||||||| base", ">>>>>>> theirs", "潮汐 🌊", "    indented", "# Heading"),
    *("id: [", "title: No", "tags: a, #b", "a: &a [*a]", "? [a]\n: b", "updated: 1/2/2026", "id: !!set {a}"),
    *("created: 0001-01-01T00:00+23:00", "pinned: {a: b}", "{a: b}", "[]", "null", '"role"', '["role"]'),
    *('{"seal":"0"}', '{"deleted":"n1","sums":[]}', '{"deleted":"main"}', '{"thread":"t","current":"x"}'),
    *('{"changed":{"title":1e300}}', '{"visited":["n1","n1"]}', '{"future":1}', "[" * 400 + "]" * 400),
]
ODD_VALUES: list[object] = [
    None,
    "",
    "n0",
    "n1",
    "n2",
    "main",
    0,
    -1.5,
    True,
    [],
    [[]],
    {},
    "\n## user [1:00]\n",
    "user",
]


def random_chat(rng: random.Random) -> Chat:
    nodes: dict[str, MessageNode] = {}
    for number in range(rng.randrange(9)):
        text = "\n".join(
            rng.choice([*ODD_LINES, *["same", f"word{number}"] * 20]) for _ in range(rng.randrange(4))
        )
        parent = rng.choice([None, *nodes, *list(nodes)[-1:] * 8])
        label, at = (
            f"10:00:0{rng.randrange(3)}",
            rng.choice(["", "2026-05-23T10:00:00Z", "2026-05-23T11:00:00Z"]),
        )
        nodes[f"n{number}"] = MessageNode(
            f"n{number}",
            parent,
            rng.choice(["user", "assistant"]),
            normalise(text),
            label,
            at,
            saved=("page",) * (number == 3),
        )
    threads = tuple(
        Thread(key, key[4:], rng.choice([None, *nodes, *nodes]), "") for key in ("main", "side road")
    )
    return Chat("chat", "Title", "2026-05-23T10:00:00Z", "2026-05-23T11:00:00Z", nodes=nodes, threads=threads)


def damage(data: bytes, other: bytes, rng: random.Random) -> bytes:
    lines, theirs = data.split(b"\n"), other.split(b"\n")
    start = rng.randrange(len(lines))
    end = start + rng.choice([1, 1, 2, 3, 8])
    match rng.randrange(9):
        case 0:
            del lines[start:end]
        case 1 | 2:
            lines.insert(start, rng.choice(ODD_LINES).encode())
        case 3:
            at = rng.randrange(len(lines))
            lines[at:at] = rng.choice([lines, theirs])[start:end]
        case 4:
            lines[start:end] = [b"<<<<<<< a", *lines[start:end], b"=======", *theirs[start:end], b">>>>>>> b"]
        case 5:
            at = rng.randrange(len(lines[start]) + 1)
            lines[start] = (
                lines[start][:at] + bytes([rng.randrange(140)]) + lines[start][at + rng.randrange(2) :]
            )
        case 6:
            return (
                data[: rng.randrange(len(data) + 1)] if rng.random() < 0.5 else data.replace(b"\n", b"\r\n")
            )
        case _:
            if values := list(re.finditer(rb'(?<=":)(?:"[^"]*"|null|true)', data)):
                value = rng.choice(values)
                return (
                    data[: value.start()] + json.dumps(rng.choice(ODD_VALUES)).encode() + data[value.end() :]
                )
    return b"\n".join(lines)


def check_tree(chat: Chat) -> None:
    seen: set[str | None] = {None}
    for key, node in chat.nodes.items():
        assert key == node.id and node.parent in seen and key not in chat.deleted
        seen.add(key)
    assert chat.thread in chat.threads and all(thread.current_node in seen for thread in chat.threads)


def check_saving(file: ChatFile) -> None:
    data, _ = write_chat(file)
    again = read_chat(data)
    assert again.seal and again.chat == file.chat and again.chat.children == file.chat.children
    assert write_chat(again)[0] == data


def check_merging(one: ChatFile, other: ChatFile) -> None:
    merged = merge(one, other).chat
    check_tree(merged)
    turned = merge(other, one).chat
    assert merged == turned and merged.children == turned.children
    deleted = {**one.chat.deleted, **other.chat.deleted, **merged.deleted}
    for node in (*one.chat.nodes.values(), *other.chat.nodes.values()):
        assert is_deleted(node, deleted) or any(supersedes(kept, node) for kept in merged.nodes.values())


def try_case(rng: random.Random) -> str:
    original = ChatFile(random_chat(rng))
    data, other = write_chat(original)[0], write_chat(ChatFile(random_chat(rng)))[0]
    whole = read_chat(data)
    assert whole.chat == original.chat
    for _ in range(rng.choice([1, 1, 2, 4, 12])):
        data = damage(data, other, rng)
    known = list(original.chat.nodes.values()) if rng.random() < 0.3 else []
    try:
        file = read_chat(data, known=lambda: known)
    except UnavailableError:
        return "refused"
    check_tree(file.chat)
    check_merging(file, whole)
    if file.chat.read_only:
        return "read-only"
    try:
        check_saving(file)
    except WikichatError:
        return "front matter not patchable"
    return "read"


def fuzz(seconds: float, seed: int, cases: int | None = None) -> Counter[str]:
    outcomes, deadline = Counter[str](), time.monotonic() + seconds
    for case in itertools.islice(itertools.count(), cases):
        if time.monotonic() > deadline:
            break
        try:
            outcomes[try_case(random.Random(f"{seed} {case}"))] += 1
        except Exception as error:
            error.add_note(f"seed {seed}, case {case}")
            raise
        if cases is None and case % 100 == 0:
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
    return outcomes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=1)
    print("No crash or hang.", dict(fuzz(**vars(parser.parse_args()))))
