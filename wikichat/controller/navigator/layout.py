"""Where each item goes on the map: a tidy tree, in which short branches tuck in beside long ones."""

from collections.abc import Sequence
from typing import NamedTuple

from wikichat.controller.navigator.outline import Item


class Spot(NamedTuple):
    column: float
    row: int


def lay_out(items: Sequence[Item]) -> dict[Item, Spot]:
    """Items in one row are at least a column apart, and a parent is centred over its children."""
    # For each subtree, the leftmost and rightmost column in each of its rows, measured from its root.
    contours: dict[Item, list[tuple[float, float]]] = {}
    from_parent: dict[Item, float] = {}
    for item in reversed(items):
        packed: list[tuple[float, float]] = []
        shifts = []
        for child in item.children:
            contour = contours.pop(child)
            shift = max(
                (right - left + 1 for (_, right), (left, _) in zip(packed, contour, strict=False)), default=0
            )
            shifts.append(shift)
            packed[: len(contour)] = [
                (packed[row][0] if row < len(packed) else left + shift, right + shift)
                for row, (left, right) in enumerate(contour)
            ]
        middle = shifts[-1] / 2 if shifts else 0
        from_parent |= {child: shift - middle for child, shift in zip(item.children, shifts, strict=True)}
        contours[item] = [(0, 0), *((left - middle, right - middle) for left, right in packed)]
    spots = {items[0]: Spot(-min(left for left, _ in contours[items[0]]), 0)}
    for item in items:
        for child in item.children:
            spots[child] = Spot(spots[item].column + from_parent[child], spots[item].row + 1)
    return spots
