"""Solids as velocity cells, and the smoke that they push aside.

A cell is solid if a surface passes within half a cell of its centre. A line between the centres of two neighbouring
air cells then never crosses a surface, however thin or open the surface is.
"""

import math

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Floats, Int3, Static, Vec3, kernel, qd, vec3
from seasmoke.gas.state import AIR, GROUND, SOLID, Components, Load, State, Workspace, axes, parts
from seasmoke.gas.step import Step
from seasmoke.numerics.bodies import body_table, body_velocity, near, under_land
from seasmoke.numerics.layout import TILE
from seasmoke.numerics.tiles import Cell, Tiles, cell_at, each_parent, fill, octant, steps, tile_of
from seasmoke.scene.values import Vector
from seasmoke.world.geometry import Geometry
from seasmoke.world.shapes import Shape
from seasmoke.world.world import World


def solids_near(world: World, time: float, low: Vector, high: Vector) -> list[str]:
    """The solid objects that reach into a box."""
    bounds = {name: world.bounds(name, time) for name, item in world.scene.objects.items() if item.solid}
    return [name for name, (first, last) in bounds.items() if (first < high).all() and (last > low).all()]


class Obstacles:
    """`table` holds the bodies of `names`, from the grid's origin."""

    def __init__(self) -> None:
        self.placed: object = None  # equal for as long as the cells stay as they are

    def place(self, state: State, space: Workspace, step: Step, geometry: Geometry, names: list[str]) -> None:
        """Find each velocity cell's kind at the end of the step, and the velocity of the solid ones."""
        self.names, self.meshes = names, geometry.meshes
        self.table = body_table(geometry.bodies(step.world, names, step.end, step.dt), state.origin)
        floor = _floor(state, step)
        self._wet = floor.size > 1
        placed = (self.table.tobytes(), state.air_tiles.tobytes(), state.scrolled.tobytes(), floor.tobytes(), geometry)
        self._changed, self.placed = placed != self.placed, placed
        if self._changed:
            fields = (state.kind, space.was, space.wall)
            size = 2 * step.plan.cell
            skins = np.array([0, *(skin(geometry.shapes[name], size) for name in names)], np.float32)
            _classify(space.air.tiles, size, floor, skins, self.table, self.meshes, *fields)

    def evict(self, state: State, space: Workspace, step: Step) -> None:
        """Hand the load of each cell that has just turned solid to a neighbour on the same side of the surface."""
        if self._changed and (self.names or self._wet or step.frame_velocity.any()):
            air = (state.kind, space.was, space.wall, space.scalar)
            _evict(space.smoke.tiles, space.air.tiles, vec3(step.frame_velocity), space.on, *air, state.load)
            if self._wet:  # the sea takes what it closes over
                held = space.smoke.total(state.load.density)
                _drown(space.smoke.tiles, space.air.tiles, state.kind, state.load)
                state.ledger.escaped += (held - space.smoke.total(state.load.density)) * step.plan.cell**3


def _floor(state: State, step: Step) -> NDArray[np.float32]:
    """The z of the ground or the sea under each column of velocity cells, or one for all, from the grid's origin."""
    ground, size, water = 0.0 if step.world.scene.has_ground else -1e30, 2 * step.plan.cell, step.water
    floor: Vector = np.full((1, 1), ground)
    if water and state.origin[2] < water.crest:
        low = state.air_tiles[..., : math.ceil((water.crest - state.origin[2]) / (TILE[2] * size))].any(axis=2)
        columns = low.repeat(TILE[0], 0).repeat(TILE[1], 1)
        floor = np.full(columns.shape, ground)
        if low.any():
            floor[columns] = np.maximum(water.heights(state.origin[:2] + (np.argwhere(columns) + 0.5) * size), ground)
    return (floor - state.origin[2]).astype(np.float32)


def skin(shape: Shape, size: float) -> float:
    """How far beyond a surface the centre of a solid velocity cell of this `size` can lie [m].

    A little is added, so that a surface that lies exactly between two centres closes one of them.
    """
    thickness = 0.0 if shape.kind == "mesh" else 2 * float(shape.half.min())
    return 1.002 * max(size / 4, (size - thickness) / 2)


