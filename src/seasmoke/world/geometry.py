"""The world's objects as bodies that kernels can query."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from seasmoke.caching import remembered_array
from seasmoke.device import upload
from seasmoke.numerics.bodies import Body
from seasmoke.numerics.bvh import build_bvh
from seasmoke.numerics.trees import WIDTH
from seasmoke.scene.values import Vector, at, linear
from seasmoke.world.poses import Pose
from seasmoke.world.shapes import Shape
from seasmoke.world.world import World

_PAINTS = {"film": (0.8, 0.85, 0.86), "roof": (0.36, 0.3, 0.2), "ribs": (0.3, 0.32, 0.33)}  # sRGB


def _tree(triangles: Vector) -> Vector:
    return remembered_array(b"tree" + triangles.tobytes(), lambda: build_bvh(triangles), 0.05)


class Geometry:
    """Every mesh's hierarchy, in one device array that never changes."""

    def __init__(self, shapes: dict[str, Shape]) -> None:
        self.shapes = shapes
        every = [one for shape in shapes.values() for one in (shape, *(shape.parts or {}).values())]
        trees = {shape: _tree(shape.triangles) for shape in every if shape.triangles is not None}
        self._roots = dict(zip(trees, np.cumsum([WIDTH, *map(len, trees.values())]).tolist()))
        self.meshes = upload(np.concatenate([np.zeros(WIDTH, np.float32), *trees.values()]))

    def __deepcopy__(self, memo: object) -> "Geometry":
        return self

    def root(self, name: str, part: str) -> int:
        """Where in `meshes` an object, or a part of it, starts."""
        shape = self.shapes[name]
        return int(self._roots.get(shape.parts[part] if shape.parts else shape, 0))

    def bodies(
        self, world: World, names: Iterable[str], time: float, span: float = 0, frame: Pose | None = None
    ) -> list[Body]:
        """The named objects at `time`, with their mean velocities over the `span` before it; or placed in a `frame`."""
        return [self._body(world, name, self.shapes[name], time, span, frame) for name in names]

    def parts(
        self, world: World, names: Iterable[str], time: float, span: float = 0, frame: Pose | None = None
    ) -> dict[tuple[str, str], Body]:
        """The same, with a body for each material, by the names of the object and of its part."""
        parts = {}
        for name in names:
            for part, shape in (self.shapes[name].parts or {"": self.shapes[name]}).items():
                body = self._body(world, name, shape, time, span, frame)
                if part:
                    color = linear(_PAINTS[part]) if part in _PAINTS else body.color
                    body = replace(body, color=color, transmittance=body.transmittance * (part == "film"))
                parts[name, part] = body
        return parts

    def _body(self, world: World, name: str, shape: Shape, time: float, span: float, frame: Pose | None) -> Body:
        pose, item = world.pose(name, time), world.scene.objects[name]
        pose = pose if frame is None else pose.seen_from(frame)
        velocity, turning = world.velocity(name, time - span, time) if span else np.zeros((2, 3))
        form = (shape.kind, shape.half, self._roots.get(shape, 0))
        place = (pose.position, pose.matrix, pose.bounds(shape))
        looks = {"transmittance": item.light_transmittance, "glow": at(item.glow, time), "land": item.type == "terrain"}
        area = shape.area if item.glow else 0
        return Body(*form, *place, linear(at(item.color, time)), velocity, turning, **looks, area=area)
