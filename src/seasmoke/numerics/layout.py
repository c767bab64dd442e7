"""How a grid of tiles lies in a flat array."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
Cells = NDArray[np.int64]

TILE = (4, 4, 16)
"""Cells in a tile. Its rows along z are as long as a CPU's vector registers."""


@dataclass(frozen=True)
class Layout:
    """z runs fastest. A margin of one tile, always zero, spares the kernels all checks of bounds."""

    tiles: tuple[int, int, int]

    @property
    def shape(self) -> Cells:
        return np.multiply(self.tiles, TILE)

    @property
    def stride_y(self) -> int:
        return (self.tiles[2] + 1) * TILE[2]  # one row's upper margin is the next row's lower one

    @property
    def stride_x(self) -> int:
        return (self.tiles[1] + 2) * TILE[1] * self.stride_y

    @property
    def size(self) -> int:
        return ((self.tiles[0] + 2) * TILE[0] + 1) * self.stride_x

    def coarser(self) -> "Layout":
        x, y, z = ((n + 1) // 2 for n in self.tiles)
        return Layout((x, y, z))

    def view(self, flat: NDArray[Any]) -> NDArray[Any]:
        """The cells of a flat array, indexed x, y, z, with the upper margin along x and y."""
        return flat.reshape(-1, self.stride_x // self.stride_y, self.stride_y)[TILE[0] :, TILE[1] :, TILE[2] :]

    def cover(self, low: NDArray[Any], high: NDArray[Any]) -> Mask:
        """The tiles that hold any of the cells from `low` up to, but not including, `high`."""
        first, last = np.clip([np.floor(low / TILE), np.ceil(high / TILE)], 0, self.tiles).astype(int)
        mask = np.zeros(self.tiles, bool)
        mask[first[0] : last[0], first[1] : last[1], first[2] : last[2]] = True
        return mask


def coarsen(mask: Mask) -> Mask:
    """The tiles of the coarser layout that hold any of these."""
    for axis, n in enumerate(mask.shape):
        mask = np.logical_or.reduceat(mask, np.arange(0, n, 2), axis)
    return mask


def dilate(mask: Mask, reach: tuple[int, int, int]) -> Mask:
    """The tiles within `reach` tiles of these, along each axis."""
    mask = mask.copy()
    for axis, steps in enumerate(reach):
        along = mask.swapaxes(0, axis)
        for _ in range(steps):
            along[1:] |= along[:-1]
            along[:-1] |= along[1:]
    return mask
