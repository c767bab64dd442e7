"""The volume pass: each ray crosses all volumes together, up to its surface, so they may overlap."""

import math

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Int3, Static, Vec2, Vec3, Vec4, greater, kernel, lesser, qd, row
from seasmoke.numerics.bodies import column
from seasmoke.numerics.dense import blend, flatten, interpolate_in
from seasmoke.numerics.tiles import octant
from seasmoke.numerics.triangles import FAR, reciprocal, slab
from seasmoke.rendering.blackbody import UNLIT, flame_light
from seasmoke.rendering.camera import View
from seasmoke.rendering.media import (
    BLOCK,
    CELLS,
    FIRE,
    FIRST,
    LAST,
    LOW,
    SCALE,
    SHINE,
    Atlas,
    Media,
    emissivity,
    index,
    whole,
)
from seasmoke.rendering.screen import Screen, dither, pixel, project, ray
from seasmoke.scene.scene import MAX_EFFECTS

_OPAQUE, _THIN = 9.0, 0.01  # optical depths: of a ray; and of a cell
_BINS = BLOCK - 1
_MOST_STRETCHES = 4000
_BAND = 8  # rows


@qd.func
def _empty_until(
    boxes: Static, sizes: Static, room: Static, n: int, origin: Vec3, direction: Vec3, inverse: Vec3, distance: float
) -> float:
    """The first distance along the ray, from this one on, near which a volume may hold something."""
    enter, leave = slab(column(boxes, n, FIRST), column(boxes, n, LAST), origin, inverse)
    distance = qd.max(distance, enter)
    if distance < leave:
        size, shape, first = 2 * boxes[n, SCALE, 0], whole(sizes, n, CELLS) >> 1, index(sizes, n, 1, Int3(0))
        start, way, stride = (
            (origin - column(boxes, n, LOW)) / size - 0.25,
            direction / size,
            size / abs(direction).max(),
        )
        while distance < leave:
            coarse = qd.math.clamp(qd.cast(start + distance * way, qd.i32), 0, shape - 1)
            free = room[first + flatten(coarse, shape)] - 1
            if free <= 0:
                break
            distance = qd.max(distance + free * stride, distance * 1.000001)
    return qd.select(distance < leave, distance, FAR)


@qd.func
def _phase(
    boxes: Static, sizes: Static, fine: Static, n: int, origin: Vec3, way: Vec3, end: float, pace: float, jitter: float
) -> float:
    """Where a ray's steps begin, as a share of one. If it ends in smoke, its sum is exact only from layer to layer."""
    enter, leave = slab(column(boxes, n, FIRST), column(boxes, n, LAST), origin, reciprocal(way))
    if enter < end < leave:
        cell = boxes[n, SCALE, 0]
        start = (origin - column(boxes, n, LOW)) / cell
        found = interpolate_in(fine, index(sizes, n, 0, Int3(0)), whole(sizes, n, CELLS), start + end / cell * way)
        for axis in qd.static(range(3)):
            if found.w * cell > _THIN and abs(way[axis]) == abs(way).max():
                jitter = qd.math.fract(qd.math.sign(way[axis]) * (0.5 - start[axis]) / pace)
    return jitter


@qd.func
def _behind(sums: Static, sample: Vec4, distance: float, exposure: float) -> None:
    """Blend in a step's light and optical depth d. `sums` are a ray's light, its transmittance, and the moment and the
    weight of its distances. Of the step's own light, (1 − e⁻ᵈ) / d gets out, which is found by the series of eᵈ."""
    depth = qd.min(sample.w, 1e4)
    series = 1 + depth * (1 / 2 + depth * (1 / 6 + depth * (1 / 24 + depth * (1 / 120 + depth * (1 / 500)))))
    sums[3] /= 1 + depth * series
    share = sums[3] * series
    weight = share * (depth + exposure * sample.x)
    sums += qd.Vector([share * sample.x, share * sample.y, share * sample.z, 0, weight * distance, weight])


