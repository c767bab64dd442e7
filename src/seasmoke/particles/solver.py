"""The particle solver: the order of a step, and how long a step may be."""

import copy
import math
from dataclasses import dataclass, field, replace

import numpy as np

from seasmoke.device import read, write
from seasmoke.numerics.bodies import body_table
from seasmoke.numerics.noise import step_seed
from seasmoke.numerics.particles import EDDY, MASS, PLACE, SLIP
from seasmoke.particles.air import Air, rise_table
from seasmoke.particles.cloud import Cloud
from seasmoke.particles.collisions import Collider
from seasmoke.particles.concentration import Samplers
from seasmoke.particles.emission import Births
from seasmoke.particles.motion import move
from seasmoke.particles.plan import Stream, buoyancy_flux, receptors_of
from seasmoke.scene import ParticleSmoke
from seasmoke.scene.values import Vector, mean, peak
from seasmoke.world.geometry import Geometry
from seasmoke.world.surroundings import Surroundings, Water
from seasmoke.world.world import World

_SHORT, _LONG, _STEPS_IN_A_LIFE = 1 / 30, 0.5, 200  # s: a step among objects; and the longest in the open
_MOST_ROUNDS = 32  # of collisions in a short step
_ROAMING = 1000.0  # m that the source may get from the origin of the particles
_SAMPLING = 0.25  # s between two looks at the receptors, at least


@dataclass
class State:
    time: float
    begun: float  # when the effect did
    cloud: Cloud = field(default_factory=Cloud)
    born: int = 0
    steps: int = 0
    owed: float = 0.5  # the share of a particle that is due
    burst: bool = False  # whether it has been released
    exposure: Vector = field(default_factory=lambda: np.zeros(0))  # at each receptor [kg s/m³]
    exposed: tuple[float, float] = (0.0, 0.0)  # from when until when


