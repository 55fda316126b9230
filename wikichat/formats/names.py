"""File and folder names that are valid, and distinct, on every system that a vault is synced to."""

import itertools
import re
import unicodedata
from collections.abc import Collection, Container

from wikichat.model.errors import WikichatError

SLUG_BYTES = 80
NAME_BYTES = 180
"""Of the 255 that file systems allow, this leaves room for a sync tool's conflict suffix."""

_FORBIDDEN = re.compile(r'[*"\\/<>:|?#^\[\]\x00-\x1f\x7f\ud800-\udfff]|%%')
_WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]) *(?:\..*)?", re.IGNORECASE)
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_SHARP = re.compile(r"(?<=\b[a-z])#(?!\w)")
_PLUS = re.compile(r"(?<=[a-z])\+\+")


def name_key(name: str) -> str:
    """Equal for names that macOS, Windows or Obsidian take for the same one."""
    return unicodedata.normalize("NFC", name).casefold()


def spelt_as_in(names: Collection[str], typed: str) -> str:
    """The name that was meant, in whatever case it was typed. Empty if there is none."""
    if typed in names:
        return typed
    return next((name for name in names if name_key(name) == name_key(typed)), "")


def slugify(title: str, fallback: str = "untitled", max_bytes: int = SLUG_BYTES) -> str:
    """Lower-case words joined by hyphens. Latin letters lose their accents; other scripts stay."""
    text = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", title[: max_bytes * 8]).lower())
    text = _PLUS.sub(" plus plus ", _SHARP.sub(" sharp ", text))  # C, C++ and C# are three subjects.
    text = unicodedata.normalize("NFC", text).replace("'", "").replace("’", "")
    kept = (char if unicodedata.category(char)[0] in "LNM" and char != "\ufe0f" else " " for char in text)
    slug = "-".join("".join(kept).split())
    if len(slug.encode()) > max_bytes:
        slug = slug.encode()[:max_bytes].decode(errors="ignore")
        whole_words = slug.rpartition("-")[0]
        slug = whole_words if len(whole_words) > len(slug) // 2 else slug
    return f"{slug}-1" if _WINDOWS_DEVICE.fullmatch(slug) else slug or fallback


def distinct_name(stem: str, suffix: str, taken: Container[str]) -> str:
    """`stem.md`, or else `stem-2.md` and so on. `taken` holds the `name_key` of each name in use."""
    names = (f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in itertools.count(1))
    return next(name for name in names if name_key(name) not in taken)


def checked_name(name: str) -> str:
    """A file or folder name that a person typed, tidied, or an error that says what is wrong with it."""
    name = unicodedata.normalize("NFC", name.strip())
    if not name:
        raise WikichatError("The name is empty.", "Type a name.")
    if forbidden := _FORBIDDEN.search(name):
        raise WikichatError(f"A name cannot contain {forbidden[0]!r}.", "Choose another name.")
    if name.startswith(".") or name.endswith("."):
        raise WikichatError("A name cannot start or end with a dot.", "Choose another name.")
    if _WINDOWS_DEVICE.fullmatch(name):
        raise WikichatError(f"Windows reserves the name “{name}”.", "Choose another name.")
    if len(name.encode()) > NAME_BYTES:
        raise WikichatError("The name is too long.", "Choose a shorter one.")
    return name
