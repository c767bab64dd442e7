"""Projection: the pressure that makes the flow go around solids and make room for expanding gas.

Lighter gas yields more to pressure. Beyond the active tiles the pressure is the surrounding air's, so sides are open.
"""

import numpy as np

from seasmoke.device import Array, Floats, Static, Vec3, kernel, qd
from seasmoke.errors import DivergenceError
from seasmoke.gas.state import AIR, GROUND, OUTSIDE, Components, State, Summary, Workspace, axes
from seasmoke.gas.step import Step
from seasmoke.numerics.multigrid import Level, Poisson
from seasmoke.numerics.tiles import Cell, Tiles, fill, tally

TOLERANCE = 4e-3  # the largest net flow out of a cell, over the fastest flow
MAX_SPEED = 2000.0  # m/s
_SEEPAGE = 1e-5  # lets a sealed room take up the gas that expands in it
_PINCHED_SEEPAGE = 1e-2  # and lets solids squeeze a pocket of a few cells


def project(state: State, space: Workspace, step: Step, poisson: Poisson) -> None:
    """On return the velocity's divergence equals the expansion, and `state.speed` is up to date."""
    air = space.air
    poisson.activate(air.mask)
    fields = (space.ambient, state.kind, state.summary)
    _pose(
        air.tiles,
        2 * step.plan.cell,
        *step.frame_velocity,
        *fields,
        space.wall,
        space.scalar,
        state.velocity,
        poisson.finest,
    )
    speed = max(air.maxima()[:2].max(), 1e-9)
    residual = poisson.solve(state.pressure, min(step.dt / state.last_dt, 2), TOLERANCE * step.plan.haste**3 * speed)
    _push(air.tiles, *fields, state.pressure, state.velocity)
    state.speed = air.maxima()[1:4]
    if not (residual <= speed and np.isfinite(air.sums()[0]) and state.speed.max() < MAX_SPEED):
        cause = "Lower the power, energy or speeds, or use a larger source or cell."
        raise DivergenceError(f"the solve diverged at {step.end:.4g} s: the air passes {MAX_SPEED:g} m/s. {cause}")


@qd.func
def _mobility(i: int, step: int, kind: Static, lightness: Static) -> float:
    """The air's density over the gas's at a cell's lower face, or 0 at a wall."""
    return qd.select(qd.max(kind[i], kind[i - step]) > AIR, 0.0, 2 / (2 - lightness[i] - lightness[i - step]))


@qd.func
def _walled(cell: Cell, frame: Vec3, ambient: Static, kind: Static, wall: Static, velocity: Static) -> Static:
    """A wall's faces move with it, though the wind slides over the ground. Also returns whether the cell is an unknown.

    A cell's upper faces belong to its neighbours, so the last cell before the outside has the outside's pressure.
    """
    new, unknown = Vec3(0.0), kind[cell.i] == AIR
    for axis in qd.static(range(3)):
        below = cell.i - cell.step[axis]
        solid = qd.max(kind[cell.i], kind[below])
        own = qd.select(kind[cell.i] == solid, wall[axis][cell.i], wall[axis][below])
        own -= frame[axis] + ambient[axis, cell.xyz.z]
        if qd.static(axis < 2):
            own = qd.select(solid == GROUND, 0.0, own)
        new[axis] = qd.select(solid > AIR, own, velocity[axis][cell.i])
        unknown &= kind[cell.i + cell.step[axis]] != OUTSIDE
    return new.x, new.y, new.z, qd.select(unknown, 1.0, 0.0)


@qd.func
def _equation(
    cell: Cell, size: float, kind: Static, lightness: Static, expansion: Static, unknown: Static, velocity: Static
) -> Static:
    weights, leak, faces, right = Vec3(0.0), 0.0, 0.0, size * expansion[cell.i]
    for axis in qd.static(range(3)):
        step = cell.step[axis]
        lower, upper = _mobility(cell.i, step, kind, lightness), _mobility(cell.i + step, step, kind, lightness)
        weights[axis] = lower * unknown[cell.i - step]
        leak += lower - weights[axis] + upper * (1 - unknown[cell.i + step])
        faces += qd.select(lower > 0, 1.0, 0.0) + qd.select(upper > 0, 1.0, 0.0)
        right -= velocity[axis][cell.i + step] - velocity[axis][cell.i]
    leak += qd.select(faces <= 3, _PINCHED_SEEPAGE, _SEEPAGE)
    return [unknown[cell.i] * value for value in (weights.x, weights.y, weights.z, leak, right)]


@qd.func
def _flow(cell: Cell, ambient: Static, velocity: Static) -> Vec3:
    return abs(Vec3([velocity[axis][cell.i] + ambient[axis, cell.xyz.z] for axis in qd.static(range(3))]))


@qd.func
def _demand(cell: Cell, size: float, ambient: Static, expansion: Static, velocity: Static) -> Static:
    return _flow(cell, ambient, velocity).max(), size * expansion[cell.i]


@kernel
def _pose(
    tiles: Tiles,
    size: float,
    frame_x: float,
    frame_y: float,
    frame_z: float,
    ambient: Array,
    kind: Floats,
    summary: Summary,
    wall: Components,
    unknown: Floats,
    velocity: Components,
    level: Level,
) -> None:
    walled = qd.static(velocity.x, velocity.y, velocity.z, unknown)
    fill(tiles, walled, _walled, (Vec3(frame_x, frame_y, frame_z), ambient, kind, axes(wall), axes(velocity)))
    equation = qd.static(level.weight_x, level.weight_y, level.weight_z, level.leak, level.right)
    fill(tiles, equation, _equation, (size, kind, summary.lightness, summary.expansion, unknown, axes(velocity)))
    tally(tiles, 0, 2, _demand, (size, ambient, summary.expansion, axes(velocity)))


@qd.func
def _pushed(cell: Cell, kind: Static, lightness: Static, pressure: Static, velocity: Static) -> Vec3:
    new = Vec3(0.0)
    for axis in qd.static(range(3)):
        rise = pressure[cell.i] - pressure[cell.i - cell.step[axis]]
        new[axis] = velocity[axis][cell.i] - _mobility(cell.i, cell.step[axis], kind, lightness) * rise
    return new


@qd.func
def _speeds(cell: Cell, ambient: Static, velocity: Static) -> Static:
    flow = _flow(cell, ambient, velocity)
    return flow.sum(), flow.x, flow.y, flow.z


@kernel
def _push(tiles: Tiles, ambient: Array, kind: Floats, summary: Summary, pressure: Floats, velocity: Components) -> None:
    fill(tiles, axes(velocity), _pushed, (kind, summary.lightness, pressure, axes(velocity)))
    tally(tiles, 1, 3, _speeds, (ambient, axes(velocity)))
