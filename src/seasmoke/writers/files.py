"""Writing so that a failure or an interruption leaves what was there."""

import os
import re
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from seasmoke.errors import SceneError


@contextmanager
def staging(folder: Path, within: Path | None = None) -> Iterator[Path]:
    """A hidden folder to write in. Its files move into `folder` only if the block ends without an error."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".seasmoke-", dir=within or folder) as stage:
            yield Path(stage)
            publish(Path(stage), folder)


def publish(stage: Path, folder: Path) -> None:
    """Move files, once all of them are on the disk."""
    files = staged(stage)
    for name in files:
        with (stage / name).open("rb+") as file:
            os.fsync(file.fileno())
    for name in files:
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (stage / name).replace(folder / name)


def staged(stage: Path) -> list[Path]:
    """The files below a folder, relative to it."""
    return sorted(path.relative_to(stage) for path in stage.rglob("*") if path.is_file())


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SceneError(f"cannot write there ({error.strerror}). Choose another place.", str(folder)) from None


def file_stem(name: str) -> str:
    """An effect's name as a file's. What a file system could take amiss is written as in a URL."""
    device = re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", name)  # on Windows
    return re.sub(r'[\x00-\x1f<>:"/\\|?*%]| $' + "|^." * bool(device), lambda found: f"%{ord(found[0]):02X}", name)


def check_stems(names: Collection[str]) -> None:
    if len({name.casefold() for name in names}) < len(names):
        raise SceneError("two names differ only in case, and so may share a file. Rename one.", "effects")
