import pytest

from wikichat.services.retrieve import Retriever
from wikichat.store.pages import PageStore


@pytest.fixture
def put(vault):
    """Writes files as another program would, without telling the store."""

    def write(files):
        for path, text in files.items():
            file = vault.root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text if isinstance(text, bytes) else text.encode())

    return write


@pytest.fixture
def pages(vault):
    return PageStore(vault)


@pytest.fixture
def wiki(put, pages):
    """Writes files, indexes them, and gives a retriever."""

    def make(files):
        put(files)
        pages.refresh()
        return Retriever(pages)

    return make
