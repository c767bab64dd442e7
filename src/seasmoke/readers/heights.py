"""Height maps from images and NumPy arrays."""

import numpy as np

from seasmoke.errors import SceneError
from seasmoke.readers.files import decoding, existing
from seasmoke.scene.limits import TRIANGLES
from seasmoke.scene.values import Vector

_SHRINK = "Shrink the map: each height makes two triangles."


def read_heights(file: str, relief: float | None) -> Vector:
    """Heights [m], with row 0 in the north. `relief` is the height of white, or of the range of other values."""
    from PIL import Image

    path, white = existing(file, 1500, _SHRINK), None
    with decoding(f'"{path.name}" is not an image or a .npy array', "file"):
        if path.suffix.lower() == ".npy":
            values = np.load(path, mmap_mode="r", allow_pickle=False)
            _check_shape(path.name, values.shape)
            values = values.astype(float, casting="same_kind", subok=False)
        else:
            with Image.open(path) as image:
                _check_shape(path.name, image.size[::-1])
                white = None if image.mode in ("F", "I") else 65535 if image.mode.startswith("I;16") else 255
                values = np.array(image.convert("L") if white == 255 else image, float)
    if not (np.abs(values) < 1e9).all():
        raise SceneError(f'"{path.name}" has heights that are not finite. Fill the gaps.', "file")
    if relief is None:
        return values
    return relief * (values / white if white else (values - values.min()) / (np.ptp(values) or 1))


def _check_shape(name: str, shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or min(shape) < 2:
        raise SceneError(f'"{name}" has shape {shape}. Give at least two rows and two columns of heights.', "file")
    TRIANGLES.check(2 * (shape[0] - 1) * (shape[1] - 1), _SHRINK, "file")
