import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from wikichat.store.vault import Vault

pytest_plugins = ["tests.support.scripted_server", "tests.support.real_model"]

settings.register_profile("quick", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("quick")

OUTSIDE_DATA = Path(os.environ.get("WIKICHAT_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test has a device folder of its own, and never sees the developer's settings or keyring."""
    for name in [name for name in os.environ if name.startswith("WIKICHAT_") and "TEST" not in name]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("WIKICHAT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    return tmp_path / "home"


@pytest.fixture
def vault(tmp_path, home):
    (tmp_path / "vault").mkdir()
    return Vault(tmp_path / "vault", home)


@pytest.fixture
def outside_data(tmp_path):
    """Gives a writable copy of a third-party sample, or skips the test where there is none."""

    def copy(name):
        source, target = OUTSIDE_DATA / name, tmp_path / "outside" / name
        if not source.exists():
            pytest.skip(f"third-party sample {name} is not present")
        for file in source.rglob("*") if source.is_dir() else [source]:
            if file.is_file():
                copied = target / file.relative_to(source)
                copied.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copied)
        return target

    return copy
