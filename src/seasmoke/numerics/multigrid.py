"""Poisson's equation on sparse tiles, by conjugate gradients with a multigrid V-cycle.

The operator is (A x)ᵢ = leakᵢ xᵢ + Σ wᵢⱼ (xᵢ − xⱼ). A weight of zero is a wall, and a leak is a tie to x = 0.
Coarse levels add up the weights of the faces that they merge, so a thin wall stays a wall.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from seasmoke.device import Bundle, Floats, Int3, Static, kernel, qd, zeros
from seasmoke.numerics.layout import Layout, Mask, coarsen
from seasmoke.numerics.tiles import Cell, SparseGrid, Tiles, cell_at, children, fill, octant, steps, summed, tally

MAX_ITERATIONS = 60
_DAMPING = (0.57, 1.70)  # Chebyshev's pair for two Jacobi sweeps over eigenvalues from 0.35 to 2


@dataclass(frozen=True)
class Level(Bundle):
    """An operator and its vectors. A weight belongs to its cell's lower face; a cell with no ties is no unknown."""

    weight_x: Floats
    weight_y: Floats
    weight_z: Floats
    leak: Floats
    inverse: Floats  # of the diagonal
    solution: Floats
    right: Floats
    spare: Floats


class Poisson:
    """Fill in `finest`'s weights, leak and right-hand side, then `solve`."""

    def __init__(self, layout: Layout) -> None:
        self._grids = [SparseGrid(layout)]
        for _ in range(int(np.log2(np.median(layout.shape))) - 2):
            self._grids.append(SparseGrid(self._grids[-1].layout.coarser()))
        self._levels = [Level(*(grid.field() for _ in Level.__annotations__)) for grid in self._grids]
        self._direction, self._memory = self._grids[0].field(), zeros(1)
        self.finest = self._levels[0]
        self.iterations = 0

    def activate(self, mask: Mask) -> None:
        for grid, level in zip(self._grids, self._levels):
            if np.array_equal(mask, grid.mask):
                break
            grid.activate(mask, level.fields + [self._direction] * (level is self.finest))
            mask = coarsen(mask)

    def solve(self, solution: Floats, guess: float, tolerance: float) -> float:
        """Start from `guess` times `solution`, and go on until no residual exceeds `tolerance`. Returns the largest."""
        top, tiles = self._grids[0], self._grids[0].tiles
        _invert(tiles, self.finest)
        for (fine_grid, fine), (grid, level) in pairwise(zip(self._grids, self._levels)):
            _coarsen(grid.tiles, fine_grid.tiles, fine, level)
        _start(tiles, self.finest, guess, solution, self._memory)
        for self.iterations in range(MAX_ITERATIONS + 1):
            residual = top.maxima()[1] if np.isfinite(top.sums()[0]) else np.inf
            if not tolerance < residual < np.inf or self.iterations == MAX_ITERATIONS:
                break
            _smooth_down(tiles, self.finest)
            self._cycle(0)
            _descend(tiles, self.finest, self._memory, self._direction, solution)
        return float(residual)

    def _cycle(self, depth: int) -> None:
        """The rest of a V, once this level has been smoothed on the way down."""
        grid, level = self._grids[depth], self._levels[depth]
        if depth + 1 < len(self._levels):
            coarse_grid, coarse = self._grids[depth + 1], self._levels[depth + 1]
            _restrict(coarse_grid.tiles, grid.tiles, level.spare, coarse)
            self._cycle(depth + 1)
            _smooth_up(grid.tiles, coarse_grid.tiles, coarse.solution, level)


@qd.func
def _operator(level: Level) -> Static:
    return level.weight_x, level.weight_y, level.weight_z, level.leak


@qd.func
def _applied(cell: Cell, operator: Static, x: Static) -> Static:
    here = x[cell.i]
    total = operator[3][cell.i] * here
    for axis in qd.static(range(3)):
        below, above = cell.i - cell.step[axis], cell.i + cell.step[axis]
        total += operator[axis][cell.i] * (here - x[below]) + operator[axis][above] * (here - x[above])
    return [total]


@qd.func
def _residual(cell: Cell, operator: Static, right: Static, x: Static) -> Static:
    return [right[cell.i] - _applied(cell, operator, x)[0]]


@qd.func
def _relaxed(cell: Cell, damping: float, operator: Static, inverse: Static, right: Static, x: Static) -> Static:
    return [x[cell.i] + damping * inverse[cell.i] * _residual(cell, operator, right, x)[0]]


@qd.func
def _product(cell: Cell, factor: float, a: Static, b: Static) -> Static:
    return [factor * a[cell.i] * b[cell.i]]


@qd.func
def _added(cell: Cell, a: Static, factor: float, b: Static) -> Static:
    return [a[cell.i] + factor * b[cell.i]]


