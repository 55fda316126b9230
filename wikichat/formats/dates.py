"""The days that a question or a file name speaks of."""

import calendar
import contextlib
import re
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from wikichat.formats import date_ranges
from wikichat.formats.date_words import MONTH_NAME, MONTHS, ORDINAL, WEEKDAYS, in_english, may_be_a_name

Days = tuple[date, date]
"""The first and the last."""

_MONTHS = [month[:3] for month in MONTHS]
_COUNTS = "zero one two three four five six seven eight nine ten".split()  # noqa: SIM905
_DAYS_BACK = {
    **dict.fromkeys(("day before yesterday", "前天"), 2),
    **dict.fromkeys(("yesterday", "last night", "昨天", "昨日"), 1),
    **dict.fromkeys(
        ("today", "tonight", "this morning", "this afternoon", "this evening", "今天", "今日"), 0
    ),
    **dict.fromkeys(("tomorrow", "明天", "明日"), -1),
}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30}

_MONTH = rf"(?P<m>{MONTH_NAME})\.?"
_DAY = rf"(?P<d>\d\d?){ORDINAL}"
_YEAR = r"(?P<y>(?:19|20)\d\d)"
_THEN_YEAR = rf",?[- _](?:del? )?{_YEAR}"
_COUNT = rf"(?P<count>\d{{1,3}}|a|{'|'.join(_COUNTS)})"
# The most exact forms come first, and each takes its words away from those after it.
_WRITTEN = (
    rf"{_YEAR}(?:[-/._ ]|年)(?P<m>\d\d?)(?:[-/._ ]|月)(?P<d>\d\d?)(?!\d)",
    rf"{_YEAR}(?P<m>\d\d)(?P<d>\d\d)(?:\d{{4}}|\d{{6}})?(?!\d)",
    rf"(?P<d>\d\d?)[-/._](?P<m>\d\d?)[-/._]{_YEAR}(?P<either_way>)(?!\d)",
    r"(?P<d>\d\d?)/(?P<m>\d\d?)/(?P<y>\d\d)(?P<either_way>)(?![\d/])",
    rf"{_DAY}(?:\.?[- _]|\.)(?:of |de )?{_MONTH}(?:{_THEN_YEAR})?",
    rf"{_MONTH}[- _](?:the )?{_DAY}(?:{_THEN_YEAR})?",
    r"(?P<m>\d\d?)月(?P<d>\d\d?)[日号]",
    rf"{_YEAR}-?w(?P<week>\d\d)",
    rf"{_MONTH}{_THEN_YEAR}",
    rf"{_YEAR}[-年](?P<m>\d\d?)(?!\d)",
)
_SPOKEN = (
    rf"(?:in|last|during|im|en|em|(?<!\w)в) {_MONTH}",
    rf"(?P<named>{'|'.join(_DAYS_BACK)})(?![a-z])",
    rf"{_COUNT} (?P<unit>day|week|month)s? (?P<ago>ago)",
    rf"(?P<ago>vor|il y a|hace|ha) {_COUNT} (?P<unit>day|week|month)s?\b",
    rf"(?:last|past) {_COUNT} (?P<unit>day|week|month)s",
    r"(?P<which>this|last|next) (?P<unit>weekend|week|month)\b",
    rf"(?:(?P<which>last|next) )?(?P<weekday>{'|'.join(WEEKDAYS)})\b",
)
_NEIGHBOUR = re.compile(r"(?P<later>day after|(?:next|following) day)|day before|previous day")
# Most texts name no day, and then none of the patterns above needs compiling.
_HINT = re.compile(
    r"\d\d|\d[a-z]*\W(?:of )?[adfjmnos]|[a-z]\W\d|day|night|morrow"
    r"|this |last |next |ago|past |[天日月]|" + "|".join(_MONTHS)
)


class _Mention(NamedTuple):
    start: int
    end: int
    readings: list[dict[str, str]]
    """The groups of the pattern that matched. 03/04/2025 has two."""


def days_in(text: str, today: date | None = None) -> list[Days]:
    """03/04/2025 gives both readings. Without `today`, only single dates that are written with their year."""
    if today:
        return _spoken_of(in_english(text), today)
    if not re.search(r"(?:19|20)\d\d", text):
        return []
    mentions = _mentions(in_english(text, guessing=not may_be_a_name(text)), _WRITTEN)
    dated = (mention for mention in mentions if "y" in mention.readings[0])
    return list(dict.fromkeys(days for mention in dated for days in _read(mention, date.min)))


def days_guessed(text: str, today: date) -> list[Days]:
    """As `days_in`, but also by words that may mean something else, such as "hier" or "morgen"."""
    return _spoken_of(in_english(text, guessing=True), today)


