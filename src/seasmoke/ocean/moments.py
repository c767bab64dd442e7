"""What follows from the variances of all waves together."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seasmoke.numerics.constants import GRAVITY
from seasmoke.numerics.waves import DEVIATION, FITS, LIFT, ROUND, ROUNDS, SALT, SIDE
from seasmoke.ocean.growth import Growth
from seasmoke.scene.values import Vector

_MOST_SQUEEZE = 0.3  # the standard deviation of the Jacobian beyond which the surface would often fold over
_BREAKING_SPEEDS = (0.5, 0.17)  # shares of the wind's speed between which crests make foam
_JOINS = [0.4, 0.08, 0.012]  # shares of the sea's deviation from which a cascade counts in each round of a query


@dataclass(frozen=True)
class Moments:
    """Each has an element for each cascade, from the largest."""

    height: Vector  # variance [m²]
    slope: Vector  # variance of the slopes that are stored
    squeeze: Vector  # variance of the convergence of the water's sideways motion, at a choppiness of 1
    sinking: Vector  # how far that motion lowers the mean height [m]
    folding: Vector  # variance of the part of that convergence that is along the wind
    breaking: Vector  # the share of that part that breaking waves have

    @classmethod
    def of(cls, growth: Growth) -> "Moments":
        rows, wind, downwind = [], growth.wind.value[2], growth.downwind
        for rung in growth.ladder.rungs:
            modes, variance = growth.modes[rung], growth.variances[rung].value
            squeeze = (modes.differenced * modes.coth) ** 2
            folding = squeeze * ((modes.heading @ downwind) ** 2) ** 2
            fast, slow = (modes.k * (share * wind) ** 2 / GRAVITY for share in _BREAKING_SPEEDS)
            breaking = folding * (fast**2 + 1e-3) / (1 + fast**2) / (1 + slow**2)
            factors = np.stack(
                [np.ones_like(squeeze), modes.differenced**2, squeeze, modes.k * modes.coth, folding, breaking]
            )
            rows.append(np.maximum((factors * modes.per_vector(variance)).sum(axis=1), 0))
        height, slope, squeeze, sinking, folding, breaking = np.array(rows).T
        return cls(height, slope, squeeze, sinking, folding, breaking / max(breaking.sum(), 1e-300))

    @property
    def hs(self) -> float:
        """[m]"""
        return 4 * math.sqrt(self.height.sum())

    def choppiness(self, asked: float) -> float:
        """As asked, unless the sea is too steep for that."""
        return min(asked, _MOST_SQUEEZE / math.sqrt(max(self.squeeze.sum(), 1e-30)))

    def stretch(self, choppiness: float) -> float:
        """The factor on heights that makes up for the variance that narrowed crests lose."""
        return math.sqrt(1 + (choppiness * self.sinking.sum()) ** 2 / max(self.height.sum(), 1e-300))

    def table(self, growth: Growth, choppiness: float) -> NDArray[np.float32]:
        """The rows that `numerics.waves` reads."""
        table = np.zeros((len(self.height), LIFT + 1), np.float32)
        table[:, FITS] = [cascade.fits for cascade in growth.ladder.cascades]
        table[:, SALT] = [growth.modes[rung].salt for rung in growth.ladder.rungs]
        table[:, SIDE], table[:, DEVIATION] = growth.ladder.resolution, np.sqrt(self.height)
        table[:, ROUND] = ROUNDS - 1 - (table[:, DEVIATION, None] > np.multiply(_JOINS, self.hs / 4)).sum(axis=1)
        table[:, LIFT] = choppiness * self.sinking.sum() * self.stretch(choppiness)
        return table