@qd.func
def _size(cell: Cell, x: Static) -> Static:
    """A maximum can lose a NaN; the sum beside it cannot."""
    return abs(x[cell.i]), abs(x[cell.i])


@qd.func
def _inverse_diagonal(cell: Cell, operator: Static) -> Static:
    diagonal = operator[3][cell.i]
    for axis in qd.static(range(3)):
        diagonal += operator[axis][cell.i] + operator[axis][cell.i + cell.step[axis]]
    return [qd.select(diagonal > 0, 1 / qd.max(diagonal, 1e-20), 0.0)]


@kernel
def _invert(tiles: Tiles, level: Level) -> None:
    fill(tiles, (level.inverse,), _inverse_diagonal, (_operator(level),))


@qd.func
def _merged(cell: Cell, fine_step: Int3, operator: Static) -> Static:
    """Half of Galerkin's operator, which makes up for the flat interpolation."""
    weights = qd.Vector([0.0, 0.0, 0.0])
    for n in qd.static(range(8)):
        for axis in qd.static(range(3)):
            if qd.static(not n & (4 >> axis)):
                weights[axis] += operator[axis][cell_at(2 * cell.xyz + octant(n), fine_step).i]
    return weights.x / 2, weights.y / 2, weights.z / 2, children(cell.xyz, fine_step, operator[3]) / 2


@kernel
def _coarsen(tiles: Tiles, fine_tiles: Tiles, fine: Level, level: Level) -> None:
    fill(tiles, _operator(level), _merged, (steps(fine_tiles), _operator(fine)))
    fill(tiles, (level.inverse,), _inverse_diagonal, (_operator(level),))


@kernel
def _smooth_down(tiles: Tiles, level: Level) -> None:
    _smooth_from_zero(tiles, level)


@qd.func
def _smooth_from_zero(tiles: Tiles, level: Level) -> None:
    """Two sweeps from zero. Leaves the residual in `spare`."""
    fill(tiles, (level.spare,), _product, (_DAMPING[0], level.inverse, level.right))
    fill(tiles, (level.solution,), _relaxed, (_DAMPING[1], _operator(level), level.inverse, level.right, level.spare))
    fill(tiles, (level.spare,), _residual, (_operator(level), level.right, level.solution))


@qd.func
def _restricted(cell: Cell, fine_step: Int3, residual: Static) -> Static:
    return [children(cell.xyz, fine_step, residual)]


@kernel
def _restrict(tiles: Tiles, fine_tiles: Tiles, residual: Floats, level: Level) -> None:
    fill(tiles, (level.right,), _restricted, (steps(fine_tiles), residual))
    _smooth_from_zero(tiles, level)


@qd.func
def _corrected(cell: Cell, coarse_step: Int3, correction: Static, inverse: Static, x: Static) -> Static:
    parent = correction[cell_at(cell.xyz >> 1, coarse_step).i]
    return [x[cell.i] + qd.select(inverse[cell.i] > 0, parent, 0.0)]


@kernel
def _smooth_up(tiles: Tiles, coarse_tiles: Tiles, correction: Floats, level: Level) -> None:
    fill(tiles, (level.solution,), _corrected, (steps(coarse_tiles), correction, level.inverse, level.solution))
    fill(tiles, (level.spare,), _relaxed, (_DAMPING[1], _operator(level), level.inverse, level.right, level.solution))
    fill(tiles, (level.solution,), _relaxed, (_DAMPING[0], _operator(level), level.inverse, level.right, level.spare))


@qd.func
def _guessed(cell: Cell, factor: float, inverse: Static, x: Static) -> Static:
    return [qd.select(inverse[cell.i] > 0, factor * x[cell.i], 0.0)]


@kernel
def _start(tiles: Tiles, level: Level, guess: float, solution: Floats, memory: Floats) -> None:
    """From here on, `right` holds the residual."""
    memory[0] = 0.0
    fill(tiles, (solution,), _guessed, (guess, level.inverse, solution))
    fill(tiles, (level.right,), _residual, (_operator(level), level.right, solution))
    tally(tiles, 1, 1, _size, (level.right,))


@kernel
def _descend(tiles: Tiles, level: Level, memory: Floats, direction: Floats, solution: Floats) -> None:
    """One step of conjugate gradients. `memory` is 1 over the last step's `aligned`."""
    tally(tiles, 1, 0, _product, (1.0, level.right, level.solution))
    aligned = summed(tiles)
    turn, memory[0] = aligned * memory[0], 1 / aligned
    fill(tiles, (direction,), _added, (level.solution, turn, direction))
    fill(tiles, (level.spare,), _applied, (_operator(level), direction))
    tally(tiles, 1, 0, _product, (1.0, direction, level.spare))
    length = aligned / summed(tiles)
    fill(tiles, (solution,), _added, (solution, length, direction))
    fill(tiles, (level.right,), _added, (level.right, -length, level.spare))
    tally(tiles, 1, 1, _size, (level.right,))
