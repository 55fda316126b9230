"""Times as the files store them: UTC to the second, so that they sort as text."""

from datetime import UTC, datetime


def now() -> datetime:
    return datetime.now(UTC)


def stamp(moment: datetime | None = None) -> str:
    """`2026-05-23T14:30:00Z` for a moment, or for now."""
    return (moment or now()).astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def label(moment: datetime | None = None) -> str:
    """The local time of day that heads a message in the transcript."""
    return (moment or now()).astimezone().time().isoformat("seconds")
