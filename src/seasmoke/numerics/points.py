"""The arrays that users hand to queries."""

import numpy as np
from numpy.typing import ArrayLike

from seasmoke.errors import SceneError
from seasmoke.scene.values import Vector

_FARTHEST = 1e9


def finite(values: ArrayLike, key: str) -> Vector:
    try:
        numbers = np.asarray(values, float)
    except (TypeError, ValueError):
        raise SceneError("must be an array of numbers.", key) from None
    if numbers.size and not -_FARTHEST <= numbers.min() <= numbers.max() <= _FARTHEST:
        raise SceneError(f"must be finite numbers within ±{_FARTHEST:g}.", key)
    return numbers


def point_rows(points: ArrayLike) -> tuple[Vector, tuple[int, ...]]:
    """The points, one to a row, and the shape that they came in."""
    array = finite(points, "points")
    if array.shape == (0,):
        array = array.reshape(0, 2)
    if array.shape[-1:] not in ((2,), (3,)):
        raise SceneError(
            f"must have x and y, or x, y and z, along the last axis; their shape is {array.shape}.", "points"
        )
    return array.reshape(-1, array.shape[-1]), array.shape[:-1]
