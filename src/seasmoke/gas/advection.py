"""The velocity carries itself, by MacCormack's method, clamped to what it was interpolated from.

Where the air crosses little of a cell in a step, the whole correction would leave central differences, under which
noise of the cells' size grows until it fills the domain.
"""

from seasmoke.device import Array, Static, Vec3, greater, kernel, lesser, qd
from seasmoke.gas.state import Components, State, Workspace, axes
from seasmoke.gas.step import Step
from seasmoke.numerics.tiles import Cell, Tiles, fill

_DAMPING = 0.15  # the share of the correction that a very short step leaves out
_REACH = 2.99  # cells; what the grid's margin allows


def advect(state: State, space: Workspace, step: Step) -> None:
    _advect(space.air.tiles, step.dt / (2 * step.plan.cell), space.ambient, state.velocity, space.first, space.second)
    state.velocity, space.second = space.second, state.velocity


@qd.func
def _travel(cell: Cell, axis: Static, courant: float, ambient: Static, velocity: Static) -> Vec3:
    """How many cells the air at a lower face moves during the step."""
    flow = Vec3(0.0)
    for other in qd.static(range(3)):
        field = qd.static(velocity[other])
        if qd.static(other == axis):
            flow[other] = field[cell.i]
        else:
            behind, ahead = cell.i - cell.step[axis], cell.step[other]
            flow[other] = (field[cell.i] + field[cell.i + ahead] + field[behind] + field[behind + ahead]) / 4
        flow[other] += ambient[other, cell.xyz.z]
    return qd.math.clamp(courant * flow, -_REACH, _REACH)


@qd.func
def _sample(cell: Cell, offset: Vec3, field: Static) -> Static:
    """The trilinear value at an offset from the cell, and the least and greatest of its eight corners."""
    whole = qd.floor(offset)
    part = offset - whole
    first = cell.i + qd.math.clamp(qd.cast(whole, qd.i32), -3, 2).dot(cell.step)  # in bounds even for a NaN
    rows = [first, first + cell.step.y, first + cell.step.x, first + cell.step.x + cell.step.y]
    below, above = qd.Vector([field[row] for row in rows]), qd.Vector([field[row + 1] for row in rows])
    along = qd.math.mix(below, above, part.z)
    across = qd.math.mix(along.xz, along.yw, part.y)
    low, high = lesser(below, above), greater(below, above)
    least, most = lesser(low.xy, low.zw), greater(high.xy, high.zw)
    return qd.math.mix(across.x, across.y, part.x), lesser(least.x, least.y), greater(most.x, most.y)


@qd.func
def _forward(cell: Cell, axis: Static, courant: float, ambient: Static, velocity: Static) -> Static:
    return _sample(cell, -_travel(cell, axis, courant, ambient, velocity), velocity[axis])


@qd.func
def _predicted(cell: Cell, courant: float, ambient: Static, velocity: Static) -> Static:
    return [_forward(cell, axis, courant, ambient, velocity)[0] for axis in qd.static(range(3))]


@qd.func
def _corrected(cell: Cell, courant: float, ambient: Static, velocity: Static, predicted: Static) -> Vec3:
    new = Vec3(0.0)
    for axis in qd.static(range(3)):
        travel = _travel(cell, axis, courant, ambient, velocity)
        guess, least, greatest = _sample(cell, -travel, velocity[axis])
        error = velocity[axis][cell.i] - _sample(cell, travel, predicted[axis])[0]
        share = 1 - _DAMPING * greater(1 - 2 * abs(travel).max(), 0.0)
        new[axis] = qd.math.clamp(guess + share * error / 2, least, greatest)
    return new


@kernel
def _advect(
    tiles: Tiles, courant: float, ambient: Array, velocity: Components, predicted: Components, new: Components
) -> None:
    fill(tiles, axes(predicted), _predicted, (courant, ambient, axes(velocity)))
    fill(tiles, axes(new), _corrected, (courant, ambient, axes(velocity), axes(predicted)))
