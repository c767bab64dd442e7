"""The clock: it builds the solvers, steps them, and shows them to the renderer."""

import copy
import math
import os
import sys
from collections.abc import Iterable, Mapping
from functools import cached_property
from numbers import Real
from typing import Any, Self

from numpy.typing import ArrayLike

from seasmoke import device as devices
from seasmoke.checkpoints import Checkpoint, read_checkpoint, write_checkpoint
from seasmoke.checkpoints.warmups import warmed_up
from seasmoke.errors import SceneError
from seasmoke.frame import Frame, Surfaces
from seasmoke.numerics.points import ray_rows
from seasmoke.ocean.solver import OceanSolver
from seasmoke.particles.plan import receptors_of
from seasmoke.plans import check_span, in_order, plan_effect, plan_scene, with_sources
from seasmoke.readers.images import read_depth, read_image
from seasmoke.rendering.camera import GLIMPSE, View, briefly, place_camera
from seasmoke.rendering.casting import Cast, cast
from seasmoke.rendering.compositing import Plate
from seasmoke.rendering.picture import Picture
from seasmoke.rendering.renderer import Renderer
from seasmoke.scene import Camera, Scene, SceneLike, load
from seasmoke.scene.files import path_of
from seasmoke.scene.quality import passes_named, picture_size, quality_named
from seasmoke.scene.table import chosen
from seasmoke.showing import frame_of
from seasmoke.snow.solver import SnowSolver
from seasmoke.solvers import Solver, solver_for, view_of
from seasmoke.world.geometry import Geometry
from seasmoke.world.poses import Pose
from seasmoke.world.surroundings import Surroundings
from seasmoke.world.view import ObjectView
from seasmoke.world.world import World

_SHORTEST_STEP = 1e-7  # s; the solvers take up a shorter one with the next


