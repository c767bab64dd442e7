"""The flow through the faces of smoke cells, from the velocity grid's.

Each coarse face's flow is tilted across its four parts, and the inner faces take up the difference (Tóth and Roe
2002). Every smoke cell then has its parent's divergence, and nothing crosses a wall.
"""

from seasmoke.device import Array, Floats, Int3, Static, kernel, qd
from seasmoke.gas.state import AIR, Components, State, Workspace, axes
from seasmoke.gas.step import Step
from seasmoke.numerics.tiles import Cell, Tiles, cell_at, each_parent, steps, tile_of

_AJAR = 1e-20  # added to each open face, so that a Courant number of exactly 0 marks a closed one


def refine(state: State, space: Workspace, step: Step, substeps: int) -> None:
    """Fill in `space.courant`. Faces to solids and to inactive tiles are closed."""
    courant = step.dt / substeps / step.plan.cell
    _refine(
        space.smoke.tiles, space.air.tiles, courant, space.ambient, space.on, state.kind, state.velocity, space.courant
    )


@qd.func
def _tilt(face: int, step: int, field: Static) -> float:
    """The change from a face's centre to the centre of its upper half, with no new extremes."""
    behind, ahead = field[face] - field[face - step], field[face + step] - field[face]
    bound = 2 * qd.min(abs(behind), abs(ahead))
    return qd.math.clamp((behind + ahead) / 2, -bound, bound) / 4


@qd.func
def _split(
    parent: Cell,
    fine_step: Int3,
    scale: float,
    ambient: Static,
    on: Static,
    kind: Static,
    velocity: Static,
    courant: Static,
) -> None:
    inside = kind[parent.i] == AIR
    # Row: the component. Column: the axis along which it tilts; on the diagonal, the flow itself.
    lower, upper = qd.Matrix.zero(qd.f32, 3, 3), qd.Matrix.zero(qd.f32, 3, 3)
    for axis, along in qd.static(qd.ndrange(3, 3)):
        above = parent.i + parent.step[axis]
        if qd.static(along == axis):
            lower[axis, axis] = velocity[axis][parent.i] + ambient[axis, parent.xyz.z]
            upper[axis, axis] = velocity[axis][above] + ambient[axis, parent.xyz.z]
        else:
            below_open, above_open = kind[parent.i - parent.step[axis]] <= AIR, kind[above] <= AIR
            lower[axis, along] = qd.select(below_open, _tilt(parent.i, parent.step[along], velocity[axis]), 0.0)
            upper[axis, along] = qd.select(above_open, _tilt(above, parent.step[along], velocity[axis]), 0.0)
    first, middle, stretch = cell_at(2 * parent.xyz, fine_step).i, (lower + upper) / 2, (upper - lower) / 2
    for axis in qd.static(range(3)):
        one, two = qd.static((axis + 1) % 3, (axis + 2) % 3)
        neighbour = tile_of(2 * parent.xyz - qd.Vector.unit(3, axis, qd.i32))
        joined = inside & (kind[parent.i - parent.step[axis]] == AIR) & (on[qd.max(neighbour, 0)] > 0)
        centre = middle[axis, axis] + stretch[one, axis] + stretch[two, axis]
        for a, b in qd.static(qd.ndrange(2, 2)):
            outer = lower[axis, axis] + (2 * a - 1) * lower[axis, one] + (2 * b - 1) * lower[axis, two]
            inner = centre + (2 * a - 1) * middle[axis, one] + (2 * b - 1) * middle[axis, two]
            face = first + a * fine_step[one] + b * fine_step[two]
            courant[axis][face] = qd.select(joined, qd.math.clamp(scale * outer + _AJAR, -1, 1), 0.0)
            courant[axis][face + fine_step[axis]] = qd.select(inside, qd.math.clamp(scale * inner + _AJAR, -1, 1), 0.0)


@kernel
def _refine(
    tiles: Tiles,
    air: Tiles,
    scale: float,
    ambient: Array,
    on: Array,
    kind: Floats,
    velocity: Components,
    courant: Components,
) -> None:
    each_parent(tiles, steps(air), _split, (scale, ambient, on, kind, axes(velocity), axes(courant)))
