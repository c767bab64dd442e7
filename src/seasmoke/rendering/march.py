"""The volume pass: each ray crosses all volumes together, up to its surface, so they may overlap."""

from seasmoke.device import Array, Int3, Static, Vec3, kernel, qd
from seasmoke.numerics.bodies import column
from seasmoke.numerics.triangles import FAR, reciprocal, slab
from seasmoke.rendering.media import BLOCK, CELLS, HIGH, LOW, SCALE, Atlas, index, interpolate_in, whole
from seasmoke.rendering.screen import Screen, dither, pixel, ray
from seasmoke.scene.scene import MAX_EFFECTS

_OPAQUE = 1e-4
_SMOOTHING = 0.22  # cells
_STRETCH = 8  # steps
_MOST_STRETCHES = 4000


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
def _corner(n: int) -> Vec3:
    """The corners of a tetrahedron in turn. Samples that are moved to them round off the steps between cells."""
    a, b = 1 - 2 * (n & 1), 1 - (n & 2)
    return Vec3(a, b, a * b)


@kernel
def march(pace: float, rays: Array, boxes: Array, sizes: Array, atlas: Atlas, screen: Screen, depths: Array) -> None:
    """`pace` is the step in cells. `depths` gets each volume's optical depth at each pixel.

    A ray goes in stretches shorter than a block, each of which every volume that it touches samples in one go.
    """
    for k in range(screen.width * screen.height):
        y, x = pixel(screen, k)
        origin, direction, stretch = ray(rays, y, x)
        count, end, jitter = boxes.shape[0] - 1, qd.min(screen.depth[y, x] * stretch, FAR / 2), dither(y, x)
        gathered, transmittance, distance = Vec3(0.0), 1.0, 0.0
        ahead, turn = qd.Vector.zero(qd.f32, MAX_EFFECTS), x + 2 * y
        for n in range(count):
            depths[n, y, x] = 0.0
        for _ in range(_MOST_STRETCHES):
            nearest, step, steps = FAR, FAR, qd.min(int((BLOCK - 2 * _SMOOTHING) / pace), _STRETCH)
            for n in range(count):
                if ahead[n] <= distance:
                    ahead[n] = _empty_until(boxes, sizes, atlas.blocks, n, origin, direction, distance)
                if ahead[n] < nearest:
                    nearest, step = ahead[n], pace * boxes[n, SCALE, 0]
            if nearest >= end or (transmittance < _OPAQUE and count == 1):
                break
            for n in range(count):
                if ahead[n] < nearest + steps * step:
                    step = qd.min(step, pace * boxes[n, SCALE, 0])
            distance = qd.max(distance, qd.floor(nearest / step) * step)  # on one lattice, so that blocks leave no trace
            steps = qd.min(steps, qd.ceil(qd.min((end - distance) / step, _STRETCH), qd.i32))
            samples = qd.Matrix.zero(qd.f32, _STRETCH, 4)
            for n in range(count):
                if ahead[n] < distance + steps * step:
                    cell, shape, first = boxes[n, SCALE, 0], whole(sizes, n, CELLS), index(sizes, n, 0, Int3(0))
                    start, way, depth = (origin - column(boxes, n, LOW)) / cell, direction / cell, 0.0
                    for m in range(steps):
                        length = qd.min(step, end - distance - m * step)
                        place = start + (distance + m * step + jitter * length) * way + _SMOOTHING * _corner(m + turn)
                        sample = length * interpolate_in(atlas.fine, first, shape, place)
                        depth += sample.w
                        for channel in qd.static(range(4)):
                            samples[m, channel] += sample[channel]
                    depths[n, y, x] = depths[n, y, x] + depth
            for m in range(steps):
                depth, share = samples[m, 3], 1 - samples[m, 3] / 2
                if depth > 0.01:
                    share = (1 - qd.exp(-depth)) / depth
                gathered += transmittance * share * Vec3(samples[m, 0], samples[m, 1], samples[m, 2])
                transmittance *= qd.max(1 - share * depth, 0.0)
            distance += steps * step
        screen.radiance[y, x] = gathered + transmittance * screen.radiance[y, x]
