"""Finishing a `[[page name` as it is typed."""

import re
from os.path import commonprefix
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
    head = len(commonprefix([before, after]))
    cursor = len(after) - len(commonprefix([before[head:][::-1], after[head:][::-1]]))
    match = _OPEN_LINK.search(after, max(0, cursor - 100), cursor)
    return OpenLink(match.start(), cursor, match[1]) if match else None
