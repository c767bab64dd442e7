"""The pixels: their buffers, their rays, and the order in which threads take them."""

import math
from dataclasses import dataclass

from seasmoke.device import Array, Static, Vec2, Vec3, Vec4, qd, row, zeros
from seasmoke.rendering.camera import DIRECTION, EARLIER, LENS, ORIGIN

SKY, PLAIN, SEA, SNOW = 0, -1, -2, -3
"""What a pixel shows, where it is not the row of a body."""

BLOOM_SCALE = 4
_BAND = 8  # rows that are drawn together, as their rays meet the same cells
_SHUFFLE = 8209  # a prime beyond any count of bands; stepping by it gives every thread the same mix of sky and smoke


@dataclass(frozen=True)
class Screen:
    """Each buffer is indexed by row and column."""

    width: int
    height: int
    depth: Array  # along the line of sight [m]
    normal: Array  # toward the camera
    shows: Array
    openness: Array  # to the sun, to the sky and to flames
    water: Array  # the label of the sea, and the share that a crest in the pixel below covers
    snow: Array  # the share that lying snow covers, and the share of the sun that other snow hides
    nearness: Array  # of deep snow at every half pixel, as the bits of 1 / depth; one 0 if there is no snow
    spare: Array
    radiance: Array  # cd/m²
    veil: Array  # the light that the volumes add, and their opacity
    veil_depth: Array  # of where most of that is [m]
    bloom: Array  # two layers, at a lower resolution
    rgb: Array

    @classmethod
    def of(cls, width: int, height: int, snowy: bool = False) -> "Screen":
        shape, small = (height, width), (2, math.ceil(height / BLOOM_SCALE), math.ceil(width / BLOOM_SCALE))
        normal, openness, water, spare, radiance = (zeros(shape, Vec3) for _ in range(5))
        snow = zeros(shape, Vec2), zeros((2 * height + 1, 2 * width + 1) if snowy else (1, 1), qd.i32)
        buffers = (
            zeros(shape),
            normal,
            zeros(shape, qd.i32),
            openness,
            water,
            *snow,
            spare,
            radiance,
            zeros(shape, Vec4),
            zeros(shape),
        )
        return cls(width, height, *buffers, zeros(small, Vec3), zeros(shape, qd.i32))


@qd.func
def pixel(screen: Screen, n: int) -> Static:
    """The row and column of the nth pixel to be drawn."""
    band, whole = qd.raw_div(n, _BAND * screen.width), qd.raw_div(screen.height, _BAND)
    within, rows = n - band * _BAND * screen.width, qd.min(_BAND, screen.height - _BAND * band)
    x = qd.raw_div(within, rows)
    if band < whole:
        band = qd.raw_mod(band * _SHUFFLE, whole)
    return _BAND * band + within - x * rows, x


@qd.func
def ray(rays: Static, y: float, x: float) -> Static:
    """A pixel's origin, its unit direction, and the distance along it for each metre of depth."""
    origin = row(rays, ORIGIN) + x * row(rays, ORIGIN + 1) + y * row(rays, ORIGIN + 2)
    direction = row(rays, DIRECTION) + x * row(rays, DIRECTION + 1) + y * row(rays, DIRECTION + 2)
    stretch = direction.norm()
    return origin, direction / stretch, stretch


@qd.func
def _projected(projection: Static, first: Static, point: Vec3) -> Vec3:
    found = Vec3([row(projection, first + n).dot(point - row(projection, first + 3)) for n in qd.static(range(3))])
    return Vec3(found.xy / qd.select(projection[4, 0] > 0, qd.max(found.z, 1e-9), 1.0), found.z)


@qd.func
def project(projection: Static, point: Vec3) -> Vec3:
    """A point's column, row and depth. See `View.projection`."""
    return _projected(projection, 0, point)


@qd.func
def project_earlier(projection: Static, point: Vec3) -> Vec3:
    """The same, for the camera as it was when the shutter opened."""
    return _projected(projection, EARLIER, point)


@qd.func
def defocus(projection: Static, depth: float) -> float:
    """The radius of a point's disc [pixels], which is negative in front of the focus."""
    return projection[LENS, 0] * (projection[LENS, 1] - 1 / qd.max(depth, 1e-6))


@qd.func
def snow_depth(screen: Screen, y: float, x: float) -> float:
    """Of deep snow, at the half pixel nearest to a place."""
    v = qd.math.clamp(int(2 * y + 1.5), 0, screen.nearness.shape[0] - 1)
    u = qd.math.clamp(int(2 * x + 1.5), 0, screen.nearness.shape[1] - 1)
    return 1 / qd.max(qd.bit_cast(screen.nearness[v, u], qd.f32), 1e-31)


@qd.func
def footprint(rays: Static, depth: float) -> float:
    """The width of a pixel at a depth [m]."""
    return (row(rays, ORIGIN + 2) + depth * row(rays, DIRECTION + 2)).norm()


@qd.func
def dither(y: int, x: int) -> float:
    """From 0 to 1, and unlike its neighbours (Jimenez's interleaved gradient noise)."""
    return qd.math.fract(52.9829189 * qd.math.fract(0.06711056 * x + 0.00583715 * y))
