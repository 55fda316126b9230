"""The settings file in the device's folder. It never holds a key."""

import dataclasses
import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, get_args

from wikichat.model.address import Kind, base_url
from wikichat.model.errors import WikichatError
from wikichat.model.settings import QUOTES, Connection, Settings, Theme, context_size
from wikichat.store.files import Stamp, stamp_of, write_atomically
from wikichat.store.locks import locked

MAX_BYTES = 1_000_000


class SettingsStore:
    def __init__(self, home: Path) -> None:
        self.path = home / "settings.json"
        self._known: tuple[tuple[Stamp, int], Settings] | None = None

    def load(self) -> Settings:
        """The same object for as long as the file is unchanged."""
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return Settings()
        version = stamp_of(status), status.st_ino
        if not self._known or self._known[0] != version:
            self._known = version, self._read(status.st_size)
        return self._known[1]

    def update(self, change: Callable[[Settings], Settings]) -> Settings:
        with locked(self.path.with_suffix(".lock")):
            self._known = None
            before = self.load()
            if (after := change(before)) != before:
                fields = dataclasses.asdict(after) | {"recent_vaults": self._portable(after.recent_vaults)}
                text = json.dumps(fields, indent=2) + "\n"
                write_atomically(self.path, text.encode(), mode=0o600)
                self._known = None
        return after

    def _portable(self, vaults: Sequence[str]) -> Sequence[str]:
        """iOS moves an app's folders with each update, so there only their relative places last."""
        if os.environ.get("FLET_PLATFORM") != "ios":
            return vaults
        return [os.path.relpath(vault, self.path.parent.resolve()) for vault in vaults]

    def _read(self, size: int) -> Settings:
        try:
            if size > MAX_BYTES:
                raise ValueError("it is larger than 1 MB")
            fields = json.loads(self.path.read_text("utf-8-sig").strip() or "{}")
            return settings_from(fields, self.path.parent.resolve())
        except (OSError, ValueError, RecursionError, WikichatError) as error:
            raise WikichatError(
                f"The settings in {self.path} cannot be read: {str(error).rstrip('.')}.",
                "Correct the file, or delete it to start afresh.",
            ) from None


def settings_from(fields: Any, home: Path) -> Settings:
    return Settings(
        theme=choice(fields, "theme", get_args(Theme)),
        recent_vaults=tuple(
            os.path.normpath(home / str(each)) for each in field(fields, "recent_vaults", [])
        ),
        connections=tuple(map(connection_from, field(fields, "connections", []))),
        default_model=field(fields, "default_model", QUOTES),
    )


def connection_from(fields: Any) -> Connection:
    kind, url = choice(fields, "kind", get_args(Kind)), field(fields, "base_url", "")
    return Connection(
        name=field(fields, "name", url),
        kind=kind,
        base_url=base_url(url, kind),
        has_key=field(fields, "has_key", False),
        context=context_size(str(fields.get("context") or "")),
        typed_models=tuple(map(str, field(fields, "typed_models", []))),
    )


def field(fields: Any, name: str, default: object) -> Any:
    """A value of the same type as its default."""
    if not isinstance(fields, dict):
        raise ValueError("a JSON object was expected")
    if not isinstance(value := fields.get(name) or default, type(default)):
        raise ValueError(f"“{name}” has the wrong type")
    return value


def choice(fields: Any, name: str, allowed: Sequence[str]) -> Any:
    """One of `allowed`, by default the first."""
    if (value := field(fields, name, allowed[0]).strip().lower()) not in allowed:
        raise ValueError(f"“{name}” must be one of {', '.join(allowed)}")
    return value


def chosen_vault(home: Path) -> Path | None:
    """WIKICHAT_VAULT, or else the vault that was open last, if it is still there."""
    if named := os.environ.get("WIKICHAT_VAULT"):
        return Path(named).expanduser()
    recent = SettingsStore(home).load().recent_vaults
    return Path(recent[0]) if recent and os.path.isdir(recent[0]) else None
