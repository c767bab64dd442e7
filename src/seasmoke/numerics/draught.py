"""The air that a gas has set moving, as other effects feel it."""

from dataclasses import dataclass

from seasmoke.device import Bundle, Floats, Int3, Static, Vec3, Vec4, qd
from seasmoke.numerics.dense import blend
from seasmoke.numerics.tiles import cell_at


@dataclass(frozen=True)
class Draught(Bundle):
    """Fields on a sparse grid. The velocity is on the cells' lower faces, and is less the wind's [m/s]."""

    x: Floats
    y: Floats
    z: Floats
    lightness: Floats  # 1 − the gas's density over the air's
    east: int  # cells
    north: int
    up: int
    stride_x: int
    stride_y: int
    cell: float  # m


@qd.func
def _value(field: Static, step: Int3, place: Vec3) -> float:
    return blend(field, cell_at(qd.floor(place, qd.i32), step).i, step.x, step.y, qd.math.fract(place))


@qd.func
def draught_at(draught: Draught, point: Vec3) -> Vec4:
    """The velocity and the lightness at a point, which is counted from the grid's corner [m]."""
    place, step, found = point / draught.cell - 0.5, Int3(draught.stride_x, draught.stride_y, 1), Vec4(0.0)
    if place.min() > -1 and (place < Int3(draught.east, draught.north, draught.up)).all():
        found = Vec4(
            _value(draught.x, step, place + Vec3(0.5, 0, 0)),
            _value(draught.y, step, place + Vec3(0, 0.5, 0)),
            _value(draught.z, step, place + Vec3(0, 0, 0.5)),
            _value(draught.lightness, step, place),
        )
    return found