def days_meant(question: str, earlier: Sequence[Days]) -> list[Days]:
    """The `earlier` days of a conversation, or their neighbours if it asks about "the day after"."""
    beside = _NEIGHBOUR.search(question.lower())
    step = timedelta(0 if not beside else 1 if beside["later"] else -1)
    return [(first + step, last + step) for first, last in earlier]


def _spoken_of(text: str, today: date) -> list[Days]:
    if not _HINT.search(text):
        return []
    text = date_ranges.written_out(text)
    mentions = _mentions(text, _WRITTEN + _SPOKEN)
    found: list[Days] = []
    while mentions:
        one = mentions.pop(0)
        before, after = text[: one.start], text[one.end : mentions[0].start if mentions else None]
        if mentions and date_ranges.joins(before, after) and (span := _span(one, mentions[0], today)):
            found.append(span)
            del mentions[0]
        elif date_ranges.runs_until_now(before, after):
            found += [(first, max(last, today)) for first, last in _read(one, today)]
        else:
            found += _read(one, today)
    return list(dict.fromkeys(found))


def _mentions(text: str, patterns: Sequence[str]) -> list[_Mention]:
    """In the order of the text."""
    found = []

    def take(match: re.Match[str]) -> str:
        parts = {name: value for name, value in match.groupdict().items() if value is not None}
        readings = [parts, {**parts, "d": parts["m"], "m": parts["d"]}] if "either_way" in parts else [parts]
        found.append(_Mention(*match.span(), readings))
        return "|" * len(match[0])

    for pattern in patterns:
        text = re.sub(rf"(?<![\da-z]){pattern}", take, text)
    return sorted(found)


def _read(mention: _Mention, today: date) -> list[Days]:
    found = []
    for reading in mention.readings:
        with contextlib.suppress(ValueError):  # Such as 31 February.
            found.append(_days(reading, today))
    return found


def _span(one: _Mention, two: _Mention, today: date) -> Days | None:
    """An end that lacks its year or its week takes it from the other. Of several readings, the shortest."""
    starts, ends = _read(one, today), _read(two, today)
    if ends and "y" in two.readings[0] and _repeats_after(one):
        starts = _read(one, ends[0][1])
    elif starts and (period := _repeats_after(two)):
        ends = _read(two, starts[0][0] + timedelta(period - 1))
    spans = [(first, last) for first, _ in starts for _, last in ends if first <= last]
    return min(spans, key=lambda span: span[1] - span[0], default=None)


def _repeats_after(mention: _Mention) -> int:
    """The days until "Monday" or "3 March" comes round again. 0 for a date that does not."""
    parts = mention.readings[0].keys()
    return 7 if parts == {"weekday"} else 365 if "m" in parts and "y" not in parts else 0


def _days(parts: dict[str, str], today: date) -> Days:
    if "week" in parts:
        monday = date.fromisocalendar(int(parts["y"]), int(parts["week"]), 1)
        return monday, monday + timedelta(6)
    if "m" not in parts:
        return _relative(parts, today)
    month = int(parts["m"]) if parts["m"].isdigit() else _MONTHS.index(parts["m"][:3]) + 1
    day = int(parts.get("d", 1))
    year = int(parts.get("y", today.year - ((month, day) > (today.month, today.day))))
    first = date(year if year > 99 else 2000 + year, month, day)
    return (first, first) if "d" in parts else _month_of(first)


def _relative(parts: dict[str, str], today: date) -> Days:
    step = {"last": -1, "next": 1}.get(parts.get("which", ""), 0)
    if "named" in parts:
        day = today - timedelta(_DAYS_BACK[parts["named"]])
    elif "weekday" in parts:
        back = (today.weekday() - WEEKDAYS.index(parts["weekday"])) % 7
        day = today + timedelta(7 - back if step > 0 else -(back or 7 * -step))
    elif "count" in parts:
        count, unit = parts["count"].replace("a", "one"), _UNIT_DAYS[parts["unit"]]
        day = today - timedelta(unit * (int(count) if count.isdigit() else _COUNTS.index(count)))
        return (day - timedelta(unit // 2), day + timedelta(unit // 2)) if "ago" in parts else (day, today)
    elif parts["unit"] == "month":
        return _month_of(today.replace(day=15) + timedelta(30 * step))
    else:
        sunday = today + timedelta(6 - today.weekday() + 7 * step)
        return sunday - timedelta(1 if parts["unit"] == "weekend" else 6), sunday
    return day, day


def _month_of(day: date) -> Days:
    return day.replace(day=1), day.replace(day=calendar.monthrange(day.year, day.month)[1])
