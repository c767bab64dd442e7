"""Arrays of points, such as users hand to queries."""

import numpy as np
from numpy.typing import ArrayLike

from seasmoke.errors import SceneError
from seasmoke.scene.values import Vector

_FARTHEST = 1e9


def finite(values: ArrayLike, key: str) -> Vector:
    try:
        numbers = np.asarray(values, float)
    except (TypeError, ValueError, OverflowError):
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


def ray_rows(origins: ArrayLike, directions: ArrayLike) -> tuple[Vector, Vector, tuple[int, ...]]:
    """Origins and unit directions, one to a row, and the shape that they broadcast to."""
    starts, ways = finite(origins, "origins"), finite(directions, "directions")
    try:
        starts, ways, _ = np.broadcast_arrays(starts, ways, np.zeros(3))
    except ValueError:
        shapes = f"{np.shape(origins)} and {np.shape(directions)}"
        problem = f"must have x, y and z along the last axis, in shapes that fit: not {shapes}."
        raise SceneError(problem, "origins and directions") from None
    lengths = np.linalg.norm(ways, axis=-1, keepdims=True)
    if not lengths.all():
        raise SceneError("one is zero, and so points nowhere.", "directions")
    return starts.reshape(-1, 3), (ways / lengths).reshape(-1, 3), ways.shape[:-1]


def box_around(points: Vector) -> Vector:
    """Its low and high corners. NumPy takes several times as long over all three axes at once."""
    return np.array([[bound(points[..., axis]) for axis in range(3)] for bound in (np.min, np.max)])
