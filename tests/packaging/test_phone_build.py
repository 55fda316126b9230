"""What can be proved of a phone build without Flutter or a phone."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import zipfile
from importlib.util import cache_from_source
from pathlib import Path

import msgpack
import pytest
from packaging.specifiers import SpecifierSet

from tests.exchange.samples import EXPORTS
from tests.packaging.project import FLET, PYPROJECT, ROOT, libraries, link_into
from tests.support.pdf import make_pdf

PHONES = {"android": "Android", "ios": "iOS"}
# The compiled libraries with a recipe in flet-dev/mobile-forge, and the version it builds where we know it.
MOBILE_WHEELS = {
    "apsw": "3.53.2",
    "cffi": None,
    "cryptography": None,
    "lxml": "6.1.3",
    "msgpack": None,
    "orjson": "3.11.9",
    "pyyaml": None,
}
PATIENCE_SECONDS = 60


def on_phone(phone):
    markers = {"platform_system": PHONES[phone], "platform_version": "1;embedded", "sys_platform": phone}
    return libraries([*PYPROJECT["project"]["dependencies"], *FLET[phone]["dependencies"]], markers)


def is_pure(library):
    return "-none-any" in library.read_text("WHEEL")


def package(project, target):
    """Copy the app by the rules of `flet build`: all but build/, the excludes, hidden entries and caches."""
    excluded = {project / path for path in ("build", *FLET["app"]["exclude"])}

    def left_out(folder, names):
        hidden = [name for name in names if name.startswith(".") and Path(folder) == project]
        return ["__pycache__", *hidden, *(name for name in names if Path(folder, name) in excluded)]

    return shutil.copytree(project, target, ignore=left_out)


def listing(folder):
    return {path.relative_to(folder).as_posix(): path.stat().st_mtime_ns for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A read-only app folder beside a phone's libraries, which are zipped as on Android."""
    folder = tmp_path_factory.mktemp("phone")
    app = package(ROOT, folder / "app")
    shipped = on_phone("android")
    zipped = {name for name in shipped if is_pure(shipped[name])} - set(FLET["android"]["extract_packages"])
    link_into(folder / "libraries", [shipped[name] for name in shipped.keys() - zipped])
    with zipfile.ZipFile(folder / "libraries.zip", "w") as archive:
        for file in (file for name in zipped for file in shipped[name].files if file.suffix != ".pyc"):
            source = file.locate()
            compiled = file.suffix == ".py" and os.path.exists(cache_from_source(source))
            archive.write(cache_from_source(source) if compiled else source, f"{file}{'c' * compiled}")
        for package_folder in {name.rpartition("/")[0] for name in archive.namelist()} - {""}:
            archive.mkdir(package_folder)  # One without an __init__ is found only by its own entry.
    before = listing(app)
    for path in (app, *app.rglob("*")):
        path.chmod(0o555)
    yield folder
    for path in (app, *app.rglob("*")):
        path.chmod(0o755)
    assert listing(app) == before, "the app wrote to its own folder, which only root can"


def start(built, storage, phone, *arguments, **variables):
    """Python with no site-packages, and only the environment that a built app has."""
    (storage / "data").mkdir()
    variables |= {
        "FLET_PLATFORM": phone,
        "FLET_APP_STORAGE_DATA": str(storage / "data"),
        "FLET_ASSETS_DIR": str(built / "app" / "assets"),
        "HOME": str(storage),
        "PYTHONPATH": os.pathsep.join(str(built / name) for name in ("app", "libraries", "libraries.zip")),
    }
    command = [sys.executable, "-S", "-B", *map(str, arguments)]
    return subprocess.Popen(command, env=variables, cwd=storage / "data")


def test_the_package_holds_the_app_and_no_tests_or_user_data(built, tmp_path):
    files = listing(built / "app")
    assert {name.partition("/")[0] for name in files} == {"main.py", "wikichat", "assets", "LICENSE"}
    assert {"assets/icon.png", "assets/splash.png", "assets/sample/index.md", "assets/fonts/Inter.ttf"} < set(
        files
    )

    used_as_a_vault = (
        "chats/inbox/a.md",
        "wiki/a.md",
        "raw/a.pdf",
        ".llm-wiki/trash/a.md",
        "index.md",
        "log.md",
    )
    for name in (*used_as_a_vault, ".env"):
        (tmp_path / "project" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "project" / name).touch()
    assert not listing(package(tmp_path / "project", tmp_path / "app"))


@pytest.mark.parametrize("phone", PHONES)
def test_every_library_on_a_phone_is_pure_python_or_has_a_mobile_wheel(phone):
    shipped = on_phone(phone)
    assert {name for name, library in shipped.items() if not is_pure(library)} == MOBILE_WHEELS.keys()
    assert not shipped.keys() & {"flet-desktop", "flet-web", "keyring"}


def test_no_requirement_rules_out_the_version_that_phones_get():
    for line in PYPROJECT["project"]["dependencies"]:
        name, _, floor = line.lower().partition(">=")
        if version := MOBILE_WHEELS.get(name):
            assert version in SpecifierSet(f">={floor}")


@pytest.mark.skipif(os.name == "nt", reason="a phone's client connects through a Unix socket")
@pytest.mark.parametrize("phone", PHONES)
def test_main_starts_and_sends_its_first_screen(built, tmp_path, phone):
    with tempfile.TemporaryDirectory() as short, socket.socket(socket.AF_UNIX) as client:
        address = f"{short}/flet"
        app = start(built, tmp_path, phone, built / "app" / "main.py", FLET_SERVER_UDS_PATH=address)
        try:
            deadline = time.monotonic() + PATIENCE_SECONDS
            while client.connect_ex(address):
                assert app.poll() is None and time.monotonic() < deadline, "the app did not start"
                time.sleep(0.05)
            page = {"route": "/", "platform": phone, "web": False, "width": 390, "height": 844}
            register = b"\0" + msgpack.packb([1, {"session_id": "", "page_name": "", "page": page}])
            client.sendall(len(register).to_bytes(4, "little") + register)
            client.settimeout(PATIENCE_SECONDS)
            screen = b""
            while b"sample" not in screen:
                more = client.recv(65536)
                assert more, "the app closed the connection"
                screen += more
        finally:
            app.kill()
            app.wait()


def test_every_feature_works_with_only_what_a_phone_has(built, tmp_path):
    (tmp_path / "paper.pdf").write_bytes(make_pdf(["Tides in print."], password=""))
    script = Path(__file__).with_name("day_on_a_phone.py")
    assert start(built, tmp_path, "android", script, EXPORTS, tmp_path / "paper.pdf").wait() == 0
