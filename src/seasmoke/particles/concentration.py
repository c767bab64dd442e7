"""Concentration at points. Each particle's mass is spread over a box that is a fraction of a puff of its age."""

import math

import numpy as np

from seasmoke.device import Array, Floats, Ints, Vec2, Vec3, kernel, on_cpu, qd, read, upload, zeros
from seasmoke.numerics.particles import MASS, PLACE, TALL, WIDE, vector
from seasmoke.particles.cloud import Cloud
from seasmoke.scene.values import Vector


class Samplers:
    """Points, from the particles' origin, sorted into a grid of bins along x and y."""

    def __init__(self, points: Vector) -> None:
        self._low, side = points[:, :2].min(axis=0), math.ceil(math.sqrt(len(points) / 2))
        self._per_metre, self._side = side / np.maximum(np.ptp(points[:, :2], axis=0), 1e-3), side
        bins = np.minimum((points[:, :2] - self._low) * self._per_metre, side - 1).astype(int) @ [side, 1]
        self._order = np.argsort(bins, kind="stable")
        self._starts = upload(np.searchsorted(bins[self._order], np.arange(side**2 + 1)))
        self._points = upload(points[self._order], vectors=True)

    def __deepcopy__(self, memo: object) -> "Samplers":
        return self

    def sample(self, cloud: Cloud, grounded: bool) -> Vector:
        """[kg/m³]. The fewer particles there are, the wider each is spread."""
        sums, found = zeros(len(self._order)), np.zeros(len(self._order))
        if cloud.alive:
            width = float(np.clip(3 * cloud.alive**-0.2, 0.25, 2))
            grid = (*self._low.tolist(), *self._per_metre.tolist(), self._side, self._starts, self._points)
            _spread(cloud.count, width, grounded, *grid, cloud.table, sums)
            found[self._order] = read(sums)
        return found


@kernel
def _spread(
    count: int,
    width: float,
    grounded: int,
    west: float,
    south: float,
    per_east: float,
    per_north: float,
    side: int,
    starts: Ints,
    points: Array,
    particles: Array,
    sums: Floats,
) -> None:
    """Epanechnikov's kernel along each axis, mirrored in the ground. One CPU thread adds in a fixed order."""
    qd.loop_config(serialize=qd.static(on_cpu()))
    for n in range(count):
        place, half = (
            vector(particles, n, PLACE),
            width * qd.sqrt(Vec3(particles[n, WIDE], particles[n, WIDE], particles[n, TALL])),
        )
        low, high = [(place.xy + sign * half.xy - Vec2(west, south)) * Vec2(per_east, per_north) for sign in (-1, 1)]
        if particles[n, MASS] > 0 and high.min() >= 0 and low.max() <= side:
            first, last = qd.cast(qd.math.clamp(low, 0, side - 1), qd.i32), qd.cast(qd.min(high, side - 1), qd.i32)
            for x in range(first.x, last.x + 1):
                for k in range(starts[x * side + first.y], starts[x * side + last.y + 1]):
                    shares = qd.max(1 - ((points[k] - place) / half) ** 2, 0.0)
                    shares.z += grounded * qd.max(1 - ((points[k].z + place.z) / half.z) ** 2, 0.0)
                    if shares.min() > 0 and not (grounded and points[k].z < 0):
                        density = 0.75 * shares / half
                        qd.atomic_add(sums[k], particles[n, MASS] * density.x * density.y * density.z)
