"""A table of particles of smoke, with a row for each. Places are from an origin that the host keeps."""

from seasmoke.device import Static, Vec3, qd

PLACE, MASS = 0, 3
"""Its x, y and z [m], and its kg, which is −1 once it has died."""
VELOCITY, AGE = 4, 7
"""The age [s] is negative until the step in which it is born."""
WIDE, TALL, LIFETIME, SERIAL = 8, 9, 10, 11
"""The variances [m²] of a puff of its age, sideways and upward; and two columns that number it."""
SLIP, EDDY, MEANDER = 13, 16, 19
"""Its velocity through the air; and in standard deviations, the eddy that it is in, and the x and y of a slow one."""
PASSIVE = 21
"""The columns so far. A table has the rest only once its smoke is hot or has a diffusion force."""
LIFT, LEAN, HOME = 21, 22, 25
"""The cube root of its source's buoyancy flux; its way out of a rising plume; and where its source was."""
GLOW = MASS
"""A spark has only a place, a velocity, and this share of its life left."""
COLUMNS = 28

SERIAL_BASE = 2**24


@qd.func
def vector(table: Static, n: int, column: Static) -> Vec3:
    return Vec3(table[n, column], table[n, column + 1], table[n, column + 2])


@qd.func
def store(table: Static, n: int, column: Static, value: Vec3) -> None:
    for axis in qd.static(range(3)):
        table[n, column + axis] = value[axis]
