"""The simulation behind the page: its clock, its changes, and the file that it came from."""

import contextlib
import math
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from seasmoke.errors import SceneError
from seasmoke.numerics.rotations import to_angles
from seasmoke.scene import Scene, load
from seasmoke.simulation import Simulation
from seasmoke.world.poses import Pose

STEP = 1 / 30  # s
_LONGEST_ADVANCE = 0.034  # s of work in a frame; a scene that needs more runs slower than real time
_FASTEST_DRAG = 40.0  # widths of the object a second; anything faster is a jump


class Playback:
    """Whatever is refused leaves the last good scene running, and a `message`."""

    def __init__(self, scene: Scene, file: Path | None, changes: Mapping[str, Any], device: str, quality: str) -> None:
        """`changes` are those that `scene` has over its `file`."""
        self.playing, self.speed, self.message, self.name = True, 1.0, "", file.stem if file else "scene"
        self.edition = 0
        """Counts the times that the scene has been replaced."""
        self._file, self._changes, self._options = file, changes, (device, quality)
        self._stamps, self._cost = (_stamp(file),) * 2, 0.0
        self.sim = Simulation(scene, *self._options)
        self.sim.render((16, 9))  # compiles

    @contextlib.contextmanager
    def attempt(self) -> Iterator[None]:
        try:
            yield
            self.message = ""
        except SceneError as error:
            self.message = str(error)

    def open(self, file: Path) -> None:
        with self.attempt():
            self.sim, self.name = Simulation(load(file), *self._options), file.stem
            self._file, self._changes, self._stamps, self.edition = file, {}, (_stamp(file),) * 2, self.edition + 1

    def reset(self) -> None:
        with self.attempt():
            self.sim = Simulation(self.sim.scene, *self._options)

    def change(self, changes: Mapping[str, Any]) -> None:
        with self.attempt():
            self.sim.update(changes)

    def move(self, name: str, pose: Pose) -> None:
        """Put an object at a pose in the world. A box of smoke that it leaves starts again, and follows it."""
        sim = self.sim
        own, way = sim.keys_for(name, pose), pose.position - sim[name].position
        changes: dict[str, Any] = {
            f"objects.{name}.position": own.position,
            f"objects.{name}.rotation": to_angles(own.matrix),
        }
        for effect, gas in sim.scene.gases.items():
            carried = [source for source in gas.source if name in sim.scene.lineage(source)]
            if gas.domain.follow == "fixed" and not all(sim[effect].holds(sim[one].position + way) for one in carried):
                changes[f"effects.{effect}.domain.follow"] = "scroll"
        with self.attempt():
            sim.update(changes, teleport=not self.playing or math.hypot(*way) > _FASTEST_DRAG * STEP * sim[name].size)

    def play(self, elapsed: float) -> None:
        """Let this many real seconds pass, or as many as can be simulated in a frame."""
        self.step(min(min(elapsed, 0.25) * self.speed, max(_LONGEST_ADVANCE / (self._cost + 1e-9), STEP / 4)))

    def step(self, seconds: float = STEP) -> None:
        started = time.perf_counter()
        try:
            self.sim.advance(seconds)
        except SceneError as error:  # such a simulation answers nothing more
            fresh = self.sim.scene.changed({"warmup": 0})
            self.sim, self.playing = Simulation(fresh, *self._options), False
            self.message = f"{error} The scene has started again."
        cost = (time.perf_counter() - started) / (seconds + 1e-9)
        self._cost += 0.2 * (min(cost, 3 * self._cost + 1) - self._cost)  # a kernel that compiles is no guide

    def reload(self) -> bool:
        """Take up the file if it has been saved, and has not changed since the last look. Returns whether it was."""
        loaded, seen = self._stamps
        self._stamps = loaded, (now := _stamp(self._file))
        if self._file is None or now == loaded or now != seen:
            return False
        self._stamps = now, now
        with self.attempt():
            scene, old = load(self._file).changed(self._changes), self.sim.scene
            if (scene.seed, scene.warmup) != (old.seed, old.warmup):
                self.sim = Simulation(scene, *self._options)
            else:
                self.sim.update(dict.fromkeys(Scene.model_fields) | scene.given(), teleport=True)
            self.edition += 1
        return True


def _stamp(file: Path | None) -> tuple[int, int] | None:
    with contextlib.suppress(OSError):
        return (file.stat().st_mtime_ns, file.stat().st_size) if file else None
    return None
