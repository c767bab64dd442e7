"""The flakes that are followed. They fill a box over the area, and one that lands or leaves starts again."""

import numpy as np

from seasmoke.device import (
    Array,
    Int3,
    Ints,
    Static,
    Vec3,
    Vec4,
    greater,
    kernel,
    lesser,
    on_cpu,
    qd,
    read,
    row,
    upload,
    zeros,
)
from seasmoke.numerics.bodies import bounds_of, trace
from seasmoke.numerics.constants import ZERO_CELSIUS
from seasmoke.numerics.dense import flatten
from seasmoke.numerics.draught import Draught, draught_at
from seasmoke.numerics.flakes import FLUTTER_PERIOD, fall_speed, flutter, melting
from seasmoke.numerics.noise import random3
from seasmoke.numerics.tiles import bounded
from seasmoke.scene.values import Vector
from seasmoke.snow.airflow import Flow, in_cells, shape_of
from seasmoke.world.surroundings import Plume, Water

LEVELS = 64
"""Heights at which the wind is given, from the floor to the ceiling."""


def more_flakes(flakes: Array | None, count: int, box: Vector, rate: float, seed: int, *solids: Array) -> Array | None:
    """`count` flakes, each a place and a fall speed. Those that there were stay. `box` is its low and high corners."""
    if count == 0:
        return None
    kept = np.zeros((0, 4)) if flakes is None else read(flakes)[:count]
    flakes = upload(np.r_[kept, np.zeros((count - len(kept), 4))], True) if len(kept) else zeros(count, Vec4)
    _scatter(len(kept), seed, rate, box.astype(np.float32), *solids, flakes)
    return flakes


def fall(
    flakes: Array,
    box: Vector,
    winds: Vector,
    time: float,
    dt: float,
    rate: float,
    seed: int,
    moving: bool,
    flow: Flow,
    draughts: Array,
    *solids: Array,
) -> None:
    """`winds` are at the `LEVELS`. Unless some solids are `moving`, only flakes that the flow flags can hit one."""
    winds = np.c_[winds[:, :2], np.linalg.norm(winds, axis=1)]
    anywhere = moving or draughts.shape[0] > 1 or winds[:, 2].max() * dt > 0.5 * flow.cell
    table = np.r_[box, winds].astype(np.float32)
    _fall(seed, rate, time % FLUTTER_PERIOD, dt, anywhere, table, flow, draughts, *solids, flakes)


def feel(flakes: Array, plumes: tuple[Plume, ...], corner: Vector, celsius: float, dt: float) -> Array:
    """For each flake, the velocity that the gases add to the wind, and how much of it they melt during a step."""
    draughts = zeros(flakes.shape[0] + 1 if plumes else 1, Vec4)
    for plume in plumes:
        _feel(*(corner - plume.origin), celsius, dt, plume.draught, flakes, draughts)
    return draughts


def sink(flakes: Array, box: Vector, water: Water, corner: Vector, dt: float, rate: float, seed: int) -> None:
    """Those that the sea has taken start again."""
    places = read(flakes)
    low = np.flatnonzero(places[:, 2] < water.crest)
    if len(low) and len(sunk := low[places[low, 2] < water.heights(places[low, :2] + corner[:2])]):
        _restart(seed, rate, dt, box.astype(np.float32), sunk.astype(np.int32), flakes)


@qd.func
def _new(box: Static, n: int, seed: int, rate: float) -> Vec4:
    """Anywhere in the box."""
    coarse, fine = random3(Int3(n, 0, 1), seed), random3(Int3(n, 1, 0), seed)
    place = coarse + (fine - 0.5) / 1024
    return Vec4(qd.math.mix(row(box, 0), row(box, 1), place), fall_speed(rate, random3(Int3(n, 1, 1), seed).x))


@qd.func
def _again(box: Static, n: int, seed: int, rate: float, dt: float) -> Vec4:
    """One that has come through the ceiling during the step."""
    flake = _new(box, n, seed, rate)
    flake.z = box[1, 2] - (flake.z - box[0, 2]) / (box[1, 2] - box[0, 2]) * flake.w * dt
    return flake


@kernel
def _restart(seed: int, rate: float, dt: float, box: Array, spent: Ints, flakes: Array) -> None:
    for k in range(spent.shape[0]):
        flakes[spent[k]] = _again(box, spent[k], seed, rate, dt)


