"""The mean wind around obstacles: slowed where they shelter it, and then made to conserve mass, after Röckle.

It is kept as a disturbance: the local wind is the open wind's speed at that height, times its direction plus this.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from seasmoke.device import Array, Bundle, Floats, Int3, Static, Vec2, Vec3, Vec4, kernel, qd, zeros
from seasmoke.numerics.bodies import near, trace
from seasmoke.numerics.dense import interpolate_in, unflatten
from seasmoke.numerics.layout import TILE, Layout
from seasmoke.numerics.multigrid import Level, Poisson
from seasmoke.numerics.rotations import compass
from seasmoke.numerics.tiles import cell_at
from seasmoke.numerics.triangles import FAR
from seasmoke.snow.surfaces import Surfaces

_COLUMNS = 80**2  # at most, over the area
_CELLS_HIGH = 7  # at most, up the obstacles
_WAKE_SLOPES = (0.035, 0.08, 0.14, 0.24, 0.45)  # the wind comes back down along these, a fifth by each
_WAKE_RAYS = 2 * len(_WAKE_SLOPES)
_WAKE_WIDENING, _DEEPEST_CALM = 0.16, 0.95
_MOST_FLOWS = 12
_SEEPAGE, _TOLERANCE = 1e-4, 5e-3


@dataclass(frozen=True)
class Flow(Bundle):
    cells: Array  # the disturbance, and whether a solid is near
    east: int
    north: int
    up: int
    cell: float  # m
    low_x: float  # its corner, from the area's
    low_y: float
    low_z: float


class Airflow:
    """The flows around one set of surfaces. Each direction is worked out when it is first asked for."""

    def __init__(self, surfaces: Surfaces) -> None:
        self._surfaces, size = surfaces, surfaces.plot.size
        height = min(surfaces.top - surfaces.floor, float(size.max()))
        cell = max(height / _CELLS_HIGH, math.sqrt(size.prod() / _COLUMNS), size.max() / 512)
        x, y, z = np.ceil(np.r_[size + 4 * cell, 2.2 * height] / cell / TILE).astype(int).tolist()
        self._layout = Layout((x, y, z) if height > 0 else (1, 1, 1))
        low = np.r_[size - cell * self._layout.shape[:2], 2 * surfaces.floor] / 2
        self._grid: Any
        self._grid, self._count = (
            (*self._layout.shape.tolist(), float(cell), *low.tolist()),
            int(self._layout.shape.prod()),
        )
        self.still = Flow(zeros(self._count, Vec4), *self._grid)
        """No disturbance, but with the flags."""
        self._flows: dict[float, Flow] = {}
        self.obstructed = bool(surfaces.parts) and height > 0
        if surfaces.parts:
            self._gaps = zeros(self._count, Vec3)
            _find_gaps(surfaces.bodies, surfaces.meshes, self.still, self._gaps)

    def __deepcopy__(self, memo: object) -> "Airflow":
        return self

    def flow(self, direction: float) -> Flow:
        """For a wind from a compass direction [degrees]."""
        if not self.obstructed:
            return self.still
        if direction not in self._flows:
            if len(self._flows) == _MOST_FLOWS:
                del self._flows[next(iter(self._flows))]
            layout, along = self._layout, (-compass(direction)[:2]).tolist()
            poisson, flow = Poisson(layout), Flow(zeros(self._count, Vec4), *self._grid)
            poisson.activate(np.ones(layout.tiles, bool))
            shelter, potential = zeros(self._count), zeros(layout.size)
            fields = (layout.stride_x, layout.stride_y, self._gaps, shelter)
            _shelter(*along, self._surfaces.bodies, self._surfaces.meshes, flow, shelter)
            _pose(*along, *fields, flow, poisson.finest)
            poisson.solve(potential, 0.0, _TOLERANCE)
            _correct(*along, *fields, potential, self.still.cells, flow)
            self._flows[direction] = flow
        return self._flows[direction]


@qd.func
def shape_of(flow: Flow) -> Int3:
    return Int3(flow.east, flow.north, flow.up)


@qd.func
def in_cells(flow: Flow, point: Vec3) -> Vec3:
    return (point - Vec3(flow.low_x, flow.low_y, flow.low_z)) / flow.cell


@qd.func
def disturbance(flow: Flow, point: Vec3) -> Vec3:
    """It fades out over the grid's outermost cells."""
    place, shape = in_cells(flow, point), shape_of(flow)
    inside = qd.math.clamp(qd.min(place.x, place.y, (shape - place).min()), 0, 1)
    return inside * interpolate_in(flow.cells, 0, shape, place).xyz


