"""The earlier texts of pages, as plain files: `page-history/FOLDER/NAME.md/TIME.md`."""

import contextlib
from datetime import UTC, datetime

from wikichat.model import clock
from wikichat.model.page import PageVersion
from wikichat.store.files import write_atomically
from wikichat.store.vault import Vault

# To the microsecond and with no colon, so that names are distinct, portable and in order.
_NAME = "%Y-%m-%dT%H-%M-%S-%fZ.md"


def keep_version(vault: Vault, path: str, text: str) -> None:
    write_atomically(vault.page_history / path / clock.now().strftime(_NAME), text.encode())


def versions_of(vault: Vault, path: str) -> list[PageVersion]:
    """Newest first."""
    versions = []
    for file in sorted((vault.page_history / path).glob("*.md"), reverse=True):
        with contextlib.suppress(ValueError):  # Not one of ours.
            at = datetime.strptime(file.name, _NAME).replace(tzinfo=UTC)
            versions.append(PageVersion(path, clock.stamp(at), vault.relative(file)))
    return versions


def erase_versions(vault: Vault, path: str) -> None:
    for version in versions_of(vault, path):
        (vault.root / version.file).unlink(missing_ok=True)
    with contextlib.suppress(OSError):  # There is none, or it holds something of another program's.
        (vault.page_history / path).rmdir()