@kernel
def _feel(
    x: float, y: float, z: float, celsius: float, dt: float, draught: Draught, flakes: Array, draughts: Array
) -> None:
    for n in range(flakes.shape[0]):
        air = draught_at(draught, flakes[n].xyz + Vec3(x, y, z))
        draughts[n] = draughts[n] + Vec4(air.xyz, dt * melting(celsius + ZERO_CELSIUS, air.w))


@kernel
def _scatter(first: int, seed: int, rate: float, box: Array, bodies: Array, meshes: Array, flakes: Array) -> None:
    """Into the open air, above whatever stands there."""
    for k in range(flakes.shape[0] - first):
        n = first + k
        flake, floor, ceiling = _new(box, n, seed, rate), box[0, 2], box[1, 2]
        room = trace(bodies, meshes, Vec3(flake.xy, ceiling), Vec3(0, 0, -1), ceiling - floor)[0]
        flakes[n] = Vec4(flake.xy, ceiling - room * (ceiling - flake.z) / (ceiling - floor), flake.w)


@qd.func
def _moved(
    n: int,
    time: float,
    dt: float,
    anywhere: int,
    table: Static,
    flow: Flow,
    draughts: Static,
    bodies: Static,
    flakes: Static,
) -> Vec4:
    """Where a flake's step ends, and whether it may have left the box, hit something or melted."""
    flake, low, high = flakes[n], row(table, 0), row(table, 1)
    wind = row(table, 2 + qd.math.clamp(int((flake.z - low.z) * (LEVELS / (high.z - low.z))), 0, LEVELS - 1))
    shape, place = shape_of(flow), qd.cast(in_cells(flow, flake.xyz), qd.i32)
    stirred = flow.cells[flatten(qd.math.clamp(place, 0, shape - 1), shape)]
    draught = draughts[qd.min(n, draughts.shape[0] - 1)]
    velocity = draught.xyz + Vec3(wind.xy + flutter(n, time).xy, -flake.w)
    end = flake.xyz + dt * (velocity + qd.select(place.z < shape.z, 0.8 * wind.z, 0.0) * stirred.xyz)
    least, most = bounds_of(bodies, 0)
    apart = greater(least - greater(flake.xyz, end), lesser(flake.xyz, end) - most).max()
    outside = greater(low - end, end - high).max()
    return Vec4(end, (outside > 0) | (draught.w > 0) | (((anywhere != 0) | (stirred.w > 0)) & (apart <= 0)))


@kernel
def _fall(
    seed: int,
    rate: float,
    time: float,
    dt: float,
    anywhere: int,
    table: Array,
    flow: Flow,
    draughts: Array,
    bodies: Array,
    meshes: Array,
    flakes: Array,
) -> None:
    lanes = qd.static(32 if on_cpu() else 1)  # a CPU moves these in vector registers; see `tiles`
    for group in range((flakes.shape[0] + lanes - 1) // lanes):
        first, low, high = bounded(group * lanes, 28), row(table, 0), row(table, 1)
        count = qd.min(lanes, flakes.shape[0] - first)
        ends = [qd.Vector.zero(qd.f32, lanes) for _ in qd.static(range(4))]
        for lane in range(count):
            moved = _moved(first + lane, time, dt, anywhere, table, flow, draughts, bodies, flakes)
            for k in qd.static(range(4)):
                ends[k][lane] = moved[k]
        for lane in range(count):
            n, end = first + lane, Vec3([ends[k][lane] for k in qd.static(range(3))])
            flake = Vec4(end, flakes[n].w)
            if ends[3][lane] > 0:
                start, move, draught = flakes[n].xyz, end - flakes[n].xyz, draughts[qd.min(n, draughts.shape[0] - 1)]
                if (end.xy < low.xy).any() or (end.xy > high.xy).any():
                    end.xy -= (high - low).xy * qd.floor((end - low).xy / (high - low).xy)
                    start, move = end, Vec3(0, 0, high.z - end.z)  # it comes back on the other side, if under the sky
                spent = end.z < low.z or (draught.w > 0 and draught.w > random3(Int3(n, 2, 2), seed).x)
                spent = spent or trace(bodies, meshes, start, move.normalized(1e-12), move.norm() + 1e-4)[1] > 0
                flake.xyz = Vec3(end.xy, qd.min(end.z, high.z))
                if spent or (end.z > high.z and draught.z > 0):
                    flake = _again(table, n, seed, rate, dt)
            flakes[n] = flake
