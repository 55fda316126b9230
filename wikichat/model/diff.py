"""How one text differs from another, line by line."""

from typing import Literal, NamedTuple


class DiffLine(NamedTuple):
    kind: Literal["same", "added", "removed", "skipped"]
    text: str
    """For `skipped`, a note of how many unchanged lines are left out."""
    spans: tuple[tuple[int, int], ...] = ()
    """The words that changed, where the rest of the line did not."""


class Diff(NamedTuple):
    lines: tuple[DiffLine, ...] = ()
    added: int = 0
    removed: int = 0
    """Counts of lines."""
