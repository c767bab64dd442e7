"""The pixels: their buffers, their rays, and the order in which threads take them."""

import math
from dataclasses import dataclass

import numpy as np

from seasmoke.device import Array, Static, Vec2, Vec3, Vec4, on_cpu, qd, row, upload, zeros
from seasmoke.rendering.camera import DIRECTION, EARLIER, LENS, ORIGIN

SKY, PLAIN, SEA, SNOW = 0, -1, -2, -3
"""What a pixel shows, where it is not the row of a body."""

BLOOM_SCALE = 4
LATTICE = (2, 4)
"""Rows and columns from node to node. The ground is foreshortened, so rows are closer."""
_RUN = 32  # pixels that a CPU paints together
_BAND = 4  # rows that are drawn together, as their rays meet the same cells
_SHUFFLE = 16_411  # a prime beyond any count of bands; stepping by it gives every thread the same mix of sky and smoke


@dataclass(frozen=True)
class Screen:
    """Each buffer is indexed by row and column."""

    width: int
    height: int
    rows: Array  # in the order in which they are drawn
    depth: Array  # along the line of sight [m]
    normal: Array  # toward the camera
    shows: Array
    openness: Array  # to the sun, to the sky and to flames
    traced: Array  # the same before it is blurred; and what the pixel showed then, if that may serve again
    lattice: Array  # the share of sun and sky that the volumes let through
    water: Array  # the label of the sea, and the share that a crest in the pixel below covers
    snow: Array  # the share that lying snow covers, and the share of the sun that other snow hides
    nearness: Array  # of deep snow at every half pixel, as the bits of 1 / depth; one 0 if there is no snow
    spare: Array
    radiance: Array  # cd/m²
    veil: Array  # the light that the volumes add, and their opacity
    veil_depth: Array  # of where most of that is [m]
    bloom: Array  # two layers, at a lower resolution
    borrowed: Array  # how many rays of an edge's pixel take the colour of each neighbour, in four bits each
    levels: Array  # red, green and blue in a byte each
    rgb: Array  # the same bytes without gaps

    @classmethod
    def of(cls, width: int, height: int, snowy: bool = False) -> "Screen":
        shape, small = (height, width), (math.ceil(height / BLOOM_SCALE), math.ceil(width / BLOOM_SCALE))
        bands = np.arange(height) // _BAND
        rows = upload(np.argsort(bands * _SHUFFLE % (bands[-1] + 1), kind="stable"))
        kinds = [(qd.f32, "depth veil_depth"), (qd.i32, "shows borrowed levels"), (Vec2, "snow")]
        kinds += [(Vec3, "normal openness water spare radiance"), (Vec4, "traced veil")]
        return cls(
            width,
            height,
            rows,
            lattice=zeros((height // LATTICE[0] + 2, width // LATTICE[1] + 2), Vec2),
            nearness=zeros((2 * height + 1, 2 * width + 1) if snowy else (1, 1), qd.i32),
            bloom=zeros((2, *small), Vec3),
            rgb=zeros(math.ceil(0.75 * width * height), qd.i32),
            **{name: zeros(shape, kind) for kind, names in kinds for name in names.split()},
        )


@qd.func
def pixel(screen: Screen, n: int) -> Static:
    """The row and column of the nth pixel to be drawn."""
    line = qd.raw_div(n, screen.width)
    return screen.rows[line], n - line * screen.width


@qd.func
def paint(target: Static, rule: Static, arguments: Static) -> None:
    """Store `rule(y, x, *arguments)` all over a buffer. A CPU does a simple rule in vector registers: see `tiles`."""
    lanes, channels = qd.static(_RUN if on_cpu() else 1, len(target.element_shape()))
    across = qd.raw_div(target.shape[1] + lanes - 1, lanes)
    for n in range(target.shape[0] * across):
        y = qd.raw_div(n, across)
        first = lanes * (n - y * across)
        count = qd.min(lanes, target.shape[1] - first)
        if qd.static(channels):
            local = [qd.Vector.zero(qd.f32, lanes) for _ in qd.static(range(3))]
            for lane in range(count):
                value = rule(y, first + lane, *arguments)
                for k in qd.static(range(3)):
                    local[k][lane] = value[k]
            for lane in range(count):
                target[y, first + lane] = Vec3([local[k][lane] for k in qd.static(range(3))])
        else:
            whole = qd.Vector.zero(qd.i32, lanes)
            for lane in range(count):
                whole[lane] = rule(y, first + lane, *arguments)
            for lane in range(count):
                target[y, first + lane] = whole[lane]


@qd.func
def lasting(shows: int) -> int:
    """Whether it stays where it is for as long as the camera and the bodies do."""
    return shows != SEA and shows != SNOW


@qd.func
def drawn_share(screen: Screen, y: int, x: int) -> float:
    """Of a pixel of a user's image, how much the sea or lying snow covers."""
    return qd.select(screen.shows[y, x] == SEA, 1.0, screen.snow[y, x].x)


@qd.func
def sight(rays: Static, y: float, x: float) -> Static:
    """A pixel's origin, and its way for each metre of depth."""
    origin = row(rays, ORIGIN) + x * row(rays, ORIGIN + 1) + y * row(rays, ORIGIN + 2)
    return origin, row(rays, DIRECTION) + x * row(rays, DIRECTION + 1) + y * row(rays, DIRECTION + 2)


@qd.func
def ray(rays: Static, y: float, x: float) -> Static:
    """A pixel's origin, its unit direction, and the distance along it for each metre of depth."""
    origin, way = sight(rays, y, x)
    stretch = way.norm()
    return origin, way * (1 / stretch), stretch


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
