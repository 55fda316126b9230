"""Two real Syncthing instances on loopback, each with everything that could reach further switched off."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import time
from xml.etree import ElementTree

import pytest

from tests.chats.devices import branches
from wikichat.model.errors import WikichatError

pytestmark = pytest.mark.skipif(
    not shutil.which("syncthing") or os.name != "posix",
    reason="needs the syncthing program, on Linux or macOS",
)

LOCAL_ONLY = {
    "globalAnnounceEnabled": "false",
    "localAnnounceEnabled": "false",
    "announceLANAddresses": "false",
    "relaysEnabled": "false",
    "natEnabled": "false",
    "stunKeepaliveStartS": "0",
    "autoUpgradeIntervalH": "0",
    "urAccepted": "-1",
    "crashReportingEnabled": "false",
    "startBrowser": "false",
    "setLowPriority": "false",
    "reconnectionIntervalS": "5",
}


class Syncthing:
    def __init__(self, device):
        self.folder, self.home = device.root, device.root.with_name("syncthing")
        generate = [
            "syncthing",
            "generate",
            f"--home={self.home}",
            "--no-default-folder",
            "--skip-port-probing",
        ]
        self.environment = {**os.environ, "HOME": str(self.home), "STNOUPGRADE": "1"}
        subprocess.run(generate, check=True, capture_output=True, env=self.environment)
        self.config = ElementTree.parse(self.home / "config.xml")
        self.id = self.config.find("device").get("id")
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.address = f"tcp://127.0.0.1:{spare.getsockname()[1]}"
        self.process = None

    def pair_with(self, other):
        root = self.config.getroot()
        root.find("gui").set("enabled", "false")
        for name, value in {**LOCAL_ONLY, "listenAddress": self.address}.items():
            [option] = root.findall(f"options/{name}")  # If a version lacks one, nothing starts.
            option.text = value
        ElementTree.SubElement(
            ElementTree.SubElement(root, "device", id=other.id), "address"
        ).text = other.address
        folder = ElementTree.SubElement(
            root, "folder", id="vault", path=str(self.folder), rescanIntervalS="1", fsWatcherEnabled="false"
        )
        for device in (self, other):
            ElementTree.SubElement(folder, "device", id=device.id)
        ElementTree.SubElement(folder, "maxConflicts").text = "10"
        ElementTree.SubElement(folder, "minDiskFree", unit="%").text = "0"
        self.config.write(self.home / "config.xml")

    def start(self):
        command = [
            "syncthing",
            "serve",
            f"--home={self.home}",
            "--no-browser",
            "--no-restart",
            "--no-upgrade",
        ]
        with open(self.home / "output.txt", "ab") as log:
            self.process = subprocess.Popen(
                command, stdout=log, stderr=log, env=self.environment, start_new_session=True
            )

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            try:
                self.process.wait(20)
            except subprocess.TimeoutExpired:
                os.killpg(self.process.pid, signal.SIGKILL)
                self.process.wait()


def test_a_chat_continued_on_both_devices_ends_as_one_file_with_two_branches(laptop, phone):
    devices = laptop, phone
    one, other = instances = [Syncthing(device) for device in devices]
    one.pair_with(other)
    other.pair_with(one)

    def sync_until(condition):
        deadline = time.monotonic() + 90
        try:
            for instance in instances:
                instance.start()
            while True:
                for device in devices:
                    device.chats.refresh()
                with contextlib.suppress(
                    WikichatError, FileNotFoundError
                ):  # Caught in the middle of a transfer.
                    if condition():
                        return
                assert time.monotonic() < deadline, (one.home / "output.txt").read_text()
                time.sleep(0.1)
        finally:
            for instance in instances:
                instance.stop()

    def alike():
        ours, theirs = ([file.read_bytes() for file in device.files()] for device in devices)
        return len(ours) == 1 and ours == theirs and all(device.chats.entries() for device in devices)

    chat = laptop.start("Q", "A")
    sync_until(alike)
    laptop.say(chat, "Laptop asks", "Left")
    phone.say(chat, "Phone asks", "Right")
    sync_until(lambda: alike() and all(len(device.chats.load(chat.id).nodes) == 6 for device in devices))

    for device in devices:
        device.chats.refresh()
        assert branches(device.chats.load(chat.id)) == [
            ["Q", "A", "Laptop asks", "Left"],
            ["Q", "A", "Phone asks", "Right"],
        ]
        assert not device.chats.dropped(chat.id) and not device.chats.problems()
    assert any("two devices" in notice.message for device in devices for notice in device.chats.notices())
    assert any(any(device.vault.trash.rglob("*.sync-conflict-*.md")) for device in devices)
