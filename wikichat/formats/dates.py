"""The days that a question or a file name speaks of."""

import calendar
import contextlib
import re
from collections.abc import Sequence
from datetime import date, timedelta

Days = tuple[date, date]
"""The first and the last."""

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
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

_MONTH = (
    r"(?P<m>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th)?(?![\da-z])"
_YEAR = r"(?P<y>(?:19|20)\d\d)"
_COUNT = rf"(?P<count>\d{{1,3}}|a|{'|'.join(_COUNTS)})"
# The most exact forms come first, and each takes its words away from those after it.
_WRITTEN = (
    rf"{_YEAR}(?:[-/._ ]|年)(?P<m>\d\d?)(?:[-/._ ]|月)(?P<d>\d\d?)(?!\d)",
    rf"{_YEAR}(?P<m>\d\d)(?P<d>\d\d)(?:\d{{4}}|\d{{6}})?(?!\d)",
    rf"(?P<d>\d\d?)[-/._](?P<m>\d\d?)[-/._]{_YEAR}(?P<either_way>)(?!\d)",
    r"(?P<d>\d\d?)/(?P<m>\d\d?)/(?P<y>\d\d)(?P<either_way>)(?![\d/])",
    rf"{_DAY}\.?[- _](?:of )?{_MONTH}(?:,?[- _]{_YEAR})?",
    rf"{_MONTH}[- _](?:the )?{_DAY}(?:,?[- _]{_YEAR})?",
    r"(?P<m>\d\d?)月(?P<d>\d\d?)[日号]",
    rf"{_YEAR}-?w(?P<week>\d\d)",
    rf"{_MONTH},?[- _]{_YEAR}",
    rf"{_YEAR}[-年](?P<m>\d\d?)(?!\d)",
)
_SPOKEN = (
    rf"(?:in|last|during) {_MONTH}",
    rf"(?P<named>{'|'.join(_DAYS_BACK)})(?![a-z])",
    rf"{_COUNT} (?P<unit>day|week|month)s? (?P<ago>ago)",
    rf"(?:last|past) {_COUNT} (?P<unit>day|week|month)s",
    r"(?P<which>this|last|next) (?P<unit>weekend|week|month)\b",
    rf"(?:(?P<which>last|next) )?(?P<weekday>{'|'.join(_WEEKDAYS)})\b",
)
_NEIGHBOUR = re.compile(r"(?P<later>day after|(?:next|following) day)|day before|previous day")
# Most texts name no day, and then none of the patterns above needs compiling.
_HINT = re.compile(
    r"\d\d|\d[a-z]*\W(?:of )?[adfjmnos]|[a-z]\W\d|day|night|morrow"
    r"|this |last |next |ago|past |in [adfjmnos]|during |[天日月]"
)


def days_in(text: str, today: date | None = None) -> list[Days]:
    """Without `today`, only dates that are written out with their year. 03/04/2025 gives both readings."""
    text = text.lower()
    found: list[Days] = []
    if not (_HINT.search(text) if today else re.search(r"(?:19|20)\d\d", text)):
        return found

    def take(match: re.Match[str]) -> str:
        parts = {name: value for name, value in match.groupdict().items() if value is not None}
        readings = [parts, {**parts, "d": parts["m"], "m": parts["d"]}] if "either_way" in parts else [parts]
        for reading in readings:
            with contextlib.suppress(ValueError):  # Such as 31 February.
                if today or "y" in reading:
                    found.append(_days(reading, today or date.min))
        return "|"

    for pattern in _WRITTEN + _SPOKEN if today else _WRITTEN:
        text = re.sub(rf"(?<![\da-z]){pattern}", take, text)
    return list(dict.fromkeys(found))


def days_meant(question: str, earlier: Sequence[Days]) -> list[Days]:
    """The `earlier` days of a conversation, or their neighbours if it asks about "the day after"."""
    beside = _NEIGHBOUR.search(question.lower())
    step = timedelta(0 if not beside else 1 if beside["later"] else -1)
    return [(first + step, last + step) for first, last in earlier]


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
        back = (today.weekday() - _WEEKDAYS.index(parts["weekday"])) % 7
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
