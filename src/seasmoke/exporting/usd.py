"""The whole animated scene as one USD file, with its volumes in VDB files beside it."""

import importlib.util
import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from seasmoke.errors import SceneError
from seasmoke.exporting.base import Options, frame_path
from seasmoke.exporting.surfaces import Pieces
from seasmoke.exporting.volumes import Vdb
from seasmoke.numerics.rotations import compass
from seasmoke.scene import Scene
from seasmoke.scene.values import at, linear

if TYPE_CHECKING:
    from seasmoke.simulation import Simulation


class Usd(Pieces):
    types, takes = (), ("extent", "loop", "size")

    def __init__(self, scene: Scene, options: Options) -> None:
        super().__init__(scene, options)
        if importlib.util.find_spec("pxr") is None:
            raise SceneError('usd needs OpenUSD. Install seasmoke with its extra "usd", or install usd-core.', "format")
        self._volumes = (
            Vdb(scene, Options(options.count, options.fps, None, None, None, False)) if scene.gases else None
        )
        self._shown = [name for name, item in scene.objects.items() if item.visible]
        self._size = options.size or (640, 360)

    def frame(self, sim: "Simulation", n: int, stage: Path) -> None:
        if self._volumes:
            self._volumes.frame(sim, n, stage)
        view, angles = sim.view(self._size), sim.inferred()
        poses = [sim[name].pose for name in self._shown]
        arrays = {"objects": np.array([np.c_[pose.matrix, pose.position] for pose in poses])}
        arrays["camera"] = np.c_[view.right, np.cross(view.right, view.forward), -view.forward, view.position]
        arrays["lens"] = np.array([view.fov, view.focus, 2 * view.focus * math.tan(math.radians(view.fov) / 2)])
        arrays["sun"] = compass(angles["sun.azimuth"], angles["sun.elevation"])
        arrays["boxes"] = np.array([sim[name].box for name in self.scene.gases])
        for k, piece in enumerate(self.pieces(sim).values()):
            arrays[f"points {k}"] = piece.points
            arrays[f"faces {k}"] = np.zeros(0, np.int32) if piece.faces is None else piece.faces.astype(np.int32)
        np.savez(self.kept / f"{n}.npz", **arrays)  # type: ignore[arg-type]

    def finish(self, sim: "Simulation", stage: Path) -> dict[str, Any]:
        from seasmoke.writers.usd import Stage

        usd, pieces = Stage(self.count, self.options.fps), self.pieces(sim)
        colors = [linear(at(self.scene.objects[name].color, 0)) for name in self._shown]
        objects = [usd.shape(name, sim[name].shape, color) for name, color in zip(self._shown, colors)]
        if self.scene.has_ground:
            usd.ground(linear(self.scene.ground_color))
        surfaces = [usd.piece(name, piece) for name, piece in pieces.items()]
        volumes = [usd.volume(name) for name in self.scene.gases]
        for n in range(1, self.count + 1):
            with np.load(self.kept / f"{n}.npz") as arrays:
                usd.look(n, arrays["camera"], arrays["lens"], self._size, bool(self.scene.camera.orthographic))
                usd.shine(n, arrays["sun"])
                for place, pose in zip(objects, arrays["objects"]):
                    place(n, pose)
                for k, shape in enumerate(surfaces):
                    shape(n, arrays[f"points {k}"], arrays[f"faces {k}"])
                for name, fill, box in zip(self.scene.gases, volumes, arrays["boxes"]):
                    fill(n, frame_path(stage, name, self.scene.gases, n, ".vdb").relative_to(stage), box)
        usd.save(stage / "scene.usdc")
        return self._volumes.finish(sim, stage) if self._volumes else {}
