"""How the sea follows what is asked of it: each wave keeps its phase while its variance eases to a new goal."""

import math
from dataclasses import dataclass

import numpy as np

from seasmoke.numerics.rotations import compass
from seasmoke.ocean.modes import Modes
from seasmoke.ocean.plan import Ladder
from seasmoke.ocean.systems import HERTZ, Conditions, SeaState, System
from seasmoke.scene.values import Vector

_ENDLESS = 2.0**20  # s, the period of a sea that is given no loop
_NINE_TENTHS = 3.89  # time constants in which two lags in a row make 90% of a change
_SETTLED = 30.0  # time constants after which a change is complete
_HASTE = 4.0  # how many times as fast as the peak the shortest waves respond
_LOOK = 0.2  # s between two looks at keyframes


@dataclass
class Eased:
    """Two equal lags in a row. A variance that starts from nothing grows as t², and so its amplitude without a jump."""

    goal: Vector
    lead: Vector
    value: Vector

    @classmethod
    def resting(cls, value: Vector) -> "Eased":
        return cls(value, value, value)

    def approach(self, constants: Vector | float) -> None:
        """Let this many time constants pass."""
        left, ahead = np.exp(-constants), self.lead - self.goal
        self.value = self.goal + (self.value - self.goal + ahead * constants) * left
        self.lead = self.goal + ahead * left


class Growth:
    """The variance of every wave, by rung; their spectrum, as `System.headed`; and the wind that the foam has felt."""

    def __init__(self, sea: SeaState, ladder: Ladder, seed: int, time: float) -> None:
        self.sea, self.ladder, self._seed, self.time = sea, ladder, seed, time
        self.period = sea.ocean.loop or _ENDLESS
        self.modes: dict[int, Modes] = {}
        self.variances: dict[int, Eased] = {}
        self.spectrum, self.wind = Eased.resting(np.zeros((3, len(HERTZ)))), Eased.resting(np.zeros(3))
        self.systems: list[System] = []
        self._conditions: Conditions | None = None
        self._looked, self._unsettled = -math.inf, 0.0
        self._aim()
        self._settle()

    @property
    def steady(self) -> bool:
        return self._unsettled <= 0

    @property
    def downwind(self) -> Vector:
        """The unit vector along the wind that the foam has felt."""
        angle = math.atan2(self.wind.value[1], self.wind.value[0])
        return np.array([math.cos(angle), math.sin(angle)])

    def follow(self, sea: SeaState) -> None:
        """Go on toward what an updated scene asks for."""
        if sea.ocean != self.sea.ocean:
            self._conditions = None
        self.sea, self._looked = sea, -math.inf

    def advance(self, end: float) -> bool:
        """Advance to a time [s], however far off. Returns whether any variance changed."""
        constant = self.sea.ocean.response / _NINE_TENTHS
        first = max(self.time, end - _SETTLED * constant)
        count = min(math.ceil((end - first) / _LOOK - 1e-6), 64)
        changed = False
        for time in (
            [first] * (first > self.time) + [end - (end - first) * n / count for n in range(count - 1, 0, -1)] + [end]
        ):
            constants, self.time = (time - self.time) / constant, time
            if time - self._looked > 0.99 * _LOOK:
                self._aim()
            if not self.steady:
                changed, self._unsettled = True, self._unsettled - constants
                if self.steady:
                    self._settle()
                else:
                    self._approach(constants)
        return changed

    def _aim(self) -> None:
        self._looked, conditions = self.time, self.sea.conditions(self.time)
        if conditions == self._conditions:
            return
        self._conditions, self._unsettled = conditions, _SETTLED
        self.systems = self.sea.systems(conditions)
        self.ladder = self.ladder.holding(self.systems, self.sea.depth)
        cascades = self.ladder.cascades
        for cascade in cascades:
            if cascade.rung not in self.modes:
                modes = Modes(cascade, self.ladder.resolution, self.sea.depth, self.period, self._seed)
                self.modes[cascade.rung], self.variances[cascade.rung] = modes, Eased.resting(0 * modes.phases)
        goals = [np.zeros_like(self.modes[cascade.rung].phases) for cascade in cascades]
        for system in self.systems:
            shares = [self.modes[cascade.rung].share(system, cascade) for cascade in cascades]
            held = sum(self.modes[cascade.rung].per_vector(share).sum() for cascade, share in zip(cascades, shares))
            for goal, share in zip(goals, shares):
                goal += share * (system.variance / max(held, 1e-300))
        for cascade, goal in zip(cascades, goals):
            self.variances[cascade.rung].goal = goal
        self.spectrum.goal = sum((system.headed for system in self.systems), np.zeros_like(self.spectrum.goal))
        self.wind.goal = np.array([*-compass(conditions.direction)[:2], conditions.wind])

    def _approach(self, constants: float) -> None:
        peak = HERTZ[(self.spectrum.goal if self.systems else self.spectrum.value)[0].argmax()]
        for rung, variance in self.variances.items():
            variance.approach(constants * np.clip(self.modes[rung].hertz / peak, 1, _HASTE)[:, None])
        self.spectrum.approach(constants * np.clip(HERTZ / peak, 1, _HASTE))
        self.wind.approach(constants)

    def _settle(self) -> None:
        self._unsettled = 0.0
        for eased in (*self.variances.values(), self.spectrum, self.wind):
            eased.value = eased.lead = eased.goal
