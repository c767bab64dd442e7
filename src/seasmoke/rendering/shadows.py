"""The shadow pass: how open the bodies leave each surface point to the sun, the sky and the flames.

Each pixel of a 4×4 pattern aims its rays differently, and a blur over the same square gathers them without noise.
"""

import math
from functools import cache

import numpy as np

from seasmoke.device import Array, Int2, Static, Vec2, Vec3, kernel, qd, row
from seasmoke.numerics.bodies import clearness, column, trace
from seasmoke.numerics.constants import GOLDEN_ANGLE
from seasmoke.numerics.triangles import FAR
from seasmoke.rendering.daylight import AIR, AMBIENT, SUN, SUNSHINE
from seasmoke.rendering.firelight import CENTRE, RADIUS, lamplight_on
from seasmoke.rendering.screen import SKY, Screen, footprint, lasting, paint, pixel, ray

_SUN_SPREAD, _CLOUD_SPREAD = 0.012, 0.12  # radians: the sun with its glare, and what full cloud cover adds
_DIM = 0.003  # lux for each cd/m² of the sky, below which flames cast no shadow that a level would show
_CONTACT = 90.0  # pixels within which an object darkens its surroundings


@qd.func
def around(axis: Vec3, radius: float, turn: Vec2) -> Vec3:
    """The unit vector whose part square to `axis` has this length, and the angle of this cosine and sine."""
    side = qd.select(abs(axis.z) < 0.9, Vec3(-axis.y, axis.x, 0), Vec3(0, -axis.z, axis.y)).normalized()
    return radius * (turn.x * side + turn.y * axis.cross(side)) + qd.sqrt(1 - radius**2) * axis


@qd.func
def surface_point(rays: Static, screen: Screen, y: int, x: int) -> Vec3:
    """Just off a pixel's surface."""
    origin, direction, stretch = ray(rays, y, x)
    depth = screen.depth[y, x]
    return origin + depth * stretch * direction + (0.5 * footprint(rays, depth) + 1e-5 * depth) * screen.normal[y, x]


@qd.func
def _pick_lamp(lamps: Static, point: Vec3, normal: Vec3, chance: float) -> Static:
    """A lamp, chosen in proportion to the light that it gives here; and the light of them all."""
    total, chosen = 0.0, 0
    for n in range(lamps.shape[0] - 1):
        share = lamplight_on(lamps, n, point, normal).sum()
        total += share
        if chance * total < share:
            chosen, chance = n, chance * total / share
        elif total > 0:
            chance = (chance * total - share) / qd.max(total - share, 1e-30)
    return chosen, total


def cast_shadows(
    per_pixel: float, still: bool, rays: Array, light: Array, lamps: Array, solids: tuple[Array, Array], screen: Screen
) -> None:
    """With fewer rays than one `per_pixel`, four pixels on one surface share theirs. If all is `still` as in the last
    picture, the rays to the sun and the sky are too."""
    if len(solids[0]) > 1:
        _trace(
            math.ceil(per_pixel),
            per_pixel < 1,
            still,
            _turns(math.ceil(per_pixel)),
            rays,
            light,
            lamps,
            *solids,
            screen,
        )
        _blur(per_pixel < 1, screen)
    else:
        _open(screen)


@cache
def _turns(count: int) -> Array:
    """For each ray of the pattern: the cosine and sine of its angle, and its radius."""
    samples = np.arange(16 * count)
    angles = GOLDEN_ANGLE * samples
    return np.c_[np.cos(angles), np.sin(angles), np.sqrt((samples + 0.5) / len(samples))].astype(np.float32)


