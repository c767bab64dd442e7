"""Mixing-limited burning.

A grid mixes fuel and air far too fast near a burner, and by an amount that depends on its cell. So the fire's power
sets how long fuel waits, on average, and the grid decides only where it burns: where it is hot and has met air.
"""

import math

from seasmoke.device import Floats, Static, kernel, qd
from seasmoke.gas.laws import ENTHALPY, THINNEST, burn_time, fireball_time
from seasmoke.gas.state import Load, State, Workspace, parts
from seasmoke.gas.step import Step
from seasmoke.numerics.constants import RADIATED
from seasmoke.numerics.tiles import Cell, Tiles, fill, tally
from seasmoke.scene import Fire
from seasmoke.scene.values import peak

_LEAN, _RICH = 0.05, 0.35  # fuel, in units of `ENTHALPY`, below which it runs short, and above which air does
_MOST = 0.5  # the most that a cell burns in a step


def waiting_time(step: Step) -> float:
    """The mean time between the release of fuel and its burning [s]."""
    assert isinstance(step.effect, Fire)
    power = step.plan.power if step.effect.power is None else step.effect.power
    sources = len(step.effect.source)
    steady = burn_time(max(step.value(power), peak(power) / 20) / sources, step.plan.width, step.plan.cell)
    return max(steady, fireball_time(step.effect.energy / sources))


def burn(state: State, space: Workspace, step: Step) -> None:
    """Turn fuel into heat and soot, and record the rate in `state.flame`."""
    if not isinstance(step.effect, Fire):
        return
    scale = _find_scale(state, space, step)
    soot = step.value(step.effect.soot_yield) / step.effect.heat_of_combustion  # kg/J
    _burn(space.smoke.light, scale, soot * ENTHALPY, ENTHALPY / step.dt, state.load, state.flame)
    state.ledger.emitted += soot * space.smoke.total(state.flame) * step.plan.cell**3 * step.dt


def _find_scale(state: State, space: Workspace, step: Step) -> float:
    """The factor on every cell's share that burns all the fuel that is due. Cells run out, so it takes a search."""
    scale, ratio = state.burning * step.dt, step.dt / waiting_time(step)
    for _ in range(8):
        _survey(space.smoke.light, scale, state.load)
        fuel, burnt = space.smoke.sums()[:2]
        fresh = min(fuel, step.heat / ENTHALPY / step.plan.cell**3)  # it has waited only part of the step
        due = fuel - (fuel - fresh) * math.exp(-ratio) + fresh * math.expm1(-ratio) / ratio
        if burnt <= 0:
            break
        scale = min(scale * due / burnt, 1e3)
        state.burning = scale / step.dt
        if abs(due / burnt - 1) < 0.02:
            break
    return float(scale)


@qd.func
def _share(cell: Cell, scale: float, load: Static) -> Static:
    """A cell's fuel, and how much of it burns. Heat stands for the air that is already spent."""
    fuel = qd.max(load[2][cell.i], 0.0)
    air = qd.max(1 - load[1][cell.i] / THINNEST, 0.1) * (0.1 + 1 / (1 + (fuel / _RICH) ** 2))
    return fuel, qd.min(scale * air * fuel / (fuel + _LEAN), fuel, _MOST)


@kernel
def _survey(tiles: Tiles, scale: float, load: Load) -> None:
    tally(tiles, 2, 0, _share, (scale, parts(load)))


@qd.func
def _burnt(cell: Cell, scale: float, soot: float, watts: float, load: Static) -> Static:
    burnt = _share(cell, scale, load)[1]
    heat = qd.min(load[1][cell.i] + (1 - RADIATED) * burnt, THINNEST)  # gas radiates away what would make it hotter
    return load[0][cell.i] + soot * burnt, heat, load[2][cell.i] - burnt, watts * burnt


@kernel
def _burn(tiles: Tiles, scale: float, soot: float, watts: float, load: Load, flame: Floats) -> None:
    fill(tiles, (load.density, load.heat, load.fuel, flame), _burnt, (scale, soot, watts, parts(load)))
