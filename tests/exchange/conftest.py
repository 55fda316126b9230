import pytest

from tests.exchange.samples import as_bytes


@pytest.fixture
def save(tmp_path):
    """Writes bytes, or a value as JSON, and gives the path."""

    def write(value, name="export.json"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(as_bytes(value))
        return path

    return write