@kernel
def _trace(
    count: int,
    sparse: int,
    still: int,
    turns: Array,
    rays: Array,
    light: Array,
    lamps: Array,
    bodies: Array,
    meshes: Array,
    screen: Screen,
) -> None:
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        shows, mark = screen.shows[y, x], 0.0
        if shows != SKY and (_leader(screen, sparse, y, x) == Int2(y, x)).all():
            mark = qd.select(lasting(shows), shows + 0.5, 0.0)
            known = still and mark != 0 and mark == screen.traced[y, x].w
            openness = Vec3(qd.select(known, screen.traced[y, x].xy, 1.0), 1)
            kinds = Int2(qd.select(known, 2, 0), qd.select(lamps.shape[0] > 1, 3, 2))
            if kinds.x < kinds.y:
                point, normal, sun = surface_point(rays, screen, y, x), screen.normal[y, x], row(light, SUN)
                turn = qd.select(sparse, 4 * (y & 2) + 2 * (x & 2) + 2, 4 * (y & 3) + (x & 3))
                sunny = row(light, SUNSHINE).sum() > 0 and normal.dot(sun) > 0
                for k in range(count * kinds.x, count * kinds.y):
                    kind, sample = qd.raw_div(k, count), 16 * qd.raw_mod(k, count) + turn
                    axis, spread = sun, _SUN_SPREAD + _CLOUD_SPREAD * light[AIR, 0] ** 2
                    far = qd.select(sunny, FAR, 0.0)
                    if kind == 1:
                        axis, spread = normal, 1.0
                        far = _CONTACT * footprint(rays, screen.depth[y, x]) * screen.height / 360
                    if kind == 2:
                        lamp, lux = _pick_lamp(lamps, point, normal, qd.math.fract(0.7549 * (sample + 0.5)))
                        way, size = column(lamps, lamp, CENTRE) - point, lamps[lamp, RADIUS, 0]
                        axis, spread = way.normalized(1e-20), size / qd.sqrt(way.norm_sqr() + size**2 + 1e-30)
                        far = qd.select(lux > _DIM * row(light, AMBIENT + 4).sum(), way.norm() - size, 0.0)
                    if far > 0:
                        way = around(axis, turns[sample, 2] * spread, row(turns, sample).xy)
                        distance, hit, _ = trace(bodies, meshes, point, way, far)
                        blocked = qd.select(kind == 1, 1 - (distance / far) ** 2, 1.0) * (1 - clearness(bodies, hit))
                        openness -= qd.select((qd.Vector([0, 1, 2]) == kind) & (hit > 0), blocked / count, 0.0)
            screen.traced[y, x].xyz = openness
        screen.traced[y, x].w = mark


@qd.func
def _under_snow(y: int, x: int, snow: Static) -> Vec3:
    return Vec3(1 - snow[y, x].y, 1, 1)


@kernel
def _open(screen: Screen) -> None:
    paint(screen.openness, _under_snow, (screen.snow,))


@kernel
def _blur(sparse: int, screen: Screen) -> None:
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        if screen.shows[y, x] != SKY and (_leader(screen, sparse, y, x) == Int2(y, x)).all():
            screen.spare[y, x] = _blurred(screen, screen.traced, sparse, y, x, 0, 1)
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        if screen.shows[y, x] != SKY:
            screen.openness[y, x] = _blurred(screen, screen.spare, sparse, y, x, 1, 0) * _under_snow(y, x, screen.snow)


@qd.func
def alike(screen: Screen, y: int, x: int, v: int, u: int) -> int:
    """Whether two pixels show the same face."""
    return screen.shows[v, u] == screen.shows[y, x] and screen.normal[v, u].dot(screen.normal[y, x]) > 0.7


@qd.func
def _leader(screen: Screen, sparse: int, y: int, x: int) -> Int2:
    """The row and column whose rays serve a pixel."""
    leader = Int2(y, x)
    if sparse:
        leader = qd.select(alike(screen, y, x, y & -2, x & -2), leader & -2, leader)
    return leader


@qd.func
def _blurred(screen: Screen, values: Static, sparse: int, y: int, x: int, down: int, right: int) -> Vec3:
    """The mean over one period of the pattern, of the pixels on the same surface."""
    total, weights = Vec3(0.0), 0.0
    for step in qd.static((-2, -1, 0, 1, 2)):
        v = qd.math.clamp(y + step * down, 0, screen.height - 1)
        u = qd.math.clamp(x + step * right, 0, screen.width - 1)
        if alike(screen, y, x, v, u):
            leader = _leader(screen, sparse, v, u)
            total += values[leader.x, leader.y].xyz / qd.static(max(abs(step), 1))
            weights += 1 / qd.static(max(abs(step), 1))
    return total / weights
