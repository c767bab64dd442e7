"""The sea and the lying snow as meshes, and particles and flakes as points."""

import math
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from seasmoke.errors import SceneError
from seasmoke.exporting.base import Exporter, Options, frame_path
from seasmoke.numerics.constants import GRAVITY, SNOW_COLOR
from seasmoke.scene import Scene
from seasmoke.scene.quality import quality_named
from seasmoke.scene.values import at, linear
from seasmoke.sequences import Journal
from seasmoke.writers.meshes import Piece, write_glb, write_ply

if TYPE_CHECKING:
    from seasmoke.simulation import Simulation

_WAVES, _LEAST_EXTENT = 4.0, 20.0  # peak wavelengths across the sea's mesh; and m
_SNOW = np.array(SNOW_COLOR)


class Pieces(Exporter):
    types: tuple[str, ...] = ("ocean", "snow", "particle_smoke")
    takes: tuple[str, ...] = ("extent", "loop")

    def __init__(self, scene: Scene, options: Options) -> None:
        super().__init__(scene, options)
        if options.extent is not None and not (isinstance(options.extent, Real) and 0 < options.extent <= 1e6):
            raise SceneError(f"must be a number of metres above 0, and at most 1e6, not {options.extent!r}.", "extent")

    def begin(self, journal: Journal) -> None:
        super().begin(journal)
        self._extent = self.kept / "extent"  # which the first frame settles

    def pieces(self, sim: "Simulation") -> dict[str, Piece]:
        """By the effect's name; and by that and `.flakes` for the falling snow."""
        pieces = {}
        for name, effect in sim.scene.effects.items():
            view = sim[name]
            if effect.type == "ocean":
                pieces[name] = self._sea(sim, name)
            elif effect.type == "snow":
                points, faces, depths = view.mesh()
                pieces[name] = Piece(points, faces, _SNOW, {"depth": depths})
                pieces[f"{name}.flakes"] = Piece(view.positions, None, _SNOW)
            elif effect.type == "particle_smoke":
                values = dict(zip(("vx", "vy", "vz"), view.velocities.T)) | {"mass": view.masses}
                pieces[name] = Piece(view.positions, None, linear(at(effect.color, sim.time)), values)
        return pieces

    def _sea(self, sim: "Simulation", name: str) -> Piece:
        """A square about the origin."""
        if not self._extent.exists():
            wavelength = GRAVITY * sim[name].stats()["tp_s"] ** 2 / (2 * math.pi)
            self._extent.write_text(str(self.options.extent or round(max(_WAVES * wavelength, _LEAST_EXTENT))))
        side = quality_named(sim.quality).resolution + 1
        line = np.linspace(-0.5, 0.5, side) * float(self._extent.read_text())
        places = np.stack(np.meshgrid(line, line, indexing="ij"), axis=-1).reshape(-1, 2)
        corners = np.arange(side**2).reshape(side, side)[:-1, :-1].reshape(-1, 1)
        faces = (corners + np.array([0, side, side + 1, 0, side + 1, 1])).reshape(-1, 3)
        return Piece(np.c_[places, sim[name].height(places)], faces, sim[name].surface().color)


class Gltf(Pieces):
    def frame(self, sim: "Simulation", n: int, stage: Path) -> None:
        write_glb(frame_path(stage, "", (), n, ".glb"), self.pieces(sim))

    def finish(self, sim: "Simulation", stage: Path) -> dict[str, Any]:
        return {"axes": "y up, right-handed", "metres_per_unit": 1}


class Ply(Pieces):
    def frame(self, sim: "Simulation", n: int, stage: Path) -> None:
        for name, piece in (pieces := self.pieces(sim)).items():
            write_ply(frame_path(stage, name, pieces, n, ".ply"), piece)

    def finish(self, sim: "Simulation", stage: Path) -> dict[str, Any]:
        return {"axes": "z up, right-handed", "metres_per_unit": 1}
