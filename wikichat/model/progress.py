"""How long jobs report on themselves."""

from collections.abc import Callable
from typing import NamedTuple

Progress = Callable[[int, int], None]
"""Called with (done, total). It may raise `CancelledError` to stop the job."""


def no_progress(done: int, total: int) -> None:
    """For callers that show none."""


class Problem(NamedTuple):
    """Something wrong with one file, which stops nothing else."""

    path: str
    message: str
    next_step: str = ""


class Refreshed(NamedTuple):
    """The vault-relative paths that a rescan found new or changed, and gone."""

    changed: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
