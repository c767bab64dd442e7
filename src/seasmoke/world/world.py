"""Where every object is at any time."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from seasmoke.errors import SceneError
from seasmoke.numerics.rotations import from_angles, from_turn, to_angles, to_turn
from seasmoke.scene import Keyframes, Scene, Terrain
from seasmoke.scene.limits import TRIANGLES
from seasmoke.scene.objects import AnyObject, Object, Patch
from seasmoke.scene.values import Vector, at
from seasmoke.world.flight import Hop, fly
from seasmoke.world.hull import Hull, hull_of
from seasmoke.world.poses import Pose
from seasmoke.world.shapes import Shape, shape_of
from seasmoke.world.weather import Elements

INSTANT = 1e-5  # s, the span over which a velocity is measured


@dataclass(frozen=True)
class Glide:
    """The way from where an object was to where `update` put it. `span` is set by the next advance."""

    origin: Pose
    start: float
    span: float = np.inf


@dataclass(frozen=True)
class Ride:
    """How a floating object lay at the start and end of the sea's last step, as the three numbers of a `Hull`."""

    start: float
    end: float
    before: Vector
    after: Vector

    def at(self, time: float) -> Vector:
        done = (time - self.start) / (self.end - self.start) if self.end > self.start else 1
        return self.before + min(max(done, -1), 2) * (self.after - self.before)


@dataclass
class WorldState:
    """What updates and the sea have added to the scene."""

    glides: dict[str, Glide] = field(default_factory=dict)
    turned: dict[str, Vector] = field(default_factory=dict)  # by spins that have since been changed
    rides: dict[str, Ride] = field(default_factory=dict)


