import pytest

from wikichat.controller.rendering import Renderer
from wikichat.store.pages import PageStore


@pytest.fixture
def renderer_of(vault):
    """A renderer on a real vault that holds the given files."""

    def make(files):
        for name, content in files.items():
            file = vault.root / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        pages = PageStore(vault)
        pages.refresh()
        return Renderer(pages)

    return make


@pytest.fixture
def renderer(renderer_of):
    return renderer_of({"sea/Tides.md": "# Tides\n"})