@qd.func
def through_volumes(
    boxes: Static,
    sizes: Static,
    atlas: Atlas,
    origin: Vec3,
    direction: Vec3,
    end: float,
    pace: float,
    jitter: float,
    flames: float,
    haze: float,
    exposure: float,
) -> Static:
    """A ray's light and opacity up to `end`, the distance to most of that, and each volume's optical depth.

    `flames` is the share of their light that is wanted. A step crosses `pace` layers of a volume's cells, which makes
    the sum through a slab exact (Joseph 1982). Where volumes overlap, a ray goes in stretches shorter than a block.
    Each adds its samples to the stretch's bins, which are then blended.
    """
    count, stride, inverse = boxes.shape[0] - 1, pace / abs(direction).max(), reciprocal(direction)
    sums = qd.Vector([0.0, 0.0, 0.0, 1.0, 0.0, 1e-20])
    ahead, depths = qd.Vector.zero(qd.f32, MAX_EFFECTS), qd.Vector.zero(qd.f32, MAX_EFFECTS)  # of each next step
    phases = qd.Vector.zero(qd.f32, MAX_EFFECTS)
    for n in range(count):
        phases[n] = _phase(boxes, sizes, atlas.fine, n, origin, direction, end, pace, jitter)
    for _ in range(_MOST_STRETCHES):
        near, second, far = FAR, FAR, FAR
        for n in range(count):
            step = stride * boxes[n, SCALE, 0]
            found = _empty_until(boxes, sizes, atlas.room, n, origin, direction, inverse, qd.max(ahead[n], 0.0))
            found = qd.select(depths[n] > _OPAQUE, FAR, found)
            ahead[n] = qd.select(found < end, (qd.floor(found / step - phases[n] + 0.01) + phases[n]) * step, FAR)
            near, second = qd.min(near, ahead[n]), qd.min(second, qd.max(near, ahead[n]))
            far = qd.min(far, ahead[n] + (_BINS / qd.max(pace, 1.0) - 0.5) * step)
        if near >= end:
            break
        alone, bins = second >= far, qd.Matrix.zero(qd.f32, _BINS, 4)
        far = qd.max(second, far)
        for n in range(count):
            if ahead[n] < far:
                cell, shape, first = boxes[n, SCALE, 0], whole(sizes, n, CELLS), index(sizes, n, 0, Int3(0))
                start, way, step = (origin - column(boxes, n, LOW)) / cell, direction / cell, stride * cell
                distance, depth, per_bin = ahead[n], depths[n], (_BINS - 0.5) / qd.max(far - near, 1e-30)
                last = qd.min(
                    far, end, slab(column(boxes, n, FIRST), column(boxes, n, LAST), origin, inverse)[1] + step
                )
                shine, before = qd.select(boxes[n, SHINE, 0] > 0, flames, 0.0), 0.0
                burns_from, burns_until = slab(column(boxes, n, FIRE), column(boxes, n, FIRE + 1), origin, inverse)
                if shine > 0 and qd.max(burns_from, distance) < qd.min(burns_until, far):
                    before = interpolate_in(atlas.vigour, first, shape, start + qd.max(distance, 0.0) * way)
                    shine *= qd.exp(-haze * qd.max(distance, burns_from))
                else:
                    burns_from = FAR
                while distance < last and distance + step > distance and depth <= _OPAQUE:
                    enter, leave = qd.max(distance, 0.0), qd.min(distance + step, end)
                    middle, after = qd.math.clamp(start - 0.5 + (enter + leave) / 2 * way, 0, shape - 1.001), 0.0
                    low = qd.cast(middle, qd.i32)
                    room = atlas.room[(first >> 3) + flatten(low >> 1, shape >> 1)]
                    if room == 0:
                        sample = blend(
                            atlas.fine, first + flatten(low, shape), shape.y * shape.z, shape.z, middle - low
                        )
                        if leave > burns_from and enter < burns_until:
                            after = interpolate_in(atlas.vigour, first, shape, start + leave * way)
                            if qd.max(before, after) > UNLIT:
                                glow = emissivity(boxes, n, sample.w) * flame_light(atlas.glow, before, after)
                                sample.xyz += shine * glow
                        sample *= leave - enter
                        depth += sample.w
                        if alone:
                            _behind(sums, sample, enter, exposure)
                        else:
                            slot = qd.min(int((distance - near) * per_bin + 0.5), _BINS - 1)
                            for channel in qd.static(range(4)):
                                bins[slot, channel] += sample[channel]
                    elif room > 1:  # only here does the next step wait for this one's `room`
                        distance += step * qd.max(qd.floor((2 * room - 2) / pace) - 1, 0.0)
                    distance, before = distance + step, after
                ahead[n], depths[n] = distance, depth
        for slot in range(qd.select(alone, 0, _BINS)):
            binned = Vec4([bins[slot, channel] for channel in qd.static(range(4))])
            _behind(sums, binned, near + (far - near) * slot / _BINS, exposure)
    return Vec4(sums[0], sums[1], sums[2], 1 - sums[3]), sums[4] / sums[5], depths


