"""The last passes: bloom, the tone curve, and smooth edges."""

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Static, Vec3, kernel, qd
from seasmoke.rendering.screen import BLOOM_SCALE, SEA, SKY, SNOW, Screen, dither, pixel, ray, snow_depth
from seasmoke.rendering.visibility import first_surface

_BLOOM = 0.045  # the share of light that the lens spreads
_TAPS = 12  # on each side
_CROSSTALK = 0.012  # the share of each channel that the others see, which takes bright colours to white


@qd.func
def _spread(bloom: Static, layer: int, y: int, x: int, down: int, right: int, stride: int) -> Vec3:
    total, weights = Vec3(0.0), 0.0
    for tap in range(-_TAPS, _TAPS + 1):
        v = qd.math.clamp(y + tap * stride * down, 0, bloom.shape[1] - 1)
        u = qd.math.clamp(x + tap * stride * right, 0, bloom.shape[2] - 1)
        weight = (1 - (tap / (_TAPS + 1)) ** 2) ** 4
        total, weights = total + weight * bloom[layer, v, u], weights + weight
    return total / weights


@qd.func
def _bloom_at(bloom: Static, y: int, x: int) -> Vec3:
    place = qd.max((qd.Vector([y, x]) + 0.5) / BLOOM_SCALE - 0.5, 0.0)
    low, part = qd.cast(place, qd.i32), qd.math.fract(place)
    high = qd.min(low + 1, qd.Vector([bloom.shape[1], bloom.shape[2]]) - 1)
    upper = qd.math.mix(bloom[0, low.x, low.y], bloom[0, low.x, high.y], part.y)
    return qd.math.mix(upper, qd.math.mix(bloom[0, high.x, low.y], bloom[0, high.x, high.y], part.y), part.x)


@qd.func
def tone(exposed: Vec3) -> Vec3:
    """A film's response: a soft toe, a straight middle and a long shoulder. Returns linear light from 0 to 1."""
    light = qd.max(exposed + _CROSSTALK * (exposed.sum() - 3 * exposed), 0.0)
    light *= (light + 0.035) / (light + 0.065) * 1.6
    return 0.88 * light / qd.sqrt(1 + light * (0.25 + light)) + 0.12 * light / (light + 5)


def untoned(shown: NDArray[np.float64]) -> NDArray[np.float64]:
    """The exposed light that `tone` takes to this, for each channel alone."""
    exposed = np.r_[0, np.geomspace(1e-3, 6, 63)]
    _tabulate(toned := exposed.astype(np.float32))
    return np.interp(shown, toned, exposed)


@kernel
def _tabulate(greys: Array) -> None:
    for n in range(greys.shape[0]):
        greys[n] = tone(Vec3(greys[n])).x


@qd.func
def srgb(linear: Vec3) -> Vec3:
    """Its power of 1 / 2.4 is fitted by square roots, to a quarter of a level."""
    half = qd.sqrt(qd.max(linear, 0.0))
    quarter = qd.sqrt(half)
    return qd.select(
        linear > 0.0031308, 0.81936 * half + 0.31053 * quarter - 0.05070 * linear - 0.07961, 12.92 * linear
    )


