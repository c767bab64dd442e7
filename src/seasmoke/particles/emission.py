"""New particles: born at even times within a step, wherever their source then is."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from seasmoke.numerics import particles as columns
from seasmoke.particles.plan import FEWER, Stream, buoyancy_flux, lifetime_of, usual_age
from seasmoke.scene import ParticleSmoke
from seasmoke.scene.limits import PARTICLES
from seasmoke.scene.values import Vector, at, mean, peak
from seasmoke.world.sampling import primitive_distance, sample_source
from seasmoke.world.shapes import Shape
from seasmoke.world.sources import unburied
from seasmoke.world.world import World

_CELLS = 40  # along a source that is sampled on a lattice
_TOGETHER = 0.5  # the share of their eddies' variance that particles born at one moment have in common
_PUFFS = np.geomspace(1, 9, 7)  # periods of that common part, in the times that the air takes to cross the source
_ABREAST, _THERMALS, _LUMPY = (
    3,
    22,
    0.9,
)  # thermals at a time, and in a lifetime; and the variance that one has in common


class Births:
    """Everything random follows from the seed and the number of the first particle."""

    def __init__(self, world: World, name: str, effect: ParticleSmoke, stream: Stream) -> None:
        self._world, self._effect, self._stream = world, effect, stream
        self._seed = [world.scene.seed, 3, *name.encode()]
        self._phases = np.random.default_rng(self._seed).uniform(0, 2 * math.pi, (8, len(_PUFFS)))
        self.lifetime = lifetime_of(effect, stream.life)
        unstated = 0 if effect.burst else stream.particles / max(usual_age(world, self.lifetime), 0.5)
        self.per_second = float(unstated if effect.particles_per_second is None else effect.particles_per_second)

    def times(self, start: float, end: float, owed: float, alive: int) -> tuple[Vector, float]:
        """The stream's births in a step, given the share of a particle that is `owed`; and the share that then is."""
        effect = self._effect
        first, last = (
            max(start, -math.inf if effect.start is None else effect.start),
            min(end, math.inf if effect.stop is None else effect.stop),
        )
        if last <= first or not self.per_second:
            return np.zeros(0), owed
        due = owed + self.per_second * (last - first)
        PARTICLES.check(alive + due, FEWER, "particles_per_second")
        return first + (np.arange(1, int(due) + 1) - owed) / self.per_second, due % 1

    def rows(self, times: Vector, burst: bool, start: float, serial: int, speed: float) -> NDArray[np.float32]:
        """`speed` is that of the air past the source [m/s]."""
        effect, world, count = self._effect, self._world, len(times)
        random, rows = np.random.default_rng([*self._seed, serial]), np.zeros((count, columns.COLUMNS), np.float32)
        span, serials = (float(times[0]), float(times[-1])), serial + np.arange(count)
        sharing = self.per_second or effect.burst
        half = 0 if burst else 0.5 / sharing
        rate = self._stream.rate if effect.rate is None else mean(effect.rate, span[0] - half, span[1] + half)
        power = self._stream.power if effect.power is None else mean(effect.power, *span)
        rows[:, columns.MASS], rows[:, columns.AGE] = rate / sharing, np.minimum(start - times, 0)
        rows[:, columns.LIFT] = buoyancy_flux(power / len(effect.source)) ** (1 / 3)
        rows[:, columns.LIFETIME] = random.uniform(*self.lifetime, count)
        rows[:, columns.SERIAL + 1], rows[:, columns.SERIAL] = np.divmod(serials, columns.SERIAL_BASE)
        eddies = random.standard_normal((count, 8), np.float32)
        if not burst:
            turns = 2 * math.pi * times[:, None, None] * speed / (2.5 * self._stream.width * _PUFFS)
            eddies = math.sqrt(1 - _TOGETHER) * eddies + math.sqrt(2 * _TOGETHER / len(_PUFFS)) * np.sin(
                turns + self._phases
            ).sum(-1)
        rows[:, columns.EDDY : columns.EDDY + 3], rows[:, columns.MEANDER : columns.MEANDER + 2] = (
            eddies[:, :3],
            eddies[:, 6:],
        )
        rows[:, columns.LEAN : columns.LEAN + 3] = eddies[:, 3:6] if burst else self._leans(times, serials, random)
        for n, source in enumerate(effect.source):
            own = slice((n - serial) % len(effect.source), None, len(effect.source))
            points = self._points(source, len(times[own]), random)
            first, last = (world.pose(source, time) for time in span)
            done = ((times[own] - span[0]) / (span[1] - span[0] or 1))[:, None]
            jet = at(effect.exit_speed, sum(span) / 2) * (first.matrix[:, 2] + last.matrix[:, 2]) / 2
            places = first.place(points) if burst else first.place(points) * (1 - done) + last.place(points) * done
            rows[own, columns.PLACE : columns.PLACE + 3] = unburied(world, places, span[1]) - self._stream.origin
            rows[own, columns.HOME : columns.HOME + 3] = (
                first.position + done * (last.position - first.position) - self._stream.origin
            )
            rows[own, columns.SLIP : columns.SLIP + 3] = rows[own, columns.VELOCITY : columns.VELOCITY + 3] = jet
            half_sides = np.abs(first.matrix) @ world.shapes[source].half
            rows[own, columns.WIDE : columns.TALL + 1] = [
                half_sides[:2].prod() / 3 + 1e-12,
                half_sides[2] ** 2 / 3 + 1e-12,
            ]
        return rows if power or effect.diffusion_force else np.ascontiguousarray(rows[:, : columns.PASSIVE])

    def _leans(self, times: Vector, serials: NDArray[np.int_], random: np.random.Generator) -> Vector:
        """A hot plume rises as thermals, a few abreast. The particles of each leave its axis together."""
        branches = serials % _ABREAST
        thermals = np.floor(times * _THERMALS / self.lifetime[1] + branches / _ABREAST) * _ABREAST + branches
        known, which = np.unique(thermals.astype(int) % 2**32, return_inverse=True)
        shared = np.array([np.random.default_rng([*self._seed, 0, n]).standard_normal(3) for n in known])
        leans: Vector = math.sqrt(_LUMPY) * shared[which] + math.sqrt(1 - _LUMPY) * random.standard_normal(
            (len(times), 3)
        )
        return leans

    def _points(self, source: str, count: int, random: np.random.Generator) -> Vector:
        """In its own frame: throughout it, or in the air next to it if it is solid."""
        shape, solid = self._world.shapes[source], self._world.scene.objects[source].solid
        if not solid and shape.kind != "mesh":
            points = np.zeros((0, 3))
            while len(points) < count:
                tried = shape.half * random.uniform(-1, 1, (count - len(points) + 8, 3))
                points = np.r_[points, tried if shape.kind == "box" else tried[primitive_distance(shape, tried) <= 0]]
            return points[:count]
        lattice, cell = _lattice(shape, solid, peak(self._effect.exit_speed) > 0)
        return lattice[random.integers(len(lattice), size=count)] + cell * random.uniform(-0.5, 0.5, (count, 3))


@lru_cache(maxsize=32)
def _lattice(shape: Shape, solid: bool, jet: bool) -> tuple[Vector, float]:
    """A solid's underside is left out, as it usually stands on something."""
    cell = 2 * float(shape.half.max()) / _CELLS
    found = sample_source(shape, cell, 1.5 * cell * solid, jet)
    return found.points[(found.points - found.feet)[:, 2] > -0.5 * found.gap] if solid else found.points, cell
