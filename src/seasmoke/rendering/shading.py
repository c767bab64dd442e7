"""The shading pass: the radiance of each pixel's surface or sky, through the haze."""

import math

from seasmoke.device import Array, Static, Vec3, kernel, qd, row
from seasmoke.numerics.bodies import COLOR, column, to_body
from seasmoke.rendering.daylight import AIR, GROUND, PLACE, SUN, SUNSHINE
from seasmoke.rendering.firelight import lamplight_on
from seasmoke.rendering.screen import PLAIN, SEA, SKY, Screen, footprint, pixel, ray
from seasmoke.rendering.sky import ambient, clouded_sky, haze, hazy_sky, texture

_OCTAVES = 4
_GLOSS = 40.0  # Blinn's exponent


@qd.func
def _grain(noise: Static, u: float, v: float, width: float) -> Vec3:
    """Noise and its slopes, in octaves from the finest that a pixel of this `width` can show. So it never repeats."""
    level = qd.log(qd.max(0.7 * width, 1e-7)) / qd.log(4.0)
    fade, texel = level - qd.floor(level), qd.exp(qd.log(4.0) * qd.floor(level))
    total = Vec3(0.0)
    for octave in range(_OCTAVES):
        weight = qd.select(octave == 0, (1 - fade) ** 2, qd.select(octave == _OCTAVES - 1, fade, 1.0))
        shift = 37 * (qd.floor(level) + octave)
        total += weight * texture(noise, u / texel + shift, v / texel + 3 * shift) / (1.5 + octave - fade)
        texel *= 4
    return total


@qd.func
def _material(
    light: Static, bodies: Static, noise: Static, shows: int, point: Vec3, normal: Vec3, width: float
) -> Static:
    """A surface's colour and normal, with its grain."""
    place, color, roughness = (point + row(light, PLACE)).xy, row(light, GROUND), 1.0
    if shows != PLAIN:
        local = to_body(bodies, shows, point)
        facing = abs(to_body(bodies, shows, point + normal) - local)
        place = qd.select(facing.z == facing.max(), local.xy, qd.select(facing.y > facing.x, local.xz, local.yz))
        color, roughness = column(bodies, shows, COLOR), 0.3
    grain = roughness * _grain(noise, place.x, place.y, width)
    color *= qd.exp(grain.x * Vec3(0.3, 0.27, 0.26))
    return qd.min(color, 1.0), (normal - 0.13 * roughness * Vec3(grain.y, grain.z, 0)).normalized()


@kernel
def shade(rays: Array, light: Array, sky: Array, noise: Array, lamps: Array, bodies: Array, screen: Screen) -> None:
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        origin, direction, stretch = ray(rays, y, x)
        shows, distance = screen.shows[y, x], screen.depth[y, x] * stretch
        if shows == SKY:
            screen.radiance[y, x] = hazy_sky(light, sky, direction, clouded_sky(light, sky, noise, direction, 1.0))
        elif shows != SEA:
            point, sun, openness = origin + distance * direction, row(light, SUN), screen.openness[y, x]
            slant = qd.max(-screen.normal[y, x].dot(direction), 1e-4)
            width = footprint(rays, screen.depth[y, x]) / qd.sqrt(slant)
            color, normal = _material(light, bodies, noise, shows, point, screen.normal[y, x], width)
            sunshine = row(light, SUNSHINE) * qd.max(normal.dot(sun), 0.0) * openness.x
            flames = Vec3(0.0)
            for lamp in range(lamps.shape[0] - 1):
                flames += lamplight_on(lamps, lamp, point, normal)
            # What blocks a light sends a little of it on.
            diffuse = (sunshine + flames * (0.06 + 0.94 * openness.z)) / math.pi
            radiance = color * (diffuse + ambient(light, normal) * (0.12 + 0.88 * openness.y))
            if shows != PLAIN:
                highlight = qd.max(normal.dot((sun - direction).normalized(1e-9)), 0.0) ** _GLOSS
                mirrored = ambient(light, qd.math.reflect(direction, normal)) * openness.y
                radiance += 0.03 * (_GLOSS + 8) / (8 * math.pi) * highlight * sunshine
                radiance += (0.015 + 0.2 * (1 - slant) ** 5) * mirrored
            clearness = qd.exp(-light[AIR, 1] * distance)
            screen.radiance[y, x] = qd.math.mix(haze(light, sky, direction), radiance, clearness)
