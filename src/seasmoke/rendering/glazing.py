"""The pass that shows what lies behind a body that lets light through. Part of that light is scattered, as by film."""

import math

from seasmoke.device import Array, kernel, qd, row
from seasmoke.numerics.bodies import COLOR, clearness, column
from seasmoke.rendering.daylight import AIR, AMBIENT, GROUND, SUN, SUNSHINE
from seasmoke.rendering.screen import SKY, Screen, pixel, ray
from seasmoke.rendering.sky import ambient, hazy_sky
from seasmoke.rendering.visibility import first_surface

_UNSCATTERED = 0.85
_LAYERS = 4


@kernel
def see_through(rays: Array, light: Array, sky: Array, bodies: Array, meshes: Array, screen: Screen) -> None:
    """What is behind is lit, without shadows, by the light that the body lets in."""
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        clear = clearness(bodies, qd.max(screen.shows[y, x], 0))
        if clear > 0:
            origin, direction, stretch = ray(rays, y, x)
            distance, slant = screen.depth[y, x] * stretch, abs(screen.normal[y, x].dot(direction))
            share = _UNSCATTERED * clear * (1 - screen.snow[y, x].x) * (1 - (1 - slant) ** 3)
            share *= qd.exp(-light[AIR, 1] * distance)
            behind = hazy_sky(light, sky, direction, row(light, AMBIENT + 4))
            for _ in range(_LAYERS):
                distance = 1.0001 * distance + 1e-4
                further, shows, normal = first_surface(light, bodies, meshes, origin + distance * direction, direction)
                if shows == SKY:
                    break
                if clearness(bodies, qd.max(shows, 0)) == 0:
                    color = qd.select(shows > 0, column(bodies, qd.max(shows, 0), COLOR), row(light, GROUND))
                    sunshine = row(light, SUNSHINE) * screen.openness[y, x].x * qd.max(normal.dot(row(light, SUN)), 0.0)
                    behind = clear * color * (sunshine / math.pi + 0.8 * ambient(light, normal))
                    break
                distance += further
            screen.radiance[y, x] = qd.math.mix(screen.radiance[y, x], behind, share)
