"""Far woods and hills, painted behind the plain. Like clouds, they are the same from wherever they are seen."""

import math

from seasmoke.device import Static, Vec3, Vec4, qd, row
from seasmoke.rendering.daylight import GROUND, PLACE, SCENERY, SNOW_COLOR, SUN, SUNSHINE
from seasmoke.rendering.sky import ambient, texture, through_haze

# From the farthest ridge to the nearest wood: the distances and heights [m], and the noise's turns in a circle.
_DISTANCES, _HEIGHTS, _TURNS = (12e3, 5e3, 1900.0, 420.0), (560.0, 170.0, 42.0, 9.0), (1, 1, 2, 3)
_HIGHEST = 0.09  # the sine of the angle that none reaches
_TREES, _FOREST = 1300, (0.02, 0.032, 0.02)  # in a circle of the nearest wood; and their colour


@qd.func
def with_scenery(
    light: Static, sky: Static, noise: Static, direction: Vec3, distance: float, pixel: float, radiance: Vec3
) -> Vec3:
    """Lay it over the sky, and over the ground beyond it. `pixel` is the angle that one spans."""
    if light[SCENERY, 0] > 0 and abs(direction.z) < _HIGHEST and distance > _DISTANCES[3]:
        turn, eye = qd.atan2(direction.x, direction.y) / (2 * math.pi) + 0.5, light[PLACE, 2]
        for n in range(4):
            far, tall, u = Vec4(_DISTANCES)[n], Vec4(_HEIGHTS)[n], 256 * Vec4(_TURNS)[n] * turn
            height, line = eye + far * direction.z, 61.0 * n + 9
            ridge = 0.55 + 0.33 * _smooth(noise, u, line) + 0.045 * texture(noise, 5 * u, line + 20).x
            ridge += 0.012 * texture(noise, 21 * u, line + 30).x
            if n == 3:
                tree = _TREES * turn + 0.3 * texture(noise, 9 * u, line).x
                crown = 1 - abs(2 * qd.math.fract(tree) - 1)
                crown = qd.math.mix(crown, 0.5, qd.min(pixel * _TREES / 3, 1.0))
                ridge = qd.min(3 * ridge - 1.1, 0.75) * (
                    0.75 + 0.4 * crown + 0.1 * texture(noise, 7 * qd.floor(tree), line).x
                )
            cover = qd.math.clamp((qd.min(ridge, 1.8) * tall - height) / (far * pixel) + 0.5, 0, 1)
            cover *= qd.math.clamp(2 - 3 * eye / tall, 0, 1) * qd.math.clamp(20 * ridge, 0, 1)
            if cover > 0 and distance > far:
                relief = (
                    texture(noise, 4 * u, line + 14 * height / tall) + texture(noise, 16 * u, 50 * height / tall) / 2
                )
                normal = Vec3(-0.5 * direction.xy + 0.13 * relief.y * Vec3(direction.y, -direction.x, 0).xy, 0.8)
                field = qd.math.mix(0.6 * row(light, GROUND), 0.6 * Vec3(SNOW_COLOR), light[SCENERY, 1])
                color = qd.math.mix(
                    Vec3(_FOREST), field, qd.math.smoothstep(0, 2, relief.x - qd.select(n == 3, 1.6, 0.0))
                )
                lit = row(light, SUNSHINE) * qd.max(normal.dot(row(light, SUN)), 0.0) / math.pi + ambient(
                    light, normal.normalized()
                )
                radiance = qd.math.mix(radiance, through_haze(light, sky, direction, 0.85 * far, color * lit), cover)
    return radiance


@qd.func
def _smooth(noise: Static, u: float, line: float) -> float:
    """The noise along a line, without its finest features or the corners between its texels."""
    total = 0.0
    for tap in range(6):
        total += texture(noise, u + 0.75 * tap, line).x
    return total / 5
