"""What can be asked of the snow, and what can be seen of it."""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import ArrayLike, NDArray

from seasmoke.device import read
from seasmoke.frame import SnowCover, Snowfall
from seasmoke.numerics.constants import GRAVITY
from seasmoke.numerics.points import point_rows
from seasmoke.numerics.sheets import DENSITY, JOINED, OPEN, WATER
from seasmoke.scene.table import chosen
from seasmoke.scene.values import Vector
from seasmoke.snow.forcing import forcing
from seasmoke.snow.laws import BANDS, transmittance
from seasmoke.snow.pack import ground_albedo
from seasmoke.snow.solver import SnowSolver


class SnowView:
    """A query is of the snow on the first surface below each point. One without a z is above everything."""

    def __init__(self, solver: SnowSolver) -> None:
        self._solver = solver

    @property
    def positions(self) -> Vector:
        """Of the flakes [m]; none while no snow falls."""
        solver, flakes = self._solver, self._solver.state.flakes
        if flakes is None or solver.world.elements.snowfall(solver.state.time) == 0:
            return np.zeros((0, 3))
        return read(flakes)[:, :3] + solver.plot.corner

    def depth(self, points: ArrayLike) -> Vector:
        """Measured vertically [m]."""
        return self._below(points)[..., 1]

    def load(self, points: ArrayLike) -> Vector:
        """On each square metre of plan [Pa]."""
        return GRAVITY * self._below(points)[..., 0]

    def transmittance(self, points: ArrayLike, band: str = "par") -> Vector:
        """The share of visible light ("par") or of all sunlight ("solar") that passes the snow."""
        chosen(band, BANDS, "band", "band")
        water, depth = np.moveaxis(self._below(points), -1, 0)
        return transmittance(water, (water + 1e-30) / (depth + 1e-32), band)

    def stats(self) -> dict[str, float]:
        """The ledger over the area, and the open ground's snow. `lying_kg` is weighed, and the others are added up."""
        covers = self._solver.state.covers
        cover = covers.fixed
        ledger, pack = cover.state.ledger, cover.state.open
        return {
            "depth_m": float(pack[WATER] / pack[DENSITY]),
            "load_pa": GRAVITY * float(pack[WATER]),
            "snowfall_mm": float(cover.state.snowfall),
            "fallen_kg": float(ledger.fallen),
            "lying_kg": covers.mass,
            "melted_kg": float(ledger.melted),
            "escaped_kg": float(ledger.escaped),
        }

    def roofs(self) -> dict[str, dict[str, float]]:
        """For each object that snow lies on: its load, the visible light that passes its glazing and the snow on it,
        and the solar power that gets in with that snow and without it."""
        solver, world, time = self._solver, self._solver.world, self._solver.state.time
        step, ground = forcing(world, time, time), ground_albedo(solver.state.covers.fixed.state.open)
        figures: dict[str, dict[str, float]] = {}
        for cover in solver.state.covers.all:
            turned = replace(step, sun=step.sun @ cover.surfaces.frame(world, time).matrix)
            figures |= solver.roofs(cover.surfaces).figures(world, cover.state.packs, turned, ground)
        return figures

    @property
    def clock(self) -> float | datetime:
        """The weather file's date and time; without one, the seconds of snowfall since time 0."""
        elements = self._solver.world.elements
        seconds = elements.clock(self._solver.state.time)
        return elements.climate.start + timedelta(seconds=round(seconds)) if elements.climate else seconds

    def depth_map(self) -> tuple[Vector, Vector]:
        """The greatest depth so far [m] on the highest surfaces, indexed x, y; and the area's low and high corners."""
        cover, plot = self._solver.state.covers.fixed, self._solver.plot
        top, depths = np.flatnonzero(cover.surfaces.exposed)[1:], np.zeros(plot.columns)
        depths.flat[cover.surfaces.columns[top]] = read(cover.state.deepest)[top]
        return depths, np.array([plot.corner[:2], plot.corner[:2] + plot.size])

    def mesh(self) -> tuple[Vector, NDArray[np.int_], Vector]:
        """The top of the snow, wherever any lies: points [m], triangles, and the depth at each point [m]."""
        solver, parts, count = self._solver, [], 0
        for cover in solver.state.covers.all:
            surfaces, packs = cover.surfaces, read(cover.state.packs)
            depths = packs[:, WATER].astype(float) / packs[:, DENSITY]
            joined = np.where(
                read(surfaces.sheets.sills) == JOINED, np.maximum(read(surfaces.sheets.links), OPEN), OPEN
            )
            joined[OPEN] = OPEN
            faces = np.concatenate([np.c_[np.arange(len(packs)), joined[:, ways]] for ways in ([0, 2], [1, 3])])
            used, faces = np.unique(
                faces[(faces.min(axis=1) > OPEN) & (depths[faces].max(axis=1) > 0)], return_inverse=True
            )
            up = surfaces.frame(solver.world, solver.state.time).matrix[:, 2]
            points = surfaces.places(solver.world, solver.state.time)[used] + depths[used, None] * up
            parts.append((points, faces.reshape(-1, 3) + count, depths[used]))
            count += len(used)
        points, faces, depths = map(np.concatenate, zip(*parts))
        return points, faces, depths

    def inferred(self) -> dict[str, float]:
        return {"precipitation": self._solver.world.elements.snowfall(self._solver.state.time)}

    def covers(self) -> list[SnowCover]:
        solver, shown = self._solver, []
        for cover in solver.state.covers.all:
            surfaces, state = cover.surfaces, cover.state
            frame = surfaces.frame(solver.world, solver.state.time)
            depth = float(state.open[WATER] / state.open[DENSITY]) * (surfaces.carrier is None)
            corner = frame.place(surfaces.plot.corner)
            shown.append(SnowCover(solver.name, surfaces.sheets, state.packs, corner, depth, state.bare, frame.matrix))
        return shown

    def snowfall(self) -> Snowfall:
        solver, state = self._solver, self._solver.state
        rate, wind = solver.world.elements.snowfall(state.time), solver.world.wind.velocity(np.array([2.0]), state.time)
        return Snowfall(
            solver.name, rate, state.flakes, solver.box + solver.plot.corner, solver.plot.corner, wind[0], state.blown
        )

    def _below(self, points: ArrayLike) -> Vector:
        (rows, shape), solver = point_rows(points), self._solver
        return solver.state.covers.below(solver.world, solver.state.time, rows).reshape(*shape, 2)
