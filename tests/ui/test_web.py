import os
import subprocess
import sys

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.running_app import RunningApp


def test_the_gate_wants_the_token_and_our_own_origin(vault):
    app = RunningApp("--vault", vault.root)
    try:
        with httpx.Client(base_url=app.origin, trust_env=False, timeout=30) as client:
            assert client.get("/").status_code == client.get("/?token=wrong").status_code == 403
            assert client.get(f"/chat/x?token={app.token}").headers["location"] == "/chat/x"
            assert "default-src 'self'" in client.get("/").headers["content-security-policy"]
            assert client.get("/wiki/Node.js").text == client.get("/").text
            cookie = {"Cookie": "; ".join(f"{name}={value}" for name, value in client.cookies.items())}
        socket_url = app.origin.replace("http", "ws") + "/ws"
        for origin, headers in [(app.origin, {}), ("http://elsewhere.invalid", cookie), (None, cookie)]:
            with pytest.raises(InvalidStatus, match="403"):
                connect(socket_url, origin=origin, additional_headers=headers, proxy=None)
        with connect(socket_url, origin=app.origin, additional_headers=cookie, proxy=None) as socket:
            assert socket.ping().wait(30)
    finally:
        app.quit()
    assert app.process.returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a display")
def test_with_no_display_it_says_so_and_serves_the_app(vault):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [sys.executable, "-m", "wikichat", "--vault", vault.root]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, text=True, **pipes) as process:
        url = process.stdout.readline()
        process.terminate()
        assert url.startswith("http://127.0.0.1:") and "no display" in process.stderr.read()
    assert sorted(folder.name for folder in vault.chats.iterdir()) == ["archive", "inbox", "pinned"]
