"""A source as points in its own frame: those that fill it, or those in the air next to it."""

from dataclasses import dataclass

import numpy as np

from seasmoke.scene.values import Vector
from seasmoke.world.shapes import Shape

MAX_POINTS = 1_000_000
_FEW_CELLS = 3000  # a smaller source gets two points to a cell's side, a larger one; other spacings leave ripples


@dataclass(frozen=True)
class Samples:
    points: Vector  # (point, axis) [m]
    feet: Vector  # the nearest points of a solid source
    gap: float  # from a solid source's surface to its points; 0 for any other [m]
    volume: float  # that they stand for [m³]
    area: float  # of a solid source's emitting surface [m²]


def sample_source(shape: Shape, cell: float, gap: float, jet: bool) -> Samples:
    """A source with a `gap` is solid. If it is a `jet`, it emits only from the side that faces its +z."""
    solid = gap > 0
    half = shape.half + (gap + cell if solid or shape.kind == "mesh" else 0)
    cells = float(np.prod(2 * half / cell + 1))
    spacing = cell * (0.5 if cells < _FEW_CELLS else max(1, cells / (8 * MAX_POINTS)) ** (1 / 3))
    if shape.kind == "mesh" and not solid:  # a small mesh still has a shape
        spacing = min(spacing, shape.half.max() / 4)
        half = shape.half + spacing
    counts = np.maximum(np.ceil(2 * half / spacing - 1e-6), 3).astype(int)
    lines = [centre + side * (2 * (np.arange(n) + 0.5) / n - 1) for centre, side, n in zip(shape.centre, half, counts)]
    points = np.stack(np.meshgrid(*lines, indexing="ij"), axis=-1)
    pitch = 2 * half / counts
    distance = _mesh_distance(shape, points, pitch) if shape.kind == "mesh" else primitive_distance(shape, points)
    thickness = 1.2 * max(cell, spacing)
    chosen = np.abs(distance - gap) <= thickness / 2 if solid else distance <= 1e-9 * cell
    outward = (
        np.moveaxis(np.array(np.gradient(distance, *pitch)), 0, -1)[chosen] if solid else np.zeros((chosen.sum(), 3))
    )
    points, feet = points[chosen], points[chosen] - outward * distance[chosen][:, None]
    kept = np.flatnonzero(outward[:, 2] > 0.85) if solid and jet else np.arange(len(points))
    volume = len(kept) * float(np.prod(pitch))
    if len(kept) > MAX_POINTS:
        kept = np.sort(np.random.default_rng(0).choice(kept, MAX_POINTS, replace=False))
    return Samples(points[kept], feet[kept], gap, volume, volume / thickness if solid else 0.0)


def primitive_distance(shape: Shape, points: Vector) -> Vector:
    """From the surface, and 0 inside."""
    gaps = np.abs(points) - shape.half
    if shape.kind != "box":
        rounded = 3 if shape.kind == "sphere" else 2
        gaps[..., :rounded] = 0
        gaps[..., 0] = np.linalg.norm(points[..., :rounded], axis=-1) - shape.half[0]
    distance: Vector = np.linalg.norm(np.maximum(gaps, 0), axis=-1)
    return distance


def _mesh_distance(shape: Shape, points: Vector, pitch: Vector) -> Vector:
    """The same, to the lattice's precision. Whatever the surface encloses is inside; an open one encloses nothing."""
    from scipy import ndimage

    assert shape.triangles is not None
    corners = (shape.triangles - points[0, 0, 0]) / pitch
    divisions = np.ceil(2 * np.ptp(corners, axis=1).max(axis=1) + 1e-9)
    divisions = 2 ** np.ceil(np.log2(divisions)).astype(int)
    surface = np.zeros(points.shape[:3], bool)
    for n in np.unique(divisions):
        first, second = np.nonzero(np.add.outer(np.arange(n + 1), np.arange(n + 1)) <= n)
        weights = np.stack([first, second, n - first - second], axis=-1) / n
        group = corners[divisions == n]
        for batch in np.array_split(group, 1 + len(group) * len(weights) // MAX_POINTS):
            x, y, z = np.clip(np.rint(weights @ batch).astype(int), 0, np.array(surface.shape) - 1).reshape(-1, 3).T
            surface[x, y, z] = True
    distance: Vector = ndimage.distance_transform_edt(~ndimage.binary_fill_holes(surface), pitch)
    return distance
