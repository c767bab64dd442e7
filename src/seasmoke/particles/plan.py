"""What a particle smoke leaves out, inferred from its source, its power and the wind."""

import math
from dataclasses import dataclass

import numpy as np

from seasmoke.errors import SceneError
from seasmoke.particles.air import Air, rise
from seasmoke.scene import ParticleSmoke
from seasmoke.scene.limits import PARTICLES
from seasmoke.scene.quality import Quality
from seasmoke.scene.values import Vector, peak
from seasmoke.world.world import World

FEWER = "Have fewer alive at once, or a shorter lifetime."
_MOST_PAIRS = 2e10
_LONG_LIFE = 120.0  # s
_PASSING, _LIGHT_WIND, _LONGEST_PASSING = 2.5, 0.5, 3600.0  # times the way to the last receptor; m/s; and s
_POWER = 10e3  # W of a default plume, for a source half a metre wide
_OPTICAL_DEPTH = 2.5  # across a default plume, a third of the way along it


@dataclass(frozen=True)
class Stream:
    origin: Vector  # what the particles' places are counted from
    width: float  # of the widest source [m]
    reach: Vector  # the low and high corners of most of the plume, from its source [m]
    particles: int  # alive at a time, where the scene gives no rate of them
    power: float  # W, where the scene gives none
    rate: float  # kg/s, where the scene gives none
    life: float  # s, where the scene gives none; 0 unless receptors call for a long one


def lifetime_of(effect: ParticleSmoke, life: float) -> tuple[float, float]:
    """The shortest and the longest [s], given `Stream.life`."""
    return (life, life) if life and "lifetime" not in effect.model_fields_set else effect.lifetime


def plan_particles(world: World, name: str, time: float, quality: Quality) -> Stream:
    effect = world.scene.effects[name]
    assert isinstance(effect, ParticleSmoke)
    bounds = np.concatenate([world.bounds(source, time) for source in effect.source])
    origin = world.centre(effect.source, time)
    width = max(2 * float(world.shapes[source].half[:2].max()) for source in effect.source)
    measured = effect.rate is not None or effect.burst or effect.particles_per_second is not None
    power = 0.0 if measured else len(effect.source) * min(_POWER * (2 * width) ** 2.5, 1e6 * width**2)
    air = Air.of(world, origin, time)
    farthest = np.linalg.norm(receptors_of(world, name)[0][:, :2] - origin[:2], axis=1).max(initial=0)
    passing = min(_PASSING * float(farthest) / max(air.wind_at_source, _LIGHT_WIND), _LONGEST_PASSING)
    lifetime = lifetime_of(effect, passing := passing * (passing > effect.lifetime[0]))
    life = usual_age(world, lifetime)
    flux = buoyancy_flux((power if effect.power is None else peak(effect.power)) / len(effect.source))
    lift = rise(flux, life, width, air) + peak(effect.exit_speed) * min(life, 1 / (effect.drag or 1e-9))
    end = np.array([*air.along * air.wind_at_source * life, lift])
    spread = math.hypot(
        width / 2, lift / 3.5, min(air.sideways / 2 + air.meander, 0.15 * air.wind_at_source + 0.2) * life
    )
    points = np.r_[bounds - origin, [0.8 * end + sign * spread * np.array([1, 1, 0.6]) for sign in (-1, 1)]]
    rate = _OPTICAL_DEPTH * max(math.hypot(*end), spread) / life * (width + spread) / max(peak(effect.extinction), 1)
    reach = np.array([points.min(axis=0), points.max(axis=0)])
    _check_counts(world, name, time, lifetime[1], np.ptp(bounds, axis=0), np.ptp(reach, axis=0))
    return Stream(origin * [1, 1, 0], width, reach, quality.particles, power, float(rate) * len(effect.source), passing)


def usual_age(world: World, lifetime: tuple[float, float]) -> float:
    """The mean lifetime [s], unless that is far longer than the scene."""
    return min(sum(lifetime) / 2, max(world.scene.warmup + world.scene.duration, _LONG_LIFE))


def _check_counts(world: World, name: str, time: float, longest: float, source: Vector, plume: Vector) -> None:
    """`source` and `plume` are their sides [m]. Particles that all touch cost as the square of their number."""
    effect = world.scene.effects[name]
    assert isinstance(effect, ParticleSmoke)
    first = time if effect.start is None else max(effect.start, time)
    last = min(max(world.scene.duration, first + 1), math.inf if effect.stop is None else effect.stop)
    streaming = (effect.particles_per_second or 0) * min(max(longest, 0.5), max(last - first, 0))
    key = "burst" if effect.burst > streaming else "particles_per_second"
    PARTICLES.check(effect.burst + streaming, FEWER, f"effects.{name}.{key}")
    for count, sides in ((effect.burst, source), (streaming, plume)) * (effect.collisions or effect.coalesce):
        near = count * float(np.prod(np.minimum(6 * effect.collision_radius / (sides + 1e-12), 1)))
        if count * near > _MOST_PAIRS:
            problem = f"puts each particle next to some {near:,.0f} others, past the limit of {_MOST_PAIRS:.0e} pairs."
            raise SceneError(f"{problem} Make it smaller, or the source larger.", f"effects.{name}.collision_radius")


def buoyancy_flux(power: float) -> float:
    """Briggs's F [m⁴/s³] for a heat release [W]: g Q / (π ρ c_p T)."""
    return 8.8e-6 * power


def receptors_of(world: World, name: str) -> tuple[Vector, list[str] | None]:
    """Their points, and their names if they have any."""
    given = getattr(world.scene.effects[name], "receptors", ())
    if not isinstance(given, str):
        return np.array(given, float).reshape(-1, 3), None
    from seasmoke.readers.points import read_points

    try:
        return read_points(given)
    except SceneError as error:
        raise SceneError(error.problem, f"effects.{name}.receptors") from None
