"""The gas solver: the order of a step, and how long a step may be."""

import copy
import math

import numpy as np

from seasmoke.errors import DivergenceError, SceneError
from seasmoke.gas.advection import advect
from seasmoke.gas.combustion import burn, waiting_time
from seasmoke.gas.domain import follow, thin_out, wake_air, wake_smoke
from seasmoke.gas.emission import Emitter
from seasmoke.gas.forces import add_forces, blow_around
from seasmoke.gas.obstacles import Obstacles, solids_near
from seasmoke.gas.plan import Plan
from seasmoke.gas.pressure import MAX_SPEED, project
from seasmoke.gas.refinement import refine
from seasmoke.gas.sparks import fly_sparks
from seasmoke.gas.state import State, Workspace
from seasmoke.gas.step import Step
from seasmoke.gas.summary import summarize
from seasmoke.gas.transport import SHORTEST_STEP, count_substeps, transport
from seasmoke.numerics.constants import GRAVITY
from seasmoke.numerics.multigrid import Poisson
from seasmoke.scene import Fire
from seasmoke.scene.values import peak
from seasmoke.world.geometry import Geometry
from seasmoke.world.surroundings import Surroundings
from seasmoke.world.world import World

# The most velocity cells crossed in a step: by the air, by a solid, and by a source.
_AIR_TRAVEL, _SOLID_TRAVEL, _SOURCE_TRAVEL = 1.7, 0.9, 4.0
_BUOYANT_STEP = 0.5  # of √(a velocity cell / g)


class GasSolver:
    """Advances the `State` of one smoke or fire. Given a state, it continues from it."""

    def __init__(
        self, world: World, geometry: Geometry, name: str, plan: Plan, time: float, state: State | None = None
    ) -> None:
        self.name, self.plan = name, plan
        effect = world.scene.gases[name]
        self.space = Workspace(plan, burns=isinstance(effect, Fire))
        self.poisson = Poisson(plan.air_layout)
        origin = world.centre(effect.source, time) + plan.offset - plan.size / 2
        self.state = state or State.empty(self.space, origin, time)
        self.space.smoke.select(self.state.smoke_tiles)
        self.space.air.select(self.state.air_tiles)
        self._obstacles = Obstacles()
        self._sampled: object = None
        self.enter(world, geometry)

    def __deepcopy__(self, memo: dict[int, object]) -> "GasSolver":
        world, state = copy.deepcopy((self.world, self.state), memo)
        return GasSolver(world, self.geometry, self.name, self.plan, state.time, state)

    def enter(self, world: World, geometry: Geometry) -> None:
        """Go on in a world that has been updated."""
        self.world, self.geometry, self.effect = world, geometry, world.scene.gases[self.name]
        sources = [(name, world.shapes[name], world.scene.objects[name].solid) for name in self.effect.source]
        sampled = (sources, peak(self.effect.exit_speed) > 0)
        if sampled != self._sampled:
            self._emitter, self._sampled = Emitter(world, self.effect, self.plan), sampled

    @property
    def longest_advance(self) -> float:
        """[s] Only where nothing moves may coarse cells take longer steps than are needed to follow an object."""
        world = self.world
        if self._idle > 1 / 20:
            return self._idle
        lively = world.scene.ocean or any(map(world.moves, world.scene.objects))
        return 1 / 20 if lively else max(1 / 20, _BUOYANT_STEP * math.sqrt(2 * self.plan.cell / GRAVITY))

    @property
    def _idle(self) -> float:
        """How long it will have nothing to do [s]."""
        waits = self.effect.start is not None and self.state.steps == 0 and self.effect.domain.follow != "carry"
        return float(self.effect.start or 0) - self.state.time if waits else 0.0

    def advance(self, end: float, around: Surroundings) -> None:
        """Advance to a time [s] that is near enough for each object to keep roughly to one speed."""
        start = self.state.time
        if self._idle >= end - start:
            self.state.time = end
            return
        span = Step(self.world, self.effect, self.plan, start, end)
        margin = self.plan.size / 2 + np.abs(span.source_velocity) * span.dt
        low = self.state.origin - margin
        high = self.state.origin + self.space.smoke.layout.shape * self.plan.cell + margin
        solids = sorted({name for time in (start, end) for name in solids_near(self.world, time, low, high)})
        longest = self._longest_step(span, solids)
        while start < end:
            flow = max(self.state.speed.max(), peak(self.effect.exit_speed), 1e-9)
            dt = self.plan.haste * min(longest, _AIR_TRAVEL * 2 * self.plan.cell / flow)
            if dt < SHORTEST_STEP:
                problem = f"needs steps of {dt:.1g} s, past the limit of {SHORTEST_STEP:g} s."
                raise SceneError(f"{problem} Use a larger cell, or lower speeds.", "domain.cell")
            count = math.ceil((end - start) / dt - 1e-6)
            stop = end if count <= 1 else start + (end - start) / count
            self._step(Step(self.world, self.effect, self.plan, start, stop, around.water), solids)
            start = stop

    def _step(self, step: Step, solids: list[str]) -> None:
        state, space, emitter, obstacles = self.state, self.space, self._emitter, self._obstacles
        follow(state, space, step)
        sources = emitter.locate(state, step)
        wake_air(state, space, step, sources)
        blow_around(state, space, step)
        obstacles.place(state, space, step, self.geometry, solids)
        emitter.sweep(state, space, step, obstacles)

        advect(state, space, step)
        add_forces(state, space, step)
        emitter.blow(state, space, step)
        project(state, space, step, self.poisson)

        wake_smoke(state, space, step, sources)
        obstacles.evict(state, space, step)
        substeps = count_substeps(state, step)
        refine(state, space, step, substeps)
        transport(state, space, step, substeps, emitter.feeder(state, step, 1 / substeps))
        burn(state, space, step)
        summarize(state, space, step, thin_out(state, space, step))
        fly_sparks(state, space, step)
        state.time, state.steps, state.last_dt = step.end, state.steps + 1, step.dt

    def _longest_step(self, span: Step, solids: list[str]) -> float:
        """The limit that buoyancy, burning, the wind and moving objects set [s]."""
        size, world = 2 * self.plan.cell, self.world
        carried = float(np.linalg.norm(span.frame_velocity))
        solid = max((world.top_speed(name, span.start, span.end) + carried for name in solids), default=0.0)
        source = max(world.top_speed(name, span.start, span.end) for name in self.effect.source)
        if (fastest := max(solid, source)) > MAX_SPEED:
            remedy = "Slow it down, or jump with update(..., teleport=True)."
            raise DivergenceError(f"an object moves at {fastest:.3g} m/s, past the limit of {MAX_SPEED:g}. {remedy}")
        wind = np.abs(world.wind.velocity(span.centre[2:] - world.ground_level(span.centre), span.end)).max()
        crossing = max(solid / _SOLID_TRAVEL, source / _SOURCE_TRAVEL, wind / _AIR_TRAVEL, 1e-9)
        limits = [size / crossing, _BUOYANT_STEP * math.sqrt(size / GRAVITY)]
        return min(*limits, waiting_time(span) / 6 if isinstance(self.effect, Fire) else math.inf)
