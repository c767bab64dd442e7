"""The surfaces that snow can lie on, as kernels see them: a grid of columns, with a node wherever one meets a surface.

Places are from the area's south-west corner, at z = 0. Node 0 is the open ground beyond the area. Each node has a link
toward +x, −x, +y and −y, in that order, to the node that snow would reach going that way.
"""

from dataclasses import dataclass

from seasmoke.device import Array, Bundle, Int2, Ints, Static, Vec2, Vec3, qd

OPEN, VOID = 0, -1
"""Where a link leads, if not to a node in the area."""

JOINED = -1.0
"""The sill of a link along the same surface. That of a drop is 0, and that of a wall its height [m]."""

WATER, DENSITY, HEAT, ALBEDO = range(4)
"""A node's pack of snow: kg for each m² of plan, kg/m³, J/m² above ice at 0 °C, and its albedo."""


@dataclass(frozen=True)
class Sheets(Bundle):
    first: Ints  # each column's highest node; the others follow
    columns: Ints  # each node's
    sites: Array  # each node's z, the slopes of its surface, and the row of its body, or 0 for the ground
    links: Array
    sills: Array
    rims: Array  # the way to the surface's true edge, if that is next to it; and how far off a drop is [m]
    east: int  # columns along x
    north: int
    cell_x: float  # m
    cell_y: float


@qd.func
def heading(way: int) -> Int2:
    return qd.select(Int2(0, 1) == way >> 1, 1 - 2 * (way & 1), 0)


@qd.func
def cell_of(sheets: Sheets) -> Vec2:
    return Vec2(sheets.cell_x, sheets.cell_y)


@qd.func
def square_of(sheets: Sheets, column: int) -> Int2:
    return Int2(qd.raw_div(column, sheets.north), qd.raw_mod(column, sheets.north))


@qd.func
def column_at(sheets: Sheets, square: Int2) -> int:
    """−1 beyond the area."""
    inside = square.min() >= 0 and square.x < sheets.east and square.y < sheets.north
    return qd.select(inside, square.x * sheets.north + square.y, -1)


@qd.func
def centre_of(sheets: Sheets, square: Int2) -> Vec2:
    """It is a little off the middle, where a wall of no thickness is likely to stand."""
    return (square + Vec2(0.5013, 0.5017)) * cell_of(sheets)


@qd.func
def place_of(sheets: Sheets, node: int) -> Vec3:
    return Vec3(centre_of(sheets, square_of(sheets, sheets.columns[node])), sheets.sites[node].x)


@qd.func
def depth_of(pack: Static) -> float:
    return pack[WATER] / pack[DENSITY]


@qd.func
def node_near(sheets: Sheets, square: Int2, point: Vec3) -> int:
    """A column's node whose surface passes through a point, or `VOID`."""
    column, found = column_at(sheets, square), VOID
    if column >= 0:
        away = point.xy - centre_of(sheets, square)
        least = 0.75 * sheets.cell_x
        for node in range(sheets.first[column], sheets.first[column + 1]):
            site = sheets.sites[node]
            miss = abs(site.x + site.yz.dot(away) - point.z) / qd.sqrt(1 + site.yz.norm_sqr())
            if miss < least:
                found, least = node, miss
    return found


@qd.func
def corner_of(sheets: Sheets, place: Vec2, corner: int) -> Static:
    """One of the four columns around a place, and its bilinear weight, which is never quite 0."""
    within, step = place / cell_of(sheets) - 0.5, Int2(corner >> 1, corner & 1)
    weights = qd.select(step, within - qd.floor(within), 1 - within + qd.floor(within))
    return qd.floor(within, qd.i32) + step, weights.x * weights.y + 1e-6
