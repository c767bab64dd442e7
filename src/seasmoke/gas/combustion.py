"""Mixing-limited burning.

A grid mixes fuel and air far too fast near a burner, and by an amount that depends on its cell. So the fire's power
sets how long fuel waits, on average, and the grid decides only where it burns: where it is hot and has met air.
"""

import math

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Floats, Static, kernel, qd, row
from seasmoke.gas.laws import ENTHALPY, burn_time, fireball_time
from seasmoke.gas.state import Load, State, Workspace, parts
from seasmoke.gas.step import Step
from seasmoke.numerics.constants import GRAVITY, RADIATED, THINNEST
from seasmoke.numerics.noise import noise3
from seasmoke.numerics.tiles import Cell, Tiles, fill, tally
from seasmoke.scene import Fire
from seasmoke.scene.values import Vector, peak

_LEAN, _RICH = 0.05, 0.35  # fuel, in units of `ENTHALPY`, below which it runs short, and above which air does
_MOST = 0.5  # the most that a cell burns in a step
_PATCH, _PATCH_RISE, _PATCHINESS = (1.7, 1.7, 5.2), 1.1, 2.1  # cells; over √(g × the plume's width); and of ln(air)
_MEMORY, _SHORTEST_MEMORY = 12.0, 2.0  # of `usual_flame`: in waiting times, and in seconds


def waiting_time(step: Step) -> float:
    """The mean time between the release of fuel and its burning [s]."""
    assert isinstance(step.effect, Fire)
    power = step.plan.power if step.effect.power is None else step.effect.power
    sources = len(step.effect.source)
    power, wind = max(step.value(power), peak(power) / 20) / sources, math.hypot(*step.wind - step.source_velocity)
    steady = burn_time(power, step.plan.width, step.plan.cell, wind)
    return max(steady, fireball_time(step.effect.energy / sources))


def burn(state: State, space: Workspace, step: Step) -> None:
    """Turn fuel into heat and soot, and record the rate in `state.flame`."""
    if not isinstance(step.effect, Fire):
        return
    _stoke(space.smoke.tiles, step.seed, _patches(state, step), state.load, space.load.fuel)
    scale = _find_scale(state, space, step)
    soot = step.value(step.effect.soot_yield) / step.effect.heat_of_combustion  # kg/J
    _burn(space.smoke.tiles, scale, soot * ENTHALPY, ENTHALPY / step.dt, space.load.fuel, state.load, state.flame)
    sums = space.smoke.sums()[:4] * step.plan.cell**3  # W, and that times three of the flame's qualities
    state.ledger.emitted += soot * sums[0] * step.dt
    memory = min(max(_MEMORY * waiting_time(step), _SHORTEST_MEMORY), step.since_blast / 4)
    kept = math.exp(-step.dt / memory) if sums[0] > 0 else 1
    state.burnt = kept * state.burnt + step.dt * np.r_[sums, sums[0] ** 2]


def usual_flame(state: State) -> Vector:
    """Means over the joules that have lately been released: of the heat release [W/m³], of `Load.heat`, of the soot
    [kg/m³], and of the fire's power [W]. They last too long to flicker."""
    means: Vector = state.burnt[1:] / (state.burnt[0] + 1e-300)
    return means


def _patches(state: State, step: Step) -> NDArray[np.float32]:
    """Eddies smaller than a velocity cell bring air in patches, which rise and blow away with the flame.

    The rows are the patches in a cell, where in their noise the grid lies, and their strength.
    """
    pitch, cell = 1 / np.array(_PATCH), step.plan.cell
    flow = 0.7 * (step.wind + state.drift) + [0, 0, _PATCH_RISE * math.sqrt(GRAVITY * step.plan.scale)]
    state.patched = (state.patched - flow * step.dt / cell * pitch) % 1024
    phase = (state.patched + state.scrolled * pitch) % 1024
    return np.array([pitch, phase, [_PATCHINESS * step.plan.turbulence, 0, 0]], np.float32)


def _find_scale(state: State, space: Workspace, step: Step) -> float:
    """The factor on every cell's share that burns all the fuel that is due. Cells run out, so it takes a search."""
    scale, ratio = state.burning * step.dt, step.dt / waiting_time(step)
    for _ in range(8):
        _survey(space.smoke.tiles, scale, space.load.fuel, state.load)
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
def _appetite(cell: Cell, seed: int, patches: Static, load: Static) -> Static:
    """How readily a cell burns, against the others. Heat stands for the air that is already spent."""
    fuel = qd.max(load[2][cell.i], 0.0)
    air = qd.max(1 - load[1][cell.i] / THINNEST, 0.1) * (0.1 + 1 / (1 + (fuel / _RICH) ** 2))
    patch = (1 + patches[2, 0] / 8 * noise3(cell.xyz * row(patches, 0) + row(patches, 1), seed).x) ** 8
    return [air * patch * fuel / (fuel + _LEAN)]


@kernel
def _stoke(tiles: Tiles, seed: int, patches: Array, load: Load, appetite: Floats) -> None:
    fill(tiles, (appetite,), _appetite, (seed, patches, parts(load)))


@qd.func
def _share(cell: Cell, scale: float, appetite: Static, load: Static) -> Static:
    """A cell's fuel, and how much of it burns."""
    fuel = qd.max(load[2][cell.i], 0.0)
    return fuel, qd.min(scale * appetite[cell.i], fuel, _MOST)


@kernel
def _survey(tiles: Tiles, scale: float, appetite: Floats, load: Load) -> None:
    tally(tiles, 2, 0, _share, (scale, appetite, parts(load)))


@qd.func
def _burnt(cell: Cell, scale: float, soot: float, watts: float, appetite: Static, load: Static) -> Static:
    burnt = _share(cell, scale, appetite, load)[1]
    heat = qd.min(load[1][cell.i] + (1 - RADIATED) * burnt, THINNEST)  # gas radiates away what would make it hotter
    return load[0][cell.i] + soot * burnt, heat, load[2][cell.i] - burnt, watts * burnt


@qd.func
def _weighed(cell: Cell, flame: Static, load: Static) -> Static:
    return flame[cell.i], flame[cell.i] ** 2, flame[cell.i] * load[1][cell.i], flame[cell.i] * load[0][cell.i]


@kernel
def _burn(tiles: Tiles, scale: float, soot: float, watts: float, appetite: Floats, load: Load, flame: Floats) -> None:
    fill(tiles, (load.density, load.heat, load.fuel, flame), _burnt, (scale, soot, watts, appetite, parts(load)))
    tally(tiles, 4, 0, _weighed, (flame, parts(load)))