@qd.func
def _kind(
    cell: Cell, size: float, floor: Static, skins: Static, bodies: Static, meshes: Static, kinds: Static
) -> Static:
    point = (cell.xyz + 0.5) * size
    kind, velocity = AIR, Vec3(0.0)
    for n in range(1, bodies.shape[0]):
        if kind == AIR and (near(bodies, meshes, n, point, skins[n]) or under_land(bodies, meshes, n, point)):
            kind, velocity = SOLID, body_velocity(bodies, n, point)
    if point.z < floor[qd.min(cell.xyz.x, floor.shape[0] - 1), qd.min(cell.xyz.y, floor.shape[1] - 1)] + 0.249 * size:
        kind, velocity = GROUND, Vec3(0.0)
    return kind, kinds[cell.i], velocity.x, velocity.y, velocity.z


@kernel
def _classify(
    tiles: Tiles,
    size: float,
    floor: Array,
    skins: Floats,
    bodies: Array,
    meshes: Array,
    kind: Floats,
    was: Floats,
    wall: Components,
) -> None:
    fill(tiles, (kind, was, wall.x, wall.y, wall.z), _kind, (size, floor, skins, bodies, meshes, kind))


@qd.func
def _direction(code: int) -> Int3:
    """The six neighbours, numbered from 1."""
    return qd.select(Int3(0, 1, 2) == (code - 1) >> 1, 2 * (code & 1) - 1, 0)


@qd.func
def _carried(parent: Int3, on: Static) -> int:
    """Whether a velocity cell lies in an active smoke tile."""
    tile, found = tile_of(2 * parent), 0
    if tile.min() >= 0 and (tile < Int3(on.shape[0], on.shape[1], on.shape[2])).all():
        found = on[tile]
    return found


@qd.func
def _aim(
    parent: Cell, fine_step: Int3, frame: Vec3, on: Static, kind: Static, was: Static, wall: Static, target: Static
) -> None:
    choice, best = 0, -1e30
    if kind[parent.i] > AIR and was[parent.i] == AIR:
        motion = Vec3([wall[axis][parent.i] for axis in qd.static(range(3))]) - frame
        motion.z += qd.select(kind[parent.i] == GROUND, 1.0, 0.0)
        for code in range(1, 7):
            way = _direction(code)
            other = parent.i + way.dot(parent.step)
            if kind[other] == AIR and was[other] == AIR and motion.dot(way) > best and _carried(parent.xyz + way, on):
                choice, best = code, motion.dot(way)
    target[parent.i] = qd.cast(choice, qd.f32)


@qd.func
def _take(parent: Cell, fine_step: Int3, on: Static, kind: Static, target: Static, load: Static) -> None:
    """Each evicted cell has one heir, so no two threads meet."""
    for code in range(1, 7):
        way = _direction(code)
        other = parent.i - way.dot(parent.step)
        if kind[other] > AIR and target[other] == code and _carried(parent.xyz - way, on):
            for n in range(8):
                heir = cell_at(2 * parent.xyz + octant(n), fine_step).i
                for part in qd.static(load):
                    part[heir] = part[heir] + part[heir - 2 * way.dot(fine_step)]
                    part[heir - 2 * way.dot(fine_step)] = 0.0


@kernel
def _evict(
    tiles: Tiles,
    air: Tiles,
    frame: Vec3,
    on: Array,
    kind: Floats,
    was: Floats,
    wall: Components,
    target: Floats,
    load: Load,
) -> None:
    each_parent(tiles, steps(air), _aim, (frame, on, kind, was, axes(wall), target))
    each_parent(tiles, steps(air), _take, (on, kind, target, parts(load)))


@qd.func
def _empty(parent: Cell, fine_step: Int3, kind: Static, load: Static) -> None:
    for n in range(qd.select(kind[parent.i] == GROUND, 8, 0)):
        for part in qd.static(load):
            part[cell_at(2 * parent.xyz + octant(n), fine_step).i] = 0.0


@kernel
def _drown(tiles: Tiles, air: Tiles, kind: Floats, load: Load) -> None:
    each_parent(tiles, steps(air), _empty, (kind, parts(load)))
