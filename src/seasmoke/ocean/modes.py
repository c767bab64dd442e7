"""The single waves of a cascade: their lengths, speeds and phases, and their shares of a spectrum."""

import math

import numpy as np
from numpy.typing import NDArray

from seasmoke.ocean.dispersion import angular_frequency
from seasmoke.ocean.plan import Cascade
from seasmoke.ocean.systems import HERTZ, System
from seasmoke.scene.values import Vector


class Modes:
    """Half of a disc of wave vectors. A last axis of two holds the wave along each vector, and the one against it.

    Every wave makes a whole number of `cycles` in the sea's period, so its phase at any time is exact in integers.
    """

    def __init__(self, cascade: Cascade, resolution: int, depth: float, period: float, seed: int) -> None:
        step = 2 * math.pi / cascade.size
        reach = round(cascade.high / step)
        index = np.mgrid[-reach : reach + 1, : reach + 1].reshape(2, -1).T
        self.index = index[(np.hypot(*index.T) < reach) & index.any(axis=1)]
        self.k = step * np.hypot(*self.index.T)
        self.heading = self.index * (step / self.k)[:, None]
        self.hertz, *edges = (angular_frequency(self.k + side * step / 2, depth) / (2 * math.pi) for side in (0, -1, 1))
        self.cycles = np.maximum(np.rint(self.hertz * period), 1)
        self.salt = int(np.random.SeedSequence([seed, 2, cascade.rung + 100]).generate_state(1)[0] >> 8)
        self.phases = np.stack([_random_turns(sign * self.index, self.salt) for sign in (1, -1)], axis=-1)
        self.bearings = np.stack([np.arctan2(*(sign * self.index.T)) for sign in (-1, 1)], axis=-1)
        self.counted = np.where(self.index[:, 1] == 0, 0.5, 1.0)  # the first column holds each of its waves twice
        turn = 2 * math.pi * self.index / resolution  # radians in a texel
        self.blurred = np.prod(2 + np.cos(turn), axis=1) / 9  # the variance that bilinear sampling leaves
        self.differenced = (np.sin(turn) * self.index).sum(axis=1) * step**2 / self.k * resolution / (2 * math.pi)
        self.coth = 1 / np.tanh(self.k * depth)  # the water's sideways motion over its vertical motion
        self._edges, self._width = np.stack(edges), step / self.k

    def __deepcopy__(self, memo: object) -> "Modes":
        return self

    def share(self, system: System, cascade: Cascade) -> Vector:
        """Each wave's variance [m²]: that of its ring of wave numbers, times the share of its angle."""
        lower, upper = np.interp(self._edges, HERTZ, system.below)
        ring = (upper - lower) * self._width * ((self.k >= cascade.low) & (self.k < cascade.high))
        return ring[:, None] * system.spread(self.hertz[:, None], self.bearings)

    def per_vector(self, variance: Vector) -> Vector:
        """The variances of the two waves of each vector together. They add up to the cascade's."""
        return (variance[:, 0] + variance[:, 1]) * self.counted


def _random_turns(index: NDArray[np.int64], salt: int) -> Vector:
    """From 0 to 1, and a function of the wave vector, so that a finer tile holds the same waves as a coarser one."""
    bits = ((index[:, 0] + 2**15) + ((index[:, 1] + 2**15) << 16) + (salt << 32)).astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 0x9E3779B97F4A7C15)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return (bits >> np.uint64(40)) / 2.0**24
