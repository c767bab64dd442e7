"""Far woods and hills, painted behind the plain. Like clouds, they are the same from wherever they are seen."""

import math

from seasmoke.device import Int3, Static, Vec2, Vec3, Vec4, qd, row
from seasmoke.numerics.constants import SNOW_COLOR
from seasmoke.numerics.noise import random3
from seasmoke.rendering.daylight import GROUND, PLACE, SCENERY, SUN, SUNSHINE
from seasmoke.rendering.sky import ambient, texture, through_haze

# From the farthest ridge to the nearest: their distances and heights [m], and the noise's turns in a circle.
_DISTANCES, _HEIGHTS, _TURNS = (12e3, 5e3, 1900.0), (560.0, 170.0, 42.0), (1, 1, 2)
_TALL, _WIDE, _ROWS = 11.0, 3.6, 5  # a tree [m]; and the rows of them in the wood
_FOREST = (0.02, 0.032, 0.02)


@qd.func
def scenery(light: Static, sky: Static, noise: Static, direction: Vec3, distance: float, pixel: float) -> Vec4:
    """Its light and its cover, over the sky or over ground at this `distance`. `pixel` is the angle that one spans."""
    found = Vec4(0.0)
    wood, snowy, eye = light[SCENERY, 0], light[SCENERY, 1], light[PLACE, 2]
    if 0 < wood < distance and abs(direction.z) < qd.max(0.09, 1.3 * _TALL / wood):
        turn, rise = qd.atan2(direction.x, direction.y) / (2 * math.pi) + 0.5, direction.z / direction.xy.norm()
        for n in range(3 + _ROWS):
            far, tall, cover, open_share, tilt = wood * 1.16 ** (2 + _ROWS - n), _TALL, 0.0, 0.0, 0.0
            if n < 3:
                far, tall = Vec3(_DISTANCES)[qd.min(n, 2)], Vec3(_HEIGHTS)[qd.min(n, 2)]
            height, line = (eye + far * rise) / tall, 37.0 * n + 9
            if distance > far and height < qd.select(n < 3, 1.8, 1.3):
                if n < 3:
                    u = 256 * Vec3(_TURNS)[qd.min(n, 2)] * turn
                    cover, open_share, tilt = _ridge(noise, u, line, height, far * pixel / tall)
                else:
                    cover, open_share, tilt = _trees(noise, turn, far, line, height, far * pixel / tall)
                    open_share *= 0.1 + 0.4 * snowy
                cover *= qd.math.clamp(2 - 3 * eye / qd.max(tall, 15.0), 0, 1)
            if cover > 0:
                normal = Vec3(-0.5 * direction.xy + tilt * Vec2(direction.y, -direction.x), 0.8).normalized()
                color = qd.math.mix(
                    Vec3(_FOREST), 0.6 * qd.math.mix(row(light, GROUND), Vec3(SNOW_COLOR), snowy), open_share
                )
                lit = row(light, SUNSHINE) * qd.max(normal.dot(row(light, SUN)), 0.0) / math.pi + ambient(light, normal)
                found = qd.math.mix(found, Vec4(through_haze(light, sky, direction, 0.85 * far, color * lit), 1), cover)
    return found


@qd.func
def _ridge(noise: Static, u: float, line: float, height: float, pixel: float) -> Vec3:
    """How much of a pixel it covers, how much of it is fields, and how it slopes. Lengths are in its usual height."""
    top = 0.55 + 0.33 * _smooth(noise, u, line) + 0.045 * texture(noise, 5 * u, line + 20).x
    top += 0.012 * texture(noise, 21 * u, line + 30).x
    relief = texture(noise, 4 * u, line + 14 * height) + texture(noise, 16 * u, 50 * height) / 2
    cover = qd.math.clamp((qd.min(top, 1.75) - height) / pixel + 0.5, 0, 1) * qd.math.clamp(20 * top, 0, 1)
    return Vec3(cover, qd.math.smoothstep(0, 2, relief.x), 0.13 * relief.y)


@qd.func
def _trees(noise: Static, turn: float, far: float, line: float, height: float, pixel: float) -> Vec3:
    """The same for a row of firs, on whose boughs snow may lie."""
    count = qd.floor(2 * math.pi * far / _WIDE / 2)
    found = Vec3(0.0)
    for k in range(2):  # two interleaved halves
        place = count * turn + k / 2
        luck = random3(Int3(int(place), k, int(line)), 0)
        stands = texture(noise, 256 * (int(place) - k / 2) / count, 5 + line / 12).x
        top = (0.55 + 0.7 * luck.x) * qd.math.clamp(0.9 * stands + 1.7 - luck.z, 0, 1)
        aside = (qd.math.fract(place) - 0.35 - 0.3 * luck.y) * (2 * _WIDE / _TALL)
        ragged = texture(noise, 45 * aside + 256 * luck.x, 90 * (height + 0.6 * abs(aside)) + 256 * luck.y).x
        ragged *= qd.math.clamp(1.3 - 30 * pixel, 0, 1)
        half = qd.min(0.23 * (top - height), 0.22) * qd.math.clamp(1 + 0.25 * ragged, 0.3, 1.3)
        cover = qd.math.clamp(qd.min(half + pixel / 2 - abs(aside), 2 * half) / pixel, 0, 1) * (top > 0.3)
        if cover >= qd.max(found.x, 1e-6):
            found = Vec3(cover, qd.math.smoothstep(-0.5, 1.5, ragged), 0.6 * aside / (abs(half) + pixel))
    return found


@qd.func
def _smooth(noise: Static, u: float, line: float) -> float:
    """The noise along a line, without its finest features or the corners between its texels."""
    total = 0.0
    for tap in range(6):
        total += texture(noise, u + 0.75 * tap, line).x
    return total / 5
