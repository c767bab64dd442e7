"""The snow's solver. Flakes keep the scene's time, and the cover the weather's, which may be a time-lapse."""

import copy
import math
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from seasmoke.device import Array
from seasmoke.numerics.bodies import body_table
from seasmoke.numerics.noise import step_seed
from seasmoke.numerics.sheets import WATER
from seasmoke.scene import Snow
from seasmoke.scene.snow import USUAL_DEPTH
from seasmoke.scene.values import Vector
from seasmoke.snow.covers import Covers
from seasmoke.snow.flakes import LEVELS, fall, feel, more_flakes, sink
from seasmoke.snow.forcing import forcing
from seasmoke.snow.plan import Plot
from seasmoke.snow.roofs import Roofs
from seasmoke.snow.surfaces import Surfaces
from seasmoke.world.geometry import Geometry
from seasmoke.world.surroundings import Surroundings
from seasmoke.world.world import World

_FLAKE_STEP, _FLAKE_MEMORY = 0.1, 10.0  # s: their longest step, and the most of a long advance that they fly
_LONGEST, _SHORTEST = 3600.0, 5.0  # s of weather in a step of the cover; less would be lost in deep snow's rounding
_NOTICED = 1e-3  # but it waits only while the snow that is due is less than this share of what lies
_SOIL_MEMORY = 30 * 86_400.0  # s of the weather file whose mean temperature the soil starts with


@dataclass
class State:
    time: float
    covered: float  # the time that the cover has reached
    covers: Covers
    flakes: Array | None = None
    blown: Vector = field(default_factory=lambda: np.zeros(3))  # how far the wind at 2 m has gone [m]
    hearths: Vector = field(default_factory=lambda: np.zeros((0, 5)))  # see `Plume`
    crest: float = 0.0  # see `Water`
    steps: int = 0