class World:
    """A scene with its files read. Poses are pure functions of time, so each solver can take its own substeps."""

    def __init__(
        self,
        scene: Scene,
        state: WorldState | None = None,
        before: "World | None" = None,
        elements: Elements | None = None,
    ) -> None:
        """Objects that have the form that they had `before` are not read again."""
        self.scene = scene
        self.state = state or WorldState()
        self.elements = elements or Elements(scene)
        self.wind = self.elements.wind
        self.shapes: dict[str, Shape] = {}
        self.hulls: dict[str, Hull] = {}
        triangles = 0
        for name, item in scene.objects.items():
            try:
                self._read(name, item, before)
            except SceneError as error:
                raise error.under(f"objects.{name}") from None
            triangles += 0 if (own := self.shapes[name].triangles) is None else len(own)
            TRIANGLES.check(triangles, "Simplify the meshes.", "objects")
        self._flights: dict[str, list[Hop]] = {}
        self._pose = lru_cache(maxsize=8 * len(self.shapes))(self._find_pose)

    def __deepcopy__(self, memo: object) -> "World":
        return World(self.scene, WorldState(*map(dict, vars(self.state).values())), self, self.elements)

    def _read(self, name: str, item: AnyObject, before: "World | None") -> None:
        old = before.scene.objects.get(name) if before else None
        same = before if old is not None and _form(old) == _form(item) else None
        self.shapes[name] = same.shapes[name] if same else shape_of(item)
        if item.floats:
            known = same.hulls.get(name) if same and old and old.mass == item.mass else None
            self.hulls[name] = known or hull_of(self.shapes[name], item.mass)

    def updated(self, scene: Scene, time: float, teleport: bool) -> "World":
        """The world of a changed scene. Unless they `teleport`, objects set out from where they are at `time`."""
        state = WorldState(rides=dict(self.state.rides))
        for name in scene.objects.keys() & self.scene.objects.keys():
            old, new = self.scene.objects[name], scene.objects[name]
            if name in self.state.turned or old.spin != new.spin:
                state.turned[name] = self._spun(name, time) @ from_turn(-time * np.array(new.spin))
            placed = (old.position, old.rotation) != (new.position, new.rotation)
            if placed and not teleport and old.parent == new.parent:
                origin = self._unspun(name, time)
                if old.push and old.parent is None:
                    origin = Pose(self.pose(name, time).position, origin.matrix)
                state.glides[name] = Glide(origin, time)
            elif not placed and name in self.state.glides:
                state.glides[name] = self.state.glides[name]
        return World(scene, state, self, Elements(scene, time, self.elements))

    def schedule(self, span: float) -> None:
        """Let the moves that wait for an advance take `span` seconds."""
        for name, glide in self.state.glides.items():
            if glide.span == np.inf:
                self.state.glides[name] = Glide(glide.origin, glide.start, span)
                self._pose.cache_clear()

    def ride(self, name: str, ride: Ride) -> None:
        """Let the sea say how a floating object lies."""
        self.state.rides[name] = ride
        self._pose.cache_clear()

    def course(self, name: str, time: float) -> Pose:
        """A floating object's x, y and yaw: how it would lie on a flat sea."""
        own = self._unspun(name, time)
        matrix = own.matrix @ self._spun(name, time)
        position = np.array([*own.position[:2], -self.hulls[name].centre[2]])
        return Pose(position, from_angles(to_angles(matrix) * [0, 0, 1]))

    def moves(self, name: str) -> bool:
        """Whether the object can be anywhere but where it started."""
        return self.carrier(name) is not None

    def carrier(self, name: str) -> str | None:
        """The nearest object that has a motion of its own: this one, or one that it is fixed to."""
        item = self.scene.objects[name]
        keyed = isinstance(item.position, Keyframes) or isinstance(item.rotation, Keyframes)
        if keyed or item.floats or any(item.spin) or item.push is not None or name in self.state.glides:
            return name
        return None if item.parent is None else self.carrier(item.parent)

    def pose(self, name: str, time: float) -> Pose:
        return self._pose(name, time if self.moves(name) else 0.0)

    def centre(self, names: Iterable[str], time: float) -> Vector:
        """The mean of their positions."""
        centre: Vector = np.mean([self.pose(name, time).position for name in names], axis=0)
        return centre

    def keys_for(self, name: str, pose: Pose, time: float) -> Pose:
        parent = self.scene.objects[name].parent
        own = pose if parent is None else pose.seen_from(self.pose(parent, time))
        return Pose(own.position, own.matrix @ self._spun(name, time).T)

    def velocity(self, name: str, start: float, end: float) -> tuple[Vector, Vector]:
        """The mean velocity [m/s] and angular velocity [rad/s] over a span that is short against a turn."""
        if not self.moves(name):
            return np.zeros(3), np.zeros(3)
        before, after = self.pose(name, start), self.pose(name, end)
        turn = np.radians(to_turn(after.matrix @ before.matrix.T))
        return (after.position - before.position) / (end - start), turn / (end - start)

    def top_speed(self, name: str, start: float, end: float) -> float:
        """The speed of the object's fastest corner [m/s], at the start of a span, at its end, or on average."""
        if not self.moves(name):
            return 0.0
        brief = min(INSTANT, end - start)
        times = np.array([start, start + brief, end - brief, end])
        corners = np.array([self.pose(name, time).place(self.shapes[name].corners) for time in times])
        spans = np.array([[0, 1], [2, 3], [0, 3]]).T
        moved = np.linalg.norm(corners[spans[1]] - corners[spans[0]], axis=-1).max(axis=1)
        return float((moved / [brief, brief, end - start]).max())

    def bounds(self, name: str, time: float) -> Vector:
        """The low and high corners of a box around the object."""
        return self.pose(name, time).bounds(self.shapes[name])

    def ground_level(self, point: Vector) -> float:
        """The z of the ground, terrain or mean sea below a point."""
        levels = [0.0] * (self.scene.has_ground or self.scene.ocean is not None)
        for name, item in self.scene.objects.items():
            if isinstance(item, Terrain):
                pose = self._mounted(name, 0.0)
                levels.append(pose.position[2] + float(self.shapes[name].height(pose.local(point))))
        return max(levels, default=0.0)

    def _find_pose(self, name: str, time: float) -> Pose:
        push = self.scene.objects[name].push
        if name in self.hulls:
            return self._afloat(name, time)
        if push is None or time <= push.time:
            return self._mounted(name, time)
        hop = next(hop for hop in reversed(self._flight(name)) if hop.start <= time)
        released = self._mounted(name, push.time).matrix @ self._spun(name, push.time).T
        return Pose(hop.at(time), released @ self._spun(name, hop.start if hop.resting else time))

    def _afloat(self, name: str, time: float) -> Pose:
        course, ride = self.course(name, time), self.state.rides.get(name)
        if ride is None:
            return course
        level, along, across = ride.at(time)
        tilt = from_angles(np.degrees([math.atan2(across, math.hypot(1, along)), -math.atan(along), 0]))
        return Pose(np.array([*course.position[:2], level - tilt[2] @ self.hulls[name].centre]), course.matrix @ tilt)

    def _mounted(self, name: str, time: float) -> Pose:
        """The pose that the object's keys and parent give it."""
        own, parent = self._unspun(name, time), self.scene.objects[name].parent
        matrix = own.matrix @ self._spun(name, time)
        if parent is None:
            return Pose(own.position, matrix)
        carrier = self.pose(parent, time)
        return Pose(carrier.place(own.position), carrier.matrix @ matrix)

    def _unspun(self, name: str, time: float) -> Pose:
        item = self.scene.objects[name]
        goal = Pose(at(item.position, time), from_angles(at(item.rotation, time)))
        if isinstance(item, Patch):
            goal.position[2] += self.ground_level(goal.position)
        glide = self.state.glides.get(name)
        if glide is None or time >= glide.start + glide.span:
            return goal
        done, origin = max(time - glide.start, 0) / glide.span, glide.origin
        turn = from_turn(done * to_turn(goal.matrix @ origin.matrix.T))
        return Pose(origin.position + done * (goal.position - origin.position), turn @ origin.matrix)

    def _spun(self, name: str, time: float) -> Vector:
        spin, before = self.scene.objects[name].spin, self.state.turned.get(name, np.eye(3))
        return before @ from_turn(time * np.array(spin)) if any(spin) else before

    def _flight(self, name: str) -> list[Hop]:
        if name not in self._flights:
            item = self.scene.objects[name]
            assert item.push is not None
            before, pose = (self._mounted(name, item.push.time - lead) for lead in (INSTANT, 0))
            velocity = (pose.position - before.position) / INSTANT + np.array(item.push.impulse) / (item.mass or 1)
            clearance = self.shapes[name].reach(-pose.matrix[2])
            lands = self.scene.has_ground or any(shape.heights is not None for shape in self.shapes.values())
            floor = (lambda point: self.ground_level(point) + clearance) if lands else None
            self._flights[name] = fly(Hop(item.push.time, pose.position, velocity), floor)
        return self._flights[name]


def _form(item: AnyObject) -> dict[str, object]:
    """The keys that decide an object's shape."""
    return {name: value for name, value in item if name not in Object.model_fields}
