"""The form of each object, in its own frame."""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seasmoke.errors import SceneError
from seasmoke.numerics.points import box_around
from seasmoke.readers.heights import read_heights
from seasmoke.readers.meshes import read_mesh
from seasmoke.scene import Box, Cylinder, Greenhouse, Mesh, Sphere, Terrain
from seasmoke.scene.objects import AnyObject
from seasmoke.scene.values import Vector
from seasmoke.world.greenhouse import greenhouse_parts

_DOUBTFUL = 500.0  # units
_SIGNS = np.array(list(itertools.product((-1, 1), repeat=3)))


@dataclass(frozen=True, eq=False)
class Shape:
    kind: str  # "sphere", "box", "cylinder" or "mesh"
    centre: Vector  # of the bounding box [m]
    half: Vector  # half the bounding box's sides [m]
    triangles: Vector | None = None  # (triangle, corner, axis)
    heights: Vector | None = None  # a terrain's, indexed x, y
    parts: "dict[str, Shape] | None" = None  # the same triangles, by what they are made of

    def __deepcopy__(self, memo: object) -> "Shape":
        return self

    @cached_property
    def corners(self) -> Vector:
        """The bounding box's eight corners."""
        return self.centre + _SIGNS * self.half

    @cached_property
    def area(self) -> float:
        """Of its surface [m²]."""
        if self.triangles is not None:
            edges = self.triangles[:, 1:] - self.triangles[:, :1]
            return float(np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1).sum() / 2)
        x, y, z = self.half.tolist()
        return {"sphere": 4 * np.pi * x * x, "cylinder": 2 * np.pi * x * (x + 2 * z)}.get(
            self.kind, 8 * (x * y + y * z + z * x)
        )

    def reach(self, direction: Vector) -> float:
        """How far the shape extends from its origin along a unit vector [m]."""
        if self.triangles is not None:
            return float((self.triangles @ direction).max())
        if self.kind == "sphere":
            return float(self.half[0])
        if self.kind == "cylinder":
            return float(self.half[0] * np.hypot(*direction[:2]) + self.half[2] * abs(direction[2]))
        return float(self.half @ np.abs(direction))

    def height(self, points: Vector) -> Vector:
        """Of a terrain's triangles over points of its own frame, held level beyond its edges."""
        assert self.heights is not None
        last = np.array(self.heights.shape) - 1
        place = np.clip((points[..., :2] / self.half[:2] + 1) / 2, 0, 1) * last
        square = np.minimum(place.astype(int), last - 1)
        (i, j), (x, y) = np.moveaxis(square, -1, 0), np.moveaxis(place - square, -1, 0)
        low, side, high = self.heights[i, j], self.heights[i + (x >= y), j + (x < y)], self.heights[i + 1, j + 1]
        heights: Vector = low + np.maximum(x, y) * (side - low) + np.minimum(x, y) * (high - side)
        return heights


def shape_of(item: AnyObject) -> Shape:
    match item:
        case Sphere():
            return Shape("sphere", np.zeros(3), np.full(3, item.radius))
        case Box():
            return Shape("box", np.zeros(3), np.array(item.size) / 2)
        case Cylinder():
            return Shape("cylinder", np.zeros(3), np.array([item.radius, item.radius, item.height / 2]))
        case Mesh():
            return _scaled(_mesh(read_mesh(item.file, item.up) * item.scale), item)
        case Greenhouse():
            parts = greenhouse_parts(item)
            whole = _mesh(np.concatenate([triangles for name, triangles in parts.items() if name != "ribs"]))
            return replace(whole, parts={name: _mesh(triangles) for name, triangles in parts.items()})
        case Terrain():
            relief = item.size[2] if len(item.size) == 3 else None
            rows = read_heights(item.file, relief) if item.file else _hills() * (relief or item.size[0] / 10)
            return _terrain(rows[::-1].T, *item.size[:2])


def _scaled(shape: Shape, item: Mesh) -> Shape:
    """Only glTF says what its unit is. Another mesh that would be so large in metres may well be in millimetres."""
    long = 2 * float(shape.half.max())
    if long > _DOUBTFUL and "scale" not in item.model_fields_set and not item.file.lower().endswith((".gltf", ".glb")):
        problem = f"missing, and the mesh is {long:,.0f} units long."
        raise SceneError(f"{problem} Give 0.001 if they are millimetres, or 1 if they are metres.", "scale")
    if not 1e-5 <= long <= 1e6 or np.abs(shape.centre).max() > 1e9:
        raise SceneError(f"makes the mesh {long:.3g} m long. It must be from 1e-5 to 1e6 m, within 1e9 m.", "scale")
    return shape


def _mesh(triangles: Vector, heights: Vector | None = None) -> Shape:
    low, high = box_around(triangles)
    return Shape("mesh", (low + high) / 2, (high - low) / 2, triangles, heights)


def _terrain(heights: Vector, width: float, depth: float) -> Shape:
    x, y = (np.linspace(-side / 2, side / 2, n) for side, n in zip((width, depth), heights.shape))
    points = np.stack([*np.meshgrid(x, y, indexing="ij"), heights], axis=-1)
    a, b, c, d = points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]
    return _mesh(np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3), heights)


def _hills(side: int = 257) -> Vector:
    """Rolling heights with a range of 1, and 0 at the centre."""
    waves = np.hypot(*np.meshgrid(np.fft.fftfreq(side), np.fft.fftfreq(side))) * side
    noise = np.fft.fft2(np.random.default_rng(0).normal(size=(side, side)))
    heights = np.zeros((side, side))
    for octave, crease in enumerate((0, 1, -1, 1, -1)):  # a crease is a valley or a ridge
        count = 1.6 * 2.3**octave
        layer = np.fft.ifft2(noise * np.exp(-3 * np.log((waves + 1e-3) / count) ** 2)).real
        heights += (
            crease * 1.5 * np.sqrt(0.04 + layer**2 / layer.var()) if crease else layer / layer.std()
        ) / count**1.32
    return (heights - heights[side // 2, side // 2]) / np.ptp(heights)
