"""Reading JSON that has no published schema, where any field may be missing, null or of another type."""

from datetime import UTC, datetime
from typing import Any

from wikichat.model.tree import Role

Fields = dict[str, Any]

_MILLISECONDS_FROM = 1e11
"""As seconds, this would be the year 5138."""


def fields(value: object) -> Fields:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def objects(value: object) -> list[Fields]:
    return [item for item in items(value) if isinstance(item, dict)]


def text(*candidates: object) -> str:
    """The first candidate that is a string with something in it."""
    for candidate in candidates:
        if candidate and isinstance(candidate, str):
            return candidate
    return ""


def key(value: object) -> str:
    return str(value) if isinstance(value, (str, int)) else ""


def role(value: object) -> Role | None:
    """None for what is not speech. Words with an unknown speaker are kept, as the assistant's."""
    name = text(value).strip().lower()
    if name in ("system", "developer", "tool", "function"):
        return None
    return "user" if name in ("user", "human") else "assistant"


def moment(*candidates: object) -> datetime | None:
    """The first that is Unix time, in seconds or milliseconds, or ISO 8601 (UTC if it has no zone)."""
    for value in candidates:
        try:
            found = None
            if isinstance(value, str) and "-" in value:
                found = datetime.fromisoformat(value.strip().upper())
                found = found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
            elif isinstance(value, (str, int, float)):
                number = float(value)
                found = datetime.fromtimestamp(number / 1000 if number > _MILLISECONDS_FROM else number, UTC)
        except (ValueError, OverflowError, OSError):
            continue
        # Zero stands for "unknown", and Windows cannot give a local time for the years beyond these.
        if found and 1970 < found.year < 3000:
            return found
    return None