@kernel
def develop(exposure: float, screen: Screen) -> None:
    """Leaves in `spare` the light that a display should give."""
    rows, columns, stride = screen.bloom.shape[1], screen.bloom.shape[2], qd.max(1, (screen.height + 180) // 480)
    for y, x in qd.ndrange(rows, columns):
        total = Vec3(0.0)
        for v, u in qd.ndrange(BLOOM_SCALE, BLOOM_SCALE):
            total += screen.radiance[
                qd.min(BLOOM_SCALE * y + v, screen.height - 1), qd.min(BLOOM_SCALE * x + u, screen.width - 1)
            ]
        screen.bloom[0, y, x] = total / BLOOM_SCALE**2
    for y, x in qd.ndrange(rows, columns):
        screen.bloom[1, y, x] = _spread(screen.bloom, 0, y, x, 0, 1, stride)
    for y, x in qd.ndrange(rows, columns):
        screen.bloom[0, y, x] = _spread(screen.bloom, 1, y, x, 1, 0, stride)
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        screen.spare[y, x] = tone(exposure * qd.math.mix(screen.radiance[y, x], _bloom_at(screen.bloom, y, x), _BLOOM))


@qd.func
def _unlikeness(screen: Screen, y: int, x: int, shows: int, normal: Vec3, depth: float) -> float:
    """Below 1 if a pixel shows the same face as a sample does. The horizon is no edge: see `_skimmed`."""
    apart = abs(screen.depth[y, x] - depth) / (screen.depth[y, x] + depth + 1e-30)
    unlike = qd.select(shows > 0, 5 * (1 - screen.normal[y, x].dot(normal)) + 30 * apart, 0.0)
    same = screen.shows[y, x] == shows or (
        qd.min(screen.shows[y, x], shows) == SEA and qd.max(screen.shows[y, x], shows) == SKY
    )
    return qd.select(same, unlike, 100.0)


@qd.func
def _sunk(rays: Static, screen: Screen, y: int, x: int, z: float, depth: float) -> int:
    """Whether a point is below the sea, as a pixel around this one that shows the sea at about its depth has it."""
    sunk = 0
    for v, u in qd.ndrange((-1, 2), (-1, 2)):
        other = qd.math.clamp(qd.Vector([y + v, x + u]), 0, qd.Vector([screen.height, screen.width]) - 1)
        if screen.shows[other.x, other.y] == SEA and screen.depth[other.x, other.y] < 1.01 * depth:
            origin, direction, stretch = ray(rays, other.x, other.y)
            sunk |= qd.select(z < origin.z + screen.depth[other.x, other.y] * stretch * direction.z, 1, 0)
    return sunk


@qd.func
def _skimmed(screen: Screen, y: int, x: int, up_y: int, up_x: int) -> Vec3:
    """A pixel's light, with that of the crest or horizon that reaches into it from below."""
    v, u = qd.math.clamp(y - up_y, 0, screen.height - 1), qd.math.clamp(x - up_x, 0, screen.width - 1)
    share = qd.select(screen.shows[v, u] == SEA, screen.water[y, x].z, 0.0)
    return qd.math.mix(screen.spare[y, x], screen.spare[v, u], share)


@kernel
def smooth_edges(
    count: int, up_y: int, up_x: int, rays: Array, light: Array, bodies: Array, meshes: Array, screen: Screen
) -> None:
    """In a pixel on an edge, `count` more rays each borrow the colour of the neighbour that shows the same face."""
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        last = qd.Vector([screen.height, screen.width]) - 1
        edge, own = 0.0, screen.shows[y, x]
        for step in qd.static(((-1, 0), (1, 0), (0, -1), (0, 1))):
            other = qd.math.clamp(qd.Vector([y, x]) + qd.Vector(step), 0, last)
            if own > 0 or screen.shows[other.x, other.y] != own:
                edge = qd.max(edge, _unlikeness(screen, other.x, other.y, own, screen.normal[y, x], screen.depth[y, x]))
        total, samples = _skimmed(screen, y, x, up_y, up_x), qd.select(edge > 1, count, 0)
        for sample in range(samples):
            down, right = (sample + 0.5) / count - 0.5, qd.math.fract(0.618034 * sample + 0.19) - 0.5
            origin, direction, stretch = ray(rays, y + down, x + right)
            distance, shows, normal = first_surface(light, bodies, meshes, origin, direction)
            if snow_depth(screen, y + down, x + right) * stretch < distance:
                distance, shows = snow_depth(screen, y + down, x + right) * stretch, SNOW
            if shows != SKY and _sunk(rays, screen, y, x, origin.z + distance * direction.z, distance / stretch):
                shows = SEA
            best, borrowed = 50.0, screen.spare[y, x]
            for v, u in qd.ndrange((-1, 2), (-1, 2)):
                other = qd.math.clamp(qd.Vector([y + v, x + u]), 0, last)
                unlike = _unlikeness(screen, other.x, other.y, shows, normal, distance / stretch)
                unlike += 0.3 * ((v - down) ** 2 + (u - right) ** 2)
                if unlike < best:
                    best, borrowed = unlike, screen.spare[other.x, other.y]
            total += borrowed
        level = qd.cast(qd.math.clamp(255 * srgb(total / (samples + 1)) + dither(y, x), 0, 255), qd.i32)
        screen.rgb[y, x] = level.x | level.y << 8 | level.z << 16
