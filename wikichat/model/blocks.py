"""Markdown made ready for the screen: a short list of blocks, each of which becomes one control."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

WIKI_SCHEME = "wiki:"

Kind = Literal["prose", "code", "maths", "table", "image", "quote", "callout", "embed", "item"]
Tildes = Literal["", "struck", "missing", "highlight"]


class Block(NamedTuple):
    kind: Kind
    text: str = ""
    """Rewritten markdown for prose, source for code and maths, and the words that describe an image."""
    line: int = 1
    """Where it starts in the source, counting from 1."""
    label: str = ""
    """The language of code, the type of a callout, the marker of an item, or the alignment of a cell."""
    tildes: Tildes = ""
    """What `~~` stands for in this prose. The client has only that one spare style."""
    children: tuple["Block", ...] = ()
    """What a quote or an item holds. For a callout or an embed, its title and then its body."""
    rows: tuple[tuple["Block", ...], ...] = ()
    """A table's cells, header first."""
    sizes: tuple[tuple[int, int], ...] = ()
    """For each column of a table, the lengths of its longest word and its longest cell."""
    data: bytes = b""
    """An image's file."""
    width: int = 0
    """The width that was asked for an image, if any."""
    folded: bool = False
    right_to_left: bool = False


def block_at(blocks: Sequence[Block], line: int) -> int:
    """The position of the block that holds a source line."""
    return max((index for index, block in enumerate(blocks) if block.line <= line), default=0)
