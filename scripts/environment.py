"""The checkout's own virtual environment. Only the standard library is at hand here."""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
OLDEST_PYTHON = (3, 11)


def program(name: str, environment: Path = VENV) -> Path:
    return environment / "Scripts" / f"{name}.exe" if os.name == "nt" else environment / "bin" / name


def say(news: str) -> None:
    print(news, file=sys.stderr, flush=True)


def succeeds(*command: object) -> bool:
    """Output goes to standard error, which leaves standard output to the app."""
    return subprocess.call([str(part) for part in command], cwd=ROOT, stdout=sys.stderr) == 0


def prepare(*, for_tests: bool) -> None:
    """Make `.venv` if need be, and install into it unless these same pins are there already."""
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"wikichat needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    record = VENV / "wikichat-installed"
    installed = record.read_text().split() if record.exists() and program("python").exists() else []
    wanted = [_pins(), "app", "tests"] if for_tests else [_pins(), "app"]
    if installed[: len(wanted)] == wanted:
        return
    if not (program("pip").exists() and program("python").exists()):
        create(VENV)
    say("Installing the libraries into .venv. This takes a minute, and is needed only once.")
    project = ".[dev]" if for_tests else "."
    if not succeeds(program("python"), "-m", "pip", "install", "-q", "-c", "constraints.txt", "-e", project):
        sys.exit("pip could not install them. Check the network and run this again.")
    record.write_text(" ".join(wanted))


def create(environment: Path) -> None:
    """Debian and Ubuntu ship Python without the part that puts pip in a new environment."""
    import importlib.util

    package = "python{}.{}-venv".format(*sys.version_info)
    if not importlib.util.find_spec("ensurepip") and not install_with_apt(package):
        sys.exit(f"This Python cannot make a virtual environment. Run: sudo apt install {package}")
    importlib.invalidate_caches()
    venv.create(environment, clear=True, symlinks=os.name != "nt", with_pip=True)


def install_with_apt(package: str) -> bool:
    """Only as root, as in a container. Nobody is asked for a password."""
    if not shutil.which("apt-get") or sys.platform == "win32" or os.geteuid() != 0:
        return False
    say(f"Installing {package} with apt.")
    apt = ("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-y")
    succeeds(*apt, "update")  # One unreachable source fails this, while the package may come from another.
    return succeeds(*apt, "install", "--no-install-recommends", package)


def _pins() -> str:
    """Changes when the requirements do, or when the checkout moves."""
    import tomllib

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    constraints = (ROOT / "constraints.txt").read_text(encoding="utf-8")
    return hashlib.sha256(repr((ROOT, project, constraints)).encode()).hexdigest()
