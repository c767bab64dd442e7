"""What all readers do with a file that a user names."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seasmoke.errors import SceneError


def existing(file: str, megabytes: float, remedy: str) -> Path:
    """Its path, if it is a file within this size."""
    if not os.path.isfile(file):  # noqa: PTH113  (unlike `Path.is_file`, it takes any text)
        hint = "Write / for each backslash." if not file.isprintable() else "A path is relative to the scene file."
        raise SceneError(f'there is no file "{file:.300}". {hint}', "file")
    if (path := Path(file)).stat().st_size > megabytes * 1e6:
        raise SceneError(f'"{path.name}" is past the limit of {megabytes:,} MB. {remedy}', "file")
    return path


@contextmanager
def decoding(problem: str, key: str) -> Iterator[None]:
    """Other libraries' parsers raise whatever they meet in a damaged file, and warn of the rest."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (SceneError, MemoryError):
        raise
    except Exception as error:
        raise SceneError(f"{problem} ({error!s:.200}). Save it again.", key) from None
