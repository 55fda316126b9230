import pytest

from tests.support.wiki_work import write_pages
from wikichat.workspace import Workspace

PAGES = {
    "wiki/tides.md": "---\ntitle: Tides\ntype: concept\nupdated: 2020-01-01\n---\n"
    "The Moon raises two bulges of water.\n\n## Spring tides\n\nThey come at new and full moon.\n",
    "notes/Harbour.md": "The harbour wall is made of granite. Its gate code is PELICAN-77.\n",
    "notes/Bread.md": "Rye ferments faster than wheat.\n",
}


@pytest.fixture
async def space(vault, home):
    """A workspace with three pages."""
    write_pages(vault.root, PAGES)
    workspace = Workspace(vault.root, home)
    workspace.start()
    yield workspace
    await workspace.models.aclose()
