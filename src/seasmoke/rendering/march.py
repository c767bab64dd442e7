"""The volume pass: each ray crosses all volumes together, up to its surface, so they may overlap."""

from seasmoke.device import Array, Int3, Static, Vec3, Vec4, kernel, qd
from seasmoke.numerics.bodies import column
from seasmoke.numerics.dense import interpolate_in
from seasmoke.numerics.triangles import FAR, reciprocal, slab
from seasmoke.rendering.blackbody import UNLIT, flame_light
from seasmoke.rendering.media import BLOCK, CELLS, FIRE, FIRST, LAST, LOW, SCALE, SHINE, Atlas, emissivity, index, whole
from seasmoke.rendering.screen import Screen, dither, pixel, ray
from seasmoke.scene.scene import MAX_EFFECTS

_OPAQUE, _THIN = 9.0, 0.01  # optical depths: of a ray; and of a cell
_BINS = BLOCK - 1
_MOST_STRETCHES = 4000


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
            free = room[first + (coarse.x * shape.y + coarse.y) * shape.z + coarse.z] - 1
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
    the sum through a slab exact (Joseph 1982). A ray goes in stretches shorter than a block. Each volume adds its
    samples to the stretch's bins, which are then blended.
    """
    count, stride, inverse = boxes.shape[0] - 1, pace / abs(direction).max(), reciprocal(direction)
    gathered, transmittance, moment, weights = Vec3(0.0), 1.0, 0.0, 1e-20
    ahead, depths = qd.Vector.zero(qd.f32, MAX_EFFECTS), qd.Vector.zero(qd.f32, MAX_EFFECTS)  # of each next step
    phases = qd.Vector.zero(qd.f32, MAX_EFFECTS)
    for n in range(count):
        phases[n] = _phase(boxes, sizes, atlas.fine, n, origin, direction, end, pace, jitter)
    for _ in range(_MOST_STRETCHES):
        near, far = FAR, FAR
        for n in range(count):
            step = stride * boxes[n, SCALE, 0]
            found = _empty_until(boxes, sizes, atlas.room, n, origin, direction, inverse, qd.max(ahead[n], 0.0))
            found = qd.select(depths[n] > _OPAQUE, FAR, found)
            ahead[n] = qd.select(found < end, (qd.floor(found / step - phases[n] + 0.01) + phases[n]) * step, FAR)
            near, far = qd.min(near, ahead[n]), qd.min(far, ahead[n] + (_BINS / qd.max(pace, 1.0) - 0.5) * step)
        if near >= end:
            break
        bins, met = qd.Matrix.zero(qd.f32, _BINS, 4), False
        for n in range(count):
            cell, shape, first = boxes[n, SCALE, 0], whole(sizes, n, CELLS), index(sizes, n, 0, Int3(0))
            start, way = (origin - column(boxes, n, LOW)) / cell, direction / cell
            distance, depth, per_bin = ahead[n], 0.0, (_BINS - 0.5) / qd.max(far - near, 1e-30)
            shine, before = qd.select(boxes[n, SHINE, 0] > 0, flames, 0.0), 0.0
            burns_from, burns_until = slab(column(boxes, n, FIRE), column(boxes, n, FIRE + 1), origin, inverse)
            if shine > 0 and qd.max(burns_from, distance) < qd.min(burns_until, far):
                before = interpolate_in(atlas.vigour, first, shape, start + qd.max(distance, 0.0) * way)
                shine *= qd.exp(-haze * distance)
            else:
                shine = 0.0
            while distance < qd.min(far, end) and distance + stride * cell > distance:
                enter, leave = qd.max(distance, 0.0), qd.min(distance + stride * cell, end)
                middle, after = start + (enter + leave) / 2 * way, 0.0
                coarse = qd.math.clamp(qd.cast(middle - 0.5, qd.i32), 0, shape - 1) >> 1
                room = atlas.room[(first >> 3) + (coarse.x * (shape.y >> 1) + coarse.y) * (shape.z >> 1) + coarse.z]
                if room == 0:
                    sample = interpolate_in(atlas.fine, first, shape, middle)
                    if shine > 0:
                        after = interpolate_in(atlas.vigour, first, shape, start + leave * way)
                        if qd.max(before, after) > UNLIT:
                            glow = emissivity(boxes, n, sample.w) * flame_light(atlas.glow, before, after)
                            sample.xyz += shine * glow
                    sample *= leave - enter
                    slot = qd.min(int((distance - near) * per_bin + 0.5), _BINS - 1)
                    for channel in qd.static(range(4)):
                        bins[slot, channel] += sample[channel]
                    depth, met = depth + sample.w, True
                distance, before = distance + stride * cell * qd.max(qd.floor((2 * room - 2) / pace), 1.0), after
            ahead[n], depths[n] = distance, depths[n] + depth
        for slot in range(qd.select(met, _BINS, 0)):
            depth, share = bins[slot, 3], 1 - bins[slot, 3] / 2
            if depth > 0.01:
                share = (1 - qd.exp(-depth)) / depth
            gathered += transmittance * share * Vec3(bins[slot, 0], bins[slot, 1], bins[slot, 2])
            weight = transmittance * share * (depth + exposure * bins[slot, 0])
            moment, weights = moment + weight * (near + (far - near) * slot / _BINS), weights + weight
            transmittance *= qd.max(1 - share * depth, 0.0)
    return Vec4(gathered, 1 - transmittance), moment / weights, depths


@kernel
def march(
    pace: float,
    haze: float,
    exposure: float,
    rays: Array,
    boxes: Array,
    sizes: Array,
    atlas: Atlas,
    screen: Screen,
    depths: Array,
) -> None:
    """Makes the veil. `depths` gets each volume's optical depth at each pixel."""
    for k in range(screen.width * screen.height):
        y, x = pixel(screen, k)
        origin, direction, stretch = ray(rays, y, x)
        end = qd.min(screen.depth[y, x] * stretch, FAR / 2)
        veil, distance, own = through_volumes(
            boxes, sizes, atlas, origin, direction, end, pace, dither(y, x), 1.0, haze, exposure
        )
        screen.veil[y, x], screen.veil_depth[y, x] = veil, distance / stretch
        for n in range(boxes.shape[0] - 1):
            depths[n, y, x] = own[n]


@kernel
def lay_veil(screen: Screen) -> None:
    for y, x in screen.veil:
        screen.radiance[y, x] = screen.veil[y, x].xyz + (1 - screen.veil[y, x].w) * screen.radiance[y, x]
