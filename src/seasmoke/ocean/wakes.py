"""The foam that a floating object leaves: a collar at its waterline, and a trail that widens and fades."""

import math
from dataclasses import dataclass, field

import numpy as np

from seasmoke.frame import Churn
from seasmoke.numerics.constants import GRAVITY
from seasmoke.ocean.foam import LIFETIME
from seasmoke.scene.values import Vector
from seasmoke.world.hull import Hull
from seasmoke.world.poses import Pose

_EVERY, _OLDEST = 0.3, 3.5 * LIFETIME  # s between two marks of a trail, and its length
_WHITE = 0.55  # the Froude number, on the hull's width, at which a trail is all foam


@dataclass
class Wake:
    marks: list[Vector] = field(default_factory=list)  # time, x, y, half width and cover; the last is at the hull
    collar: Vector = field(default_factory=lambda: np.zeros(0))  # x, y, and the hull's own x axis
    stirring: float = 0.0  # the cover next to the hull

    def follow(self, hull: Hull, before: Pose, after: Pose, start: float, end: float, sunk: float) -> None:
        """`sunk` is how far the waterline is from the water [m]."""
        origin, place = before.place(hull.centre)[:2], after.place(hull.centre)[:2]
        way = (place - origin) @ after.matrix[:2, :2]
        travel = math.hypot(*way)
        width = float(np.abs(way[::-1]) @ hull.half / travel) if travel else float(hull.half.min())
        froude = travel / (end - start) / math.sqrt(GRAVITY * 2 * width)
        stirring = min((froude / _WHITE) ** 2 + 4 * sunk / math.sqrt(width), 1)
        self.stirring += (stirring - self.stirring) * -math.expm1(
            (start - end) / (0.2 if stirring > self.stirring else 1.5)
        )
        cover = min((froude / _WHITE) ** 1.5, 1)
        if self.marks and math.dist(self.marks[-1][1:3], origin) > 1e-3:  # a jump leaves no trail
            self.marks += [self.marks[-1] * [1, 1, 1, 1, 0], np.array([start, *origin, width, 0])]
        elif len(self.marks) > 1 and self.marks[-1][0] - self.marks[-2][0] < _EVERY - 1e-6:
            self.marks.pop()
        self.marks = [mark for mark in self.marks if end - mark[0] < _OLDEST] + [np.array([end, *place, width, cover])]
        self.collar = np.array([*place, *after.matrix[:2, 0]])

    def churn(self, hull: Hull, time: float) -> Churn:
        born, x, y, width, cover = np.array(self.marks).T
        age = time - born
        spread = np.sqrt(1 + 0.25 * age * np.sqrt(GRAVITY / width) * cover)
        left = np.maximum(np.exp(-age / LIFETIME) - math.exp(-(_OLDEST - 2 * _EVERY) / LIFETIME), 0)
        rounding = float(np.clip((1 - hull.fullness) / (1 - math.pi / 4), 0, 1))
        trail = np.c_[x, y, width * spread, cover * left / np.sqrt(spread)]
        return Churn(self.collar[:2], self.collar[2:], hull.half, rounding, self.stirring, trail)
