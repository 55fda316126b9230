"""One vault, wired together. Each part is imported and made when first used, to keep commands quick."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from wikichat.model.progress import Progress, no_progress
from wikichat.store.changes import Changes
from wikichat.store.chats import ChatStore
from wikichat.store.folders import check_access
from wikichat.store.vault import Vault, device_home

if TYPE_CHECKING:
    from wikichat.services.filing import Filing
    from wikichat.services.importing import Importer
    from wikichat.services.ingest.ingester import Ingester
    from wikichat.services.models import Models
    from wikichat.services.promote import Promoter
    from wikichat.services.reply import Replies
    from wikichat.services.retrieve import Retriever
    from wikichat.store.checkpoints import Checkpoints
    from wikichat.store.pages import PageStore
    from wikichat.store.trash import Trash


class Workspace:
    def __init__(self, root: Path, home: Path | None = None, models: Models | None = None) -> None:
        self.home = home or device_home()
        self.vault = Vault(root, self.home)
        check_access(self.vault.root)
        self.chats = ChatStore(self.vault)
        self.changes = Changes(self.vault, self.chats)
        if models:
            self.models = models

    def recover(self) -> None:
        """Finish or undo whatever a crash left half done."""
        self.chats.recover()
        self.checkpoints.recover(self.chats)
        self.changes.recover()

    def start(self, progress: Progress = no_progress) -> None:
        """Make the vault ready, and bring both indexes up to date."""
        self.chats.ensure_folders()
        self.recover()
        self.pages.refresh(progress)
        self.chats.refresh(progress)
        self.importer.finish_interrupted(progress)

    @cached_property
    def checkpoints(self) -> Checkpoints:
        from wikichat.store.checkpoints import Checkpoints

        return Checkpoints(self.vault)

    @cached_property
    def trash(self) -> Trash:
        from wikichat.store.trash import Trash

        return Trash(self.vault)

    @cached_property
    def pages(self) -> PageStore:
        from wikichat.store.pages import PageStore

        return PageStore(self.vault)

    @cached_property
    def retriever(self) -> Retriever:
        from wikichat.services.retrieve import Retriever

        return Retriever(self.pages)

    @cached_property
    def models(self) -> Models:
        from wikichat.services.models import Models

        return Models(self.home)

    @cached_property
    def replies(self) -> Replies:
        from wikichat.services.reply import Replies

        return Replies(self.chats, self.checkpoints, self.retriever, self.models)

    @cached_property
    def importer(self) -> Importer:
        from wikichat.services.importing import Importer

        return Importer(self.vault, self.chats)

    @cached_property
    def filing(self) -> Filing:
        from wikichat.services.filing import Filing

        return Filing(self.pages, self.changes)

    @cached_property
    def promoter(self) -> Promoter:
        from wikichat.services.promote import Promoter

        return Promoter(self.chats, self.filing)

    @cached_property
    def ingester(self) -> Ingester:
        from wikichat.services.ingest.ingester import Ingester

        return Ingester(self.chats, self.filing, self.retriever, self.models)
