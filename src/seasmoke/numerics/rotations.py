"""Rotation matrices on the host. Angles are in degrees."""

import math

import numpy as np

from seasmoke.scene.values import Vector


def from_angles(angles: Vector) -> Vector:
    """The rotation about x, then y, then z."""
    (cx, cy, cz), (sx, sy, sz) = np.cos(np.radians(angles)).tolist(), np.sin(np.radians(angles)).tolist()
    return np.array(
        [
            [cy * cz, sx * sy * cz - cx * sz, cx * sy * cz + sx * sz],
            [cy * sz, sx * sy * sz + cx * cz, cx * sy * sz - sx * cz],
            [-sy, sx * cy, cx * cy],
        ]
    )


def to_angles(matrix: Vector) -> Vector:
    """The inverse of `from_angles`, with the angle about y within ±90°."""
    level = math.hypot(matrix[0, 0], matrix[1, 0])
    y = math.atan2(-matrix[2, 0], level)
    if level < 1e-9:  # x and z turn about the same line
        return np.degrees([math.atan2(-matrix[1, 2], matrix[1, 1]), y, 0])
    return np.degrees([math.atan2(matrix[2, 1], matrix[2, 2]), y, math.atan2(matrix[1, 0], matrix[0, 0])])


def from_turn(turn: Vector) -> Vector:
    """The rotation about a vector by its length (Rodrigues)."""
    angle = math.hypot(*turn)
    x, y, z = turn / (angle or 1)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + math.sin(math.radians(angle)) * cross + (1 - math.cos(math.radians(angle))) * cross @ cross


def to_turn(matrix: Vector) -> Vector:
    """The inverse of `from_turn`, the short way round."""
    axis = np.array([matrix[2, 1] - matrix[1, 2], matrix[0, 2] - matrix[2, 0], matrix[1, 0] - matrix[0, 1]]) / 2
    sine, cosine = math.hypot(*axis), (np.trace(matrix) - 1) / 2
    if sine < 1e-9 and cosine < 0:  # half a turn
        axis = (matrix + np.eye(3))[np.argmax(np.diag(matrix))]
    return axis * math.degrees(math.atan2(sine, cosine)) / (math.hypot(*axis) or 1)


def compass(azimuth: float, elevation: float = 0) -> Vector:
    """The unit vector toward a compass direction, raised by `elevation`."""
    a, e = math.radians(azimuth), math.radians(elevation)
    return np.array([math.sin(a) * math.cos(e), math.cos(a) * math.cos(e), math.sin(e)])
