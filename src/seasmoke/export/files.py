"""Writing so that a failure or an interruption leaves what was there."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seasmoke.errors import SceneError


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A hidden folder to write in. Its files move into `folder` only if the block ends without an error."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".seasmoke-", dir=folder) as stage:
            yield Path(stage)
            for path in sorted(Path(stage).iterdir()):
                with path.open("rb+") as file:
                    os.fsync(file.fileno())
                path.replace(folder / path.name)
    except OSError as error:
        raise SceneError(f"cannot write there ({error.strerror}). Choose another place.", str(folder)) from None
