"""What is kept between runs, in the user's cache. Any of it may be deleted, and none of it changes a result."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from seasmoke.errors import SceneError

MAX_BYTES = 2_000_000_000  # of what `keep` has kept; the least lately used goes first

Thing = TypeVar("Thing")


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "seasmoke"  # noqa: PTH111


@cache
def source_digest() -> str:
    """Of this package. What another version has worked out is not used."""
    source = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return hashlib.sha256(source).hexdigest()[:16]


def entry(key: bytes) -> Path:
    """The file for what is worked out from a key."""
    return cache_folder() / "kept" / hashlib.sha256(source_digest().encode() + key).hexdigest()


def recall(path: Path, load: Callable[[Path], Thing]) -> Thing | None:
    """None if it is absent or damaged."""
    with suppress(OSError, EOFError, ValueError, SceneError):
        os.utime(path)
        return load(path)
    return None


def keep(path: Path, save: Callable[[Path], object]) -> None:
    """Nothing is kept where nothing can be written."""
    with suppress(OSError, SceneError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as stage:
            save(Path(stage, "entry"))
            Path(stage, "entry").replace(path)
        files, total = {file: file.stat() for file in path.parent.rglob("*") if file.is_file()}, 0
        for file in sorted(files, key=lambda file: -files[file].st_mtime):
            if (total := total + files[file].st_size) > MAX_BYTES:
                file.unlink()
