"""Finishing a `[[page name` as it is typed."""

import re
from typing import NamedTuple

_OPEN_LINK = re.compile(r"\[\[([^\[\]|#\n]{0,80})\Z")


class OpenLink(NamedTuple):
    """The start of a link, which ends at the cursor."""

    start: int
    cursor: int
    typed: str

    def completed(self, text: str, slug: str) -> tuple[str, int]:
        """The text with the link finished, and where the cursor belongs."""
        head = f"{text[: self.start]}[[{slug}]]"
        rest = text[self.cursor :].removeprefix("]]")
        return head + (rest or " "), len(head) + (not rest)


def open_link(before: str, after: str) -> OpenLink | None:
    """The link being typed by the edit that turned one text into the other."""
    if "[[" not in after:
        return None
    head = _shared_start(before, after)
    cursor = len(after) - _shared_start(before[head:][::-1], after[head:][::-1])
    match = _OPEN_LINK.search(after, max(0, cursor - 100), cursor)
    return OpenLink(match.start(), cursor, match[1]) if match else None


def _shared_start(one: str, other: str) -> int:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
