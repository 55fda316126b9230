"""Telling a markdown text's prose from its code and maths, in one linear pass.

A full parser would take most of the time that indexing a vault is allowed.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator

BLANK = "\0"

_FENCE = re.compile(r"(?P<lead>[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?)(?P<mark>`{3,}(?=[^`]*$)|~{3,})")
_INDENTED = re.compile(r"\n(?: {4}|\t)")
_LIST_ITEM = re.compile(r"[ \t>]*(?:[-*+]|\d{1,9}[.)]|\[\^[^\]]{1,99}\]:)(?:[ \t]|$)")
_TICKS_OR_BLOCK = re.compile(r"\\[\\`]|`+|\n(?=[ \t>]*(?:\r?\n|[-*+] |#{1,6} |\d{1,9}[.)] |\||\0))")
# As in Obsidian, a dollar opens maths only before a non-space, and closes it only after one.
_MATHS = re.compile(r"\$(?<!\\\$)(?:\$[^$]+\$\$|(?![\s\d])[^$\n]+(?<![\s\\])\$(?!\d))")


def prose_of(text: str) -> str:
    """`text` with code and maths overwritten by BLANK, so that offsets into it still hold."""
    if "```" in text or "~~~" in text or _INDENTED.search("\n" + text):
        text = "\n".join(_without_code_blocks(text.split("\n")))
    if "`" in text:
        text = _without_code_spans(text)
    if "$" in text:
        text = _MATHS.sub(lambda maths: _blanked(maths[0]), text)
    return text


def _blanked(text: str) -> str:
    return "\n".join(BLANK * len(line) for line in text.split("\n"))


def _without_code_blocks(lines: list[str]) -> Iterator[str]:
    fence, quotes, indent = "", 0, 0
    in_list = in_paragraph = False
    for line in lines:
        if fence and quotes and not line.lstrip().startswith(">"):
            fence = ""  # A fence ends with the quote that holds it.
        if fence:
            content = line.lstrip(" \t>" if quotes else " \t")
            closes = content.startswith(fence) and not content.rstrip().strip(fence[0])
            if closes and len(line) - len(content) < indent + 4:
                fence = ""
            yield BLANK * len(line)
        elif not line.strip():
            in_paragraph = False
            yield line
        elif line.startswith(("    ", "\t")) and not in_list and not in_paragraph:
            yield BLANK * len(line)
        elif opening := _FENCE.match(line):
            fence, quotes, indent = opening["mark"], opening["lead"].count(">"), len(opening["lead"])
            in_paragraph = False
            yield BLANK * len(line)
        else:
            in_list = bool(_LIST_ITEM.match(line)) or (in_list and (in_paragraph or line[0] in " \t"))
            in_paragraph = not line.startswith("#")
            yield line


def _without_code_spans(text: str) -> str:
    marks = list(_TICKS_OR_BLOCK.finditer(text))
    # A backslash means nothing inside a span, so an escaped tick can still close one.
    runs = [(mark.start() + (mark[0] == "\\`"), mark.end(), mark[0]) for mark in marks if mark[0] != "\\\\"]
    upcoming: dict[int, deque[int]] = defaultdict(deque)
    for start, end, mark in runs:
        upcoming[0 if mark == "\n" else end - start].append(start)

    def next_run(length: int, position: int) -> int:
        starts = upcoming[length]
        while starts and starts[0] < position:
            starts.popleft()
        return starts[0] if starts else len(text)

    pieces, done = [], 0
    for start, end, mark in runs:
        if start >= done and mark[0] == "`" and (closer := next_run(len(mark), end)) < next_run(0, end):
            pieces += [text[done:start], _blanked(text[start : closer + len(mark)])]
            done = closer + len(mark)
    return "".join([*pieces, text[done:]])
