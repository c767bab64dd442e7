"""The world's objects as bodies that kernels can query."""

from collections.abc import Iterable

import numpy as np

from seasmoke.device import upload
from seasmoke.numerics.bodies import Body
from seasmoke.numerics.bvh import build_bvh
from seasmoke.scene.values import at, linear
from seasmoke.world.shapes import Shape
from seasmoke.world.world import World


class Geometry:
    """Every mesh's hierarchy, in one device array that never changes."""

    def __init__(self, shapes: dict[str, Shape]) -> None:
        self.shapes = shapes
        trees = {name: build_bvh(shape.triangles) for name, shape in shapes.items() if shape.triangles is not None}
        self._roots = dict(zip(trees, np.cumsum([1, *map(len, trees.values())]).tolist()))
        self.meshes = upload(np.concatenate([np.zeros((1, 4), np.float32), *trees.values()]), vectors=True)

    def __deepcopy__(self, memo: object) -> "Geometry":
        return self

    def bodies(self, world: World, names: Iterable[str], time: float, span: float = 0) -> list[Body]:
        """The named objects at `time`, with their mean velocities over the `span` before it."""
        bodies = []
        for name in names:
            shape, pose = self.shapes[name], world.pose(name, time)
            velocity, turning = world.velocity(name, time - span, time) if span else np.zeros((2, 3))
            form = (shape.kind, shape.half, self._roots.get(name, 0))
            color = linear(at(world.scene.objects[name].color, time))
            bodies.append(Body(*form, pose.position, pose.matrix, world.bounds(name, time), color, velocity, turning))
        return bodies
