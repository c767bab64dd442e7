"""What can be asked of a smoke or a fire, and what can be seen of it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Floats, read
from seasmoke.frame import Flame, Volume
from seasmoke.gas.combustion import usual_flame
from seasmoke.gas.forces import layer_winds
from seasmoke.gas.grid import Grid
from seasmoke.gas.laws import fire_diameter, fire_power, fireball_diameter
from seasmoke.gas.solver import GasSolver
from seasmoke.gas.state import draught_of
from seasmoke.gas.step import Step
from seasmoke.numerics.constants import RADIATED, THINNEST, ZERO_CELSIUS
from seasmoke.numerics.layout import TILE
from seasmoke.numerics.tiles import TILE_CELLS
from seasmoke.scene import Fire
from seasmoke.scene.values import Vector, at, linear, peak
from seasmoke.world.surroundings import Plume

_WARM = 1e-5  # the least heat that counts: some thousandths of a degree


class GasView:
    """Each query returns a copy of the present state."""

    def __init__(self, solver: GasSolver) -> None:
        self._solver = solver

    @property
    def density(self) -> Grid:
        """Smoke [kg/m³]."""
        return self._grid(self._values(self._solver.state.load.density))

    @property
    def temperature(self) -> Grid:
        """Temperature [°C]."""
        air = self._air_temperature()
        heat = np.clip(self._values(self._solver.state.load.heat), 0, THINNEST)
        return self._grid(air + (air + ZERO_CELSIUS) * heat / (1 - heat), air)

    @property
    def flame(self) -> Grid:
        """Heat release [W/m³]; zero for smoke."""
        burns = isinstance(self._solver.effect, Fire)
        return self._grid(self._values(self._solver.state.flame) if burns else np.zeros(self._solver.plan.cells))

    @property
    def velocity(self) -> Grid:
        """The air's velocity in the world [m/s], at the centres of cells twice as wide as the smoke's."""
        solver, state, now = self._solver, self._solver.state, self._now()
        low, cells = state.window // 2, (solver.plan.cells + 1) // 2
        winds = (layer_winds(state, solver.space, now) + now.frame_velocity)[low[2] : low[2] + cells[2]]
        values = np.empty((*cells, 3), np.float32)
        for axis, field in enumerate(state.velocity.fields):
            faces = solver.space.air.layout.view(read(field))
            values[..., axis] = (_crop(faces, low, cells) + _crop(faces, low + np.eye(3, dtype=int)[axis], cells)) / 2
        values += winds.astype(np.float32)
        return Grid(values, state.origin + (state.window + 1) * solver.plan.cell, 2 * solver.plan.cell, winds.mean(0))

    def occupied(self) -> tuple[Grid, Grid, Grid]:
        """Around the smoke alone: the density, the temperature in K or 0 where there is no heat, and the flame."""
        solver, state = self._solver, self._solver.state
        tiles = np.argwhere(state.smoke_tiles)
        corners = np.array([tiles.min(axis=0), tiles.max(axis=0) + 1]) * TILE if len(tiles) else np.zeros((2, 3), int)
        low, high = np.clip(corners, state.window, state.window + solver.plan.cells)
        fields = [state.load.density, state.load.heat] + [state.flame] * isinstance(solver.effect, Fire)
        density, heat, *flame = (
            np.maximum(_crop(solver.space.smoke.layout.view(read(one)), low, high - low), 0) for one in fields
        )
        air = self._air_temperature() + ZERO_CELSIUS
        kelvin = np.float32(air) * (heat > _WARM) / (1 - np.minimum(heat, THINNEST))
        origin, cell = state.origin + (low + 0.5) * solver.plan.cell, solver.plan.cell
        return (
            Grid(density, origin, cell),
            Grid(kelvin, origin, cell, air),
            Grid(flame[0] if flame else density[:0], origin, cell),
        )

    def stats(self) -> dict[str, float]:
        """The ledger of smoke. `held_kg` is weighed on the grid, and the others are added up as they happen."""
        solver, ledger = self._solver, self._solver.state.ledger
        return {
            "emitted_kg": float(ledger.emitted),
            "held_kg": solver.space.smoke.total(solver.state.load.density) * solver.plan.cell**3,
            "escaped_kg": float(ledger.escaped),
            "decayed_kg": float(ledger.decayed),
        }

    def inferred(self) -> dict[str, float]:
        plan = self._solver.plan
        return {"power": plan.power} | ({} if isinstance(self._solver.effect, Fire) else {"rate": plan.rate})

    @property
    def box(self) -> Vector:
        """The low and high corners of the domain."""
        plan, state = self._solver.plan, self._solver.state
        return state.origin + plan.cell * np.array([state.window, state.window + plan.cells])

    def holds(self, point: Vector) -> bool:
        low, high = self.box
        return bool((low < point).all() and (point < high).all())

    def volume(self) -> Volume:
        solver, state, effect = self._solver, self._solver.state, self._solver.effect
        plan, centre = solver.plan, solver.world.centre(effect.source, state.time)
        if effect.domain.follow == "fixed":
            centre = state.origin + plan.size / 2 - plan.offset
        return Volume(
            name=solver.name,
            layout=solver.space.smoke.layout,
            tiles=state.smoke_tiles,
            origin=state.origin,
            cell=solver.plan.cell,
            bounds=centre + plan.shown * (plan.offset + np.outer([-0.5, 0.5], plan.size)),
            density=state.load.density,
            extinction=float(at(effect.extinction, state.time)),
            color=linear(at(effect.color, state.time)),
            heat=state.load.heat,
            flame=self._flame(),
            air_kelvin=self._air_temperature() + ZERO_CELSIUS,
            usual_density=state.held / (TILE_CELLS * state.smoke_tiles.sum() + 1),
            draught=draught_of(solver.state, solver.space, solver.plan),
            wind=layer_winds(state, solver.space, self._now()).mean(axis=0) + self._now().frame_velocity,
        )

    def plume(self) -> Plume:
        solver, effect, now = self._solver, self._solver.effect, self._now()
        power = now.released(effect.power, solver.plan.power) / now.dt if isinstance(effect, Fire) else 0
        width = max(fire_diameter(power), solver.plan.width / 2)
        middle = np.add(now.centre, [0, 0, width])
        return Plume(
            draught_of(solver.state, solver.space, solver.plan),
            solver.state.origin,
            np.r_[middle, width, RADIATED * power],
        )

    def _now(self) -> Step:
        solver, state = self._solver, self._solver.state
        return Step(solver.world, solver.effect, solver.plan, state.time - min(state.last_dt, 1e-5), state.time)

    def _flame(self) -> Flame | None:
        solver, effect = self._solver, self._solver.effect
        if not isinstance(effect, Fire):
            return None
        power = (solver.plan.power if effect.power is None else peak(effect.power)) / len(effect.source)
        power = max(power, fire_power(fireball_diameter(effect.energy) / 2.5))
        blaze = power / max(fire_diameter(power), 0.7 * solver.plan.width) ** 2
        release, heat, soot, lately = usual_flame(solver.state)
        width = max(np.cbrt(lately / len(effect.source) / (release + 1e-30)), solver.plan.cell)
        return Flame(
            solver.state.flame, blaze, release, heat, soot, width, 1 - solver.plan.turbulence, solver.state.sparks
        )

    def _air_temperature(self) -> float:
        return self._solver.world.elements.temperature(self._solver.state.time)

    def _values(self, field: Floats) -> NDArray[np.float32]:
        solver = self._solver
        return np.maximum(_crop(solver.space.smoke.layout.view(read(field)), solver.state.window, solver.plan.cells), 0)

    def _grid(self, values: NDArray[Any], outside: float = 0.0) -> Grid:
        state, cell = self._solver.state, self._solver.plan.cell
        return Grid(values.astype(np.float32, copy=False), state.origin + (state.window + 0.5) * cell, cell, outside)


def _crop(values: NDArray[Any], low: NDArray[Any], cells: NDArray[Any]) -> NDArray[Any]:
    return values[low[0] : low[0] + cells[0], low[1] : low[1] + cells[1], low[2] : low[2] + cells[2]]
