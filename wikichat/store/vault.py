"""Where things are: in the folder that the user owns, and in the device's own folder."""

import hashlib
import os
from pathlib import Path

import platformdirs


def device_home() -> Path:
    """The folder for indexes, drafts and settings, which sync must never see."""
    chosen = os.environ.get("WIKICHAT_HOME") or os.environ.get("FLET_APP_STORAGE_DATA")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("wikichat", appauthor=False)


class Vault:
    def __init__(self, root: Path, home: Path) -> None:
        self.root = root.expanduser().resolve()
        self.chats = self.root / "chats"
        self.wiki = self.root / "wiki"
        self.raw = self.root / "raw"
        self.trash = self.root / ".llm-wiki" / "trash"
        self.page_history = self.root / ".llm-wiki" / "page-history"
        # iOS moves an app's folders on an update, but keeps them together.
        place = (
            os.path.relpath(self.root, home.resolve())
            if os.environ.get("FLET_PLATFORM") == "ios"
            else self.root
        )
        self.device = home / "vaults" / hashlib.sha256(os.fsencode(place)).hexdigest()[:16]
        """What this device keeps about this vault."""

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()
