"""What can be asked of the sea, and what can be seen of it."""

import math

import numpy as np
from numpy.typing import ArrayLike

from seasmoke.device import Array, read
from seasmoke.frame import Sea
from seasmoke.numerics.points import finite, point_rows
from seasmoke.ocean.foam import cover_foam, measure
from seasmoke.ocean.probing import velocities
from seasmoke.ocean.solver import OceanSolver
from seasmoke.ocean.survey import Survey, survey
from seasmoke.ocean.systems import HERTZ
from seasmoke.scene.values import Vector, at, linear

_RIPPLING = 0.5  # s in which ripples follow a gust


class OceanView:
    """Points are x and y, or x, y and z, along the last axis of an array of any shape."""

    def __init__(self, solver: OceanSolver) -> None:
        self._solver = solver

    @property
    def probes(self) -> tuple[tuple[float, float], ...]:
        """The points at which a report records the height."""
        return self._solver.state.growth.sea.ocean.probes

    def height(self, points: ArrayLike) -> Vector:
        """Of the surface above mean sea level [m]."""
        rows, shape = point_rows(points)
        return (self._solver.heights(rows) if len(rows) else np.zeros(0)).reshape(shape)

    def velocity(self, points: ArrayLike) -> Vector:
        """Of the water [m/s]. A point without a z, or above the water, gets that of the surface."""
        (rows, shape), solver = point_rows(points), self._solver
        if not len(rows):
            return np.zeros((*shape, 3))
        depth = solver.state.growth.sea.depth
        return velocities(solver.table, solver.synthesis, solver.state.time, depth, rows).reshape(*shape, 3)

    def spectrum(self, hertz: ArrayLike) -> Vector:
        """The density of variance [m²/Hz] that the sea has now, swells included."""
        growth, f = self._solver.state.growth, finite(hertz, "hertz")
        held = np.maximum(f, 1e-4)
        goal = sum(system.spectrum(held) for system in growth.systems)
        lag = np.interp(held, HERTZ, growth.spectrum.value[0] - growth.spectrum.goal[0], left=0, right=0)
        return np.where(f >= 1e-4, np.maximum(goal + lag, 0), 0)

    def stats(self) -> dict[str, float]:
        """The direction is the peak's. The foam is measured at other points than those that calibrate it."""
        solver, growth = self._solver, self._solver.state.growth
        flat, (_, east, north) = solver.moments.hs == 0, growth.spectrum.value[:, growth.spectrum.value[0].argmax()]
        return {
            "hs_m": solver.moments.hs,
            "tp_s": 0.0 if flat else 1 / self._peak(),
            "direction_deg": round(math.degrees(math.atan2(east, north)), 2) % 360,
            "whitecap_fraction": float(measure(solver.table, solver.state.sheen, np.array([self._gain()]), 128, 1)[0]),
        }

    def tiles(self) -> list[tuple[float, Array, Array, Array]]:
        """For each cascade: its side [m]; and by x and y, its displacement [m], normal and cover of foam."""
        solver, ladder = self._solver, self._solver.state.growth.ladder
        shape = (len(ladder.rungs), ladder.resolution, ladder.resolution, -1)
        moved, sheen = (read(values).reshape(shape) for values in (solver.synthesis.shape, solver.state.sheen))
        normals = np.concatenate([-sheen[..., :2], np.maximum(1 - sheen[..., 2:3], 0.4)], axis=-1)
        normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
        means = sheen[..., 3].mean(axis=(1, 2), keepdims=True) + 1e-30
        foam = np.ascontiguousarray(
            np.stack([self._gain() * means.prod() / means * sheen[..., 3], sheen[..., 2]], -1), np.float32
        )
        cover_foam(foam.reshape(-1, 2))
        return list(zip((cascade.size for cascade in ladder.cascades), moved.copy(), normals, foam[..., 0]))

    def inferred(self) -> dict[str, float]:
        """Of the whole sea, swells included."""
        hs = self._solver.moments.hs
        return {"hs": hs, "tp": 1 / self._peak() if hs else 1.0}

    def survey(self) -> Survey:
        """The present sea's spectra, as they should be and as they are measured on its surface."""
        return survey(self._solver, self.spectrum)

    def surface(self) -> Sea:
        solver, state = self._solver, self._solver.state
        growth, moments, gain = state.growth, solver.moments, self._gain()
        assert state.calibration is not None
        return Sea(
            name=solver.name,
            table=solver.table,
            shape=solver.synthesis.shape,
            sheen=state.sheen,
            bands=np.array([[cascade.low, cascade.high] for cascade in growth.ladder.cascades]),
            slopes=moments.slope,
            breaking=moments.breaking,
            hs=moments.hs,
            wind=float(growth.wind.value[2]),
            gust=1.0 if growth.sea.ocean.loop else solver.world.wind.gust(state.time, _RIPPLING),
            downwind=math.atan2(*growth.downwind[::-1]),
            loops=growth.sea.ocean.loop is not None,
            color=linear(at(growth.sea.ocean.color, state.time)),
            foam_gains=(gain, solver.whitecaps / state.calibration.strength if gain else 0.0),
            churns=[one.wake.churn(one.hull, state.time) for one in state.floaters.values() if one.wake.marks],
        )

    def _gain(self) -> float:
        calibration = self._solver.state.calibration
        return calibration.gain(self._solver.whitecaps) if calibration else 0.0

    def _peak(self) -> float:
        """[Hz]"""
        best = int(np.clip(self._solver.state.growth.spectrum.value[0].argmax(), 1, len(HERTZ) - 2))
        around = np.linspace(HERTZ[best - 1], HERTZ[best + 1], 501)
        return float(around[self.spectrum(around).argmax()])
