"""A user's own image and its depth map, from arrays or files."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seasmoke.errors import SceneError
from seasmoke.readers.files import decoding
from seasmoke.scene.limits import PIXELS
from seasmoke.scene.quality import picture_size


def read_image(source: Any) -> NDArray[np.uint8]:
    """sRGB, shaped (height, width, 3). It may be grey or have alpha, in 8 or 16 bits or from 0 to 1."""
    image = _array(source, "background", upright=True)
    if image.ndim not in (2, 3) or image.shape[2:] not in ((), (1,), (3,), (4,)):
        raise SceneError(f"must be shaped (height, width, 3), not {image.shape}.", "background")
    picture_size(image.shape[1::-1])
    if image.dtype != np.uint8:
        white = 65_535 if image.dtype == np.uint16 else 1 if image.dtype.kind == "f" else 255
        if not 0 <= image.min() <= image.max() <= white:
            raise SceneError(f"as {image.dtype} it must run from 0 to {white}. Convert it to uint8.", "background")
        image = np.rint(image * (255 / white)).astype(np.uint8)
    image = np.atleast_3d(image)
    return np.ascontiguousarray(np.broadcast_to(image[..., :3], (*image.shape[:2], 3)))


def read_depth(source: Any, shape: tuple[int, ...]) -> NDArray[np.float32]:
    """Along the line of sight [m]. What a sensor has marked as not found, with 0 or less, becomes NaN."""
    depth = _array(source, "depth", upright=False)
    depth = depth[..., 0] if depth.shape[2:] == (1,) else depth
    if depth.shape != shape:
        raise SceneError(f"must have the background's height and width, {shape}, not {depth.shape}.", "depth")
    if depth.dtype in (np.uint8, np.uint16):
        raise SceneError(f"is {depth.dtype}, which has no unit. Give metres as floats, as in depth / 1000.", "depth")
    if (depth > 0).sum() < ((depth < 0) & (depth > -np.inf)).sum():
        raise SceneError("is mostly negative. Give the distance in front of the camera.", "depth")
    return np.where(depth > 0, depth, np.nan).astype(np.float32)


def _array(source: Any, key: str, upright: bool) -> NDArray[Any]:
    from PIL import Image, ImageOps

    with decoding("cannot be read as an image or a .npy array", key):
        if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".npy":
            source = np.load(source, allow_pickle=False)
        elif isinstance(source, str | os.PathLike):
            with Image.open(source) as file:
                PIXELS.check(file.width * file.height, "Make it smaller.", key)
                source = ImageOps.exif_transpose(file) if upright else file.copy()
        if isinstance(source, Image.Image) and source.mode not in ("L", "I;16", "F"):
            source = source.convert("RGB")
        array = np.asarray(source)
    if array.dtype.kind not in "iuf":
        raise SceneError("must be an array of numbers, or a file's path.", key)
    return array
