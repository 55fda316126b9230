"""Putting scored pages in order."""

from collections.abc import Callable, Iterator, Mapping
from itertools import groupby
from typing import TypeVar

Key = TypeVar("Key")


def best_first(scores: Mapping[Key, float], day_of: Callable[[Key], str]) -> Iterator[Key]:
    """Of equal scores the newest, then in the order given. Days are looked up only as far as it is read."""
    for _, tied in groupby(sorted(scores, key=scores.__getitem__, reverse=True), scores.__getitem__):
        yield from sorted(tied, key=day_of, reverse=True)
