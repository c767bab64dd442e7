"""Dense grids in flat arrays, in which z runs fastest."""

from seasmoke.device import Int3, Static, Vec3, Vec4, qd
from seasmoke.numerics.tiles import bounded


@qd.func
def flatten(place: Int3, shape: Int3) -> int:
    return (place.x * shape.y + place.y) * shape.z + place.z


@qd.func
def unflatten(n: int, shape: Int3) -> Int3:
    line = qd.raw_div(n, shape.z)
    return Int3(qd.raw_div(line, shape.y), qd.raw_mod(line, shape.y), n - line * shape.z)


@qd.func
def blend(field: Static, first: int, step_x: int, step_y: int, part: Vec3) -> Static:
    """The trilinear value at `part` of the way across the eight elements from `first`."""
    across = Vec4(1 - part.x, 1 - part.x, part.x, part.x) * Vec4(1 - part.y, part.y, 1 - part.y, part.y)
    lower, upper = qd.zero(field[first]), qd.zero(field[first])
    for k in qd.static(range(4)):
        line = bounded(first + (k >> 1) * step_x + (k & 1) * step_y, 30)
        lower, upper = lower + across[k] * field[line], upper + across[k] * field[line + 1]
    return lower + part.z * (upper - lower)


@qd.func
def interpolate_in(field: Static, first: int, shape: Int3, place: Vec3) -> Static:
    """The value at a place, counted in elements from the low corner of the grid that starts at `first`."""
    point = qd.math.clamp(place - 0.5, 0, shape - 1.001)
    base = qd.cast(point, qd.i32)
    return blend(field, first + flatten(base, shape), shape.y * shape.z, shape.z, point - base)
