"""Dates as people and other programs spell them in front matter."""

import contextlib
import re
from datetime import UTC, datetime

from wikichat.model import clock

_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?(.*)")
_NUMERIC = re.compile(r"(\d\d?)([-/.])(\d\d?)[-/.](\d{4})(.*)")
_ORDINAL = re.compile(
    r"(?<=\d)(?:st|nd|rd|th)\b|,| at\b|^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*", re.IGNORECASE
)
_WORDED_DAYS = ("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y", "%Y-%m-%d")
_WORDED_TIMES = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S %z", " %I:%M %p", " %I:%M:%S %p")


def read_stamp(text: str) -> str:
    """A UTC stamp, or "" if the text is no date or could be either of two. No zone means UTC."""
    text = re.sub(r" ?(?:UTC|GMT|z)$", "+00:00", text.strip()[:60])
    if re.fullmatch(r"\d{10}(?:\d{3})?", text):
        return clock.stamp(datetime.fromtimestamp(int(text[:10]), UTC))
    if numeric := _NUMERIC.fullmatch(text):
        first, separator, second, year, rest = numeric.groups()
        if separator != "." and int(first) != int(second) and max(int(first), int(second)) <= 12:
            return ""
        day, month = (second, first) if int(second) > 12 else (first, second)
        text = f"{year}-{month}-{day}{rest}"
    if dated := _YEAR_FIRST.fullmatch(text):
        text = f"{dated[1]}-{int(dated[2]):02}-{int(dated[3]):02}{dated[4]}"
    with contextlib.suppress(ValueError, OverflowError):
        return _stamp(datetime.fromisoformat(text))
    words = " ".join(_ORDINAL.sub("", text).split())
    for pattern in (day + time for day in _WORDED_DAYS for time in _WORDED_TIMES) if words else ():
        with contextlib.suppress(ValueError, OverflowError):
            return _stamp(datetime.strptime(words, pattern))
    return ""


def _stamp(moment: datetime) -> str:
    return clock.stamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
