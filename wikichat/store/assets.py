"""The files that ship with the app: fonts, icons and the sample wiki."""

import os
import shutil
import tempfile
from pathlib import Path


def assets_folder() -> Path:
    """A built app names it, a wheel holds it in the package, and a checkout beside the package."""
    if named := os.environ.get("FLET_ASSETS_DIR"):
        return Path(named)
    package = Path(__file__).parents[1]
    return package / "assets" if (package / "assets").is_dir() else package.parent / "assets"


def copy_sample(home: Path) -> Path:
    """The user's own copy of the sample wiki. It is made once, so that their chats in it are kept."""
    target = home / "Sample wiki"
    if not target.exists():
        home.mkdir(parents=True, exist_ok=True)
        sample = assets_folder() / "sample"
        with tempfile.TemporaryDirectory(dir=home) as scratch:
            draft = Path(scratch, target.name)
            # Contents only: the app's own folder may be read-only, and the copy must not be.
            for file in sample.rglob("*.md"):
                copy = draft / file.relative_to(sample)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
            draft.rename(target)
    return target
