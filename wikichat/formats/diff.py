"""Comparing two versions of a page."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq

from wikichat.formats.page import as_typed
from wikichat.model.diff import Diff, DiffLine

CONTEXT = 2
MAX_MATCHED_LINES = 5000
"""Matching is quadratic at worst, so a longer stretch of change shows as removed and then added."""

_WORD = re.compile(r"[A-Za-z0-9À-ӿ]+|.")


def diff_texts(before: str, after: str) -> Diff:
    """Line ends and a byte order mark make no difference."""
    old, new = _lines(before), _lines(after)
    lines: list[DiffLine] = []
    done = 0
    for old_start, old_end, new_start, new_end in _changes(old, new):
        lines += _unchanged(old[done:old_start], CONTEXT if lines else 0, CONTEXT)
        lines += _replaced(old[old_start:old_end], new[new_start:new_end])
        done = old_end
    if lines:
        lines += _unchanged(old[done:], CONTEXT, 0)
    kinds = [line.kind for line in lines]
    return Diff(tuple(lines), kinds.count("added"), kinds.count("removed"))


def _lines(text: str) -> list[str]:
    text = as_typed(text)
    return text.removesuffix("\n").split("\n") if text else []


def _shared_ends(old: list[str], new: list[str]) -> tuple[int, int]:
    head = sum(takewhile(bool, map(eq, old, new)))
    return head, sum(takewhile(bool, map(eq, reversed(old[head:]), reversed(new[head:]))))


def _changes(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    head, tail = _shared_ends(old, new)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if min(len(old), len(new)) > MAX_MATCHED_LINES:
        yield head, head + len(old), head, head + len(new)
        return
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            yield head + old_start, head + old_end, head + new_start, head + new_end


def _unchanged(lines: list[str], first: int, last: int) -> list[DiffLine]:
    skipped = len(lines) - first - last
    if skipped < 2:
        return [DiffLine("same", line) for line in lines]
    note = DiffLine("skipped", f"{skipped:,} unchanged lines")
    return [*_unchanged(lines[:first], first, 0), note, *_unchanged(lines[len(lines) - last :], last, 0)]


def _replaced(old: list[str], new: list[str]) -> list[DiffLine]:
    removed, added = [DiffLine("removed", line) for line in old], [DiffLine("added", line) for line in new]
    for index, pair in enumerate(zip(old, new, strict=False)):
        head, tail = _shared_ends(*(words := [_WORD.findall(line) for line in pair]))
        start, kept = len("".join(words[0][:head])), len("".join(words[0][::-1][:tail]))
        if (start + kept) * 3 > min(map(len, pair)):
            for side, line in zip((removed, added), pair, strict=True):
                if start < len(line) - kept:
                    side[index] = side[index]._replace(spans=((start, len(line) - kept),))
    return removed + added