class Simulation:
    """A scene in motion. `copy.deepcopy` gives one that continues exactly as the original does."""

    scene: Scene
    quality: str
    _time: float
    _world: World
    _geometry: Geometry
    _solvers: dict[str, Solver]

    def __init__(self, scene: SceneLike, device: str = "auto", quality: str = "standard") -> None:
        loaded = load(scene)
        (world, plans), start = plan_scene(loaded, quality_named(quality)), -loaded.warmup
        self.device = devices.start(device)

        def warm_up() -> Checkpoint:
            geometry = Geometry(world.shapes)
            solvers = {name: solver_for(world, geometry, name, plan, start) for name, plan in plans.items()}
            self._resume(Checkpoint(loaded, loaded, quality, start, world, geometry, solvers))
            self._run(0.0)
            return self._checkpoint()

        self._resume(warmed_up(loaded, quality, self.device, warm_up) if loaded.warmup else warm_up())

    @property
    def time(self) -> float:
        """Seconds since the end of the warm-up."""
        return self._time

    def advance(self, seconds: float) -> None:
        """Let any span of time pass."""
        if not isinstance(seconds, Real) or not 0 <= seconds <= sys.float_info.max:
            raise SceneError(f"must be a finite number that is not negative, not {seconds!r:.60}.", "seconds")
        check_span(self._world, float(seconds), "seconds")
        if seconds:
            self._world.schedule(float(seconds))
            self._run(self._time + float(seconds))

    def update(self, changes: Mapping[str, Any], teleport: bool = False) -> None:
        """Set dotted keys, such as {"wind.speed": 15}. A new position is reached during the next advance.

        An effect starts afresh only if its `type` or `domain` changes, an ocean's `depth`, `loop`, `resolution` or
        `cascades`, or the snow's `area`, `centre`, `cell` or `initial_depth`. A refused update changes nothing.
        """
        scene = self.scene.changed(changes)
        for name, item in self.scene.objects.items():  # a new position ends a flight
            landed = f"objects.{name}.position" in changes and item.push and item.push.time < self._time
            if landed and scene.objects[name].push == item.push:
                scene = scene.changed({f"objects.{name}.push": None})
        world = self._world.updated(with_sources(scene), self._time, teleport)
        fresh = [name for name in in_order(scene) if _structure(scene, name) != _structure(self.scene, name)]
        plans = {name: plan_effect(world, name, self._time, quality_named(self.quality)) for name in fresh}
        for name, effect in scene.effects.items():
            if getattr(effect, "receptors", ()) != getattr(self.scene.effects.get(name), "receptors", ()):
                receptors_of(world, name)
        geometry = self._geometry if world.shapes == self._geometry.shapes else Geometry(world.shapes)
        solvers = self._solvers | {name: solver_for(world, geometry, name, plans[name], self._time) for name in fresh}
        solvers = {name: solvers[name] for name in in_order(scene)}
        for solver in solvers.values():  # only the ocean, which is first, can refuse
            solver.enter(world, geometry)
        self.scene, self._world, self._geometry, self._solvers = scene, world, geometry, solvers

    def __getitem__(self, name: str) -> Any:
        """An effect's or an object's queries."""
        self._check()
        if chosen(name, [*self._solvers, *self.scene.objects], "effect or object") in self._solvers:
            return view_of(self._solvers[name])
        return ObjectView(lambda: (self._world, self._time), name)

    def stats(self) -> dict[str, dict[str, float]]:
        """Each effect's figures. Every key ends in its unit."""
        return {name: self[name].stats() for name in self.scene.effects}

    def frame(self, span: float = 0, holdouts: bool = False) -> Frame:
        """What can be seen now. Objects have their mean velocities over the last `span` [s]."""
        views = {name: self[name] for name in self._solvers}
        return frame_of(self._world, self._geometry, views, self._time, span, holdouts)

    def render(
        self,
        size: tuple[int, int] | None = None,
        camera: Camera | Mapping[str, Any] | None = None,
        background: Any = None,
        depth: Any = None,
        *,
        passes: Iterable[str] = (),
        match: bool = False,
        effects: bool = True,
        renderer: Renderer | None = None,
    ) -> Picture:
        """A picture of (width, height) pixels, from the scene's camera or another, with these extra `passes`.

        With a `background`, whose size it then has, the effects are laid over that image: behind what its `depth` map
        [m] has nearer, and behind `holdout` objects. To `match` it, they take on its exposure, tint and haze.
        Without `effects` it is the picture that the `clean` pass is, with its own labels. Views of different sizes
        that take turns are best given a `renderer` each, as its buffers have one size.
        """
        passes, plate = passes_named(passes), _plate(background, depth, match)
        own = plate.rgb.shape[1::-1] if plate and plate.rgb is not None else None
        size = picture_size((own or (640, 360)) if size is None else size)
        if own not in (None, size):
            raise SceneError(f"is {size}, but the background's width and height are {own}. Leave it out.", "size")
        camera = self.scene.checked_camera(self.scene.camera if camera is None else camera)
        frame = self.frame(GLIMPSE if camera.shutter or "motion" in passes else 0, holdouts=plate is not None)
        placing = (camera, self._world.pose, frame, *size)
        return (renderer or self._renderer).draw(
            frame, place_camera(*placing), plate, passes, briefly(*placing) if "motion" in passes else None, effects
        )

    def cast(self, origins: ArrayLike, directions: ArrayLike, reach: float = 10e3) -> Cast:
        """The `range` [m] to each ray's first surface, and the effects' `optical_depth` that far or to `reach`."""
        starts, ways, shape = ray_rows(origins, directions)
        if not isinstance(reach, Real) or not 0 < reach <= 1e9:
            raise SceneError(f"must be a number above 0, and at most 1e9, not {reach!r}.", "reach")
        found = cast(self.frame(), starts, ways, float(reach)) if len(starts) else (starts[:, 0],) * 2
        return Cast(*(values.reshape(shape) for values in found))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a checkpoint. The file gets its name only once it is whole."""
        self._check()
        write_checkpoint(path_of(path), self._checkpoint())

    @classmethod
    def restore(cls, path: str | os.PathLike[str], scene: SceneLike | None = None, device: str = "auto") -> Self:
        """Go on exactly as the saved simulation would have. Given a `scene`, it must be one of that."""
        saved, sim = read_checkpoint(path_of(path), scene, device), cls.__new__(cls)
        sim.device = devices.start(device)
        sim._resume(saved)
        return sim

    def view(self, size: tuple[int, int]) -> View:
        """Where the scene's camera is now."""
        camera = self.scene.camera
        framed = camera.position is None or (camera.look_at, camera.heading, camera.pitch) == (None,) * 3
        frame = self.frame() if framed else Frame(self._time, surfaces=Surfaces(meshes=self._geometry.meshes))
        return place_camera(camera, self._world.pose, frame, *picture_size(size))

    def inferred(self) -> dict[str, float]:
        """The present values of the dotted keys that a scene may leave to be inferred."""
        elements, time = self._world.elements, self._time
        east, north, up = elements.sun(time)
        values = {
            "sun.azimuth": math.degrees(math.atan2(east, north)) % 360,
            "sun.elevation": math.degrees(math.asin(up)),
        }
        values |= {"air.temperature": elements.temperature(time), "sky.cloud_cover": elements.cloud_cover(time)}
        for name, effect in self.scene.effects.items():
            stated = effect.given()
            values |= {f"effects.{name}.{key}": one for key, one in self[name].inferred().items() if key not in stated}
        return values

    def pose(self, name: str, time: float) -> Pose:
        """Of an object, at a time near the present."""
        return self._world.pose(name, time)

    def keys_for(self, name: str, pose: Pose) -> Pose:
        """The position and rotation, in its parent's frame and before its spin, that give an object this pose now."""
        return self._world.keys_for(name, pose, self._time)

    def copy(self) -> "Simulation":
        return copy.deepcopy(self)

    def _checkpoint(self) -> Checkpoint:
        return Checkpoint(self._first, self.scene, self.quality, self._time, self._world, self._geometry, self._solvers)

    def _resume(self, saved: Checkpoint) -> None:
        self._first, self.scene, self.quality, self._time = saved.first, saved.scene, saved.quality, saved.time
        self._world, self._geometry, self._solvers = saved.world, saved.geometry, saved.solvers
        self._failure: SceneError | None = None

    @cached_property
    def _renderer(self) -> Renderer:
        return Renderer(quality_named(self.quality))

    def _run(self, end: float) -> None:
        self._check()
        while self._time < end:
            longest = min((solver.longest_advance for solver in self._solvers.values()), default=math.inf)
            count = math.ceil((end - self._time) / longest - 1e-6)
            self._time = end if count <= 1 else self._time + (end - self._time) / count
            for name, solver in self._solvers.items():
                try:
                    if self._time - solver.state.time > _SHORTEST_STEP:
                        solver.advance(self._time, self._around(solver))
                except SceneError as error:
                    self._failure = error.under(f"effects.{name}")
                    raise self._failure from None
        devices.wait()

    def _around(self, solver: Solver) -> Surroundings:
        """Only the snow feels the gases."""
        gases = self.scene.gases if isinstance(solver, SnowSolver) else ()
        plumes = tuple(self[name].plume() for name in gases)
        sea = self._solvers.get(self.scene.ocean or "")
        return Surroundings(sea.water if isinstance(sea, OceanSolver) else None, plumes)

    def _check(self) -> None:
        if self._failure:
            raise self._failure


def _structure(scene: Scene, name: str) -> list[object]:
    effect = scene.effects.get(name)
    return [getattr(effect, key) for key in effect.structural] if effect else []


def _plate(background: Any, depth: Any, match: bool) -> Plate | None:
    if background is None:
        if depth is not None or match:
            raise SceneError("needs a background. Give the image too.", "match" if depth is None else "depth")
        return None
    rgb = read_image(background)
    return Plate(rgb, None if depth is None else read_depth(depth, rgb.shape[:2]), match)
