"""Mixing-limited burning.

A grid mixes fuel and air far too fast near a burner, and by an amount that depends on its cell. So the fire's power
sets how long fuel waits, on average, and the grid decides only where it burns: where it is hot and has met air.
"""

import math

from seasmoke.device import Floats, Static, kernel, qd
from seasmoke.gas.laws import ENTHALPY, THINNEST, burn_time
from seasmoke.gas.state import Load, State, Workspace, parts
from seasmoke.gas.step import Step
from seasmoke.numerics.constants import RADIATED
from seasmoke.numerics.tiles import Cell, Tiles, fill, tally
from seasmoke.scene import Fire
from seasmoke.scene.values import peak

_LEAN = 0.12  # fuel, in units of `ENTHALPY`, below which it is the fuel and not the air that runs short
_MOST = 0.5  # the most that a cell burns in a step


def waiting_time(step: Step) -> float:
    """The mean time between the release of fuel and its burning [s]."""
    assert isinstance(step.effect, Fire)
    power = step.plan.power if step.effect.power is None else step.effect.power
    sources = len(step.effect.source)
    return burn_time(max(step.value(power), peak(power) / 20) / sources, step.effect.energy / sources)


def burn(state: State, space: Workspace, step: Step) -> None:
    """Turn fuel into heat and soot, and record the rate in `state.flame`."""
    if not isinstance(step.effect, Fire):
        return
    _survey(space.smoke.light, state.load)
    fuel, readiness = space.smoke.sums()[:2]
    scale = -math.expm1(-step.dt / waiting_time(step)) * fuel / max(readiness, 1e-30)
    soot = step.value(step.effect.soot_yield) / step.effect.heat_of_combustion  # kg/J
    _burn(space.smoke.light, scale, soot * ENTHALPY, ENTHALPY / step.dt, state.load, state.flame)
    state.ledger.emitted += soot * space.smoke.total(state.flame) * step.plan.cell**3 * step.dt


@qd.func
def _readiness(cell: Cell, load: Static) -> Static:
    """A cell's fuel, and its share in the burning. Heat stands for the air that is already spent."""
    fuel = qd.max(load[2][cell.i], 0.0)
    return fuel, fuel / (fuel + _LEAN) * qd.max(1 - load[1][cell.i] / THINNEST, 0.1)


@kernel
def _survey(tiles: Tiles, load: Load) -> None:
    tally(tiles, 2, 0, _readiness, (parts(load),))


@qd.func
def _burnt(cell: Cell, scale: float, soot: float, watts: float, load: Static) -> Static:
    fuel, readiness = _readiness(cell, load)
    burnt = qd.min(scale * readiness, fuel, _MOST)
    density, heat = load[0][cell.i] + soot * burnt, load[1][cell.i] + (1 - RADIATED) * burnt
    return density, heat, load[2][cell.i] - burnt, watts * burnt


@kernel
def _burn(tiles: Tiles, scale: float, soot: float, watts: float, load: Load, flame: Floats) -> None:
    fill(tiles, (load.density, load.heat, load.fuel, flame), _burnt, (scale, soot, watts, parts(load)))
