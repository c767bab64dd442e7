"""What the velocity grid needs to know of the load: its weight, its expansion, and where there is any."""

import numpy as np

from seasmoke.device import Floats, Int3, Static, kernel, qd
from seasmoke.gas.laws import ENTHALPY, air_density
from seasmoke.gas.state import Load, State, Summary, Workspace, parts
from seasmoke.gas.step import Step
from seasmoke.numerics.constants import RADIATED, THINNEST
from seasmoke.numerics.tiles import Cell, Tiles, children, each_parent, steps
from seasmoke.scene.values import Vector

_TRACE = 3e-7  # a velocity cell with less than this share of the load keeps no tile active
_HEAVIEST = -4.0  # lightness of gas five times as dense as air


def summarize(state: State, space: Workspace, step: Step, totals: Vector) -> None:
    """`totals` are the sums of the load's fields."""
    state.held = float(totals[0])
    space.air.clear(state.summary.fields)
    worth = np.where(totals > 1e-25, 1 / (_TRACE * np.maximum(totals, 1e-25)), 0)
    volume = 1 / air_density(step.value(step.world.elements.temperature))
    _summarize(space.smoke.tiles, space.air.tiles, volume, *worth, state.load, state.flame, state.summary)


@qd.func
def _gather(
    parent: Cell, fine_step: Int3, volume: float, worth: Static, load: Static, flame: Static, summary: Static
) -> None:
    lightness, expansion, presence = qd.static(summary)
    sums = [children(parent.xyz, fine_step, part) for part in qd.static(load)]
    lightness[parent.i] = qd.math.clamp((sums[1] - volume * sums[0]) / 8, _HEAVIEST, THINNEST)
    presence[parent.i] = qd.Vector([worth[k] * sums[k] for k in qd.static(range(len(load)))]).sum()
    if qd.static(len(load) == 3):
        expansion[parent.i] = (1 - RADIATED) / ENTHALPY * children(parent.xyz, fine_step, flame) / 8


@kernel
def _summarize(
    tiles: Tiles,
    air: Tiles,
    volume: float,
    density: float,
    heat: float,
    fuel: float,
    load: Load,
    flame: Floats,
    summary: Summary,
) -> None:
    outputs = qd.static(summary.lightness, summary.expansion, summary.presence)
    each_parent(tiles, steps(air), _gather, (volume, (density, heat, fuel), parts(load), flame, outputs))
