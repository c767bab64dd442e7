"""How a particle moves: with the wind, its eddy and its plume's rise, and through the air by its slip.

Eddies are Langevin's: n ← r n + T (1 − r) dσw/dz + √(1 − r²) ξ, with r = exp(−dt / T). The middle term keeps a
well-mixed tracer well mixed. Each particle takes its own substeps, as T is short near the ground.
"""

import math

import numpy as np

from seasmoke.device import Array, Floats, Int3, Static, Vec2, Vec3, kernel, qd, row
from seasmoke.numerics.bodies import body_velocity, sweep
from seasmoke.numerics.noise import random3
from seasmoke.numerics.particles import (
    AGE,
    EDDY,
    HOME,
    LEAN,
    LIFT,
    MASS,
    MEANDER,
    PASSIVE,
    PLACE,
    SERIAL,
    SLIP,
    TALL,
    VELOCITY,
    WIDE,
    store,
    vector,
)
from seasmoke.particles.air import LEVELS, LONGER, LOWEST, PER_OCTAVE, Air
from seasmoke.scene import ParticleSmoke
from seasmoke.scene.values import at

_SUBSTEP, _MOST_SUBSTEPS = 0.1, 400  # of T
_SPREAD = 1 / 3.5  # the standard deviation that a plume gains, over its rise (Pasquill)
_YOUNGEST = 0.1  # s; the diffusion force takes a younger particle to be this old
_USUAL_DIFFUSIVITY = 0.1  # m²/s
_BOUNCES = 4
_EVEN = math.sqrt(12)  # makes a uniform number's variance 1
_FIRST_BITS, _PER_LEVEL = int(np.float32(LOWEST).view(np.int32)), 2**23 // PER_OCTAVE
_EDDIES, _GROUND, _FORCES, _REST = range(4)


def move(
    particles: Array,
    count: int,
    effect: ParticleSmoke,
    air: Air,
    rises: Array,
    grounded: bool,
    span: tuple[float, float],
    seed: int,
    solids: tuple[Array, Array, Array],
) -> None:
    """`solids` are the table of bodies at the span's start and at its end, and their meshes."""
    dt, stated = span[1] - span[0], None if effect.diffusivity is None else at(effect.diffusivity, sum(span) / 2)
    walk, push = (0, stated or _USUAL_DIFFUSIVITY) if effect.diffusion_force else (stated or 0, 0)
    settings = [
        [air.sideways, air.memory, walk],
        [air.level, air.ceiling, grounded],
        [effect.drag, effect.diffusion_force, push],
        [effect.restitution, air.meander, 0],
    ]
    _move(count, seed, dt, np.array(settings, np.float32), air.table, rises, *solids, particles)


@qd.func
def _level(value: float) -> Static:
    """The row of the table at or below a height, and the share of the way to the next."""
    bits = qd.math.clamp(qd.bit_cast(qd.max(value, LOWEST), qd.i32) - _FIRST_BITS, 0, (LEVELS - 1) * _PER_LEVEL - 1)
    return qd.raw_div(bits, _PER_LEVEL), (bits & (_PER_LEVEL - 1)) / _PER_LEVEL


@qd.func
def _fading(turns: float) -> float:
    """exp(−turns), well enough for a few tenths, and between 0 and 1 for more."""
    return 1 / (1 + turns * (1 + turns * (0.5 + turns / 6)))


@qd.func
def concentration(distance: float, age: float, diffusivity: float) -> float:
    """The paper's: that of a unit puff that has diffused from a point [1/m³]."""
    spread = 4 * diffusivity * qd.max(age, _YOUNGEST)
    return qd.exp(-(distance**2) / spread) / (math.pi * spread) ** 1.5


