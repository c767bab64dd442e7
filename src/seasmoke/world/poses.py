"""Where something is, and how it is turned."""

from dataclasses import dataclass

import numpy as np

from seasmoke.scene.values import Vector
from seasmoke.world.shapes import Shape


@dataclass(frozen=True)
class Pose:
    position: Vector
    matrix: Vector

    def place(self, points: Vector) -> Vector:
        """Points of the object's own frame, in the world."""
        return self.position + points @ self.matrix.T

    def local(self, points: Vector) -> Vector:
        """The other way."""
        return (points - self.position) @ self.matrix

    def seen_from(self, frame: "Pose") -> "Pose":
        return Pose(frame.local(self.position), frame.matrix.T @ self.matrix)

    def bounds(self, shape: Shape) -> Vector:
        """The low and high corners of a box around a shape that has this pose."""
        corners = self.place(shape.corners)
        return np.array([corners.min(axis=0), corners.max(axis=0)])


STILL = Pose(np.zeros(3), np.eye(3))
