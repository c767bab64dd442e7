"""What is kept between runs, in the user's cache. Any of it may be deleted, and none of it changes a result."""

import hashlib
import os
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from seasmoke.errors import SceneError

MAX_BYTES = 2_000_000_000  # of what is `remembered`; the least lately used goes first
PATIENCE = 3.0  # s that a process spends on keeping; one that makes more is drawing samples, which do not come again
_spent: list[float] = []

Thing = TypeVar("Thing")


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "seasmoke"  # noqa: PTH111


@cache
def source_digest() -> str:
    """Of this package. What another version has worked out is not used."""
    source = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return hashlib.sha256(source).hexdigest()[:16]


def remembered(
    key: bytes,
    make: Callable[[], Thing],
    load: Callable[[Path], Thing],
    save: Callable[[Path, Thing], None],
    worth: float,
) -> Thing:
    """What `make` gives, or has given for this key. It is kept if making it takes more than `worth` [s]."""
    path = cache_folder() / "kept" / hashlib.sha256(source_digest().encode() + key).hexdigest()
    with suppress(OSError, EOFError, ValueError):  # it is absent or damaged
        os.utime(path)
        return load(path)
    started, made = time.monotonic(), make()
    if (ended := time.monotonic()) - started >= worth and sum(_spent) < PATIENCE:
        with suppress(OSError, SceneError):  # nothing can be written there
            _keep(path, made, save)
        _spent.append(time.monotonic() - ended)
    return made


def remembered_array(key: bytes, make: Callable[[], NDArray[Any]], worth: float) -> NDArray[Any]:
    return remembered(key, make, np.load, _save_array, worth)


def _save_array(path: Path, values: NDArray[Any]) -> None:
    with path.open("wb") as file:
        np.save(file, values)


def _keep(path: Path, thing: Thing, save: Callable[[Path, Thing], None]) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as stage:
        save(Path(stage, "entry"), thing)
        Path(stage, "entry").replace(path)
    files, total = {file: file.stat() for file in path.parent.rglob("*") if file.is_file()}, 0
    for file in sorted(files, key=lambda file: -files[file].st_mtime):
        if (total := total + files[file].st_size) > MAX_BYTES:
            file.unlink()
