"""Where snow lands: for each node, its share over that of open ground. It depends on neither camera nor flakes.

Parcels are aimed at a lattice on the ground, so the open ground's share is exactly even, and are traced through the
flow. They lag behind it, as flakes do that gusts throw across the streamlines. One that hits a wall drops to its foot.
"""

import math

import numpy as np

from seasmoke.device import Array, Floats, Int2, Ints, Vec3, kernel, qd, read, upload, zeros
from seasmoke.numerics.bodies import bounds_of, trace
from seasmoke.numerics.noise import random3
from seasmoke.numerics.rotations import compass
from seasmoke.numerics.sheets import JOINED, OPEN, VOID, Sheets, cell_of, corner_of, node_near
from seasmoke.numerics.triangles import reciprocal, slab
from seasmoke.scene.values import Vector
from seasmoke.snow.airflow import Airflow, Flow, disturbance, shape_of
from seasmoke.snow.surfaces import HOLDS, SHEDS, Surfaces

_PARCELS, _WHOLE = 4, 1024  # aimed at each column; and the integer that one of them deposits
_FALL = 1.0  # m/s
_LAG = 0.15  # s
_GUSTS, _VEERS = 0.3, 0.16  # between two classes of parcel: a share of the wind's speed, and radians
_EDDYING = 0.3  # the share of snow that eddies bring down as if the air were still
_FOOT = 0.5  # how far from a wall its snow lands, on average, over the height at which it hit
_WALL = 0.2  # the upward part of a wall's normal, at most
_MOST_STEPS, _SMOOTHING = 96, 5


def landing_map(surfaces: Surfaces, airflow: Airflow, speed: float, direction: float) -> Vector:
    """For a wind [m/s] at the obstacles' height. What slides off steep surfaces is counted where it comes to rest."""
    shares = surfaces.exposed.astype(float)
    if speed > 0 and airflow.obstructed:
        plot, along, flow = surfaces.plot, -compass(direction)[:2], airflow.flow(direction)
        run = np.minimum((surfaces.top - surfaces.floor) * speed * 1.5 / _FALL, 2 * plot.size.max())
        reach = np.array([np.minimum(run * along, 0), np.maximum(run * along, 0)])
        reach += np.array([[-1], [1]]) * (0.25 * run * np.abs(along[::-1]) + 3 * flow.cell)
        low, high = np.rint(reach / plot.cell).astype(int)
        counts, solids = zeros(len(shares), qd.i32), (surfaces.bodies, surfaces.meshes)
        lattice = (*low.tolist(), *(high - low + plot.columns).tolist())
        _aim(*lattice, speed, math.atan2(along[1], along[0]), surfaces.floor, *solids, flow, surfaces.sheets, counts)
        landed, spare = upload(np.r_[1, read(counts)[1:] / (_PARCELS * _WHOLE)]), zeros(len(shares))
        for _ in range(_SMOOTHING):
            _smooth(surfaces.sheets, landed, spare)
            _smooth(surfaces.sheets, spare, landed)
        shares = _EDDYING * shares + (1 - _EDDYING) * read(landed)
    shed = shares * np.interp(np.hypot(surfaces.sites[:, 1], surfaces.sites[:, 2]), [HOLDS, SHEDS], [0, 1])
    inside = surfaces.sinks > OPEN
    return shares - shed + np.bincount(surfaces.sinks[inside], shed[inside], len(shares))


