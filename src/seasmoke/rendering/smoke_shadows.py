"""The shadows of volumes. They are soft, so they are traced from a lattice of pixels and interpolated."""

from seasmoke.device import Array, Int2, Static, Vec2, Vec3, kernel, qd, row
from seasmoke.numerics.constants import GOLDEN_ANGLE
from seasmoke.numerics.triangles import FAR
from seasmoke.rendering.daylight import SUN, SUNSHINE
from seasmoke.rendering.media import Atlas, Media, optical_depth
from seasmoke.rendering.screen import LATTICE, SKY, Screen, pixel
from seasmoke.rendering.shadows import alike, around, surface_point

_SKY_SHADE = 0.4  # of smoke's optical depth; the rest of the skylight gets through by scattering


def shade_by_volumes(count: int, rays: Array, light: Array, media: Media, screen: Screen) -> None:
    """Dims `screen.openness`, by a ray to the sun and `count` to the sky."""
    for on_lattice in (True, False):
        _shade(on_lattice, count, rays, light, media.boxes, media.sizes, media.atlas, screen)


@qd.func
def _node(screen: Screen, v: int, u: int) -> Int2:
    """The row and column of a node of the lattice."""
    return qd.min(Int2(LATTICE) * Int2(v, u), Int2(screen.height, screen.width) - 1)


@qd.func
def _interpolated(screen: Screen, y: int, x: int) -> Static:
    """The weighted sum over the four nodes around a pixel that show its surface, and their weight."""
    low, total, weights = qd.raw_div(Int2(y, x), Int2(LATTICE)), Vec2(0.0), 0.0
    part = Int2(y, x) / Vec2(LATTICE) - low
    for down, right in qd.static(((0, 0), (0, 1), (1, 0), (1, 1))):
        node, shares = _node(screen, low.x + down, low.y + right), abs(Vec2(1 - down, 1 - right) - part) + 0.01
        if alike(screen, y, x, node.x, node.y):
            total += shares.x * shares.y * screen.lattice[low.x + down, low.y + right]
            weights += shares.x * shares.y
    return total, weights


@kernel
def _shade(
    on_lattice: int, count: int, rays: Array, light: Array, boxes: Array, sizes: Array, atlas: Atlas, screen: Screen
) -> None:
    """First the nodes, and then every pixel. One that no node serves traces its own rays."""
    rows, columns = screen.lattice.shape[0], screen.lattice.shape[1]
    for n in range(qd.select(on_lattice, rows * columns, screen.width * screen.height)):
        v, u, y, x, clear, weights = 0, 0, 0, 0, Vec2(0.0), 0.0
        if on_lattice:
            v, u = qd.raw_mod(n, rows), qd.raw_div(n, rows)
            y, x = _node(screen, v, u)
        else:
            y, x = pixel(screen, n)
        if screen.shows[y, x] != SKY:
            if not on_lattice:
                clear, weights = _interpolated(screen, y, x)
            if weights == 0:
                point, normal, weights = surface_point(rays, screen, y, x), screen.normal[y, x], 1.0
                turn = Vec2(1, 0)
                for k in range(qd.select(row(light, SUNSHINE).sum() > 0, -1, 0), count):
                    way, growth, share = row(light, SUN), 1.02, Vec2(1, 0)
                    if k >= 0:
                        turn = qd.math.cmul(turn, Vec2(qd.cos(GOLDEN_ANGLE), qd.sin(GOLDEN_ANGLE)))
                        way, growth = around(normal, qd.sqrt(0.8 * (k + 0.5) / count), turn), 1.5
                        share = Vec2(0, 1 / count)
                    depth = optical_depth(boxes, sizes, atlas.coarse, point, way, FAR, growth, 0.5)
                    if depth > 0:
                        clear += share * (qd.exp(-depth * qd.select(k < 0, 1.0, _SKY_SHADE)) - 1)
                clear += 1
            if on_lattice:
                screen.lattice[v, u] = clear
            else:
                screen.openness[y, x] = screen.openness[y, x] * Vec3(clear / weights, 1)
