"""Conservative transport of the load: limited fluxes through the faces of smoke cells, one axis at a time."""

import math
from collections.abc import Callable

import numpy as np

from seasmoke.device import Floats, Int3, Static, greater, kernel, lesser, qd, write
from seasmoke.errors import SceneError
from seasmoke.gas.laws import HOT_VISCOSITY
from seasmoke.gas.state import Load, State, Workspace, parts
from seasmoke.gas.step import Step
from seasmoke.numerics.tiles import Cell, Tiles, bounded, fill
from seasmoke.scene import Fire

COURANT = 0.9
SHORTEST_STEP = 1e-5  # s
_STEEPENING = 1.35  # 1 is van Leer's monotonised central slope; more keeps the edges of billows crisp


def _diffusivity(step: Step) -> float:
    """The scene's, and in a laminar flame the molecules' own [m²/s]."""
    laminar = isinstance(step.effect, Fire) * (1 - step.plan.turbulence)
    return float(step.value(step.effect.diffusivity) + laminar * HOT_VISCOSITY / 2)


def count_substeps(state: State, step: Step) -> int:
    """As many as keep every cell's load from going below zero."""
    cell = step.plan.cell
    if (mixing := 8 * _diffusivity(step) / cell**2) * SHORTEST_STEP > 1:
        raise SceneError("is too large for this cell. Lower it, or use a larger cell.", "diffusivity")
    return max(1, math.ceil((state.speed.max() / cell / COURANT + mixing) * step.dt))


def transport(state: State, space: Workspace, step: Step, substeps: int, feed: Callable[[], None]) -> None:
    """`feed` comes before each substep. The axes' order alternates, which cancels the error of taking them apart."""
    write(space.mixing, np.array([_diffusivity(step) * step.dt / substeps / step.plan.cell**2], np.float32))
    sweeps = list(enumerate(space.courant.fields))
    for substep in range(substeps):
        feed()
        for axis, courant in sweeps[:: 1 if (state.steps + substep) % 2 else -1]:
            _sweep(space.smoke.tiles, axis, space.mixing, courant, state.load, space.load)
            state.load, space.load = space.load, state.load


@qd.func
def _flux(face: int, stride: int, mixing: float, courant: float, field: Static) -> float:
    """What crosses a cell's lower face: the part of the upwind cell's sloping profile that the flow sweeps over."""
    low, high = field[face - stride], field[face]
    across = high - low
    behind = qd.select(courant > 0, low - field[face - 2 * stride], field[face + stride] - high)
    least, most = lesser(greater(behind, across), 0.0), greater(lesser(behind, across), 0.0)
    half_slope = lesser(greater(_STEEPENING / 4 * (behind + across), least), most)
    carried = courant * qd.select(courant > 0, low, high) + abs(courant) * (1 - abs(courant)) * half_slope
    return carried - qd.select(courant != 0, mixing, 0.0) * across


@qd.func
def _swept(cell: Cell, axis: int, mixing: float, courant: Static, load: Static) -> Static:
    stride = bounded(qd.select(Int3(0, 1, 2) == axis, cell.step, 0).sum(), 28)
    lower, upper = courant[cell.i], courant[cell.i + stride]
    return [
        part[cell.i] + _flux(cell.i, stride, mixing, lower, part) - _flux(cell.i + stride, stride, mixing, upper, part)
        for part in qd.static(load)
    ]


@kernel
def _sweep(tiles: Tiles, axis: int, mixing: Floats, courant: Floats, load: Load, new: Load) -> None:
    fill(tiles, parts(new), _swept, (axis, mixing[0], courant, parts(load)))
