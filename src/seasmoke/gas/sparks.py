"""Sparks: embers that ride a fire's air and cool. They carry neither mass nor heat, and meet no object.

Each has a row whose place is counted from the grid, and is born again at a fixed beat for as long as the fire burns.
"""

import math

import numpy as np

from seasmoke.device import Array, Int3, Vec3, kernel, qd, row, zeros
from seasmoke.gas.state import State, Workspace, draught_of
from seasmoke.gas.step import Step
from seasmoke.numerics.constants import GRAVITY
from seasmoke.numerics.draught import Draught, draught_at
from seasmoke.numerics.noise import noise3, random3
from seasmoke.numerics.particles import GLOW, PLACE, VELOCITY, store, vector
from seasmoke.scene import Fire

_LIFE, _LAG, _KICK, _STRAY, _SINK = 9.0, 0.25, 0.5, 0.55, 0.25  # in the plume's own units of time and speed
_SHIFT, _WIND, _SCALES, _SOURCES = range(4)  # rows of the table; each source has a low and a high corner


def fly_sparks(state: State, space: Workspace, step: Step) -> None:
    beat = math.sqrt(step.plan.scale / GRAVITY)
    count = round(step.effect.sparks * _LIFE * beat) if isinstance(step.effect, Fire) else 0
    if count != (0 if state.sparks is None else state.sparks.shape[0]):
        state.sparks = zeros((count, 8)) if count else None
    if count:
        corners = np.concatenate([step.world.bounds(name, step.end) for name in step.effect.source]) - state.origin
        rows = [
            state.sparked - state.origin,
            step.wind + state.drift + step.frame_velocity,
            [beat, step.dt, step.heat > 0],
        ]
        clock = step.end / (_LIFE * beat) % 256
        _fly(
            clock, step.seed, np.r_[rows, corners].astype(np.float32), draught_of(state, space, step.plan), state.sparks
        )
    state.sparked = state.origin


@kernel
def _fly(clock: float, seed: int, table: Array, draught: Draught, sparks: Array) -> None:
    """The `clock` counts lives."""
    for n in range(sparks.shape[0]):
        beat, dt, burns = row(table, _SCALES)
        lives, speed, ageing = clock + n / sparks.shape[0], GRAVITY * beat, dt / (_LIFE * beat)
        luck = random3(Int3(n, int(lives), 0), seed)
        place, velocity = vector(sparks, n, PLACE) + row(table, _SHIFT), vector(sparks, n, VELOCITY)
        glow = sparks[n, GLOW] - ageing * (1 + 3 * luck.x)
        if qd.math.fract(lives) < ageing and burns > 0:
            source = _SOURCES + 2 * qd.raw_mod(n, (table.shape[0] - _SOURCES) >> 1)
            place = qd.math.mix(row(table, source), row(table, source + 1), random3(Int3(n, int(lives), 1), seed))
            velocity, glow = _KICK * speed * (2 * random3(Int3(n, int(lives), 2), seed) + Vec3(-1, -1, 1)), 1.0
        stray = _STRAY * noise3(Vec3(7 * (n & 127), n >> 7, 12 * lives), seed) - Vec3(0, 0, _SINK * luck.y)
        air = row(table, _WIND) + draught_at(draught, place).xyz + speed * stray
        velocity += (air - velocity) * dt / (dt + _LAG * beat * (1 + 3 * luck.y))
        store(sparks, n, PLACE, place + dt * velocity)
        store(sparks, n, VELOCITY, velocity)
        sparks[n, GLOW] = qd.max(glow, 0.0)