@kernel
def march(
    pace: float,
    haze: float,
    exposure: float,
    laid: int,
    windows: Array,
    rays: Array,
    boxes: Array,
    sizes: Array,
    atlas: Atlas,
    screen: Screen,
    depths: Array,
) -> None:
    """Makes the veil, which may be `laid` on the surfaces at once. `depths` gets each volume's optical depth at each
    pixel. See `windows_of`."""
    for k in range(screen.width * screen.height):
        y, x = pixel(screen, k)
        if windows[qd.raw_div(y, _BAND), 0] <= x < windows[qd.raw_div(y, _BAND), 1]:
            origin, direction, stretch = ray(rays, y, x)
            end = qd.min(screen.depth[y, x] * stretch, FAR / 2)
            veil, distance, own = through_volumes(
                boxes, sizes, atlas, origin, direction, end, pace, dither(y, x), 1.0, haze, exposure
            )
            screen.veil[y, x], screen.veil_depth[y, x] = veil, distance / stretch
            for n in range(boxes.shape[0] - 1):
                depths[n, y, x] = own[n]
            if laid:
                _lay(screen, y, x)
        else:
            screen.veil[y, x], screen.veil_depth[y, x] = Vec4(0.0), 0.0
            for n in range(boxes.shape[0] - 1):
                depths[n, y, x] = 0.0


@qd.func
def _lay(screen: Screen, y: int, x: int) -> None:
    screen.radiance[y, x] = screen.veil[y, x].xyz + (1 - screen.veil[y, x].w) * screen.radiance[y, x]


@kernel
def lay_veil(screen: Screen) -> None:
    for n in range(screen.width * screen.height):
        y, x = pixel(screen, n)
        _lay(screen, y, x)


def windows_of(media: Media, view: View) -> NDArray[np.int32]:
    """For each band of rows, the first column whose ray may meet a volume, and the one after the last."""
    cubes, windows = [np.zeros((1, 4))], np.zeros((math.ceil(view.height / _BAND), 2), np.int32)
    for n, volume in enumerate(media.volumes):
        blocks, side = np.argwhere(media.blocks(n)[..., 0]), BLOCK * volume.cell
        cubes.append(np.c_[media.boxes[n, LOW] + side * (blocks + 0.5), np.full(len(blocks), side)])
    _frame(view.width, view.projection, np.concatenate(cubes, dtype=np.float32), windows)
    return windows


@kernel
def _frame(width: int, projection: Array, cubes: Array, windows: Array) -> None:
    """A cube is a block's centre and side, and becomes its left, top, right and bottom. Samples reach beyond it."""
    for n in range(cubes.shape[0]):
        low, high = Vec3(FAR), Vec3(-FAR)
        for corner in range(8):
            seen = project(projection, row(cubes, n) + 1.25 * cubes[n, 3] * (octant(corner) - 0.5))
            low, high = qd.min(low, seen), qd.max(high, seen)
        sides = qd.select(low.z > 0, Vec4(low.xy, high.xy + 1), Vec4(-FAR, -FAR, FAR, FAR))
        sides = qd.select(high.z > 0 and cubes[n, 3] > 0 and sides.x < width and sides.z > 0, sides, FAR)
        for side in qd.static(range(4)):
            cubes[n, side] = sides[side]
    for band in range(windows.shape[0]):
        left, right = FAR, 0.0
        for n in range(cubes.shape[0]):
            if cubes[n, 1] < _BAND * (band + 1) and cubes[n, 3] >= _BAND * band:
                left, right = lesser(left, cubes[n, 0]), greater(right, cubes[n, 2])
        windows[band, 0], windows[band, 1] = qd.cast(qd.math.clamp(Vec2(left, right), 0, width), qd.i32)
