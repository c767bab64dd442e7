"""From a scene's camera to rays, with a view chosen for whatever it leaves out."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from seasmoke.frame import Frame
from seasmoke.numerics.rotations import compass, from_angles
from seasmoke.scene import Camera
from seasmoke.scene.values import Vector, at
from seasmoke.world.poses import Pose

ORIGIN, DIRECTION = 0, 3
"""Rows of `View.rays`. Each is followed by its change for a pixel to the right, and for a pixel down."""
EARLIER, LENS = 5, 10
"""Rows of `View.projection`: where that of the `earlier` view starts; and the blur, 1 / the focus, and the shutter."""
GLIMPSE = 0.002
"""Too short a time for anything to move far [s]."""
_SENSOR, _USUAL_STOP = 0.024, 11.0  # its height [m]; and the f-number of a camera that places itself
_EYE = 0.22  # the height of such a camera over land, as a share of its subject's

Poses = Callable[[str, float], Pose]


@dataclass(frozen=True)
class View:
    position: Vector
    rays: NDArray[np.float32]  # from the position; a direction advances one metre along the line of sight
    width: int
    height: int
    exposure: float = 0.0  # stops
    adaptation: float = 0.0
    blur: float = 0.0  # the radius of a point's disc [pixels], for each 1/m by which it is out of focus
    focus: float = math.inf  # m
    shutter: float = 0.0  # s
    earlier: "View | None" = None  # as the shutter opened

    @cached_property
    def projection(self) -> NDArray[np.float32]:
        """What `screen.project` needs: a matrix, the point that it starts from, and whether rays spread."""
        rows = []
        for view in (self, self.earlier or self):
            spreading = not view.rays[ORIGIN + 1].any()
            across = view.rays[(DIRECTION if spreading else ORIGIN) + 1 :][:2]
            matrix = np.linalg.inv(np.array([*across, view.rays[DIRECTION]], float).T)
            rows += [*matrix, view.rays[ORIGIN] + (view.position - self.position), [spreading, 0, 0]]
        return np.array([*rows, [self.blur, 1 / self.focus, self.shutter]], np.float32)

    @property
    def forward(self) -> Vector:
        """The line of sight."""
        across = self.rays[ORIGIN + 1 : ORIGIN + 3] + self.rays[DIRECTION + 1 :]
        normal = np.cross(*(across / np.abs(across).max()).astype(float))
        return np.asarray(normal / np.linalg.norm(normal))

    @property
    def right(self) -> Vector:
        across = (self.rays[ORIGIN + 1] + self.rays[DIRECTION + 1]).astype(float)
        return np.asarray(across / np.linalg.norm(across))

    @property
    def fov(self) -> float:
        """Vertical, at the focus [degrees]."""
        pixel = np.linalg.norm(self.rays[ORIGIN + 2] / self.focus + self.rays[DIRECTION + 2])
        return math.degrees(2 * math.atan(pixel * self.height / 2))

    @property
    def blurs(self) -> bool:
        """Whether anything at half the focus or beyond could be blurred by enough to see."""
        return self.shutter > 0 or self.blur / self.focus > 0.3

    @property
    def up(self) -> tuple[int, int]:
        """The step in row and column that is nearest to the world's up."""
        right, down = (self.rays[ORIGIN + n, 2] + self.rays[DIRECTION + n, 2] for n in (1, 2))
        return (0, int(np.sign(right))) if abs(right) > abs(down) else (1 if down > 0 else -1, 0)


def place_camera(camera: Camera, poses: Poses, frame: Frame, width: int, height: int) -> View:
    """`poses` gives the pose of an object that the camera names, at a time."""
    view = _view(camera, poses, frame, frame.time, width, height)
    if camera.shutter:
        earlier = _view(camera, poses, frame, frame.time - camera.shutter, width, height)
        return replace(view, shutter=camera.shutter, earlier=earlier)
    return view


def briefly(camera: Camera, poses: Poses, frame: Frame, width: int, height: int) -> View:
    """The same view with a shutter so short that what blurs in it is a velocity."""
    return place_camera(camera.model_copy(update={"shutter": GLIMPSE}), poses, frame, width, height)


def _view(camera: Camera, poses: Poses, frame: Frame, time: float, width: int, height: int) -> View:
    fx, fy, cx, cy = camera.intrinsics or (0, 0, (width - 1) / 2, (height - 1) / 2)
    if camera.intrinsics is None:
        fx = fy = height / 2 / math.tan(math.radians(at(camera.fov, time)) / 2)
    position, target, (forward, right) = _aim(camera, poses, frame, time, (fx / width, fy / height))
    down = np.cross(forward, right)
    rays = np.zeros((6, 3))
    rays[DIRECTION] = forward
    if camera.orthographic is None:
        rays[DIRECTION:] += [-cx * right / fx - cy * down / fy, right / fx, down / fy]
    else:
        rays[:DIRECTION] = at(camera.orthographic, time) / height * np.array([-cx * right - cy * down, right, down])
    stop = camera.f_stop or (_USUAL_STOP if camera.position is None else math.inf)
    blur = 0.0 if camera.orthographic else _SENSOR * fy / height / at(stop, time) / 2 * fy
    focus = at(camera.focus, time) if camera.focus else max(abs((target - position) @ forward), 1e-5)
    lens = map(float, (at(camera.exposure, time), camera.adaptation, blur, focus))
    return View(position, rays.astype(np.float32), width, height, *lens)  # type: ignore[arg-type]


def _aim(
    camera: Camera, poses: Poses, frame: Frame, time: float, zoom: tuple[float, float]
) -> tuple[Vector, Vector, Vector]:
    """Where the camera is, what it looks at, and its forward and right. `zoom` is the focal length over each side."""
    low, high = _subject(frame)
    if isinstance(camera.look_at, str):
        target = poses(camera.look_at, time).position
    else:
        target = (low + high) / 2 if camera.look_at is None else at(camera.look_at, time)
    heading = 0.0 if camera.heading is None else at(camera.heading, time, compass=True)
    pitch = -4.0 * (camera.position is None) if camera.pitch is None else at(camera.pitch, time)
    forward, turn = compass(heading, pitch), from_angles(np.array([0, 0, camera.orbit * time]))
    if camera.position is None:
        half = np.maximum(high - target, target - low)
        across, deep = (np.abs(compass(heading + angle)) @ half for angle in (90, 0))
        position = target - forward * (2 * max(across * zoom[0], half[2] * zoom[1]) + deep / 2)
        if (sea := frame.surfaces.sea) is not None:  # it stays above the crests
            position[2] = max(position[2], 1.2 * sea.hs)
        elif frame.surfaces.ground is not None and camera.pitch is None and (frame.volumes or frame.puffs):
            position[2] = min(position[2], max(low[2], 0) + _EYE * (high[2] - low[2]))  # the sky is behind the plume
        aimed = camera.pitch is None
    else:
        position, aimed = at(camera.position, time), camera.heading is None and camera.pitch is None
    if camera.parent is None:
        position = target + turn @ (position - target) if camera.orbit else position
    else:
        mount, aimed = poses(camera.parent, time), camera.look_at is not None
        position, turn = mount.place(position), mount.matrix
    if aimed and (target != position).any():
        forward, turn = (target - position) / np.linalg.norm(target - position), np.eye(3)
        heading = math.degrees(math.atan2(forward[0], forward[1])) if np.hypot(*forward[:2]) > 1e-9 else 0
    roll, level = math.radians(at(camera.roll, time)), compass(heading + 90)
    return position, target, [forward, math.cos(roll) * level + math.sin(roll) * np.cross(forward, level)] @ turn.T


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