@qd.func
def _centre(flow: Flow, n: int) -> Vec3:
    return Vec3(flow.low_x, flow.low_y, flow.low_z) + (unflatten(n, shape_of(flow)) + 0.503) * flow.cell


@kernel
def _find_gaps(bodies: Array, meshes: Array, flow: Flow, gaps: Array) -> None:
    """Whether the air can pass each cell's three lower faces."""
    for n in range(gaps.shape[0]):
        close, passes = 0, Vec3(1.0)
        for body in range(1, bodies.shape[0]):
            close |= near(bodies, meshes, body, _centre(flow, n), 1.5 * flow.cell)
        for axis in range(3 * close):
            way = qd.select(Int3(0, 1, 2) == axis, -1.0, 0.0)
            passes += qd.select(trace(bodies, meshes, _centre(flow, n), way, flow.cell)[1] > 0, way, 0.0)
        gaps[n], flow.cells[n] = passes, Vec4(0, 0, 0, close)


@kernel
def _shelter(along_x: float, along_y: float, bodies: Array, meshes: Array, flow: Flow, shelter: Floats) -> None:
    """The share of the open wind that reaches each cell."""
    for n in range(shelter.shape[0]):
        share = 1.0
        for ray in range(_WAKE_RAYS):
            slope = qd.Vector(_WAKE_SLOPES)[ray >> 1]
            aside = (2 * (ray & 1) - 1) * _WAKE_WIDENING * (0.4 + 3 * slope)
            way = Vec3(aside * along_y - along_x, -aside * along_x - along_y, slope).normalized()
            share -= qd.select(trace(bodies, meshes, _centre(flow, n), way, FAR)[1] > 0, 1 / _WAKE_RAYS, 0.0)
        shelter[n] = 1 - _DEEPEST_CALM * (1 - share)


@qd.func
def _face(flow: Flow, along: Vec2, gaps: Static, shelter: Static, n: int, axis: Static, upper: int) -> Static:
    """Whether a cell's face is open, the flow through it before the correction, and whether it is the grid's side."""
    shape = shape_of(flow)
    step, place = Int3(shape.y * shape.z, shape.z, 1)[axis], unflatten(n, shape)[axis]
    outer = place == upper * (shape[axis] - 1)
    other = qd.select(outer, n, n + (2 * upper - 1) * step)
    passes = qd.select(outer, qd.select(axis == 2 and not upper, 0.0, 1.0), gaps[qd.max(n, other)][axis])
    return passes, passes * Vec3(along, 0)[axis] * (shelter[n] + shelter[other]) / 2, outer


@kernel
def _pose(
    along_x: float, along_y: float, stride_x: int, stride_y: int, gaps: Array, shelter: Floats, flow: Flow, level: Level
) -> None:
    for n in range(shelter.shape[0]):
        weights, leak, right = Vec3(0.0), _SEEPAGE, 0.0
        for axis, upper in qd.static(qd.ndrange(3, 2)):
            passes, speed, outer = _face(flow, Vec2(along_x, along_y), gaps, shelter, n, axis, upper)
            leak, right = leak + qd.select(outer, passes, 0.0), right - (2 * upper - 1) * speed
            weights[axis] += qd.select(outer or upper, 0.0, passes)
        i = cell_at(unflatten(n, shape_of(flow)), Int3(stride_x, stride_y, 1)).i
        level.weight_x[i], level.weight_y[i], level.weight_z[i] = weights.x, weights.y, weights.z
        level.leak[i], level.right[i] = leak, right


@kernel
def _correct(
    along_x: float,
    along_y: float,
    stride_x: int,
    stride_y: int,
    gaps: Array,
    shelter: Floats,
    potential: Floats,
    flags: Array,
    flow: Flow,
) -> None:
    for n in range(shelter.shape[0]):
        cell, velocity = cell_at(unflatten(n, shape_of(flow)), Int3(stride_x, stride_y, 1)), Vec3(0.0)
        for axis, upper in qd.static(qd.ndrange(3, 2)):
            passes, speed, _ = _face(flow, Vec2(along_x, along_y), gaps, shelter, n, axis, upper)
            rise = (2 * upper - 1) * (potential[cell.i + (2 * upper - 1) * cell.step[axis]] - potential[cell.i])
            velocity[axis] += (speed - passes * rise) / 2
        flow.cells[n] = Vec4(velocity - Vec3(along_x, along_y, 0), flags[n].w)
