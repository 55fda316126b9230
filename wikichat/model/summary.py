"""The summary of a long chat's beginning.

It is kept on the last message that it covers, so the branches below share it and no other
branch can see it. It holds a hash of those messages, and stops counting when one changes.
"""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

from wikichat.model.receipt import receipt_of
from wikichat.model.tree import MessageNode, text_sum


class Summary(NamedTuple):
    text: str
    covers: int
    """How many messages, from the first on."""
    withheld: tuple[str, ...] = ()
    """The answers among them that it was made without."""


def running_sums(path: Sequence[MessageNode]) -> list[str]:
    """For each message, a hash of it and all that come before it."""
    running = 0
    sums = []
    for node in path:
        running = zlib.crc32(f"{node.role}{text_sum(node.text)}".encode(), running)
        sums.append(f"{running:08x}")
    return sums


def summaries_on(path: Sequence[MessageNode]) -> list[Summary]:
    """Those that are still true to the messages above them, shortest reach first."""
    holders = [position for position, node in enumerate(path) if "summary" in node.details]
    sums = running_sums(path[: holders[-1] + 1]) if holders else []
    found = []
    for position in holders:
        match path[position].details["summary"]:
            case {"text": str(text), "sum": str(made_from), "without": list(withheld)}:
                if made_from == sums[position]:
                    found.append(Summary(text, position + 1, tuple(map(str, withheld))))
    return found


def summary_in_use(path: Sequence[MessageNode]) -> Summary | None:
    """What the path's latest answer was given in place of its first messages."""
    receipt = next(filter(None, map(receipt_of, reversed(path))), None)
    if receipt is None or not receipt.summarised:
        return None
    return next((s for s in summaries_on(path[: receipt.summarised]) if s.covers == receipt.summarised), None)


def with_summary(node: MessageNode, summary: Summary, made_from: str) -> MessageNode:
    record = {"text": summary.text, "sum": made_from, "without": list(summary.withheld)}
    return node._replace(details={**node.details, "summary": record})


def without_summary(node: MessageNode) -> MessageNode:
    return node._replace(details={key: value for key, value in node.details.items() if key != "summary"})
