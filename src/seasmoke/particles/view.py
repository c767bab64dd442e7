"""What can be asked of a particle smoke, and what can be seen of it."""

import numpy as np
from numpy.typing import ArrayLike

from seasmoke.device import read
from seasmoke.errors import SceneError
from seasmoke.frame import Puffs
from seasmoke.numerics.particles import MASS, PLACE, SERIAL, SERIAL_BASE, VELOCITY
from seasmoke.numerics.points import point_rows
from seasmoke.particles.concentration import Samplers
from seasmoke.particles.solver import ParticleSolver
from seasmoke.scene.values import Vector, at, linear


class ParticleView:
    """Arrays have a row for each particle that is alive, from the oldest."""

    def __init__(self, solver: ParticleSolver) -> None:
        self._solver = solver

    @property
    def positions(self) -> Vector:
        """[m]"""
        return self._columns(slice(PLACE, PLACE + 3)) + self._solver.stream.origin

    @property
    def velocities(self) -> Vector:
        """[m/s]"""
        return self._columns(slice(VELOCITY, VELOCITY + 3))

    @property
    def masses(self) -> Vector:
        """[kg]"""
        return self._columns(MASS)

    def concentration(self, points: ArrayLike) -> Vector:
        """[kg/m³]"""
        (rows, shape), solver = point_rows(points), self._solver
        if not len(rows):
            return np.zeros(shape)
        if rows.shape[1] != 3:
            raise SceneError("must have x, y and z.", "points")
        return (
            Samplers(rows - solver.stream.origin)
            .sample(solver.state.cloud, solver.world.scene.has_ground)
            .reshape(shape)
        )

    def receptors(self) -> dict[str, object]:
        """The columns of a table: each receptor's name if it has one, its place, and its mean since time 0."""
        solver, (start, end) = self._solver, self._solver.state.exposed
        table: dict[str, object] = {"name": solver.receptor_names} if solver.receptor_names else {}
        return (
            table
            | dict(zip("xyz", solver.receptors.T))
            | {"concentration_kg_m3": solver.state.exposure / (end - start or 1)}
        )

    @property
    def bounds(self) -> Vector:
        """The low and high corners of a box that holds most of the plume. It moves only with the source."""
        return self._solver.source(self._solver.state.time) + self._solver.stream.reach

    @property
    def ground_level(self) -> float:
        """Below the source [m]."""
        return self._solver.world.ground_level(self._solver.source(self._solver.state.time))

    def stats(self) -> dict[str, float]:
        """A particle that dies has decayed. `contacts` are the pairs that touch now, if they collide."""
        solver, cloud, contacts = self._solver, self._solver.state.cloud, 0
        if cloud.alive and (solver.effect.collisions or solver.effect.coalesce):
            contacts = solver.contacts()
        ledger = {"emitted_kg": cloud.emitted, "held_kg": cloud.held, "escaped_kg": 0.0, "decayed_kg": cloud.decayed}
        return ledger | {"count": cloud.alive, "contacts": contacts}

    def inferred(self) -> dict[str, float]:
        return {"power": self._solver.stream.power, "rate": self._solver.stream.rate}

    def puffs(self) -> Puffs:
        solver, cloud, time = self._solver, self._solver.state.cloud, self._solver.state.time
        looks = (float(at(solver.effect.extinction, time)), linear(at(solver.effect.color, time)))
        places = (solver.stream.origin, cloud.bounds + solver.stream.origin, self.bounds)
        return Puffs(solver.name, cloud.table, cloud.count, cloud.alive, cloud.held, *places, *looks)

    def _columns(self, columns: slice | int) -> Vector:
        rows = read(self._solver.state.cloud.table)[: self._solver.state.cloud.count]
        alive = np.flatnonzero(rows[:, MASS] >= 0)
        order = np.argsort(
            rows[alive, SERIAL + 1].astype(np.int64) * SERIAL_BASE + rows[alive, SERIAL].astype(np.int64)
        )
        return rows[alive[order], columns].astype(float)
