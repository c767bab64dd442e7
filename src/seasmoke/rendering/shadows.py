"""The shadow pass: how open each surface point is to the sun, the sky and the flames.

Each pixel of a 4×4 pattern aims its rays differently, and a blur over the same square gathers them without noise.
"""

import math

from seasmoke.device import Array, Int2, Static, Vec3, kernel, qd, row
from seasmoke.numerics.bodies import clearness, column, trace
from seasmoke.numerics.triangles import FAR
from seasmoke.rendering.daylight import AIR, SUN, SUNSHINE
from seasmoke.rendering.firelight import CENTRE, RADIUS, lamplight_on
from seasmoke.rendering.media import Atlas, optical_depth
from seasmoke.rendering.screen import SKY, Screen, footprint, pixel, ray

_SUN_SPREAD, _CLOUD_SPREAD = 0.012, 0.12  # radians: the sun with its glare, and what full cloud cover adds
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_SKY_SHADE = 0.4  # of smoke's optical depth; the rest of the skylight gets through by scattering
_CONTACT = 90.0  # pixels within which an object darkens its surroundings


@qd.func
def _around(axis: Vec3, radius: float, angle: float) -> Vec3:
    """The unit vector whose part square to `axis` has this length and angle."""
    side = qd.select(abs(axis.z) < 0.9, Vec3(-axis.y, axis.x, 0), Vec3(0, -axis.z, axis.y)).normalized()
    return radius * (qd.cos(angle) * side + qd.sin(angle) * axis.cross(side)) + qd.sqrt(1 - radius**2) * axis


@qd.func
def _pick_lamp(lamps: Static, point: Vec3, normal: Vec3, chance: float) -> int:
    """A lamp, chosen in proportion to the light that it gives here."""
    total, chosen = 0.0, 0
    for n in range(lamps.shape[0] - 1):
        share = lamplight_on(lamps, n, point, normal).sum()
        total += share
        if chance * total < share:
            chosen, chance = n, chance * total / share
        elif total > 0:
            chance = (chance * total - share) / qd.max(total - share, 1e-30)
    return chosen


@kernel
def cast_shadows(
    count: int,
    sparse: int,
    rays: Array,
    light: Array,
    lamps: Array,
    bodies: Array,
    meshes: Array,
    boxes: Array,
    sizes: Array,
    atlas: Atlas,
    screen: Screen,
) -> None:
    """`count` rays for each kind of light. If they are `sparse`, four pixels on one surface share theirs."""
    busy = bodies.shape[0] > 1 or boxes.shape[0] > 1
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        openness = Vec3(1 - screen.snow[y, x].y, 1, 1)
        if busy and screen.shows[y, x] != SKY and (_leader(screen, sparse, y, x) == Int2(y, x)).all():
            origin, direction, stretch = ray(rays, y, x)
            depth, normal, sun = screen.depth[y, x], screen.normal[y, x], row(light, SUN)
            width = footprint(rays, depth)
            point = origin + depth * stretch * direction + (0.5 * width + 1e-5 * depth) * normal
            turn = qd.select(sparse, 4 * (y & 2) + 2 * (x & 2) + 2, 4 * (y & 3) + (x & 3))
            sunny = row(light, SUNSHINE).sum() > 0 and normal.dot(sun) > 0
            for k in range(qd.select(bodies.shape[0] > 1, 3 * count, 0)):
                kind, sample = qd.raw_mod(k, 3), 16 * qd.raw_div(k, 3) + turn
                radius, angle = qd.sqrt((sample + 0.5) / (16 * count)), sample * _GOLDEN_ANGLE
                axis, spread, far = sun, _SUN_SPREAD + _CLOUD_SPREAD * light[AIR, 0] ** 2, qd.select(sunny, FAR, 0.0)
                if kind == 1:
                    axis, spread, far = normal, 1.0, _CONTACT * width * screen.height / 360
                if kind == 2:
                    lamp = _pick_lamp(lamps, point, normal, qd.math.fract(0.7549 * (sample + 0.5)))
                    way, size = column(lamps, lamp, CENTRE) - point, lamps[lamp, RADIUS, 0]
                    axis, spread = way.normalized(1e-20), size / qd.sqrt(way.norm_sqr() + size**2 + 1e-30)
                    far = qd.select(lamps.shape[0] > 1, way.norm() - size, 0.0)
                if far > 0:
                    distance, hit, _ = trace(bodies, meshes, point, _around(axis, radius * spread, angle), far)
                    blocked = qd.select(kind == 1, 1 - (distance / far) ** 2, qd.select(hit > 0, 1.0, 0.0))
                    blocked *= 1 - clearness(bodies, hit)
                    openness -= qd.select(qd.Vector([0, 1, 2]) == kind, blocked / count, 0.0) * Vec3(
                        1 - screen.snow[y, x].y, 1, 1
                    )
            for kind in range(qd.select(sunny and openness.x > 0, 0, 1), qd.select(boxes.shape[0] > 1, 2, 0)):
                way, growth = sun, 1.02
                if kind == 1:
                    way, growth = _around(normal, qd.sqrt((turn + 0.5) / 20), turn * _GOLDEN_ANGLE), 1.5
                depth = optical_depth(boxes, sizes, atlas.coarse, point, way, FAR, growth, (turn + 0.5) / 16)
                openness[kind] *= qd.exp(-depth * qd.select(kind == 1, _SKY_SHADE, 1.0))
        screen.openness[y, x] = openness
    for n in range(busy * screen.width * screen.height):
        y, x = pixel(screen, n)
        if screen.shows[y, x] != SKY and (_leader(screen, sparse, y, x) == Int2(y, x)).all():
            screen.spare[y, x] = _blurred(screen, screen.openness, sparse, y, x, 0, 1)
    for n in range(busy * screen.width * screen.height):
        y, x = pixel(screen, n)
        if screen.shows[y, x] != SKY:
            screen.openness[y, x] = _blurred(screen, screen.spare, sparse, y, x, 1, 0)


@qd.func
def _alike(screen: Screen, y: int, x: int, v: int, u: int) -> int:
    return screen.shows[v, u] == screen.shows[y, x] and screen.normal[v, u].dot(screen.normal[y, x]) > 0.7


@qd.func
def _leader(screen: Screen, sparse: int, y: int, x: int) -> Int2:
    """The row and column whose rays serve a pixel."""
    v, u = y & ~sparse, x & ~sparse
    return qd.select(sparse and _alike(screen, y, x, v, u), Int2(v, u), Int2(y, x))


@qd.func
def _blurred(screen: Screen, values: Static, sparse: int, y: int, x: int, down: int, right: int) -> Vec3:
    """The mean over one period of the pattern, of the pixels on the same surface."""
    total, weights = Vec3(0.0), 0.0
    for step in qd.static((-2, -1, 0, 1, 2)):
        v = qd.math.clamp(y + step * down, 0, screen.height - 1)
        u = qd.math.clamp(x + step * right, 0, screen.width - 1)
        if _alike(screen, y, x, v, u):
            leader = _leader(screen, sparse, v, u)
            total += values[leader.x, leader.y] / qd.static(max(abs(step), 1))
            weights += 1 / qd.static(max(abs(step), 1))
    return total / weights
