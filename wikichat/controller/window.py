"""Which part of a long transcript is on screen. Sending all of it would cost seconds."""

from collections.abc import Iterable, Sequence

from wikichat.model.tree import MessageNode

SCREENFUL = 4500
"""In characters: enough to fill a tall window."""
ROW_COST = 250
"""What a message takes up besides its text, in characters."""
MOST_ROWS_KEPT = 24


def earlier(path: Sequence[MessageNode], position: int, amount: int = SCREENFUL) -> int:
    """Where a window starts that holds `amount` more before `position`."""
    return position - _rows_within((path[row] for row in reversed(range(position))), amount)


def later(path: Sequence[MessageNode], position: int, amount: int = SCREENFUL) -> int:
    """Where a window ends that holds `amount` more from `position` on."""
    return position + _rows_within((path[row] for row in range(position, len(path))), amount)


def around(path: Sequence[MessageNode], position: int) -> range:
    end = later(path, position + 1, SCREENFUL * 2 // 3)
    return range(earlier(path, position, SCREENFUL * 2 // 3), len(path) if len(path) - end < 2 else end)


def at_end(path: Sequence[MessageNode], shown_from: int) -> range:
    """The last messages, keeping those above them that are on screen already unless they have piled up."""
    start = earlier(path, len(path))
    return range(shown_from if len(path) - MOST_ROWS_KEPT <= shown_from < start else start, len(path))


def likely_height(node: MessageNode) -> float:
    """In pixels, and on the low side."""
    return 60 + len(node.text) / 4


def _rows_within(nodes: Iterable[MessageNode], amount: int) -> int:
    rows = 0
    for node in nodes:
        if amount <= 0:
            break
        amount -= len(node.text) + ROW_COST
        rows += 1
    return rows