class ParticleSolver:
    """Advances the `State` of one particle smoke. Given a state, it continues from it."""

    def __init__(
        self, world: World, geometry: Geometry, name: str, stream: Stream, time: float, state: State | None = None
    ) -> None:
        self.name, self.stream, self._collider = name, stream, Collider()
        self.state, self._listed = state or State(time, time), object()
        self._aimed: object = None
        self.enter(world, geometry)
        if state is None:
            self._release(time, time, Air.of(world, self.source(time), time))
            self.state.cloud.reckon(0, 0)

    def __deepcopy__(self, memo: dict[int, object]) -> "ParticleSolver":
        world, state = copy.deepcopy((self.world, self.state), memo)
        return ParticleSolver(world, self.geometry, self.name, self.stream, state.time, state)

    @property
    def longest_advance(self) -> float:
        return 1 / 20 if self.world.scene.ocean else math.inf

    def enter(self, world: World, geometry: Geometry) -> None:
        """Go on in a world that has been updated. Receptors that have changed start afresh."""
        effect, state = world.scene.effects[self.name], self.state
        assert isinstance(effect, ParticleSmoke)
        self.world, self.geometry, self.effect = world, geometry, effect
        if effect.receptors != self._listed:
            known = isinstance(self._listed, tuple | str)
            self._listed, (self.receptors, self.receptor_names) = effect.receptors, receptors_of(world, self.name)
            if known or len(state.exposure) != len(self.receptors):
                state.exposure, state.exposed = np.zeros(len(self.receptors)), (max(state.time, 0.0),) * 2
        self._aim()

    def _aim(self) -> None:
        """Make what is counted from the origin."""
        self._births = Births(self.world, self.name, self.effect, self.stream)
        if self._aimed != (aimed := (self._listed, self.stream.origin.tobytes())):
            self._samplers = Samplers(self.receptors - self.stream.origin) if len(self.receptors) else None
            self._aimed = aimed

    def source(self, time: float) -> Vector:
        return self.world.centre(self.effect.source, time)

    def advance(self, end: float, around: Surroundings) -> None:
        """Particles hit each other at times that are fixed, so how often does not depend on the frame rate."""
        state, effect, world = self.state, self.effect, self.world
        collides = effect.collisions or effect.coalesce
        busy = (
            any(item.solid or world.moves(name) for name, item in world.scene.objects.items()) or effect.diffusion_force
        )
        beat = min(max(self._births.lifetime[0] / _STEPS_IN_A_LIFE, _SHORT), _LONG)
        if collides:
            beat = _SHORT / min(
                max(math.ceil(peak(effect.exit_speed) * _SHORT / effect.collision_radius), 1), _MOST_ROUNDS
            )
        elif busy:  # a step's path is taken to be straight
            pace = world.wind.mean(10, end)[0] + peak(effect.exit_speed) + 1
            beat = min(beat, max(self.stream.width / pace, _SHORT))
        while state.time < end:
            due = (math.floor(state.time / beat + 1e-4) + 1) * beat
            self._step(end if due > end - 1e-4 * beat else due, around.water)
            if collides and state.cloud.alive and state.time > due - 1e-4 * beat:
                self._collide()
            self._expose(state.time == end)

    def _step(self, end: float, water: Water | None) -> None:
        state, world, cloud, start = self.state, self.world, self.state.cloud, self.state.time
        air = Air.of(world, source := self.source((start + end) / 2), (start + end) / 2)
        if np.abs(shift := (source - self.stream.origin) * [1, 1, 0]).max() > _ROAMING:
            self._move_origin(shift.round())
        self._release(start, end, air)
        if cloud.count:
            solids = [name for name, item in world.scene.objects.items() if item.solid]
            before = body_table(self.geometry.bodies(world, solids, start), self.stream.origin)
            after = body_table(self.geometry.bodies(world, solids, end, end - start), self.stream.origin)
            power = self.stream.power if self.effect.power is None else peak(self.effect.power)
            rises = rise_table(buoyancy_flux(power / len(self.effect.source)), self.stream.width, air)
            seed = step_seed(world.scene.seed, self.name, state.steps)
            moved = (self.effect, air, rises, world.scene.has_ground, (start, end), seed)
            move(cloud.table, cloud.count, *moved, (before, after, self.geometry.meshes))
            cloud.reckon(end - start, mean(self.effect.decay, start, end))
            self._stay_above(water)
        state.time, state.steps = end, state.steps + 1

    def _move_origin(self, shift: Vector) -> None:
        """Keep it near the source, where 32 bits resolve a slow drift."""
        self.stream = replace(self.stream, origin=self.stream.origin + shift)
        self.state.cloud.shift(-shift)
        self._aim()

    def _release(self, start: float, end: float, air: Air) -> None:
        state, effect = self.state, self.effect
        times, state.owed = self._births.times(start, end, state.owed, state.cloud.alive)
        moment = max(state.begun, 0.0 if effect.start is None else effect.start)
        bursting = effect.burst * (not state.burst and moment <= end)
        for batch, burst in ((np.full(bursting, max(moment, start)), True), (times, False)):
            if len(batch):
                speed = air.wind_at_source + peak(effect.exit_speed) + math.sqrt(self.stream.width)
                state.cloud.add(self._births.rows(batch, burst, start, state.born, speed))
                state.born, state.burst = state.born + len(batch), state.burst or burst

    def contacts(self) -> int:
        """The pairs that touch."""
        cloud, radius = self.state.cloud, self.effect.collision_radius
        touching = self._collider.touching(cloud.table, cloud.count, radius, cloud.extent, cloud.spare)
        return int(read(touching)[: cloud.alive].sum(dtype=np.int64)) // 2

    def _collide(self) -> None:
        cloud = self.state.cloud
        self._collider.collide(cloud.table, cloud.count, self.effect, cloud.extent, cloud.spare)
        cloud.swap()
        if self.effect.coalesce:
            cloud.reckon(0, 0)

    def _stay_above(self, water: Water | None) -> None:
        cloud = self.state.cloud
        if water is None or cloud.bounds[0, 2] > water.crest:
            return
        rows = read(cloud.table)
        low = np.flatnonzero((rows[: cloud.count, PLACE + 2] <= water.crest) & (rows[: cloud.count, MASS] >= 0))
        if len(low):
            sunk = water.heights(rows[low, PLACE : PLACE + 2] + self.stream.origin[:2]) - rows[low, PLACE + 2]
            low = low[sunk > 0]
            rows[low, PLACE + 2] += 2 * sunk[sunk > 0]
            rows[low, EDDY + 2] = np.abs(rows[low, EDDY + 2])
            rows[low, SLIP + 2] = np.maximum(rows[low, SLIP + 2], -self.effect.restitution * rows[low, SLIP + 2])
            write(cloud.table, rows)
            cloud.reckon(0, 0)

    def _expose(self, last: bool) -> None:
        state = self.state
        span = state.time - state.exposed[1]
        if self._samplers and span > 0 and (last or span >= _SAMPLING):
            state.exposure = state.exposure + span * self._samplers.sample(state.cloud, self.world.scene.has_ground)
            state.exposed = (state.exposed[0], state.time)
