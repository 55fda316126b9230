"""Two paths through a chat, from the point where they part."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from wikichat.controller.navigator.labels import without_links
from wikichat.model.chat import Chat
from wikichat.model.tree import MessageNode, get_path_to_root

CLOSE_ENOUGH = 0.5
"""The share of words in common from which marking the others helps more than it distracts."""
MOST_WORDS = 3000

# East Asian scripts have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"\s*(?:[^\W\u2e80-\u9fff]+|\S)|\s+")


class Run(NamedTuple):
    text: str
    differs: bool


class Version(NamedTuple):
    node: MessageNode
    runs: Sequence[Run] = ()
    """Its text with the differences marked, if the other version is close."""


class Comparison(NamedTuple):
    shared: Sequence[MessageNode]
    pairs: Sequence[tuple[MessageNode | None, MessageNode | None]]


def compare(chat: Chat, left: str | None, right: str | None) -> Comparison:
    paths = get_path_to_root(chat.nodes, left), get_path_to_root(chat.nodes, right)
    shared = sum(a.id == b.id for a, b in zip(*paths, strict=False))
    return Comparison(paths[0][:shared], list(zip_longest(paths[0][shared:], paths[1][shared:])))


def versions(left: MessageNode | None, right: MessageNode | None) -> tuple[Version | None, Version | None]:
    if left and right and left.role == right.role and (marked := differences(left.text, right.text)):
        return Version(left, marked[0]), Version(right, marked[1])
    return Version(left) if left else None, Version(right) if right else None


def differences(left: str, right: str) -> tuple[list[Run], list[Run]] | None:
    """Each text in runs that the other has or lacks. None if they are the same, or too unlike."""
    words = [_WORD.findall(without_links(text).replace("**", "")) for text in (left, right)]
    if left == right or max(map(len, words)) > MOST_WORDS:
        return None
    bare = [[word.strip() for word in side] for side in words]
    matcher = SequenceMatcher(None, bare[0], bare[1])
    if matcher.quick_ratio() < CLOSE_ENOUGH or matcher.ratio() < CLOSE_ENOUGH:
        return None
    runs: tuple[list[Run], list[Run]] = [], []
    for change, *ends in matcher.get_opcodes():
        for side, start, end in ((0, *ends[:2]), (1, *ends[2:])):
            text = "".join(words[side][start:end])
            marked = "" if change == "equal" else text.lstrip()
            parts = Run(text.removesuffix(marked), False), Run(marked, True)
            runs[side].extend(part for part in parts if part.text)
    return runs
