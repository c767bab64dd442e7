"""The cascades: a ladder of tiles, each of which holds its own band of wave lengths."""

import math
from dataclasses import dataclass, replace

import numpy as np

from seasmoke.numerics.constants import RULER
from seasmoke.ocean.dispersion import wave_number
from seasmoke.ocean.systems import SeaState, System
from seasmoke.scene.limits import TEXELS
from seasmoke.scene.quality import Quality
from seasmoke.world.world import World

_RATIO = 6.854  # from one tile to the next: the golden ratio's fourth power, so that no two share a period
_HANDOVER = 32  # a tile leaves to the next the waves that fit it more often than this
_SAMPLES = 4  # to a tile's shortest wave
_LONG, _SHORT = 0.15, 0.65  # the main waves lie between these shares of a system's variance
_FIT, _LEAST_FIT = 5.5, 4.2  # how often the longest main wave fits the largest tile: at the start, and at least
_MEASURED_FIT = 12.0  # at the start, for a buoy's record, whose direction changes from band to band
_SMALLEST, _LARGEST = 0.07, 100e3  # m
_FLAT = 300.0  # m, the largest tile of a sea that starts with no waves


@dataclass(frozen=True)
class Cascade:
    rung: int  # 0 for the tile that was the largest at the start, and more for smaller ones
    fits: int  # how often the tile fits the `RULER`
    low: float  # its band of wave numbers [rad/m]
    high: float

    @property
    def size(self) -> float:
        """[m]"""
        return RULER / self.fits


@dataclass(frozen=True)
class Ladder:
    resolution: int  # samples along a tile
    anchor: float  # the size of rung 0 [m]
    rungs: range
    ripple: float | None  # the length [m] down to which tiles are added whatever the waves are

    @property
    def cascades(self) -> list[Cascade]:
        """From the largest. Above 64 samples, only the last one's band depends on the resolution."""
        cascades, low = [], 0.0
        for rung in self.rungs:
            fits, most = round(RULER / self._size(rung)), self.resolution // _SAMPLES
            high = 2 * math.pi * fits / RULER * (most if rung == self.rungs[-1] else min(most, _HANDOVER))
            cascades.append(Cascade(rung, fits, low, high))
            low = high
        return cascades

    def holding(self, systems: list[System], depth: float) -> "Ladder":
        """With as many more rungs, at either end, as the main waves of these systems need."""
        longest, shortest = _main_waves(systems, depth)
        first, last = self.rungs[0], self.rungs[-1]
        while self._size(first) < _LEAST_FIT * longest and self._size(first - 1) < _LARGEST:
            first -= 1
        finest = min(shortest, self.ripple or math.inf) * self.resolution / _SAMPLES
        while self._size(last) > finest and self._size(last + 1) > _SMALLEST:
            last += 1
        return replace(self, rungs=range(first, last + 1))

    def _size(self, rung: int) -> float:
        return self.anchor / _RATIO**rung


def plan_sea(world: World, name: str, time: float, quality: Quality) -> Ladder:
    sea = SeaState(world, name)
    ocean, systems = sea.ocean, sea.systems(sea.conditions(time))
    resolution = max(64, 2 ** math.ceil(math.log2(ocean.resolution or quality.resolution)))
    fit = _FIT if ocean.buoy is None else _MEASURED_FIT
    anchor = min(max(fit * _main_waves(systems, sea.depth)[0] or _FLAT, _SMALLEST), _LARGEST)
    count = min(ocean.cascades or 1, 1 + int(math.log(anchor / _SMALLEST, _RATIO)))
    ladder = Ladder(resolution, anchor, range(count), None if ocean.cascades else quality.ripple)
    ladder = ladder.holding(systems, sea.depth)
    TEXELS.check(len(ladder.rungs) * resolution**2, "Lower it, or use fewer cascades.", f"effects.{name}.resolution")
    return ladder


def _main_waves(systems: list[System], depth: float) -> tuple[float, float]:
    """The longest and the shortest [m]."""
    if not systems:
        return 0.0, math.inf
    hertz = np.array([[system.quantile(_LONG), system.quantile(_SHORT)] for system in systems])
    lengths = 2 * math.pi / wave_number(2 * math.pi * hertz, depth)
    return float(lengths.max()), float(lengths.min())
