"""The ocean's solver. The waves are a function of time; only their variances, foam and floating objects have a past."""

import copy
import math
from dataclasses import dataclass, field

import numpy as np

from seasmoke.device import Array, Vec4, read, write, zeros
from seasmoke.ocean.floating import Floater, float_objects
from seasmoke.ocean.foam import LIFETIME, Calibration, monahan
from seasmoke.ocean.growth import Growth
from seasmoke.ocean.moments import Moments
from seasmoke.ocean.plan import Ladder
from seasmoke.ocean.probing import heights
from seasmoke.ocean.synthesis import Synthesis, surface_scales
from seasmoke.ocean.systems import SeaState
from seasmoke.scene.values import Vector, at
from seasmoke.world.geometry import Geometry
from seasmoke.world.surroundings import Surroundings, Water
from seasmoke.world.world import World

_STEP, _MEMORY = 0.125, 12.0  # s: the longest step, and the time after which foam and bobbing are forgotten
_LOOP_STEP, _LOOP_MEMORY = 1 / 30, 25.0  # the same for a loop, whose start must match its end
_CALIBRATE, _RECALIBRATE = 1.0, 2.0  # s between two measurements of the foam, and in which a new one takes effect


@dataclass
class State:
    time: float
    growth: Growth
    sheen: Array  # see `Synthesis.surface`
    calibration: Calibration | None = None
    calibrated: float = -math.inf  # when
    floaters: dict[str, Floater] = field(default_factory=dict)


class OceanSolver:
    """Advances the `State` of the ocean. Given a state, it continues from it."""

    longest_advance = math.inf

    def __init__(self, world: World, name: str, ladder: Ladder, time: float, state: State | None = None) -> None:
        self.world, self.name = world, name
        if state is None:
            growth = Growth(SeaState(world, name), ladder, world.scene.seed, time)
            self.state = State(time, growth, zeros(len(ladder.rungs) * ladder.resolution**2, Vec4))
        else:
            self.state = state
        self.synthesis, self.moments = Synthesis(self.state.growth), Moments.of(self.state.growth)
        self._tabled = math.nan  # the choppiness that the tables are for
        if state is None:
            self._recall(time)
        else:
            self._shape(1.0)

    def __deepcopy__(self, memo: dict[int, object]) -> "OceanSolver":
        world, state = copy.deepcopy((self.world, self.state), memo)
        return OceanSolver(world, self.name, state.growth.ladder, state.time, state)

    @property
    def whitecaps(self) -> float:
        """The share of the sea that should be white."""
        return monahan(self.state.growth.wind.value[2]) if self.moments.hs > 0 else 0.0

    def enter(self, world: World, geometry: Geometry) -> None:
        """Go on in a world that has been updated."""
        growth, old = self.state.growth, self.world
        growth.follow(SeaState(world, self.name, growth.sea))
        self.world = world
        if any(hull is not old.hulls.get(name) for name, hull in world.hulls.items()):
            float_objects(self.state.floaters, world, self.state.time, self.state.time, self.heights)

    def advance(self, end: float, around: Surroundings) -> None:
        """Advance to a time [s]. However far off it is, only its last seconds are stepped through."""
        if end - self.state.time > 2 * self._pace()[1]:
            self._recall(end)
        else:
            self._walk(end, _STEP)

    @property
    def water(self) -> Water:
        return Water(self.heights, 1.5 * self.moments.hs)

    def heights(self, points: Vector) -> Vector:
        return heights(self.table, self.synthesis.shape, points)

    def show(self, time: float) -> None:
        """Put the waves where they are at another time, and leave all else. It is for a copy that is being measured."""
        self.synthesis.surface(time, self._scales, 1.0, self.state.sheen)

    def _pace(self) -> tuple[float, float]:
        return (_LOOP_STEP, _LOOP_MEMORY) if self.state.growth.sea.ocean.loop else (_STEP, _MEMORY)

    def _recall(self, end: float) -> None:
        """Start afresh, long enough before a time for foam and floating objects to be as they would be then."""
        state, (step, memory) = self.state, self._pace()
        state.time, state.floaters, state.calibration = end - memory, {}, None
        self._step(state.time, 0.0)
        self._walk(end, step)
        state.calibration, state.calibrated = Calibration.of(self.table, state.sheen), end

    def _walk(self, end: float, step: float) -> None:
        start = self.state.time
        count = max(math.ceil((end - start) / step - 1e-6), 1)
        for n in range(count - 1, -1, -1):
            self._step(end - (end - start) * n / count, math.exp((start - end) / count / LIFETIME))

    def _step(self, end: float, kept: float) -> None:
        state = self.state
        start, state.time = state.time, end
        if end > state.growth.time and state.growth.advance(end):
            self._grow()
        self._shape(kept)
        float_objects(state.floaters, self.world, start, end, self.heights)
        self._calibrate(end - start)

    def _grow(self) -> None:
        state, old = self.state, self.synthesis.ladder
        self.moments, self._tabled, ladder = Moments.of(state.growth), math.nan, state.growth.ladder
        if ladder == old:
            self.synthesis.load(state.growth)
            return
        self.synthesis, tile = Synthesis(state.growth), ladder.resolution**2
        more = [(tile * (old.rungs[0] - ladder.rungs[0]), tile * (ladder.rungs[-1] - old.rungs[-1])), (0, 0)]
        sheen = np.pad(read(state.sheen), more)
        state.sheen = zeros(len(sheen), Vec4)
        write(state.sheen, sheen)

    def _shape(self, kept: float) -> None:
        state = self.state
        choppiness = self.moments.choppiness(float(at(state.growth.sea.ocean.choppiness, state.time)))
        if self._tabled != choppiness:
            self.table, self._scales = (
                self.moments.table(state.growth, choppiness),
                surface_scales(state.growth, self.moments, choppiness),
            )
            self._tabled = choppiness
        self.synthesis.surface(state.time, self._scales, kept, state.sheen)

    def _calibrate(self, span: float) -> None:
        state, calibration = self.state, self.state.calibration
        if calibration is None or (state.growth.sea.ocean.loop and state.growth.steady):
            return
        if state.time - state.calibrated > _CALIBRATE - 1e-6:
            calibration.measured, state.calibrated = Calibration.of(self.table, state.sheen).measured, state.time
        calibration.eased = calibration.eased + (calibration.measured - calibration.eased) * -math.expm1(
            -span / _RECALIBRATE
        )
