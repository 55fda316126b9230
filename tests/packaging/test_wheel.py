import json
import os
import subprocess
import sys
import venv
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from scripts.environment import program
from tests.packaging.project import PYPROJECT, ROOT, libraries, link_into

PROJECT = PYPROJECT["project"]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def test_the_wheel_works_outside_the_checkout_with_only_its_declared_libraries(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=os.name != "nt")
    pip = (sys.executable, "-m", "pip", "--python", program("python", environment))
    run(*pip, "install", "--no-deps", "--no-index", "--no-compile", wheel)
    link_into(next(environment.glob("**/site-packages")), libraries(PROJECT["dependencies"]).values())
    wikichat = (program("wikichat", environment), "--demo")

    answer = json.loads(run(*wikichat, "ask", "What is a tidal bore?", "--json"))
    assert "tidal-bore" in answer["pages"]
    assert "<cite>" in run(*wikichat, "export", answer["chat"], "--format", "html")

    with subprocess.Popen([*wikichat, "--web", "--no-open"], stdout=subprocess.PIPE, text=True) as app:
        try:
            url = app.stdout.readline().strip()
            browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
            assert b"<html" in browser.open(url).read()
            font = browser.open(url.partition("?")[0] + "fonts/Inter.ttf").read()
            assert font == (ROOT / "assets" / "fonts" / "Inter.ttf").read_bytes()
        finally:
            app.terminate()


def test_every_library_is_pinned_to_a_version_and_nothing_else():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    assert all(str(pin.specifier).startswith("==") and not pin.url for pin in pins)
    needed = libraries([*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["dev"]])
    assert needed.keys() <= {canonicalize_name(pin.name) for pin in pins}
