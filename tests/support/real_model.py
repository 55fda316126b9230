"""A real model on real servers: SmolLM2-135M-Instruct under Ollama and llama-server.

Both are installed on first use into `.cache/` (about 1.5 GB), and started on free loopback ports.
Where that cannot be done the tests skip, except with `CI=true`, where they fail.
`python -m tests.support.real_model` installs them ahead of time.
"""

import contextlib
import os
import shutil
import socket
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
from filelock import FileLock

CACHE = Path(__file__).parents[2] / ".cache" / "real-model"
WEIGHTS = "HuggingFaceTB/SmolLM2-135M-Instruct"
PACKAGES = {"ollama": "ollama=0.24.0=cpu*", "llama-server": "llama.cpp=9222"}
MODEL = "smol"
WINDOW = 2048


class UnavailableError(Exception):
    """The model or a server could not be installed."""


@dataclass(frozen=True)
class RealServer:
    url: str
    kind: str
    """The wire format that this server is best reached by."""
    model: str = MODEL
    window: int = WINDOW

    def base_url(self, kind=None):
        return self.url + "/v1" if (kind or self.kind) == "openai" else self.url

    def env(self, kind=None):
        """The variables that point wikichat at this server."""
        return {
            "WIKICHAT_PROVIDER": kind or self.kind,
            "WIKICHAT_BASE_URL": self.base_url(kind),
            "WIKICHAT_MODEL": self.model,
        }


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    if done.returncode:
        raise UnavailableError(f"{Path(command[0]).name} {command[1]} failed: {done.stderr.strip()[-400:]}")
    return done.stdout


@contextlib.contextmanager
def installing(name):
    """Yields whether `name` has still to be installed. A half-finished install is done again."""
    CACHE.mkdir(parents=True, exist_ok=True)
    finished = CACHE / f"{name}.done"
    with FileLock(CACHE / f"{name}.lock"):
        yield not finished.exists()
        finished.touch()


def program(name):
    prefix = CACHE / name
    with installing(name) as missing:
        if missing:
            if not (micromamba := shutil.which("micromamba")):
                raise UnavailableError("micromamba is not installed")
            shutil.rmtree(prefix, ignore_errors=True)
            run(
                micromamba,
                "create",
                "-y",
                "-p",
                prefix,
                "--override-channels",
                "-c",
                "conda-forge",
                PACKAGES[name],
            )
    return prefix / "bin" / name


def download_weights(folder):
    try:
        from huggingface_hub import snapshot_download

        snapshot_download(
            WEIGHTS,
            local_dir=folder,
            allow_patterns=["*.json", "*.txt", "model.safetensors"],
            ignore_patterns=["*/*"],
        )
    except Exception as error:  # The hub's client raises several unrelated families.
        raise UnavailableError(f"{WEIGHTS} could not be downloaded: {error}") from error


@contextlib.contextmanager
def serving(command, ready_url, env=None):
    log = CACHE / f"{Path(command[0]).name}.log"
    with log.open("wb") as output:
        process = subprocess.Popen(command, env=env, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while not answers(ready_url):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start: {log.read_text()[-600:]}")
            time.sleep(0.1)
        yield
    finally:
        process.terminate()
        process.wait(30)


def answers(url):
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False


@contextlib.contextmanager
def ollama_serving():
    host = f"127.0.0.1:{free_port()}"
    (home := CACHE / "ollama-home").mkdir(parents=True, exist_ok=True)
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
    with serving([program("ollama"), "serve"], f"http://{host}/api/version", env):
        yield env


def model_file():
    """The model as GGUF. Ollama converts it, since conda-forge's llama.cpp has no converter."""
    pointer = CACHE / "gguf-name"
    with installing("model") as missing:
        if missing:
            ollama = program("ollama")
            download_weights(CACHE / "weights")
            parameters = ("num_thread 1", "temperature 0", f"num_ctx {WINDOW}")
            recipe = "FROM ./weights\n" + "".join(f"PARAMETER {each}\n" for each in parameters)
            (CACHE / "Modelfile").write_text(recipe)
            with ollama_serving() as env:
                run(ollama, "create", MODEL, "-f", "Modelfile", env=env, cwd=CACHE)
                shown = run(ollama, "show", "--modelfile", MODEL, env=env).splitlines()
            pointer.write_text(next(Path(line[5:]).name for line in shown if line.startswith("FROM ")))
            shutil.rmtree(CACHE / "weights")
    return CACHE / "ollama-home" / ".ollama" / "models" / "blobs" / pointer.read_text()


def required(install, *arguments):
    try:
        return install(*arguments)
    except (UnavailableError, subprocess.TimeoutExpired) as error:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"no real model server: {error}")


@pytest.fixture(scope="session")
def real_ollama():
    required(model_file)
    with ollama_serving() as env:
        yield RealServer(f"http://{env['OLLAMA_HOST']}", "ollama")


@pytest.fixture(scope="session")
def real_llama_server():
    gguf, server, port = required(model_file), required(program, "llama-server"), free_port()
    options = f"--alias {MODEL} --host 127.0.0.1 --port {port} -c {WINDOW} -np 1 -t 1 --temp 0 --offline"
    with serving([server, "-m", gguf, *options.split()], f"http://127.0.0.1:{port}/health"):
        yield RealServer(f"http://127.0.0.1:{port}", "openai")


if __name__ == "__main__":
    print(model_file(), program("llama-server"), sep="\n")