@qd.func
def _deposit(sheets: Sheets, point: Vec3, counts: Ints) -> None:
    """Among the nodes around it that are on its surface. The open ground takes its share beyond the area."""
    nodes, weights = qd.Vector([VOID] * 4), qd.Vector([0.0] * 4)
    for corner in range(4):
        square, weight = corner_of(sheets, point.xy, corner)
        beyond = square.min() < 0 or square.x >= sheets.east or square.y >= sheets.north
        nodes[corner] = qd.select(beyond, OPEN, node_near(sheets, square, point))
        weights[corner] = qd.select(nodes[corner] == VOID, 0.0, weight)
    nearest = 0
    for corner in qd.static(range(1, 4)):
        nearest = qd.select(weights[corner] > weights[nearest], corner, nearest)
    if nodes[nearest] > OPEN:  # none passes a wall
        sills = sheets.sills[nodes[nearest]]
        walled = Int2(sills[nearest >> 1] > 0, sills[2 + (nearest & 1)] > 0)
        for corner in qd.static(range(4)):
            if (walled.x and (corner ^ nearest) & 2) or (walled.y and (corner ^ nearest) & 1):
                weights[corner] = 0.0
    for corner in qd.static(range(4)):
        if nodes[corner] > OPEN:
            qd.atomic_add(counts[nodes[corner]], int(_WHOLE * weights[corner] / weights.sum() + 0.5))


@kernel
def _aim(
    west: int,
    south: int,
    east: int,
    north: int,
    speed: float,
    angle: float,
    floor: float,
    bodies: Array,
    meshes: Array,
    flow: Flow,
    sheets: Sheets,
    counts: Ints,
) -> None:
    """The lattice starts at column `west`, `south`, and is `east` by `north` columns."""
    for parcel, x, y in qd.ndrange(_PARCELS, east, north):
        square, kind = Int2(x + west, y + south), 2 * (x & 1) + (y & 1)
        gust, turn = speed * (1 + _GUSTS * (parcel - 1.5)), angle + _VEERS * ((parcel + kind) % 4 - 1.5)
        steady = Vec3(gust * qd.cos(turn), gust * qd.sin(turn), -_FALL)
        point, velocity = Vec3((square + 0.5) * cell_of(sheets), floor), steady
        low = Vec3(flow.low_x, flow.low_y, flow.low_z)
        high = low + flow.cell * shape_of(flow)
        high.z = qd.min(high.z, 1.5 * bounds_of(bodies, 0)[1].z - 0.5 * floor + flow.cell)
        enter, leave = slab(low, high, point, reciprocal(-steady))
        point -= qd.select(leave > qd.max(enter, 0.0), leave, 0.0) * steady
        stage, aside = 0, Vec3(0.0)  # flying, rebounding from a wall, and dropping
        for step in range(_MOST_STEPS):
            dt = flow.cell * (1.3 + step / 32) / qd.max(velocity.norm(), _FALL)
            if step == _MOST_STEPS - 1:
                stage = 2
            move = qd.select(stage == 1, aside, Vec3(0, 0, floor - point.z - 1))
            if stage == 0:
                velocity += (steady + gust * disturbance(flow, point) - velocity) * dt / (_LAG + dt)
                move = dt * velocity
            way = move.normalized(1e-12)
            length = qd.min(move.norm(), qd.select(way.z < 0, (floor - point.z) / way.z, 1e30))
            distance, hit, normal = trace(bodies, meshes, point, way, length)
            normal = qd.select(normal.dot(way) > 0, -normal, normal)
            if stage == 1:
                point, stage = point + qd.select(hit > 0, 0.5, 1.0) * distance * way, 2
            elif hit > 0 and stage == 0 and normal.z < _WALL:
                point, stage = point + distance * way + 0.02 * sheets.cell_x * normal, 1
                chance = random3(qd.Vector([x, y, parcel]), 0).x
                aside = Vec3(normal.xy.normalized(1e-6), 0) * (
                    0.5 * sheets.cell_x - _FOOT * (point.z - floor) * qd.log(chance)
                )
            else:
                point += distance * way
                if hit > 0 or length < move.norm():
                    break
        _deposit(sheets, point, counts)


@kernel
def _smooth(sheets: Sheets, shares: Floats, smoothed: Floats) -> None:
    """Along each surface, as eddies would."""
    for node in range(shares.shape[0]):
        share = shares[node]
        for way in qd.static(range(4)):
            other = sheets.links[node][way]
            if sheets.sills[node][way] == JOINED and other > OPEN and sheets.links[other][way ^ 1] == node:
                share += (shares[other] - shares[node]) / 6
        smoothed[node] = share
