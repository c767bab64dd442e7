"""The shading pass: the radiance of each pixel's surface or sky, through the haze."""

import math

from seasmoke.device import Array, Vec2, Vec3, kernel, qd, row
from seasmoke.numerics.bodies import glow_of, is_land
from seasmoke.rendering.camera import DIRECTION
from seasmoke.rendering.daylight import AIR, PLACE, SUN, SUNSHINE
from seasmoke.rendering.firelight import lamplight_on
from seasmoke.rendering.materials import material, sparkle
from seasmoke.rendering.scenery import with_scenery
from seasmoke.rendering.screen import SEA, SKY, Screen, footprint, pixel, ray
from seasmoke.rendering.sky import ambient, clouded_sky, hazy_sky, through_haze

_GLOSS = 40.0  # Blinn's exponent


@kernel
def shade(rays: Array, light: Array, sky: Array, noise: Array, lamps: Array, bodies: Array, screen: Screen) -> None:
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        origin, direction, stretch = ray(rays, y, x)
        shows, distance = screen.shows[y, x], screen.depth[y, x] * stretch
        radiance = Vec3(0.0)
        if shows == SKY:
            radiance = hazy_sky(light, sky, direction, clouded_sky(light, sky, noise, direction, 1.0))
        elif shows != SEA:
            point, sun, openness = origin + distance * direction, row(light, SUN), screen.openness[y, x]
            slant = qd.max(-screen.normal[y, x].dot(direction), 1e-4)
            width = footprint(rays, screen.depth[y, x]) / qd.sqrt(slant)
            snowy, sides = screen.snow[y, x].x, width * Vec2(qd.sqrt(slant), 1 / qd.sqrt(slant))
            color, normal, white = material(light, bodies, noise, shows, point, screen.normal[y, x], sides, snowy)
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
                glints = sunshine * sparkle(point + row(light, PLACE), width, half) * (1 - light[AIR, 0] ** 2)
                radiance += white * (
                    color * (beneath / math.pi + 0.2 * (1 - openness.y) * ambient(light, normal)) + glints
                )
            if shows > 0 and not is_land(bodies, shows):
                highlight = qd.max(normal.dot(half), 0.0) ** _GLOSS
                mirrored = ambient(light, qd.math.reflect(direction, normal)) * openness.y
                radiance += 0.03 * (_GLOSS + 8) / (8 * math.pi) * highlight * sunshine * (1 - white)
                radiance += (0.015 + 0.2 * (1 - slant) ** 5) * mirrored * (1 - white) + glow_of(bodies, shows)
            radiance = through_haze(light, sky, direction, distance, radiance)
        if shows <= 0 and shows != SEA:
            radiance = with_scenery(
                light, sky, noise, direction, distance, row(rays, DIRECTION + 2).norm() + 1e-9, radiance
            )
        screen.radiance[y, x] = radiance
