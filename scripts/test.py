"""Set up whatever is missing, and run every check: python3 scripts/test.py [pytest's arguments]"""

import os
import shutil
import subprocess
import sys

sys.path.insert(0, os.path.dirname(sys.path[0]))

from scripts.environment import ROOT, install_with_apt, prepare, program, say, succeeds

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
CHECKS = ("ruff check .", "ruff format --check .", "mypy", "lint-imports", "pytest")


def install_browser() -> None:
    if any(map(shutil.which, BROWSERS)):
        return
    # Ubuntu's package only points at a snap, so Playwright's own download is better there.
    if _is_debian() and install_with_apt("chromium"):
        return
    with_libraries = ["--with-deps"] if sys.platform == "linux" and os.geteuid() == 0 else []
    if not succeeds(program("playwright"), "install", *with_libraries, "chromium"):
        sys.exit("No browser could be downloaded. Install Chromium, put it on PATH, and run this again.")


def _is_debian() -> bool:
    import platform

    return os.path.exists("/etc/os-release") and platform.freedesktop_os_release()["ID"] == "debian"


def main() -> None:
    prepare(for_tests=True)
    install_browser()
    if not shutil.which("syncthing") and not install_with_apt("syncthing"):
        say("Syncthing is not installed, so the tests that use it will be skipped.")
    failed = []
    for check in CHECKS:
        name, *arguments = check.split()
        print(f"\n$ {check}", flush=True)
        if subprocess.call(
            [program(name), *arguments, *(sys.argv[1:] if name == "pytest" else [])], cwd=ROOT
        ):
            failed.append(check)
    if failed:
        sys.exit(f"\nFailed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