@kernel
def _move(
    count: int,
    seed: int,
    step: float,
    settings: Array,
    air: Array,
    rises: Floats,
    before: Array,
    bodies: Array,
    meshes: Array,
    particles: Array,
) -> None:
    for n in range(count):
        if particles[n, MASS] >= 0:
            sideways, memory, walk = row(settings, _EDDIES)
            level, ceiling, grounded = row(settings, _GROUND)
            drag, force, diffusivity = row(settings, _FORCES)
            start, slip, eddy = vector(particles, n, PLACE), vector(particles, n, SLIP), vector(particles, n, EDDY)
            place, age, velocity = start, qd.max(particles[n, AGE], 0.0), Vec3(0.0)
            born, left, variances = (
                age,
                qd.max(step + qd.min(particles[n, AGE], 0.0), 0.0),
                Vec2(particles[n, WIDE], particles[n, TALL]),
            )
            slow, stays = Vec2(particles[n, MEANDER], particles[n, MEANDER + 1]), _fading(left / memory)
            chance = random3(Int3(int(particles[n, SERIAL]), 0, 2), seed).xy - 0.5
            slow = stays * slow + _EVEN * qd.sqrt(2 * left / memory * stays) * chance
            particles[n, MEANDER], particles[n, MEANDER + 1], meander = slow.x, slow.y, settings[_REST, 1] * slow
            for substep in range(_MOST_SUBSTEPS):
                k, part = _level(place.z - level)
                wind = Vec3([air[k, c] + part * (air[k + 1, c] - air[k, c]) for c in qd.static(range(3))])
                time = air[k, 3] + part * (air[k + 1, 3] - air[k, 3])
                dt = qd.select(wind.z > 0 and substep < _MOST_SUBSTEPS - 1, qd.min(left, _SUBSTEP * time), left)
                noise = _EVEN * (random3(Int3(int(particles[n, SERIAL]), substep, 0), seed) - 0.5)
                kept = Vec3(Vec2(_fading(dt / (LONGER * time))), _fading(dt / time))
                eddy = kept * eddy + qd.sqrt(1 - kept**2) * noise
                eddy.z += time * (1 - kept.z) * air[k, 4]
                lift, velocity = 0.0, Vec3(wind.xy + sideways * eddy.xy + meander, wind.z * eddy.z)
                if particles.shape[1] > PASSIVE:
                    lift = particles[n, LIFT] * rises[_level(age + dt / 2)[0]]
                    velocity += lift * (Vec3(0, 0, 1) + _SPREAD * vector(particles, n, LEAN))
                slowed = _fading(drag * dt)
                if drag * dt > 0.1:
                    slowed = qd.exp(-drag * dt)
                below = place.z - level < ceiling
                place += dt * velocity + slip * qd.select(
                    drag * dt < 0.1, dt * (1 + slowed) / 2, (1 - slowed) / (drag + 1e-20)
                )
                if walk > 0:
                    place += (
                        _EVEN
                        * qd.sqrt(2 * walk * dt)
                        * (random3(Int3(int(particles[n, SERIAL]), substep, 1), seed) - 0.5)
                    )
                slip, age, left = slip * slowed, age + dt, left - dt
                eddying = Vec2(sideways**2 * qd.min(age, LONGER * time), wind.z**2 * qd.min(age, time))
                eddying.x += settings[_REST, 1] ** 2 * qd.min(age, memory)
                variances = (qd.sqrt(variances + 2 * dt * (eddying + walk)) + lift * _SPREAD * dt) ** 2
                if (grounded > 0 and place.z < 0) or (below and place.z - level > ceiling):
                    place.z = qd.select(place.z < 0, -place.z, qd.max(2 * (ceiling + level) - place.z, level))
                    eddy.z, slip.z, velocity.z = -eddy.z, -settings[_REST, 0] * slip.z, -velocity.z
                if left <= 0:
                    break
            if force > 0 and particles.shape[1] > PASSIVE:
                home = vector(particles, n, HOME)
                thinning = concentration((start - home).norm(), born, diffusivity) - concentration(
                    (place - home).norm(), age, diffusivity
                )
                slip += force * thinning * (place - home).normalized(1e-12)
            for bounce in range(qd.select(bodies.shape[0] > 1, _BOUNCES, 0)):
                hit, met, back, normal = sweep(before, bodies, meshes, start, place, bounce == 0)
                if hit == 0:
                    break
                bouncy, gap = 1 + settings[_REST, 0], 1e-4 + 2e-6 * abs(met).max()
                start = met + qd.min(gap / (back.dot(normal) + 1e-20), 1.0) * back * qd.select(
                    back.dot(normal) > 0, 1.0, 0.0
                )
                place = qd.select(
                    bounce < _BOUNCES - 1,
                    place + (gap - bouncy * qd.min((place - met).dot(normal), 0.0)) * normal,
                    start,
                )
                eddy -= 2 * qd.min(eddy.dot(normal), 0.0) * normal
                slip -= bouncy * qd.min((slip - body_velocity(bodies, hit, met)).dot(normal), 0.0) * normal
                velocity -= qd.min(velocity.dot(normal), 0.0) * normal
                place.z = qd.select(grounded > 0, abs(place.z), place.z)
            store(particles, n, PLACE, place)
            store(particles, n, SLIP, slip)
            store(particles, n, EDDY, eddy)
            store(particles, n, VELOCITY, velocity + slip)
            particles[n, AGE], particles[n, WIDE], particles[n, TALL] = age, variances.x, variances.y
