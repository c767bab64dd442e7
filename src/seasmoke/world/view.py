"""What can be asked of an object."""

import math
from collections.abc import Callable

from seasmoke.numerics.rotations import to_angles
from seasmoke.scene.values import Vector
from seasmoke.world.poses import Pose
from seasmoke.world.shapes import Shape
from seasmoke.world.world import INSTANT, World


class ObjectView:
    """What can be asked of an object, in the world's frame. `now` gives the present world and time."""

    def __init__(self, now: Callable[[], tuple[World, float]], name: str) -> None:
        self._now, self._name = now, name

    @property
    def pose(self) -> Pose:
        world, time = self._now()
        return world.pose(self._name, time)

    @property
    def shape(self) -> Shape:
        return self._now()[0].shapes[self._name]

    @property
    def size(self) -> float:
        """Across the corners of its own bounding box [m]."""
        return 2 * math.hypot(*self.shape.half)

    @property
    def position(self) -> Vector:
        """[m]"""
        return self.pose.position.copy()

    @property
    def rotation(self) -> Vector:
        """About x, then y, then z [degrees]."""
        return to_angles(self.pose.matrix)

    @property
    def velocity(self) -> Vector:
        """Over the instant that has just passed, or at time 0 the one to come [m/s]."""
        world, time = self._now()
        since = max(time - INSTANT, 0)
        return world.velocity(self._name, since, since + INSTANT)[0]