class SnowSolver:
    """Advances the `State` of the snow. Given a state, it continues from it."""

    longest_advance = math.inf

    def __init__(
        self, world: World, geometry: Geometry, name: str, plot: Plot, time: float, state: State | None = None
    ) -> None:
        self.world, self.geometry, self.name, self.plot = world, geometry, name, plot
        if state is None:
            climate, air = world.elements.climate, world.elements.temperature(time)
            soil = climate.columns["temperature"][: math.ceil(_SOIL_MEMORY / climate.step)].mean() if climate else air
            depth = self.effect.initial_depth if climate or len(self.effect.given()) > 1 else USUAL_DEPTH
            soil = min(soil, 0) if depth else soil
            state = State(time, time, Covers.fresh(world, geometry, plot, time, depth, soil))
        self.state = state
        self._roofs: dict[Surfaces, Roofs] = {}
        self._count_flakes()

    def __deepcopy__(self, memo: dict[int, object]) -> "SnowSolver":
        world, state = copy.deepcopy((self.world, self.state), memo)
        return SnowSolver(world, self.geometry, self.name, self.plot, state.time, state)

    @property
    def effect(self) -> Snow:
        effect = self.world.scene.effects[self.name]
        assert isinstance(effect, Snow)
        return effect

    @property
    def box(self) -> Vector:
        """The low and high corners of the air that the flakes fill, from the area's corner."""
        surfaces, side = self.state.covers.fixed.surfaces, float(self.plot.size.max())
        top = max(surfaces.top, self.plot.top)
        ceiling = top + max(0.3 * (top - surfaces.floor), min(0.4 * side, 6)) + self.state.crest
        return np.array(
            [[0, 0, surfaces.floor - self.state.crest * (not surfaces.grounded)], [*self.plot.size, ceiling]]
        )

    def roofs(self, surfaces: Surfaces) -> Roofs:
        if surfaces not in self._roofs:
            self._roofs[surfaces] = Roofs(surfaces)
        return self._roofs[surfaces]

    def enter(self, world: World, geometry: Geometry) -> None:
        """Go on in a world that has been updated."""
        state = self.state
        self._weather(state.time)
        state.covers.enter(self.world, world, geometry, state.time)
        self.world, self.geometry = world, geometry
        self._roofs = {
            one.surfaces: self._roofs[one.surfaces] for one in state.covers.all if one.surfaces in self._roofs
        }
        self._count_flakes()

    def advance(self, end: float, around: Surroundings) -> None:
        state, elements = self.state, self.world.elements
        state.hearths = np.reshape([plume.hearth for plume in around.plumes], (-1, 5))
        state.crest = around.water.crest if around.water else 0.0
        waiting, lying = elements.clock(end) - elements.clock(state.covered), state.covers.fixed.state.open[WATER]
        if waiting >= _SHORTEST or waiting * elements.snowfall(end) / 3600 >= _NOTICED * lying:
            self._weather(end)
        start = max(state.time, end - _FLAKE_MEMORY)
        count = max(math.ceil((end - start) / _FLAKE_STEP - 1e-6), 1)
        for n in range(count - 1, -1, -1) if state.flakes is not None else ():
            self._fly(end - (end - start) * n / count, (end - start) / count, around)
        state.time = end

    def _weather(self, end: float) -> None:
        """Bring the cover up to a time. A weather file's stands still before its start and after its end."""
        state, elements, climate = self.state, self.world.elements, self.world.elements.climate
        start, state.covered = state.covered, end
        first, last = elements.clock(start), elements.clock(end)
        if climate:
            low, high = np.clip([first, last], 0, climate.duration)
            rows = climate.step * np.arange(low // climate.step + 1, high / climate.step - 1e-6)
            clocks = np.r_[low, rows[rows > low + 1e-3], high]
        else:  # keyframes are looked at twice a second, unless that would be very often
            count = math.ceil(max((last - first) / _LONGEST - 1e-6, min(2 * (end - start), 32)))
            clocks = np.linspace(first, last, count + 1)
        if clocks[-1] > clocks[0]:
            for before, after in pairwise((start + (clocks - first) * (end - start) / (last - first)).tolist()):
                step = forcing(self.world, before, after)
                state.covers.step(self.world, self.geometry, step, (before + after) / 2, state.hearths)

    def _solids(self, time: float) -> tuple[Array, Array]:
        names = [name for name, item in self.world.scene.objects.items() if item.solid]
        return body_table(self.geometry.bodies(self.world, names, time), self.plot.corner), self.geometry.meshes

    def _seed(self) -> int:
        self.state.steps += 1
        return step_seed(self.world.scene.seed, self.name, self.state.steps)

    def _count_flakes(self) -> None:
        state, count = self.state, self.plot.flakes if self.effect.flakes is None else self.effect.flakes
        if count != (0 if state.flakes is None else state.flakes.shape[0]):
            rate = self.world.elements.snowfall(state.time)
            state.flakes = more_flakes(state.flakes, count, self.box, rate, self._seed(), *self._solids(state.time))

    def _fly(self, time: float, dt: float, around: Surroundings) -> None:
        state, world, box, cover = self.state, self.world, self.box, self.state.covers.fixed
        levels = box[0, 2] - cover.surfaces.floor + (np.arange(LEVELS) + 0.5) / LEVELS * (box[1, 2] - box[0, 2])
        winds, flow = world.wind.velocity(np.r_[levels, 2], time), cover.flow(world, *world.wind.mean(2, time))
        rate, seed, corner = world.elements.snowfall(time), self._seed(), self.plot.corner
        draughts = feel(state.flakes, around.plumes, corner, world.elements.temperature(time), dt)
        fall(
            state.flakes,
            box,
            winds[:-1],
            time,
            dt,
            rate,
            seed,
            bool(state.covers.decks),
            flow,
            draughts,
            *self._solids(time),
        )
        if around.water:
            sink(state.flakes, box, around.water, corner, dt, rate, seed)
        state.blown = state.blown + dt * winds[-1]
