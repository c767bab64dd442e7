"""The shading pass: the radiance of each pixel's surface or sky, through the haze."""

import math
from dataclasses import dataclass

from seasmoke.device import Array, Vec2, Vec3, Vec4, kernel, qd, row, zeros
from seasmoke.numerics.bodies import glow_of, is_land
from seasmoke.rendering.camera import DIRECTION
from seasmoke.rendering.daylight import AIR, PLACE, SUN, SUNSHINE
from seasmoke.rendering.firelight import lamplight_on
from seasmoke.rendering.materials import material, sparkle
from seasmoke.rendering.scenery import scenery
from seasmoke.rendering.screen import SEA, SKY, Screen, footprint, lasting, pixel, ray
from seasmoke.rendering.sky import ambient, clouded_sky, haze, haze_clearness, hazy_sky

_KEPT = 2
_GLOSS = 40  # Blinn's exponent


@dataclass(frozen=True)
class Finish:
    """Each pixel's look before light falls on it. That of what is bare of snow is kept while nothing changes."""

    kept: Array  # what the pixel showed, plus `_KEPT`, if its look may serve again
    color: Array  # and how white it is
    normal: Array
    clearness: Array  # the share of its light that passes haze and scenery
    airlight: Array  # what those and the sky add


class Shader:
    """Keeps its buffers."""

    def __init__(self) -> None:
        self._finish: Finish | None = None
        self._seen = b""

    def forget(self) -> None:
        self._seen = b""

    def shade(
        self,
        still: bool,
        rays: Array,
        light: Array,
        sky: Array,
        noise: Array,
        lamps: Array,
        bodies: Array,
        screen: Screen,
    ) -> None:
        """The camera and the bodies may be `still` as in the last picture."""
        shape, seen = (screen.height, screen.width), rays.tobytes() + light.tobytes()
        if self._finish is None or self._finish.kept.shape != shape:
            self._finish = Finish(zeros(shape, qd.i32), zeros(shape, Vec4), *(zeros(shape, Vec3) for _ in range(3)))
        _dress(seen == self._seen, still, rays, light, sky, noise, bodies, screen, self._finish)
        _light(rays, light, lamps, bodies, self._finish, screen)
        self._seen = seen


@kernel
def _dress(
    unchanged: int,
    still: int,
    rays: Array,
    light: Array,
    sky: Array,
    noise: Array,
    bodies: Array,
    screen: Screen,
    finish: Finish,
) -> None:
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        shows, snowy = screen.shows[y, x], screen.snow[y, x].x
        kept = qd.select(shows == SKY or (lasting(shows) and snowy == 0), shows + _KEPT, 0)
        if shows != SEA and not (unchanged and (still or shows <= 0) and kept > 0 and kept == finish.kept[y, x]):
            origin, direction, stretch = ray(rays, y, x)
            distance, clearness, airlight = screen.depth[y, x] * stretch, Vec3(0.0), Vec3(0.0)
            if shows == SKY:
                airlight = hazy_sky(light, sky, direction, clouded_sky(light, sky, noise, direction, 1.0))
            else:
                slant = qd.max(-screen.normal[y, x].dot(direction), 1e-4)
                sides = footprint(rays, screen.depth[y, x]) * Vec2(1, 1 / slant)
                point = origin + distance * direction
                color, normal, white = material(light, bodies, noise, shows, point, screen.normal[y, x], sides, snowy)
                finish.color[y, x], finish.normal[y, x] = Vec4(color, white), normal
                clearness = haze_clearness(light, distance)
                airlight = (1 - clearness) * haze(light, sky, direction)
            if shows <= 0:
                far = scenery(light, sky, noise, direction, distance, row(rays, DIRECTION + 2).norm() + 1e-9)
                clearness, airlight = (1 - far.w) * clearness, (1 - far.w) * airlight + far.xyz
            finish.clearness[y, x], finish.airlight[y, x] = clearness, airlight
        finish.kept[y, x] = kept


@kernel
def _light(rays: Array, light: Array, lamps: Array, bodies: Array, finish: Finish, screen: Screen) -> None:
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        shows, radiance = screen.shows[y, x], Vec3(0.0)
        if shows != SKY and shows != SEA:
            color, white, normal = finish.color[y, x].xyz, finish.color[y, x].w, finish.normal[y, x]
            sun, openness, skylight = row(light, SUN), screen.openness[y, x], ambient(light, normal)
            sunshine = row(light, SUNSHINE) * qd.max(normal.dot(sun), 0.0) * openness.x
            # Under cloud, snow shows its shape only because the sky is brightest overhead and toward the sun.
            relief = qd.math.mix(1.0, 0.55 + 0.45 * qd.max(normal.z, 0.0) ** 4 + 0.45 * normal.xy.dot(sun.xy), white)
            radiance = color * (sunshine / math.pi + relief * skylight * (0.12 + 0.88 * openness.y))
            if shows > 0 or white > 0 or lamps.shape[0] > 1:
                origin, direction, stretch = ray(rays, y, x)
                point, half = origin + screen.depth[y, x] * stretch * direction, (sun - direction).normalized(1e-9)
                slant = qd.max(-screen.normal[y, x].dot(direction), 1e-4)
                for lamp in range(lamps.shape[0] - 1):  # what blocks a light sends a little of it on
                    radiance += (
                        color * lamplight_on(lamps, lamp, point, normal) * ((0.06 + 0.94 * openness.z) / math.pi)
                    )
                if white > 0:  # light spreads under its surface, and comes back from the snow around
                    beneath = row(light, SUNSHINE) * openness.x * 0.25 * qd.max(0.3 - abs(normal.dot(sun)), 0.0)
                    width = footprint(rays, screen.depth[y, x]) / qd.sqrt(slant)
                    glints = sunshine * sparkle(point + row(light, PLACE), width, half) * (1 - light[AIR, 0] ** 2)
                    radiance += white * (color * (beneath / math.pi + 0.2 * (1 - openness.y) * skylight) + glints)
                if shows > 0 and not is_land(bodies, shows):
                    highlight = 0.03 * (_GLOSS + 8) / (8 * math.pi) * qd.max(normal.dot(half), 0.0) ** _GLOSS * sunshine
                    mirrored = (0.015 + 0.2 * (1 - slant) ** 5) * ambient(light, qd.math.reflect(direction, normal))
                    radiance += (highlight + mirrored * openness.y) * (1 - white) + glow_of(bodies, shows)
        screen.radiance[y, x] = finish.clearness[y, x] * radiance + finish.airlight[y, x]
