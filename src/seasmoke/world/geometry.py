"""The world's objects as bodies that kernels can query."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from seasmoke.device import upload
from seasmoke.numerics.bodies import Body
from seasmoke.numerics.bvh import build_bvh
from seasmoke.scene.values import at, linear
from seasmoke.world.shapes import Shape
from seasmoke.world.world import World

_PAINTS = {"film": (0.8, 0.85, 0.86), "roof": (0.36, 0.3, 0.2), "ribs": (0.3, 0.32, 0.33)}  # sRGB


class Geometry:
    """Every mesh's hierarchy, in one device array that never changes."""

    def __init__(self, shapes: dict[str, Shape]) -> None:
        self.shapes = shapes
        every = [one for shape in shapes.values() for one in (shape, *(shape.parts or {}).values())]
        trees = {shape: build_bvh(shape.triangles) for shape in every if shape.triangles is not None}
        self._roots = dict(zip(trees, np.cumsum([1, *map(len, trees.values())]).tolist()))
        self.meshes = upload(np.concatenate([np.zeros((1, 4), np.float32), *trees.values()]), vectors=True)

    def __deepcopy__(self, memo: object) -> "Geometry":
        return self

    def bodies(self, world: World, names: Iterable[str], time: float, span: float = 0) -> list[Body]:
        """The named objects at `time`, with their mean velocities over the `span` before it."""
        bodies = []
        for name in names:
            shape, pose, item = self.shapes[name], world.pose(name, time), world.scene.objects[name]
            velocity, turning = world.velocity(name, time - span, time) if span else np.zeros((2, 3))
            form = (shape.kind, shape.half, self._roots.get(shape, 0))
            place = (pose.position, pose.matrix, world.bounds(name, time))
            bodies.append(
                Body(*form, *place, linear(at(item.color, time)), velocity, turning, item.light_transmittance)
            )
        return bodies

    def parts(self, world: World, names: Iterable[str], time: float) -> dict[tuple[str, str], Body]:
        """The same, with a body for each material, by the names of the object and of its part."""
        parts = {}
        for name in names:
            (body,) = self.bodies(world, [name], time)
            if (made_of := self.shapes[name].parts) is None:
                parts[name, ""] = body
            for part, shape in (made_of or {}).items():
                corners = world.pose(name, time).place(shape.corners)
                parts[name, part] = replace(
                    body,
                    root=self._roots[shape],
                    bounds=np.array([corners.min(axis=0), corners.max(axis=0)]),
                    color=linear(_PAINTS[part]) if part in _PAINTS else body.color,
                    transmittance=body.transmittance * (part == "film"),
                )
        return parts
