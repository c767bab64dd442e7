"""Billboards, for flakes and for puffs of smoke.

Their optical depths add up, in integers, so no order of drawing matters. Each says how much of it other effects in
front let through, and how much its own kind does. The first orders it against volumes, and the second weighs its colour
against that of the billboards that it overlaps.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Int2, Static, Vec2, Vec3, kernel, qd, read, zeros
from seasmoke.rendering.camera import DIRECTION
from seasmoke.rendering.screen import Screen, dither, pixel
from seasmoke.rendering.sky import texture

Sprite: Any = qd.types.struct(
    head=Vec3, tail=Vec2, radius=qd.f32, area=qd.f32, soft=qd.f32, light=Vec3, seen=qd.f32, weight=qd.f32
)
"""Its column, row and depth; where its streak ends; its radius [pixels]; its optical depth summed over its pixels; the
depth over which it fades into a surface [m]; its exposed light; and the two shares that are let through."""

Pattern: Any = qd.types.struct(turn=Vec2, offset=Vec2, contrast=qd.f32, relief=Vec2)
"""Its texture: the cosine and sine of its angle times its texels from the centre to the rim, where in the noise it
lies, how uneven it is, and the way to the light on the screen."""

_DEPTH, _HIDDEN, _WEIGHT, _LIGHT = range(4)
_GRAIN = 0.87  # the variance of the noise between its texels
_LARGE = 3.0  # coarse pixels; a billboard with a larger radius is drawn in those
_UNIT, _THICKEST, _BRIGHTEST = 2**14, 12.0, 16.0  # the integer for 1; and the most that one billboard adds
_LIGHTEST = 12  # the least weight; with less, rounding would tint faint ones


class SpriteLayer:
    """The sums of one effect's billboards. It keeps its buffer."""

    def __init__(self) -> None:
        self.sums, self._depths = zeros((1, 1, 6), qd.i32), zeros((1, 1))

    def clear(self, screen: Screen) -> None:
        """Below the picture's own rows lie coarser ones, for large billboards."""
        shape = (screen.height + math.ceil(screen.height / 2), screen.width, 6)
        if self.sums.shape != shape:
            self.sums, self._depths = zeros(shape, qd.i32), zeros((screen.height, screen.width))
        self.sums.fill(0)

    def blend(self, exposure: float, screen: Screen) -> NDArray[np.float32]:
        """Lay them over the picture, and return their optical depth."""
        _blend(exposure, self.sums, screen, self._depths)
        return read(self._depths).copy()


@qd.func
def toward_camera(rays: Static, projection: Static, point: Vec3, depth: float) -> Vec3:
    """From a point, along its line of sight."""
    return -qd.select(
        projection[4, 0] > 0, point, depth * Vec3([rays[DIRECTION, axis] for axis in qd.static(range(3))])
    )


@qd.func
def _coarseness(screen: Screen) -> int:
    return qd.max(qd.raw_div(screen.height, 120), 2)


@qd.func
def _middle(screen: Screen, coarse: Int2, scale: int) -> Int2:
    """The column and row of the pixel that a coarse one is drawn at."""
    return qd.min(coarse * scale + (scale >> 1), Int2(screen.width, screen.height) - 1)


