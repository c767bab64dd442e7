"""Free flight after a push: parabolas, a few bounces, and rest."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from seasmoke.numerics.constants import GRAVITY
from seasmoke.scene.values import Vector

_FALL = np.array([0, 0, -GRAVITY])
_BOUNCE = np.array([0.6, 0.6, -0.35])  # what a landing leaves of the velocity
_SLOWEST = 0.2  # m/s; a weaker bounce ends the flight
_LONGEST = 600.0  # s; no landing is looked for later than this


@dataclass(frozen=True)
class Hop:
    start: float
    position: Vector
    velocity: Vector
    resting: bool = False

    def at(self, time: float) -> Vector:
        elapsed = 0.0 if self.resting else time - self.start
        return self.position + self.velocity * elapsed + _FALL * elapsed**2 / 2


def fly(first: Hop, floor: Callable[[Vector], float] | None) -> list[Hop]:
    """Every hop of a flight. `floor` gives the z at which the object rests below a point."""
    hops = [first]
    while floor is not None and not hops[-1].resting:
        hop = hops[-1]
        sunk = min(0.0, hop.position[2] - floor(hop.position))  # an object that starts in the ground stays that deep
        early, late = hop.start, hop.start + 0.01
        while (point := hop.at(late))[2] >= floor(point) + sunk and late < hop.start + _LONGEST:
            early, late = late, late + 0.01 + 0.02 * (late - hop.start)
        for _ in range(40):
            point = hop.at(middle := (early + late) / 2)
            early, late = (middle, late) if point[2] >= floor(point) + sunk else (early, middle)
        velocity = (hop.velocity + _FALL * (early - hop.start)) * _BOUNCE
        hops.append(Hop(early, hop.at(early), velocity, resting=velocity[2] < _SLOWEST))
    return hops
