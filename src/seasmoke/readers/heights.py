"""Height maps from images and NumPy arrays."""

from pathlib import Path

import numpy as np

from seasmoke.errors import SceneError
from seasmoke.readers.meshes import MAX_TRIANGLES
from seasmoke.scene.values import Vector


def read_heights(file: str, relief: float | None) -> Vector:
    """Heights [m], with row 0 in the north. `relief` is the height of white, or of the range of other values."""
    path = Path(file)
    if not path.is_file():
        raise SceneError(f'there is no file "{file}". A path is relative to the scene file.', "file")
    from PIL import Image

    white = None
    try:
        if path.suffix.lower() == ".npy":
            values = np.load(path, allow_pickle=False).astype(float)
        else:
            with Image.open(path) as image:
                white = None if image.mode in ("F", "I") else 65535 if image.mode.startswith("I;16") else 255
                values = np.array(image.convert("L") if white == 255 else image, float)
    except (OSError, ValueError, EOFError, Image.DecompressionBombError) as error:
        raise SceneError(f'"{path.name}" is not an image or a .npy array ({error}).', "file") from None
    if values.ndim != 2 or min(values.shape) < 2 or 2 * values.size > MAX_TRIANGLES:
        limit = f"Give rows and columns, from 2×2 to {MAX_TRIANGLES // 2:,} heights."
        raise SceneError(f'"{path.name}" has shape {values.shape}. {limit}', "file")
    if not np.isfinite(values).all():
        raise SceneError(f'"{path.name}" has heights that are not finite. Fill the gaps.', "file")
    if relief is None:
        return values
    return relief * (values / white if white else (values - values.min()) / (np.ptp(values) or 1))
