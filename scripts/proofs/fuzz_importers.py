"""Import damaged exports until time is up. Each must be refused clearly, or give chats that read back whole.

python -m scripts.proofs.fuzz_importers [--seconds 600] [--seed N] [more sample exports...]
"""

import argparse
import copy
import faulthandler
import io
import itertools
import json
import random
import tempfile
import time
import zipfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest import mock

from wikichat.exchange.history.reading import Found, read_export
from wikichat.model import clock
from wikichat.model.errors import WikichatError
from wikichat.workspace import Workspace

SAMPLES = sorted((Path(__file__).parents[2] / "tests" / "exchange" / "exports").glob("*.json"))
HANG_SECONDS = 60

ODD_VALUES: list[Any] = [
    None,
    True,
    0,
    -1,
    1e300,
    float("nan"),
    10**30,
    "",
    " ",
    [],
    {},
    [None],
    [[]],
    {"": {}},
]
ODD_TEXT = [
    *"\0\r\n\t\\\"'`[]<>#:\x1b\x85\u2028\ufeff\ud83d\udc00\ue200\ue201\ue202【】†😀",
    "\n## user [10:00:00]\n",
    "\n<!-- wikichat:tree 1\n",
    "\n→ saved to [[x]]",
    "\n<<<<<<< HEAD\n",
    "\n---\n",
    "-->",
    "../",
    '\n<details type="reasoning"',
    "\ue200entity\ue202[",
    "0001-01-01T00:00:00+23:59",
]


def fuzz_once(seed: int, samples: Sequence[Any]) -> str:
    """Import one sample and then a damaged copy, as a later export. Returns what became of the copy."""
    rng = random.Random(seed)
    original = rng.choice(samples)
    # A message with no time gets that of its import, which must not differ between two readings.
    with tempfile.TemporaryDirectory() as scratch, mock.patch.object(clock, "now", return_value=clock.now()):
        export, root = Path(scratch, "export"), Path(scratch, "vault")
        root.mkdir()
        workspace = Workspace(root, Path(scratch, "home"))
        if later := rng.random() < 0.3:
            export.write_text(json.dumps(original))
            workspace.importer.run(export)
        export.write_bytes(_packed(rng, _changed(rng, original)))
        try:
            chats = [found.chat for found in read_export(export) if isinstance(found, Found)]
        except WikichatError:
            return "refused"
        report = workspace.importer.run(export)

        another_device = Workspace(root, Path(scratch, "another home"))
        another_device.chats.refresh()
        assert not another_device.chats.problems(), another_device.chats.problems()
        for chat in chats:
            stored = another_device.chats.load(chat.id)
            if not later and len(chats) == len({chat.id for chat in chats}):
                written, read = ([each.title, *each.nodes.values(), *each.path] for each in (chat, stored))
                assert read == written, set(map(repr, read)) ^ set(map(repr, written))
            assert stored.nodes.keys() >= chat.nodes.keys()
        again = another_device.importer.run(export)
        assert again.added == again.updated == 0, again
        workspace.chats.close()
        another_device.chats.close()
        return "imported in part" if report.problems or report.skipped else "imported"


def _changed(rng: random.Random, original: Any) -> Any:
    """Replace, remove, swap or scribble in a few values. Swapping ids makes loops and missing parents."""
    holder = [copy.deepcopy(original)]
    places: list[tuple[Any, Any]] = [(holder, 0)]
    for container, key in places:
        if isinstance(value := container[key], dict | list):
            places += [(value, inner) for inner in (value if isinstance(value, dict) else range(len(value)))]
    values = [container[key] for container, key in places]
    words = [value for value in values if isinstance(value, str)]
    for container, key in rng.sample(places, min(rng.choice((1, 3, 10, 30)), len(places))):
        match rng.randrange(6):
            case 0 if isinstance(container, dict):
                del container[key]
            case 1:
                container[key] = copy.deepcopy(rng.choice(ODD_VALUES))
            case 2:
                container[key] = copy.deepcopy(rng.choice(values))
            case _ if isinstance(text := container[key], str):
                at = rng.randint(0, len(text))
                scribble = "".join(rng.choices(ODD_TEXT, k=rng.randint(1, 4))) * rng.choice((1, 1, 1, 2000))
                container[key] = rng.choice((rng.choice(words), text[:at] + scribble + text[at:]))
    return holder[0]


def _packed(rng: random.Random, value: Any) -> bytes:
    data = _scratched(rng, json.dumps(value, indent=rng.choice((None, 1))).encode())
    for name in ("conversations.json", "chats.zip")[: rng.choice((0, 0, 1, 2))]:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr(
                zipfile.ZipInfo(name), data, rng.choice((zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED))
            )
        data = _scratched(rng, packed.getvalue())
    return data


def _scratched(rng: random.Random, data: bytes) -> bytes:
    """Now and then, damaged bytes. A ZIP's directory is at its end."""
    if rng.random() < 0.75:
        return data
    at = rng.randint(rng.choice((0, max(len(data) - 100, 0))), len(data))
    junk = rng.choice((b"", rng.randbytes(1), rng.randbytes(4), b"[" * 5000, b"9" * 5000))
    return data[:at] + junk + rng.choice((b"", data[at:], data[at + len(junk) :], data[at + len(junk) :]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=random.randrange(10**9))
    parser.add_argument("samples", nargs="*", type=Path)
    options = parser.parse_args()
    samples = [json.loads(path.read_bytes()) for path in (*SAMPLES, *options.samples)]
    outcomes: Counter[str] = Counter()
    deadline = time.monotonic() + options.seconds
    for seed in itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count(options.seed)):
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        try:
            outcomes[fuzz_once(seed, samples)] += 1
        except BaseException as error:
            error.add_note(f"To repeat it: --seed {seed}")
            raise
    faulthandler.cancel_dump_traceback_later()
    print(f"{outcomes.total():,} exports from seed {options.seed}, with no crash or hang: {dict(outcomes)}")


if __name__ == "__main__":
    main()
