"""Loops over the active tiles of a sparse grid. Every field is zero outside them.

A kernel names a per-cell function and hands it to `fill`, `tally` or `each_parent`, which alone know the device:
a CPU thread takes a strip of cells in vector registers, and a GPU thread takes one cell.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Bundle, Floats, Int3, Ints, Static, kernel, on_cpu, qd, read, write, zeros
from seasmoke.numerics.layout import TILE, Cells, Layout, Mask

TILE_CELLS = TILE[0] * TILE[1] * TILE[2]
_TALLIES = 6

Cell: Any = qd.types.struct(i=qd.i32, xyz=Int3, step=Int3)
"""A cell's flat index, its coordinates, and the steps of the index to its three upper neighbours."""


@dataclass(frozen=True)
class Tiles(Bundle):
    """The active tiles, as kernels take them."""

    header: Ints  # their count, and the steps of the index along x and y
    corners: Ints  # five for each: its lowest cell, the first of the tiles that it is stacked with, and their count
    tallies: Floats


def _lanes() -> int:
    """The cells that a thread takes together."""
    return TILE[2] if on_cpu() else 1


@qd.func
def steps(tiles: Tiles) -> Int3:
    return Int3(tiles.header[1], tiles.header[2], 1)


@qd.func
def cell_at(xyz: Int3, step: Int3) -> Cell:
    return Cell((xyz + Int3(TILE)).dot(step), xyz, step)


@qd.func
def bounded(value: Static, bits: Static) -> Static:
    """The same whole numbers, in a form that tells the compiler that sums with them cannot overflow."""
    return value & (2**bits - 1)


@qd.func
def tile_of(xyz: Int3) -> Int3:
    return xyz >> Int3(2, 2, 4)


@qd.func
def octant(n: int) -> Int3:
    """The offset of the nth of a cell's eight children."""
    return Int3(n >> 2, (n >> 1) & 1, n & 1)


@qd.func
def children(parent: Int3, step: Int3, field: Static) -> float:
    """The sum of a field on the finer grid, whose steps are `step`, over a cell's eight children."""
    total = 0.0
    for n in qd.static(range(8)):
        total += field[cell_at(2 * parent + octant(n), step).i]
    return total


@qd.func
def _corner(tiles: Tiles, tile: int) -> Int3:
    return Int3(tiles.corners[5 * tile], tiles.corners[5 * tile + 1], tiles.corners[5 * tile + 2])


@qd.func
def _strip(tiles: Tiles, tile: int, strip: int) -> Cell:
    n = strip * qd.static(_lanes())
    cell = cell_at(_corner(tiles, tile) + Int3(n >> 6, (n >> 4) & 3, n & 15), steps(tiles))
    return Cell(bounded(cell.i, 30), bounded(cell.xyz, 20), bounded(cell.step, 28))


