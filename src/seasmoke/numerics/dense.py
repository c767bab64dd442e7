"""Dense grids in flat arrays, in which z runs fastest."""

from seasmoke.device import Int3, Static, Vec3, qd


@qd.func
def unflatten(n: int, shape: Int3) -> Int3:
    line = qd.raw_div(n, shape.z)
    return Int3(qd.raw_div(line, shape.y), qd.raw_mod(line, shape.y), n - line * shape.z)


@qd.func
def blend(field: Static, first: int, step_x: int, step_y: int, part: Vec3) -> Static:
    """The trilinear value at `part` of the way across the eight elements from `first`."""
    along = [
        field[first + step] + part.z * (field[first + step + 1] - field[first + step])
        for step in (0, step_y, step_x, step_x + step_y)
    ]
    near, far = along[0] + part.y * (along[1] - along[0]), along[2] + part.y * (along[3] - along[2])
    return near + part.x * (far - near)


@qd.func
def interpolate_in(field: Static, first: int, shape: Int3, place: Vec3) -> Static:
    """The value at a place, counted in elements from the low corner of the grid that starts at `first`."""
    point = qd.math.clamp(place - 0.5, 0, shape - 1.001)
    base = qd.cast(point, qd.i32)
    return blend(
        field, first + (base.x * shape.y + base.y) * shape.z + base.z, shape.y * shape.z, shape.z, point - base
    )
