"""A field as users get it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from seasmoke.errors import SceneError
from seasmoke.numerics.points import finite
from seasmoke.scene.values import Vector


@dataclass(frozen=True)
class Grid:
    values: NDArray[np.float32]  # indexed x, y, z, and then by axis for a vector
    origin: Vector  # the world position of the centre of cell 0, 0, 0 [m]
    cell: float  # m
    outside: float | Vector = 0.0  # the value beyond the grid

    def sample(self, points: ArrayLike) -> Vector:
        """Trilinear values at world positions, shaped (..., 3)."""
        from scipy.ndimage import map_coordinates

        if (places := finite(points, "points")).shape[-1:] != (3,):
            raise SceneError("must be x, y, z positions, as in [[0, 0, 1], [0, 0, 2]].", "points")
        indices = (places.reshape(-1, 3) - self.origin) / self.cell
        fields = self.values.reshape(*self.values.shape[:3], -1)
        inside = ((indices >= -0.5) & (indices <= np.array(fields.shape[:3]) - 0.5)).all(axis=1)
        sampled, within = np.full((len(indices), fields.shape[3]), self.outside, float), indices[inside].T
        for n, field in enumerate(np.rollaxis(fields, 3)):
            sampled[inside, n] = map_coordinates(field, within, float, order=1, mode="nearest")
        return sampled.reshape(places.shape[:-1] + self.values.shape[3:])
