"""From a scene's camera to rays, with a view chosen for whatever it leaves out."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seasmoke.frame import Frame
from seasmoke.numerics.rotations import compass
from seasmoke.scene import Camera
from seasmoke.scene.values import Vector, at

ORIGIN, DIRECTION = 0, 3
"""Rows of `View.rays`. Each is followed by its change for a pixel to the right, and for a pixel down."""


@dataclass(frozen=True)
class View:
    position: Vector
    rays: NDArray[np.float32]  # from the position; a direction advances one metre along the line of sight
    width: int
    height: int
    exposure: float = 0.0  # stops

    @property
    def projection(self) -> NDArray[np.float32]:
        """What `screen.project` needs: a matrix, the point that it starts from, and whether rays spread."""
        spreading = not self.rays[ORIGIN + 1].any()
        across = self.rays[(DIRECTION if spreading else ORIGIN) + 1 :][:2]
        matrix = np.linalg.inv(np.array([*across, self.rays[DIRECTION]], float).T)
        return np.array([*matrix, self.rays[ORIGIN], [spreading, 0, 0]], np.float32)

    @property
    def up(self) -> tuple[int, int]:
        """The step in row and column that is nearest to the world's up."""
        right, down = (self.rays[ORIGIN + n, 2] + self.rays[DIRECTION + n, 2] for n in (1, 2))
        return (0, int(np.sign(right))) if abs(right) > abs(down) else (1 if down > 0 else -1, 0)


def place_camera(camera: Camera, target: Vector | None, frame: Frame, width: int, height: int) -> View:
    """`target` is the position of the object that the camera looks at, if it names one."""
    time = frame.time
    fx, fy, cx, cy = camera.intrinsics or (0, 0, (width - 1) / 2, (height - 1) / 2)
    if camera.intrinsics is None:
        fx = fy = height / 2 / math.tan(math.radians(at(camera.fov, time)) / 2)
    low, high = _subject(frame)
    if target is None:
        target = (low + high) / 2 if camera.look_at is None else at(camera.look_at, time)
    heading = 0.0 if camera.heading is None else at(camera.heading, time, compass=True)
    pitch = -4.0 * (camera.position is None) if camera.pitch is None else at(camera.pitch, time)
    forward = compass(heading, pitch)
    if camera.position is None:
        half = np.maximum(high - target, target - low)
        across, deep = (np.abs(compass(heading + turn)) @ half for turn in (90, 0))
        position = target - forward * (2 * max(across * fx / width, half[2] * fy / height) + deep / 2)
        if (sea := frame.surfaces.sea) is not None and position[2] < 1.2 * sea.hs:  # it stays above the crests
            position[2] = 1.2 * sea.hs
            forward = forward if camera.pitch is not None else (target - position) / np.linalg.norm(target - position)
    else:
        position = at(camera.position, time)
        if camera.heading is None and camera.pitch is None and (target != position).any():
            forward = (target - position) / np.linalg.norm(target - position)
            heading = math.degrees(math.atan2(forward[0], forward[1])) if np.hypot(*forward[:2]) > 1e-9 else 0
    roll = math.radians(at(camera.roll, time))
    level = compass(heading + 90)
    right = math.cos(roll) * level + math.sin(roll) * np.cross(forward, level)
    down = np.cross(forward, right)
    rays = np.zeros((6, 3))
    rays[DIRECTION] = forward
    if camera.orthographic is None:
        rays[DIRECTION:] += [-cx * right / fx - cy * down / fy, right / fx, down / fy]
    else:
        rays[:DIRECTION] = at(camera.orthographic, time) / height * np.array([-cx * right - cy * down, right, down])
    return View(position, rays.astype(np.float32), width, height, float(at(camera.exposure, time)))


def _subject(frame: Frame) -> tuple[Vector, Vector]:
    """The corners of a box around the effects or, without any, around the objects."""
    effects = [volume.bounds for volume in frame.volumes] + [puffs.bounds for puffs in frame.puffs]
    boxes = effects or [body.bounds for body in frame.surfaces.bodies]
    bare = np.array([[-2.0, -2, 0], [2, 2, 2]]) * (1 + (frame.surfaces.sea.hs if frame.surfaces.sea else 0))
    corners = np.concatenate(boxes or [bare])
    low, high = corners.min(axis=0), corners.max(axis=0)
    margin = (high - low).max() * (0.04 if effects else 0.25)
    if frame.surfaces.ground is not None and high[2] > 0:
        low[2] = max(low[2], 0)
    return low - margin, high + margin
