"""Points sorted by the cell of a hashed uniform grid (Teschner et al. 2003), in an order that no thread decides.

The hash is linear in a cell's coordinates, so cells that are neighbours along z are neighbours in the table.
"""

import math
from dataclasses import dataclass

import numpy as np

from seasmoke.device import Array, Bundle, Int3, Ints, Static, Vec3, kernel, on_cpu, qd, read, row, write, zeros

_BLOCK = 256  # buckets that one thread adds up


@dataclass(frozen=True)
class Buckets(Bundle):
    starts: Ints  # each bucket's first place in `order`, and last the count of points
    order: Ints  # the points' indices
    bits: int  # of the number of buckets
    per_metre: float  # cells
    step_x: int  # of the hash, for a cell along x and along y
    step_y: int


class SpatialHash:
    """Keeps its buffers."""

    def __init__(self) -> None:
        self._asked, self._room = (0, 0.0), 0

    def sort(self, points: Array, count: int, reach: float, extent: float, buckets: int | None = None) -> Buckets:
        """`points` has x, y, z and a fourth number in each row, and is left out where that is negative. Neighbours are
        within `reach` [m], and no coordinate is beyond `extent`. There is a bucket for each point, if not said."""
        bits = max(math.ceil(math.log2(max(buckets or count, 1))), 5)
        # A cell is so wide that rounding never parts neighbours by two.
        cell = 1.0001 * reach + 3e-7 * 2 ** math.frexp(extent)[1]
        if (bits, cell) != self._asked or count > self._room:
            self._asked, self._room = (bits, cell), count + count // 4 + 1
            order, self._keys, self._ranks = (zeros(self._room, qd.i32) for _ in range(3))
            starts, self._blocks = zeros(2**bits + 1, qd.i32), zeros(2**bits // _BLOCK + 1, qd.i32)
            side = max(int(2 ** (bits / 3) * 0.94) | 1, 3)
            self._buckets = Buckets(starts, order, bits, 1 / cell, max(side * side + side // 2 - 1, 3 * side), side)
        _count(count, points, self._buckets, self._keys, self._ranks, self._blocks)
        totals = read(self._blocks)
        write(self._blocks, (np.cumsum(totals) - totals).astype(np.int32))
        _place(count, self._keys, self._ranks, self._blocks, self._buckets)
        return self._buckets


@qd.func
def bucket_of(buckets: Buckets, point: Vec3) -> int:
    cell = qd.cast(qd.floor(point * buckets.per_metre, qd.i32), qd.u32)
    steps = qd.cast(Int3(buckets.step_x, buckets.step_y, 1), qd.u32)
    return qd.cast(cell.dot(steps), qd.i32) & ((1 << buckets.bits) - 1)


@qd.func
def neighbours(buckets: Buckets, bucket: int, east: int, north: int) -> Static:
    """For the line of three cells that lies this far from a bucket: its first place in the order, and the place after
    its last. A line may run past the end of the order, and then goes on at its start."""
    mask = (1 << buckets.bits) - 1
    first = (bucket + east * buckets.step_x + north * buckets.step_y - 1) & mask
    wrapped = qd.select(first + 3 > mask, buckets.starts[mask + 1], 0)
    return buckets.starts[first], buckets.starts[(first + 3) & mask] + wrapped


@kernel
def _count(count: int, points: Array, buckets: Buckets, keys: Ints, ranks: Ints, blocks: Ints) -> None:
    for n in buckets.starts:
        buckets.starts[n] = 0
    for n in range(count):
        keys[n] = qd.select(points[n, 3] >= 0, bucket_of(buckets, row(points, n)), -1)
    qd.loop_config(serialize=qd.static(on_cpu()))  # one thread needs no atomic updates, and leaves each bucket in order
    for n in range(count):
        if keys[n] >= 0:
            ranks[n] = qd.atomic_add(buckets.starts[keys[n]], 1)
    for block in blocks:
        total = 0
        for n in range(block * _BLOCK, qd.min((block + 1) * _BLOCK, buckets.starts.shape[0])):
            held = buckets.starts[n]
            buckets.starts[n], total = total, total + held
        blocks[block] = total


@kernel
def _place(count: int, keys: Ints, ranks: Ints, blocks: Ints, buckets: Buckets) -> None:
    for n in buckets.starts:
        buckets.starts[n] = buckets.starts[n] + blocks[qd.raw_div(n, _BLOCK)]
    for n in range(count):
        if keys[n] >= 0:
            buckets.order[buckets.starts[keys[n]] + ranks[n]] = n
    if qd.static(not on_cpu()):  # threads drew their ranks in any order
        for bucket in range(buckets.starts.shape[0] - 1):
            first = buckets.starts[bucket]
            for place in range(first + 1, buckets.starts[bucket + 1]):
                index, hole = buckets.order[place], place
                while hole > first and buckets.order[qd.max(hole - 1, 0)] > index:
                    buckets.order[hole] = buckets.order[hole - 1]
                    hole -= 1
                buckets.order[hole] = index
