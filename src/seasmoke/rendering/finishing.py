"""The last passes: bloom, the tone curve, and smooth edges."""

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Int2, Static, Vec3, kernel, qd, read
from seasmoke.rendering.camera import View
from seasmoke.rendering.screen import BLOOM_SCALE, SEA, SKY, SNOW, Screen, dither, paint, pixel, ray, snow_depth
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


@qd.func
def _developed(y: int, x: int, exposure: float, radiance: Static, bloom: Static) -> Vec3:
    return tone(exposure * qd.math.mix(radiance[y, x], _bloom_at(bloom, y, x), _BLOOM))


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
    paint(screen.spare, _developed, (exposure, screen.radiance, screen.bloom))


@qd.func
def _unlikeness(screen: Screen, y: int, x: int, shows: int, normal: Vec3, depth: float) -> float:
    """Below 1 if a pixel shows the same face as a sample does. The horizon is no edge: see `_encode`."""
    apart = abs(screen.depth[y, x] - depth) / (screen.depth[y, x] + depth + 1e-30)
    turned = qd.select(shows > 0, 5 * (1 - screen.normal[y, x].dot(normal)), 0.0)
    unlike = turned + qd.select(shows > 0 or shows == SNOW, 30 * apart, 0.0)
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


@kernel
def find_edges(count: int, rays: Array, light: Array, bodies: Array, meshes: Array, screen: Screen) -> None:
    """In a pixel on an edge, `count` more rays each borrow the colour of the neighbour that shows the same face."""
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        last = qd.Vector([screen.height, screen.width]) - 1
        edge, own, borrowed = 0.0, screen.shows[y, x], 0
        for step in qd.static(((-1, 0), (1, 0), (0, -1), (0, 1))):
            other = qd.math.clamp(qd.Vector([y, x]) + qd.Vector(step), 0, last)
            if own > 0 or own == SNOW or screen.shows[other.x, other.y] != own:
                edge = qd.max(edge, _unlikeness(screen, other.x, other.y, own, screen.normal[y, x], screen.depth[y, x]))
        for sample in range(qd.select(edge > 1, count, 0)):
            down, right = (sample + 0.5) / count - 0.5, qd.math.fract(0.618034 * sample + 0.19) - 0.5
            origin, direction, stretch = ray(rays, y + down, x + right)
            distance, shows, normal = first_surface(light, bodies, meshes, origin, direction)
            if snow_depth(screen, y + down, x + right) * stretch < distance:
                distance, shows = snow_depth(screen, y + down, x + right) * stretch, SNOW
            if shows != SKY and _sunk(rays, screen, y, x, origin.z + distance * direction.z, distance / stretch):
                shows = SEA
            best, lender = 50.0, -1
            for k in range(-1, 8):
                way = qd.select(k < 0, 0, _neighbour(k))
                aside = 0.3 * ((way.x - down) ** 2 + (way.y - right) ** 2)
                if aside < best:
                    other = qd.math.clamp(Int2(y, x) + way, 0, last)
                    unlike = aside + _unlikeness(screen, other.x, other.y, shows, normal, distance / stretch)
                    best, lender = qd.min(best, unlike), qd.select(unlike < best, k, lender)
            if lender >= 0 and (borrowed >> 4 * lender) & 15 < 15:
                borrowed += 1 << 4 * lender
        screen.borrowed[y, x] = borrowed


@qd.func
def _neighbour(k: int) -> Int2:
    """The step in row and column to the kth of eight."""
    place = k + (k >> 2)
    return Int2(qd.raw_div(place, 3), qd.raw_mod(place, 3)) - 1


@qd.func
def _encoded(y: int, x: int, light: Vec3) -> int:
    level = qd.cast(qd.math.clamp(255 * srgb(light) + dither(y, x), 0, 255), qd.i32)
    return level.x | level.y << 8 | level.z << 16


@qd.func
def _plain(y: int, x: int, light: Static) -> int:
    return _encoded(y, x, light[y, x])


def encode(count: int, view: View, sea: bool, screen: Screen) -> NDArray[np.uint8]:
    """The picture, with smooth edges. Each has had `count` rays."""
    _encode(count, sea, *view.up, screen)
    return read(screen.rgb).view(np.uint8)[: 3 * view.height * view.width].reshape(view.height, view.width, 3).copy()


@kernel
def _encode(count: int, sea: int, up_y: int, up_x: int, screen: Screen) -> None:
    """A crest or the horizon may also reach into a pixel from the one below."""
    paint(screen.levels, _plain, (screen.spare,))
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        borrowed, skimmed = screen.borrowed[y, x], 0.0
        if sea:
            skimmed = screen.water[y, x].z
        if borrowed != 0 or skimmed > 0:
            own, last = screen.spare[y, x], Int2(screen.height, screen.width) - 1
            v, u = qd.math.clamp(Int2(y - up_y, x - up_x), 0, last)
            change = qd.select(screen.shows[v, u] == SEA, skimmed, 0.0) * (screen.spare[v, u] - own)
            for k in range(qd.select(borrowed != 0, 8, 0)):
                v, u = qd.math.clamp(Int2(y, x) + _neighbour(k), 0, last)
                change += ((borrowed >> 4 * k) & 15) * (screen.spare[v, u] - own)
            screen.levels[y, x] = _encoded(y, x, own + change / qd.select(borrowed != 0, count + 1, 1))
    for word in screen.rgb:
        first, skipped = qd.raw_div(4 * word, 3), 8 * qd.raw_mod(word, 3)
        y = qd.raw_div(first, screen.width)
        x = first - y * screen.width
        then = qd.select(x + 1 < screen.width, Int2(y, x + 1), Int2(qd.min(y + 1, screen.height - 1), 0))
        screen.rgb[word] = screen.levels[y, x] >> skipped | screen.levels[then.x, then.y] << 24 - skipped
