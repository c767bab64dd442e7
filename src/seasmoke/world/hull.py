"""How an object floats: its waterline by Archimedes, and how fast it bobs about it."""

import math
from dataclasses import dataclass

import numpy as np

from seasmoke.errors import SceneError
from seasmoke.numerics.constants import GRAVITY, SEA_WATER
from seasmoke.scene.values import Vector
from seasmoke.world.shapes import Shape

_COLUMNS, _FEELERS = 64, 8  # along each side: of the hull's volume, and of the places where it feels the sea
_FASTEST = 60.0  # rad/s


@dataclass(frozen=True)
class Hull:
    """In the object's own frame. It moves by three numbers: the level of the water, and its slopes along x and y."""

    centre: Vector  # of the waterplane: x, y, and the z of the waterline [m]
    half: Vector  # of the waterplane's sides [m]
    fullness: float  # the waterplane's area over that of its rectangle
    feelers: Vector  # x and y [m]
    fit: Vector  # from the heights of the sea at the feelers to the three numbers
    frequencies: Vector  # rad/s
    carried: Vector  # the share of the inertia that is the water's


def hull_of(shape: Shape, mass: float | None) -> Hull:
    """The centre of mass is taken to be the centre of buoyancy, as with ballast, so the object floats upright."""
    (bottom, top), (x, y) = _columns(shape), np.meshgrid(*_lines(shape), indexing="ij")
    column = 4 * shape.half[0] * shape.half[1] / _COLUMNS**2
    if shape.kind == "cylinder" and shape.half[2]:  # the columns' outline is stepped
        column *= math.pi / 4 / (top > bottom).mean()
    levels = np.linspace(-1, 1, 129) * shape.half[2] + shape.centre[2]
    masses = SEA_WATER * column * np.maximum(np.minimum(levels[:, None, None], top) - bottom, 0).sum(axis=(1, 2))
    if masses[-1] <= 0:
        raise SceneError("the object has no volume, so it displaces no water. Give it a thickness.", "floats")
    if (mass := mass or masses[-1] / 2) > masses[-1] * (1 + 1e-9):
        raise SceneError(f"{mass:g} kg would sink it: it displaces at most {masses[-1]:.4g} kg of sea water.", "mass")
    waterline = float(np.interp(mass, masses, levels))
    wet = (bottom <= waterline) & (top > bottom)
    area, centre = column * wet.sum(), np.array([x[wet].mean(), y[wet].mean(), waterline])
    half = np.array([np.ptp(x[wet]), np.ptp(y[wet])]) / 2 + shape.half[:2] / _COLUMNS

    bins = [((axis[wet] - axis[wet].min()) * _FEELERS / (2 * side)).astype(int) for axis, side in zip((x, y), half)]
    _, group, weights = np.unique(bins[0] * _FEELERS + bins[1], return_inverse=True, return_counts=True)
    feelers = np.stack([np.bincount(group, axis[wet]) / weights for axis in (x, y)], axis=-1)
    plane = np.sqrt(weights)[:, None] * np.c_[np.ones(len(weights)), feelers - centre[:2]]

    beam, length = 2 * np.sort(half)
    added = SEA_WATER * area * beam * (0.39 - 0.16 * beam / length) * np.array([1, 0.5, 0.5])  # of a strip; of a disc
    arms = np.array([1, x[wet].var(), y[wet].var()]) + 1e-12  # m² about each axis
    inertia = mass * (1 + np.array([0, 1, 1]) * shape.half[2] ** 2 / 3 / arms) + added
    frequencies = np.minimum(np.sqrt(SEA_WATER * GRAVITY * area / inertia), _FASTEST)
    fit = np.linalg.pinv(plane) * np.sqrt(weights)
    return Hull(centre, half, float(area / (4 * half.prod())), feelers, fit, frequencies, added / inertia)


def _lines(shape: Shape) -> Vector:
    """The x of the columns, and their y."""
    across = (2 * np.arange(_COLUMNS) + 1) / _COLUMNS - 1
    return shape.centre[:2, None] + shape.half[:2, None] * across


def _columns(shape: Shape) -> tuple[Vector, Vector]:
    """The bottom and top of what keeps the water out, in each column."""
    if shape.triangles is not None:
        return _mesh_columns(shape.triangles, *_lines(shape))
    across = ((2 * np.arange(_COLUMNS) + 1) / _COLUMNS - 1) ** 2
    room = np.maximum(1 - across[:, None] - across, 0)
    reach = {"box": np.ones_like(room), "cylinder": room > 0, "sphere": np.sqrt(room)}[shape.kind]
    return -shape.half[2] * reach, shape.half[2] * reach


def _mesh_columns(triangles: Vector, xs: Vector, ys: Vector) -> tuple[Vector, Vector]:
    """An open boat keeps the water out up to the lowest point of its rim."""
    bottom, top = np.full((2, _COLUMNS, _COLUMNS), np.array([np.inf, -np.inf])[:, None, None])
    west, east = triangles[..., 0].min(axis=1), triangles[..., 0].max(axis=1)
    for n, x in enumerate(xs):
        cut = triangles[(west <= x) & (x < east)]
        start, end = cut, np.roll(cut, 1, axis=1)
        crosses = (start[..., 0] <= x) != (end[..., 0] <= x)
        start, end = start[crosses], end[crosses]  # two sides of each triangle
        points = start + (end - start) * ((x - start[:, 0]) / (end[:, 0] - start[:, 0]))[:, None]
        (_, y0, z0), (_, y1, z1) = points[::2].T, points[1::2].T
        segment, column = np.nonzero((y0[:, None] <= ys) != (y1[:, None] <= ys))
        z = z0[segment] + (z1 - z0)[segment] * (ys[column] - y0[segment]) / (y1 - y0)[segment]
        np.minimum.at(bottom[n], column, z)
        np.maximum.at(top[n], column, z)
    corners, rim = triangles.reshape(-1, 3), math.inf
    for angle in np.arange(8) * math.pi / 4:
        outward = corners[:, :2] @ [math.cos(angle), math.sin(angle)]
        rim = min(rim, corners[outward >= outward.max() - 0.002 * np.ptp(outward), 2].max())
    hit = np.isfinite(bottom)
    return np.where(hit, bottom, 0), np.where(hit, np.maximum(top, rim), 0)
