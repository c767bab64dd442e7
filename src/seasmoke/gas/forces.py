"""What moves the air: the wind and the drag around it, buoyancy, vorticity confinement, and unresolved eddies."""

import math

import numpy as np

from seasmoke.device import Array, Floats, Static, Vec3, kernel, qd, row, write
from seasmoke.gas.laws import fireball_time
from seasmoke.gas.state import Components, State, Summary, Workspace, axes
from seasmoke.gas.step import Step
from seasmoke.numerics.constants import GRAVITY
from seasmoke.numerics.noise import noise3
from seasmoke.numerics.tiles import Cell, Tiles, fill
from seasmoke.scene import Fire
from seasmoke.scene.values import Vector

RENEWAL = 1.0  # s in which the air in a carried domain is replaced
_CONFINEMENT = 0.02  # over (cell × vorticity²)
_SEEDING = 0.9  # random acceleration over the buoyant one
_ACROSS = 0.1  # the part of it that is not along the buoyancy
_EDDY = 0.1  # an unresolved eddy's width, in plume widths
_STIRRING = 3.0  # random acceleration over (friction velocity)² / (eddy width)
_BLAST = 15.0  # that of a fireball as it starts, over g


def blow_around(state: State, space: Workspace, step: Step) -> None:
    """Find the velocity of the undisturbed air.

    Tang's drag, linear in the source's velocity v, raises a drift u: du/dt = −drag (v + u) − u / RENEWAL.
    """
    drag = step.value(step.effect.drag)
    steady = -step.source_velocity * drag / (drag + 1 / RENEWAL)
    state.drift = steady + (state.drift - steady) * math.exp(-(drag + 1 / RENEWAL) * step.dt)
    write(space.ambient, np.ascontiguousarray(layer_winds(state, space, step).T, np.float32))


def layer_winds(state: State, space: Workspace, step: Step) -> Vector:
    """The wind and the drift in each layer of velocity cells, at its height above the ground below the source."""
    layers = state.origin[2] + (np.arange(space.air.layout.shape[2] + 1) + 0.5) * 2 * step.plan.cell
    return step.world.wind.velocity(layers - step.world.ground_level(step.centre), step.end) + state.drift


def add_forces(state: State, space: Workspace, step: Step) -> None:
    size = 2 * step.plan.cell
    up = np.array([0, 0, 1.0]) + step.value(step.effect.buoyancy_tilt) * (step.nozzle - [0, 0, 1])
    up *= GRAVITY / max(float(np.linalg.norm(up)), 1e-9)
    eddy = max(_EDDY * step.plan.scale, 1.5 * size)
    # The eddies drift up and across, so that no place keeps the same push.
    phase = state.scrolled * step.plan.cell / eddy - step.end * math.sqrt(GRAVITY / eddy) * np.array([0.13, 0.09, 0.5])
    confinement = _CONFINEMENT * step.value(step.effect.vorticity_confinement) / size * step.plan.turbulence
    fastest = 2 * math.sqrt(GRAVITY * step.plan.scale)
    stirring = _STIRRING * step.world.wind.turbulence(step.end) ** 2 / eddy
    if isinstance(step.effect, Fire) and step.since_blast < math.inf:
        stirring += (
            _BLAST * GRAVITY * math.exp(-step.since_blast / fireball_time(step.effect.energy / len(step.effect.source)))
        )
    rows = [up, phase % 1024, [confinement, fastest, 0], [_SEEDING * step.plan.turbulence, stirring, size / eddy]]
    fields = (state.summary, space.first, space.scalar, space.second, state.velocity)
    _add_forces(space.air.tiles, step.dt, size, step.seed, np.array(rows, np.float32), space.ambient, *fields)


@qd.func
def _slope(cell: Cell, axis: Static, along: Static, velocity: Static) -> float:
    """The change of a component over one cell, at the cell's centre."""
    field = qd.static(velocity[axis])
    step, upper = cell.step[along], cell.i + cell.step[axis]
    return (field[cell.i + step] + field[upper + step] - field[cell.i - step] - field[upper - step]) / 4


@qd.func
def _curl(cell: Cell, velocity: Static) -> Static:
    """Vorticity times the cell's side [m/s], and its magnitude."""
    curl = Vec3(0.0)
    for axis in qd.static(range(3)):
        first, second = qd.static((axis + 1) % 3, (axis + 2) % 3)
        curl[axis] = _slope(cell, second, first, velocity) - _slope(cell, first, second, velocity)
    return curl.x, curl.y, curl.z, curl.norm()


@qd.func
def _acceleration(
    cell: Cell, seed: int, table: Static, lightness: Static, presence: Static, curl: Static, swirl: Static
) -> Vec3:
    """Buoyancy is g (ρ₀ − ρ) / ρ. Confinement (Fedkiw et al. 2001) grows with the swirl, up to the `fastest`."""
    up, phase = row(table, 0), row(table, 1)
    confinement, fastest, _ = row(table, 2)
    seeding, stirring, pitch = row(table, 3)
    buoyancy = lightness[cell.i] / (1 - lightness[cell.i])
    inward = Vec3([swirl[cell.i + cell.step[k]] - swirl[cell.i - cell.step[k]] for k in qd.static(range(3))])
    vorticity = Vec3([curl[axis][cell.i] for axis in qd.static(range(3))])
    confining = confinement * qd.min(swirl[cell.i], fastest) * inward.normalized(1e-12).cross(vorticity)
    laden = qd.min(presence[cell.i], 1.0)
    noise = noise3(cell.xyz * pitch + phase, seed)
    buoyant = buoyancy * ((1 + seeding * noise.z) * up + seeding * _ACROSS * GRAVITY * noise)
    return buoyant + laden * (confining + stirring * noise)


@qd.func
def _accelerated(cell: Cell, dt: float, size: float, ambient: Static, force: Static, velocity: Static) -> Vec3:
    """Air that rises through a sheared wind keeps the speed that it had."""
    new = Vec3(0.0)
    for axis in qd.static(range(3)):
        below = cell.i - cell.step[axis]
        shear = (ambient[axis, cell.xyz.z + 1] - ambient[axis, cell.xyz.z]) / size
        new[axis] = velocity[axis][cell.i] + dt * (force[axis][cell.i] + force[axis][below]) / 2
        new[axis] -= dt * shear * velocity[2][cell.i]
    return new


@kernel
def _add_forces(
    tiles: Tiles,
    dt: float,
    size: float,
    seed: int,
    table: Array,
    ambient: Array,
    summary: Summary,
    curl: Components,
    swirl: Floats,
    force: Components,
    velocity: Components,
) -> None:
    fill(tiles, (curl.x, curl.y, curl.z, swirl), _curl, (axes(velocity),))
    fill(tiles, axes(force), _acceleration, (seed, table, summary.lightness, summary.presence, axes(curl), swirl))
    fill(tiles, axes(velocity), _accelerated, (dt, size, ambient, axes(force), axes(velocity)))
