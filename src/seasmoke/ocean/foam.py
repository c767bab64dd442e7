"""Whitecaps. Each cascade remembers how hard its crests have lately squeezed the water, and foam is their product.

A sea is about as steep in a breeze as in a gale, so steepness alone cannot say how much of it is white. One gain on
the product is calibrated, on the foam itself, to the cover that Monahan and O'Muircheartaigh found at each wind.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Floats, Int2, Vec2, kernel, qd, read, zeros
from seasmoke.numerics.waves import cascade, foam_cover
from seasmoke.scene.values import Vector

LIFETIME = 3.85  # s in which foam fades by a factor of e
_FIRST_WHITECAPS, _MOST_COVER = 3.4, 0.75  # m/s, the start of Beaufort 3; and a share of the sea
_TRIALS = np.linspace(-20, 4, 25)  # logarithms of the gains that are tried
_GROUPS = 256


def monahan(wind: float) -> float:
    """The share of the sea that is white, at a wind [m/s at 10 m]. It levels off in a hurricane."""
    cover = 3.84e-6 * wind**3.41 * min(max(wind - _FIRST_WHITECAPS, 0), 1)
    return float(cover / math.hypot(1, cover / _MOST_COVER))


@dataclass
class Calibration:
    """The cover that each of the trial gains gives, and the mean strength of the foam, eased over time."""

    measured: Vector
    eased: Vector

    @classmethod
    def of(cls, table: NDArray[np.float32], sheen: Array) -> "Calibration":
        measured = np.log(measure(table, sheen, np.exp(_TRIALS), 48, 0) + 1e-9)
        return cls(measured, measured)

    def gain(self, cover: float) -> float:
        """The gain at which the foam has this cover."""
        return math.exp(np.interp(math.log(cover), self.eased[:-1], _TRIALS)) if cover > 1e-6 else 0.0

    @property
    def strength(self) -> float:
        return math.exp(self.eased[-1])


def measure(table: NDArray[np.float32], sheen: Array, gains: Vector, count: int, stream: int) -> Vector:
    """The mean cover at each gain, and last the mean strength, over 256 × `count` points spread wide."""
    sums = zeros(_GROUPS * (len(gains) + 1))
    _measure(count, stream, table, gains.astype(np.float32), sheen, sums)
    return read(sums).reshape(_GROUPS, -1).sum(axis=0, dtype=float) / (_GROUPS * count)


@kernel
def _measure(count: int, stream: int, table: Array, gains: Array, sheen: Array, sums: Floats) -> None:
    for group in range(_GROUPS):
        first = group * (gains.shape[0] + 1)
        for k in range(count):
            n = qd.cast((stream << 24) + group * count + k, qd.u32)
            spread = qd.Vector([n * qd.u32(3242174889), n * qd.u32(2447445414)])  # Roberts's even sequence
            anchor, label = Int2(qd.cast(spread >> 12, qd.i32)), Vec2(qd.cast(spread & 4095, qd.f32)) / 4096
            strength, squeeze = 1.0, 0.0
            for c in range(table.shape[0]):
                value = cascade(table, c, sheen, anchor, label)
                strength, squeeze = strength * value.w, squeeze + value.z
            for trial in range(gains.shape[0]):
                sums[first + trial] += foam_cover(gains[trial] * strength, squeeze)
            sums[first + gains.shape[0]] += strength


@kernel
def cover_foam(rows: Array) -> None:
    """From rows of strength and squeeze, the cover, in place of the first."""
    for n in range(rows.shape[0]):
        rows[n, 0] = foam_cover(rows[n, 0], rows[n, 1])
