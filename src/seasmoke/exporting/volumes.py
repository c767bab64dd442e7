"""Smoke and fire as VDB files, in each program's axes and units."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from seasmoke.exporting.base import Exporter, Options, frame_path
from seasmoke.scene import Scene
from seasmoke.scene.table import chosen
from seasmoke.scene.values import at
from seasmoke.sequences import Journal
from seasmoke.writers.meshes import Y_UP
from seasmoke.writers.vdb import VdbGrid, write_vdb

if TYPE_CHECKING:
    from seasmoke.gas.grid import Grid
    from seasmoke.simulation import Simulation

SCALARS = ("density", "temperature", "flame")
_UNITS = {"density": "extinction, 1/m", "temperature": "K", "flame": "W/m³", "velocity": "m/s"}
_LATTICE = 0.137  # of a cell: a place among the cells on which no domain is likely to start


@dataclass(frozen=True)
class Target:
    axes: NDArray[np.int_]  # from the world's to its own
    described: str
    per_metre: float = 1.0
    velocity: str = "velocity"
    normalised: bool = False  # whether scalars run from 0 to 1, and every grid has the same voxels


TARGETS = {
    "blender": Target(np.eye(3, dtype=int), "z up, right-handed"),
    "houdini": Target(Y_UP, "y up, right-handed", velocity="vel"),
    "unreal": Target(np.diag([1, -1, 1]), "z up, left-handed", 100, normalised=True),
}


class Vdb(Exporter):
    types, takes = ("smoke", "fire"), ("target",)

    def __init__(self, scene: Scene, options: Options) -> None:
        super().__init__(scene, options)
        self.target = TARGETS[chosen(options.target or "blender", TARGETS, "target", "target")]
        units = {"density": 1.0, "temperature": 1000.0, "flame": 1e6, "velocity": 1 / self.target.per_metre}
        self.units = {name: dict(units) for name in self.names}
        """For each effect and grid, what a stored 1 stands for."""

    def begin(self, journal: Journal) -> None:
        """One scale holds for a whole sequence, so normalising takes a run of its own."""
        if self.target.normalised:
            sim, most = journal.run.start(), {name: np.full(3, 1e-30) for name in self.names}
            for _ in journal.run.frames(sim):
                for name in self.names:
                    grids = _grids(sim, name)
                    most[name] = np.maximum(most[name], [grids[kind].values.max(initial=0) for kind in SCALARS])
            for name in self.names:
                self.units[name] |= dict(zip(SCALARS, most[name].tolist()))

    def frame(self, sim: "Simulation", n: int, stage: Path) -> None:
        for name in self.names:
            write_vdb(frame_path(stage, name, self.names, n, ".vdb"), self.grids(sim, name))

    def grids(self, sim: "Simulation", name: str) -> list[VdbGrid]:
        grids, target = _grids(sim, name), self.target
        if target.normalised:
            grids["velocity"] = _resampled(grids["velocity"], grids["density"])
        return [
            _converted(target.velocity if kind == "velocity" else kind, grid, self.units[name][kind], target)
            for kind, grid in grids.items()
        ]

    def finish(self, sim: "Simulation", stage: Path) -> dict[str, Any]:
        about = {"target": self.options.target or "blender", "axes": self.target.described}
        stored = {
            name: {kind: {"one_is": scale, "unit": _UNITS[kind]} for kind, scale in units.items()}
            for name, units in self.units.items()
        }
        return about | {"metres_per_unit": 1 / self.target.per_metre, "effects": stored}


def _grids(sim: "Simulation", name: str) -> dict[str, "Grid"]:
    """In `_UNITS`. The temperature is 0 where the gas has no heat, so that those voxels are inactive."""
    density, kelvin, flame = sim[name].occupied()
    density.values[...] *= np.float32(at(sim.scene.gases[name].extinction, sim.time))
    return {"density": density, "temperature": kelvin, "flame": flame, "velocity": sim[name].velocity}


def _resampled(grid: "Grid", like: "Grid") -> "Grid":
    """On the other's cells, where that is not zero."""
    values, cells = np.zeros((*like.values.shape, 3), np.float32), np.nonzero(like.values)
    values[cells] = grid.sample(like.origin + like.cell * np.transpose(cells))
    return type(grid)(values, like.origin, like.cell)


def _converted(name: str, grid: "Grid", unit: float, target: Target) -> VdbGrid:
    """Indices count from near the world's origin, so a domain that scrolls keeps one transform."""
    order, signs = np.abs(target.axes).argmax(axis=1), target.axes.sum(axis=1)
    first = np.floor(grid.origin / grid.cell + _LATTICE).astype(int)
    zero = np.round(grid.origin / grid.cell - first, 6) * grid.cell
    values = np.flip(grid.values.transpose(*order, *range(3, grid.values.ndim)), tuple(np.flatnonzero(signs < 0)))
    if values.ndim == 4 and (target.axes != np.eye(3)).any():
        values = values[..., order] * signs.astype(np.float32)
    first = np.where(signs < 0, -first[order] - values.shape[:3] + 1, first[order])
    values = values if unit == 1 else values / np.float32(unit)
    return VdbGrid(name, values, first, target.per_metre * target.axes @ zero, target.per_metre * grid.cell)
