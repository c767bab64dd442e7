"""The shading pass: the radiance of each pixel's surface or sky, through the haze."""

import math

from seasmoke.device import Array, Static, Vec3, kernel, qd, row
from seasmoke.numerics.bodies import COLOR, clearness, column, to_body
from seasmoke.numerics.noise import random3
from seasmoke.rendering.daylight import AIR, GROUND, PLACE, SNOW_COLOR, SUN, SUNSHINE
from seasmoke.rendering.firelight import lamplight_on
from seasmoke.rendering.screen import SEA, SKY, Screen, footprint, pixel, ray
from seasmoke.rendering.sky import ambient, clouded_sky, haze, hazy_sky, texture

_OCTAVES = 4
_SPARKLE = 5.0  # 1/sr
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
    light: Static, bodies: Static, noise: Static, shows: int, point: Vec3, normal: Vec3, width: float, snowy: float
) -> Static:
    """A surface's colour and normal, with its grain, and how white it is. A dusting of snow gathers in patches."""
    place, color, roughness = (point + row(light, PLACE)).xy, row(light, GROUND), 1.0
    if shows > 0:
        local = to_body(bodies, shows, point)
        facing = abs(to_body(bodies, shows, point + normal) - local)
        place = qd.select(facing.z == facing.max(), local.xy, qd.select(facing.y > facing.x, local.xz, local.yz))
        color, roughness = column(bodies, shows, COLOR), 0.3 * (1 - clearness(bodies, shows))
    grain = _grain(noise, place.x, place.y, width)
    white = qd.math.clamp(snowy - 1.3 * grain.x * snowy * (1 - snowy), 0, 1)
    color = qd.math.mix(
        color * qd.exp(roughness * grain.x * Vec3(0.3, 0.27, 0.26)), Vec3(SNOW_COLOR) * (1 + 0.025 * grain.x), white
    )
    bumps = qd.math.mix(0.13 * roughness, 0.045, white) * Vec3(grain.y, grain.z, 0)
    return qd.min(color, 1.0), (normal - bumps).normalized(), white


@qd.func
def _sparkle(place: Vec3, width: float, half: Vec3) -> float:
    """A few of snow's crystals mirror the sun. Which ones changes with the angle of view."""
    size = 2.0 ** qd.floor(qd.log(1.5 * width + 1e-6) / qd.log(2.0))
    chance = random3(qd.cast(qd.floor(place / size) % 2**20, qd.i32), 0)
    return _SPARKLE * qd.max(1 - ((half.xy - 2 * chance.xy + 1) / 0.09).norm_sqr(), 0.0) / (1 + 40 * width)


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
            snowy = screen.snow[y, x].x
            color, normal, white = _material(light, bodies, noise, shows, point, screen.normal[y, x], width, snowy)
            sunshine = row(light, SUNSHINE) * qd.max(normal.dot(sun), 0.0) * openness.x
            flames = Vec3(0.0)
            for lamp in range(lamps.shape[0] - 1):
                flames += lamplight_on(lamps, lamp, point, normal)
            # What blocks a light sends a little of it on.
            diffuse = (sunshine + flames * (0.06 + 0.94 * openness.z)) / math.pi
            # Under cloud, snow shows its shape only because the sky is brightest overhead and toward the sun.
            relief = qd.math.mix(1.0, 0.62 + 0.38 * qd.max(normal.z, 0.0) ** 4 + 0.2 * normal.xy.dot(sun.xy), white)
            radiance = color * (diffuse + relief * ambient(light, normal) * (0.12 + 0.88 * openness.y))
            half = (sun - direction).normalized(1e-9)
            if white > 0:  # light spreads under its surface, and comes back from the snow around
                beneath = row(light, SUNSHINE) * openness.x * 0.25 * qd.max(0.3 - abs(normal.dot(sun)), 0.0)
                glints = sunshine * _sparkle(point + row(light, PLACE), width, half) * (1 - light[AIR, 0] ** 2)
                radiance += white * (
                    color * (beneath / math.pi + 0.2 * (1 - openness.y) * ambient(light, normal)) + glints
                )
            if shows > 0:
                highlight = qd.max(normal.dot(half), 0.0) ** _GLOSS
                mirrored = ambient(light, qd.math.reflect(direction, normal)) * openness.y
                radiance += 0.03 * (_GLOSS + 8) / (8 * math.pi) * highlight * sunshine * (1 - white)
                radiance += (0.015 + 0.2 * (1 - slant) ** 5) * mirrored * (1 - white)
            clearness = qd.exp(-light[AIR, 1] * distance)
            screen.radiance[y, x] = qd.math.mix(haze(light, sky, direction), radiance, clearness)
