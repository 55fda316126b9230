"""What the project declares, and the installed libraries that this amounts to on each platform."""

import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
FLET = PYPROJECT["tool"]["flet"]


def libraries(requirements, markers=None):
    """Installed distributions by name, for these requirements and all of theirs."""
    found, followed = {}, set()
    pending = [(Requirement(line), "") for line in requirements]
    for requirement, extra in pending:
        if requirement.marker and not requirement.marker.evaluate({**(markers or {}), "extra": extra}):
            continue
        name = canonicalize_name(requirement.name)
        library = found[name] = metadata.distribution(name)
        for extra in ("", *requirement.extras):
            if (name, extra) not in followed:
                followed.add((name, extra))
                pending += [(Requirement(line), extra) for line in library.requires or ()]
    return found


def top_level(library):
    """Its own entries in site-packages."""
    return {file.parts[0] for file in library.files} - {"..", "__pycache__"}


def link_into(folder, chosen):
    """Make these libraries, and no others, importable from `folder`."""
    folder.mkdir(exist_ok=True)
    sources = {name: library.locate_file(name) for library in chosen for name in top_level(library)}
    for name, source in sources.items():
        (folder / name).symlink_to(source)