@qd.func
def stamp(screen: Screen, noise: Static, sums: Static, sprite: Sprite, pattern: Pattern) -> None:
    head, radius, last = sprite.head.xy, sprite.radius, Vec2(screen.width, screen.height) - 1
    length = qd.min((sprite.tail - head).norm(), 0.25 * screen.height)
    along = (sprite.tail - head + Vec2(1e-6, 0)).normalized()
    strength = sprite.area / (math.pi / 3 * radius**2 + 16 / 15 * radius * length)
    scale = qd.select(radius > _LARGE * _coarseness(screen), _coarseness(screen), 1)
    low = qd.ceil(qd.math.clamp(qd.min(head, head + length * along) - radius, 0, last + 1), qd.i32) // scale
    high = qd.floor(qd.math.clamp(qd.max(head, head + length * along) + radius, -1, last), qd.i32) // scale
    for v in range(low.y, high.y + 1):
        for x in range(low.x, high.x + 1):
            middle, y = _middle(screen, Int2(x, v), scale), qd.select(scale > 1, v + screen.height, v)
            away = middle - head
            beside = (away - qd.math.clamp(away.dot(along), 0, length) * along) / radius
            free = qd.math.clamp(0.5 + (screen.depth[middle.y, middle.x] - sprite.head.z) / sprite.soft, 0, 1)
            if beside.norm_sqr() < 1 and free > 0:
                depth, light = strength * free * (1 - beside.norm_sqr()) ** 2, sprite.light
                if pattern.contrast > 0:
                    place = (away - along * (away.dot(along) * length / (length + 2 * radius))) / radius
                    grain = texture(
                        noise, pattern.offset.x + pattern.turn.dot(place), pattern.offset.y + pattern.turn.cross(place)
                    )
                    depth *= (1 + pattern.contrast * grain.x) ** 2 / (1 + _GRAIN * pattern.contrast**2)
                    light *= qd.max(1 + pattern.relief.dot(beside) - 0.2 * pattern.relief.norm() * grain.y, 0.2)
                units = _UNIT * qd.min(depth, _THICKEST)
                weight = qd.floor(qd.min(units, _UNIT) * sprite.seen * sprite.weight) + _LIGHTEST
                light = weight * qd.min(light, _BRIGHTEST)
                amounts = qd.Vector([units, units * (1 - sprite.seen), weight, light.x, light.y, light.z])
                amounts += 0.999 * dither(y, x + low.x)
                for channel in range(6):
                    if amounts[channel] >= 1:
                        qd.atomic_add(sums[y, x, channel], int(amounts[channel]))


@qd.func
def _sums(sums: Static, y: int, x: int) -> Static:
    return qd.Vector([qd.cast(qd.bit_cast(sums[y, x, channel], qd.u32), qd.f32) for channel in qd.static(range(6))])


@qd.func
def _enlarged(screen: Screen, sums: Static, y: int, x: int, place: Vec2) -> Static:
    """The coarse sums at a pixel, mostly from those of the four around it whose surface is as far off as its own."""
    scale, total, weights = _coarseness(screen), qd.Vector.zero(qd.f32, 6), 1e-30
    last = qd.raw_div(Int2(screen.width, screen.height) - 1, scale)
    for corner in qd.static(((0, 0), (0, 1), (1, 0), (1, 1))):
        coarse = qd.min(qd.cast(place, qd.i32) + Int2(corner), last)
        shares, middle = abs(1 - Vec2(corner) - qd.math.fract(place)) + 1e-3, _middle(screen, coarse, scale)
        own, other = screen.depth[y, x], screen.depth[middle.y, middle.x]
        weight = shares.x * shares.y / (1 + (20 * (own - other) / (own + other + 1e-9)) ** 4)
        total, weights = total + weight * _sums(sums, screen.height + coarse.y, coarse.x), weights + weight
    return total / weights


@kernel
def _blend(exposure: float, sums: Array, screen: Screen, depths: Array) -> None:
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        total, scale = _sums(sums, y, x), _coarseness(screen)
        place = qd.max((Vec2(x, y) - (scale >> 1)) / scale, 0.0)
        u, v = qd.cast(place, qd.i32) + Int2(0, screen.height)
        right, below = qd.min(u + 1, sums.shape[1] - 1), qd.min(v + 1, sums.shape[0] - 1)
        if sums[v, u, _WEIGHT] | sums[v, right, _WEIGHT] | sums[below, u, _WEIGHT] | sums[below, right, _WEIGHT]:
            total += _enlarged(screen, sums, y, x, place)
        depth = total[_DEPTH] / _UNIT
        if depth > 0:
            light = Vec3(total[_LIGHT], total[_LIGHT + 1], total[_LIGHT + 2]) / (exposure * (total[_WEIGHT] + 1e-20))
            seen = qd.max(depth - total[_HIDDEN] / _UNIT, 0.0)
            cover = qd.min(1 - qd.exp(-seen), (1 - qd.exp(-depth)) * qd.sqrt(seen / depth))
            screen.radiance[y, x] = qd.math.mix(screen.radiance[y, x], light, cover)
        depths[y, x] = depth