@qd.func
def fill(tiles: Tiles, outputs: Static, rule: Static, arguments: Static) -> None:
    """Store what `rule(cell, *arguments)` returns in `outputs`. It may read an output only at its own cell."""
    lanes, strips = qd.static(_lanes(), TILE_CELLS // _lanes())
    for n in range(tiles.header[0] * strips):
        tile, strip = qd.raw_div(n, strips), n & (strips - 1)
        if qd.static(lanes > 1):  # up a whole stack of tiles before the next row, as memory runs that way
            lowest, stacked = tiles.corners[5 * tile + 3], tiles.corners[5 * tile + 4]
            strip = qd.raw_div(n - lowest * strips, stacked)
            tile = n - lowest * (strips - 1) - strip * stacked
        first = _strip(tiles, tile, strip)
        # The compiler makes vector code only of a loop that stores to local arrays, and only if they are short.
        local = [qd.Vector.zero(qd.f32, lanes) for _ in qd.static(outputs)]
        for lane in range(lanes):
            values = rule(Cell(first.i + lane, first.xyz + Int3(0, 0, lane), first.step), *arguments)
            for k in qd.static(range(len(outputs))):
                local[k][lane] = values[k]
        for k in qd.static(range(len(outputs))):
            for lane in range(lanes):
                outputs[k][first.i + lane] = local[k][lane]


@qd.func
def tally(tiles: Tiles, sums: Static, maxima: Static, rule: Static, arguments: Static) -> None:
    """Reduce each tile in a fixed order: add `rule`'s first `sums` values, and maximise the next `maxima`."""
    lanes = qd.static(_lanes())
    for n in range(tiles.header[0] * lanes):  # idle rounds, as a CPU's thread takes at least 512
        tile = qd.raw_div(n, lanes)
        if n == tile * lanes:
            local = [qd.Vector.zero(qd.f32, lanes) for _ in qd.static(range(sums + maxima))]
            for strip in range(TILE_CELLS // lanes):
                first = _strip(tiles, tile, strip)
                # `lanes`, but hidden: the compiler would unroll so small a loop instead of making vector code of it.
                for lane in range(qd.min(lanes, first.step.y)):
                    values = rule(Cell(first.i + lane, first.xyz + Int3(0, 0, lane), first.step), *arguments)
                    for k in qd.static(range(sums + maxima)):
                        local[k][lane] = _merge(k < sums, local[k][lane], values[k])
            for k in qd.static(range(sums + maxima)):
                total = 0.0
                for lane in range(lanes):
                    total = _merge(k < sums, total, local[k][lane])
                tiles.tallies[tile * _TALLIES + k] = total


@qd.func
def summed(tiles: Tiles) -> float:
    """The first sum of the last `tally`, over all tiles and in their order."""
    total, tile = 0.0, 0
    while tile < tiles.header[0]:
        total, tile = total + tiles.tallies[tile * _TALLIES], tile + 1
    return total


@qd.func
def _merge(add: Static, a: float, b: float) -> float:
    return qd.select(add, a + b, qd.max(a, b))


@qd.func
def each_parent(tiles: Tiles, coarse_step: Int3, action: Static, arguments: Static) -> None:
    """Call `action(parent, fine_step, *arguments)` for each cell of the coarser grid that these tiles cover."""
    for n in range(tiles.header[0] * (TILE_CELLS // 8)):
        xyz = (_corner(tiles, n >> 5) >> 1) + Int3((n >> 4) & 1, (n >> 3) & 1, n & 7)
        action(cell_at(xyz, coarse_step), steps(tiles), *arguments)


class SparseGrid:
    """A layout and its active tiles."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        count = int(np.prod(layout.tiles))
        self.tiles = Tiles(zeros(3, qd.i32), zeros(5 * count, qd.i32), zeros(_TALLIES * count))
        self.select(np.zeros(layout.tiles, bool))

    def field(self, dtype: Any = qd.f32) -> Array:
        return zeros(self.layout.size, dtype)

    def select(self, mask: Mask) -> None:
        """Make these the tiles that loops visit, and leave the fields as they are."""
        self.mask = mask
        corners, padded = np.argwhere(mask) * TILE, np.zeros((mask.size, 5), np.int32)
        bottoms = (corners[:, 2] == 0) | ~mask.ravel()[np.flatnonzero(mask) - 1]
        stack = bottoms.cumsum() - 1
        rows = padded[: len(corners)]
        rows[:, :3], rows[:, 3], rows[:, 4] = corners, np.flatnonzero(bottoms)[stack], np.bincount(stack)[stack]
        self.count = len(corners)
        write(self.tiles.corners, padded.ravel())
        write(self.tiles.header, np.array([self.count, self.layout.stride_x, self.layout.stride_y], np.int32))

    def activate(self, mask: Mask, fields: Iterable[Array], weighed: Array | None = None) -> float:
        """Make these the active tiles and clear `fields` in the rest. Returns the sum cleared from `weighed`."""
        if np.array_equal(mask, self.mask):
            return 0.0
        lost = 0.0
        if (dropped := self.mask & ~mask).any():
            self.select(dropped)
            lost = 0.0 if weighed is None else self.total(weighed)
            self.clear(fields)
        self.select(mask)
        return lost

    def clear(self, fields: Iterable[Array]) -> None:
        for field in fields:
            _clear(self.tiles, field)

    def scroll(self, shift: Cells, fields: Iterable[Array], spare: Array) -> None:
        """Move the tiles and `fields` by `shift` tiles. None may leave the layout. `spare` is zero before and after."""
        before, after = self.mask, np.roll(self.mask, tuple(shift), (0, 1, 2))
        offset = int(shift * TILE @ [self.layout.stride_x, self.layout.stride_y, 1])
        for field in fields:
            self.select(before)
            _move(self.tiles, 0, field, spare)
            self.select(after)
            _move(self.tiles, offset, spare, field)
        self.select(after)

    def sums(self) -> NDArray[np.float64]:
        """The sums of the last `tally`."""
        totals: NDArray[np.float64] = self._tallied().sum(axis=0, dtype=float)
        return totals

    def maxima(self) -> NDArray[np.float64]:
        """The maxima of the last `tally`, numbered after its sums."""
        largest: NDArray[np.float64] = self._tallied().max(axis=0, initial=0).astype(float)
        return largest

    def total(self, field: Array) -> float:
        _total(self.tiles, field)
        return float(self.sums()[0])

    def _tallied(self) -> NDArray[np.float32]:
        return read(self.tiles.tallies)[: self.count * _TALLIES].reshape(-1, _TALLIES)


@qd.func
def _zero(cell: Cell) -> Static:
    return [0.0]


@qd.func
def _value(cell: Cell, field: Static) -> Static:
    return [field[cell.i]]


@qd.func
def _taken(cell: Cell, offset: int, field: Static) -> Static:
    value = field[cell.i - offset]
    field[cell.i - offset] = 0.0
    return [value]


@kernel
def _clear(tiles: Tiles, field: Array) -> None:
    fill(tiles, (field,), _zero, ())


@kernel
def _total(tiles: Tiles, field: Floats) -> None:
    tally(tiles, 1, 0, _value, (field,))


@kernel
def _move(tiles: Tiles, offset: int, source: Floats, target: Floats) -> None:
    fill(tiles, (target,), _taken, (offset, source))
