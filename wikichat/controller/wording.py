"""Times and counts, as people say them."""

import re
from datetime import datetime, timedelta

from wikichat.model import clock
from wikichat.model.settings import model_label
from wikichat.model.tree import MessageNode

_MARKS = re.compile(
    r"\[\[(?:[^\[\]|]*\|)?|\]\]|```[\w+#-]*|`|\*\*|(?<!\w)\*(?=\w)|(?<=\w)\*(?!\w)"
    r"|^ {0,3}[-*+>] |(?<!\S)(?:#{1,6}|[|:-]{3,}|\|)(?!\S) ?|(?<=[.:!?] )> ",
    re.MULTILINE,
)


def without_marks(text: str) -> str:
    """A scrap of markdown as plain words, for a line that cannot show its styles."""
    return _MARKS.sub("", text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def relative_time(stamp: str) -> str:
    if (moment := _local(stamp)) is None:
        return ""
    now = clock.now().astimezone()
    age, days = now - moment, (now.date() - moment.date()).days
    if age < timedelta(minutes=1) and days >= 0:
        return "now"
    if days == 0 or timedelta() < age < timedelta(hours=6):
        return f"{age.seconds // 3600}h ago" if age >= timedelta(hours=1) else f"{age.seconds // 60}m ago"
    if 0 < days < 7:
        return "yesterday" if days == 1 else f"{days} days ago"
    return f"{moment.day} {moment:%b}" if moment.year == now.year else f"{moment:%b %Y}"


def message_time(node: MessageNode) -> str:
    """The time of day, and the date too unless it is today's."""
    if (moment := _local(node.at)) is None:
        return ":".join(node.label.split(":")[:2])
    today = clock.now().astimezone()
    if moment.date() == today.date():
        return f"{moment:%H:%M}"
    return f"{moment.day} {moment:%b}{'' if moment.year == today.year else f' {moment.year}'}, {moment:%H:%M}"


def short_model(model: str) -> str:
    """Without the vendor that some services put in front."""
    return model_label(model).rpartition("/")[2]


def _local(stamp: str) -> datetime | None:
    try:
        return datetime.fromisoformat(stamp).astimezone()
    except (ValueError, OverflowError, OSError):
        return None
