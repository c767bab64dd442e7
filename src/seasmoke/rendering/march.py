"""The volume pass: each ray crosses all volumes together, up to its surface, so they may overlap."""

from seasmoke.device import Array, Static, Vec3, kernel, qd
from seasmoke.numerics.bodies import column
from seasmoke.numerics.triangles import FAR, reciprocal, slab
from seasmoke.rendering.media import BLOCK, CELLS, HIGH, LOW, SCALE, Atlas, index, interpolate, whole
from seasmoke.rendering.screen import Screen, dither, pixel, ray

_OPAQUE = 1e-4
_MOST_STEPS = 20_000


@qd.func
def _empty_until(boxes: Static, sizes: Static, blocks: Static, n: int, origin: Vec3, direction: Vec3, distance: float) -> float:
    """The first distance along the ray, from this one on, at which a volume may hold something."""
    low, cell, inverse = column(boxes, n, LOW), boxes[n, SCALE, 0], reciprocal(direction)
    enter, leave = slab(low, column(boxes, n, HIGH), origin, inverse)
    distance = qd.max(distance, enter)
    last = (whole(sizes, n, CELLS) >> 3) - 1
    while distance < leave:
        block = qd.math.clamp(qd.floor(((origin + distance * direction - low) / cell - 0.5) / BLOCK, qd.i32), 0, last)
        if blocks[index(sizes, n, 3, block)][0] > 0:
            break
        corner = low + (BLOCK * block + 0.5) * cell
        distance = qd.max(slab(corner, corner + BLOCK * cell, origin, inverse)[1], distance * 1.000001) + 0.02 * cell
    return qd.select(distance < leave, distance, FAR)


@qd.func
def _sample(boxes: Static, sizes: Static, atlas: Atlas, n: int, point: Vec3) -> Static:
    """A volume's light and extinction at a point, and whether its block holds anything."""
    place, shape = (point - column(boxes, n, LOW)) / boxes[n, SCALE, 0], whole(sizes, n, CELLS)
    sample, held = qd.Vector([0.0, 0.0, 0.0, 0.0]), False
    if qd.min(place - 0.5, shape - 0.5 - place).min() > 0:
        held = atlas.blocks[index(sizes, n, 3, qd.cast(place - 0.5, qd.i32) >> 3)][0] > 0
        if held:
            sample = interpolate(atlas.fine, sizes, n, 0, place)
    return sample, held


@kernel
def march(pace: float, rays: Array, boxes: Array, sizes: Array, atlas: Atlas, screen: Screen, depths: Array) -> None:
    """`pace` is the step in cells. `depths` gets each volume's optical depth at each pixel."""
    for k in range(screen.width * screen.height):
        y, x = pixel(screen, k)
        origin, direction, stretch = ray(rays, y, x)
        count, end, jitter = boxes.shape[0] - 1, screen.depth[y, x] * stretch, dither(y, x)
        for n in range(count):
            depths[n, y, x] = 0.0
        gathered, transmittance, distance, step = Vec3(0.0), 1.0, 0.0, 0.0
        for _ in range(_MOST_STEPS):
            if step == 0:  # between clouds: go to the next, and keep to its own lattice of steps
                nearest = FAR
                for n in range(count):
                    found = _empty_until(boxes, sizes, atlas.blocks, n, origin, direction, distance)
                    if found < nearest:
                        nearest, step = found, pace * boxes[n, SCALE, 0]
                distance = nearest
            if distance >= qd.min(end, FAR / 2) or (transmittance < _OPAQUE and count == 1):
                break
            length, total, finest = qd.min(step, end - distance), qd.Vector([0.0, 0.0, 0.0, 0.0]), FAR
            for n in range(count):
                sample, held = _sample(boxes, sizes, atlas, n, origin + (distance + jitter * length) * direction)
                if held:
                    total, finest = total + sample, qd.min(finest, pace * boxes[n, SCALE, 0])
                    depths[n, y, x] = depths[n, y, x] + sample.w * length
            depth = total.w * length
            passed = qd.exp(-depth)
            gathered += transmittance * total.xyz * length * qd.select(depth > 1e-3, (1 - passed) / qd.max(depth, 1e-3), 1.0)
            transmittance, distance, step = transmittance * passed, distance + step, qd.select(finest < FAR, finest, 0.0)
        screen.radiance[y, x] = gathered + transmittance * screen.radiance[y, x]
