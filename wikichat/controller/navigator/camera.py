"""Which part of the map is in view. The client does not say, so this follows the same gestures."""

import math
from dataclasses import dataclass

Point = tuple[float, float]

SMALLEST_SCALE = 0.15
LARGEST_SCALE = 2.5
SMALLEST_READABLE_SCALE = 0.72
FRICTION = 0.0000135
"""How much of its speed a flung map keeps after a second."""
SLOWEST_FLING = 50


@dataclass
class Camera:
    """A point of the map shows at `point * scale + (x, y)`."""

    x: float = 0
    y: float = 0
    scale: float = 1
    view: Point = (0, 0)
    _held: Point = (0, 0)
    _scale_when_held: float = 1

    def frame(self, point: Point, size: Point) -> None:
        """Centre a point, at a scale that shows the map's whole width if that can still be read."""
        fitting = self.view[0] / size[0]
        self.scale = min(fitting, 1) if fitting >= SMALLEST_READABLE_SCALE else 0.9
        self.centre(point, size)

    def centre(self, point: Point, size: Point) -> None:
        """Bring a point as near the middle as it can come without showing more void than map."""
        self.x, self.y = (
            (view - extent * self.scale) / 2
            if extent * self.scale <= view
            else min(0, max(view / 2 - at * self.scale, view - extent * self.scale))
            for at, extent, view in zip(point, size, self.view, strict=True)
        )

    def fit(self, size: Point) -> None:
        self.scale = max(SMALLEST_SCALE, min(1, self.view[0] / size[0], self.view[1] / size[1]))

    def sees(self, point: Point, margin: Point) -> bool:
        return all(
            (at - edge) * self.scale + offset >= 0 and (at + edge) * self.scale + offset <= view
            for at, edge, offset, view in zip(point, margin, (self.x, self.y), self.view, strict=True)
        )

    def shift(self, dx: float, dy: float) -> None:
        """Follow a part of the map that has moved by this much, so that it seems to stay still."""
        self.x -= dx * self.scale
        self.y -= dy * self.scale

    def zoom(self, factor: float) -> None:
        middle = self.view[0] / 2, self.view[1] / 2
        self.hold(middle)
        self.drag(middle, factor)

    def hold(self, finger: Point) -> None:
        self._held = (finger[0] - self.x) / self.scale, (finger[1] - self.y) / self.scale
        self._scale_when_held = self.scale

    def drag(self, finger: Point, spread: float) -> None:
        """What was held stays under the finger. `spread` is the pinch so far."""
        self.scale = min(max(self._scale_when_held * spread, SMALLEST_SCALE), LARGEST_SCALE)
        self.x = finger[0] - self._held[0] * self.scale
        self.y = finger[1] - self._held[1] * self.scale

    def release(self, velocity: Point) -> None:
        if self.scale == self._scale_when_held and math.hypot(*velocity) >= SLOWEST_FLING:
            self.x -= velocity[0] / math.log(FRICTION)
            self.y -= velocity[1] / math.log(FRICTION)
