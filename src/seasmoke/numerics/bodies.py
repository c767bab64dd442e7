"""Rigid bodies as kernels see them: a table with a row of 3-vectors for each, and the queries on it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Static, Vec3, dot, qd
from seasmoke.numerics.triangles import FAR, near_mesh, reciprocal, slab, smooth_normal, trace_mesh
from seasmoke.scene.values import Vector

KINDS = ("sphere", "box", "cylinder", "mesh")
SPHERE, BOX, CYLINDER, MESH = range(4)
_LOW, _HIGH, _POSITION, _AXES, _HALF, _FORM, _VELOCITY, _TURNING, COLOR = 0, 1, 2, 3, 6, 7, 8, 9, 10
_FINISH = 11  # its transmittance, its glow, and whether it is land
_NODES = 12  # two nodes of `_hierarchy` follow, each a low and a high corner and then a body and where to skip to
_FEW = 4  # bodies that are not worth splitting


@dataclass(frozen=True)
class Body:
    kind: str
    half: Vector  # of a primitive's sides [m]
    root: int  # where a mesh's hierarchy starts
    position: Vector
    matrix: Vector
    bounds: Vector  # low and high corners, in the world
    color: Vector  # linear
    velocity: Vector
    turning: Vector  # rad/s
    transmittance: float = 0.0  # of light
    glow: float = 0.0  # cd/m², if it were white
    land: bool = False
    area: float = 0.0  # of its surface, if it glows [m²]


def body_table(bodies: Sequence[Body], origin: Vector) -> NDArray[np.float32]:
    """Positions are taken from `origin`. Row 0 is no body: it holds the bounds of them all."""
    table = np.zeros((len(bodies) + 1, _NODES + 6, 3), np.float32)
    for row, body in zip(table[1:], bodies):
        form = [KINDS.index(body.kind), 0, 0]
        place = [*(body.bounds - origin), body.position - origin, *body.matrix.T]
        finish = [body.transmittance, body.glow, body.land]
        row[:_NODES] = [*place, body.half, form, body.velocity, body.turning, body.color, finish]
    if bodies:
        set_roots(table, [body.root for body in bodies])
        table[0, _LOW], table[0, _HIGH] = table[1:, _LOW].min(axis=0), table[1:, _HIGH].max(axis=0)
        nodes = np.zeros((2 * len(table), 3, 3), np.float32)
        _hierarchy(table[:, :2], np.arange(1, len(table)), nodes, 0)
        table[:, _NODES:] = nodes.reshape(-1, 6, 3)
    return table


def set_roots(table: NDArray[np.float32], roots: Sequence[int]) -> None:
    """Where each body's mesh starts."""
    table[1:, _FORM, 1], table[1:, _FORM, 2] = np.divmod(roots, 2**16)


def _hierarchy(bounds: NDArray[np.float32], rows: NDArray[np.int_], nodes: NDArray[np.float32], first: int) -> int:
    """Write the nodes of these bodies from `first` on, each before those that it holds. Returns where they end.

    A group is split along an axis, or by size, where the two parts' counts times their areas is least.
    """
    boxes, end = bounds[rows], first + (len(rows) > 1)
    if len(rows) <= _FEW:
        for row in rows:
            nodes[end, :2], nodes[end, 2, :2], end = bounds[row], (row, end + 1), end + 1
    else:
        orders = np.c_[boxes.sum(axis=1), np.ptp(boxes, axis=1).sum(axis=1)].argsort(axis=0, kind="stable").T
        grown = np.maximum.accumulate((boxes * [[-1], [1]])[np.array([orders, orders[:, ::-1]])], axis=2).sum(axis=3)
        costs = (grown * np.roll(grown, 1, axis=-1)).sum(axis=-1) * np.arange(1, len(rows) + 1)
        least = len(rows) // 16  # so that it is never deep
        costs = (costs[0, :, :-1] + costs[1, :, -2::-1])[:, least : len(rows) - 1 - least]
        order, cut = divmod(int(costs.argmin()), costs.shape[1])
        for part in np.split(rows[orders[order]], [cut + least + 1]):
            end = _hierarchy(bounds, part, nodes, end)
    if len(rows) > 1:
        nodes[first] = boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0), (0, end, 0)
    return end


@qd.func
def column(bodies: Static, n: int, k: int) -> Vec3:
    return Vec3(bodies[n, k, 0], bodies[n, k, 1], bodies[n, k, 2])


@qd.func
def clearness(bodies: Static, n: int) -> float:
    """The share of light that a body lets through."""
    return bodies[n, _FINISH, 0]


@qd.func
def glow_of(bodies: Static, n: int) -> Vec3:
    """[cd/m²]"""
    return bodies[n, _FINISH, 1] * column(bodies, n, COLOR)


@qd.func
def is_land(bodies: Static, n: int) -> int:
    return bodies[n, _FINISH, 2] > 0


@qd.func
def bounds_of(bodies: Static, n: int) -> Static:
    """The low and high corners of a body; of them all for row 0."""
    return column(bodies, n, _LOW), column(bodies, n, _HIGH)


@qd.func
def _axes(bodies: Static, n: int) -> Static:
    """The matrix that turns the world's vectors into the body's."""
    return qd.Matrix.rows([column(bodies, n, _AXES + axis) for axis in qd.static(range(3))])


@qd.func
def _form(bodies: Static, n: int) -> Static:
    form = qd.cast(column(bodies, n, _FORM), qd.i32)
    return form.x, form.y * 2**16 + form.z


@qd.func
def to_body(bodies: Static, n: int, point: Vec3) -> Vec3:
    return _axes(bodies, n) @ (point - column(bodies, n, _POSITION))


@qd.func
def body_velocity(bodies: Static, n: int, point: Vec3) -> Vec3:
    return column(bodies, n, _VELOCITY) + column(bodies, n, _TURNING).cross(point - column(bodies, n, _POSITION))


@qd.func
def near(bodies: Static, meshes: Static, n: int, point: Vec3, radius: float) -> int:
    """Whether a point is in a primitive, or within `radius` of a body's surface."""
    found = 0
    if qd.max(column(bodies, n, _LOW) - point, point - column(bodies, n, _HIGH)).max() <= radius:
        local, half = to_body(bodies, n, point), column(bodies, n, _HALF)
        kind, root = _form(bodies, n)
        if kind == MESH:
            found = near_mesh(meshes, root, local, radius)
        else:
            gap = abs(local) - half
            if kind == SPHERE:
                gap = Vec3(local.norm() - half.x, 0, 0)
            if kind == CYLINDER:
                gap = Vec3(local.xy.norm() - half.x, 0, gap.z)
            found = qd.select(qd.max(gap, 0.0).norm() <= radius, 1, 0)
    return found


@qd.func
def under_land(bodies: Static, meshes: Static, n: int, point: Vec3) -> int:
    """Whether a body is a terrain, and a point lies beneath it."""
    found = 0
    if is_land(bodies, n):
        found = trace_mesh(meshes, _form(bodies, n)[1], to_body(bodies, n, point), Vec3(0, 0, 1), FAR)[0] < FAR
    return found


@qd.func
def _trace_primitive(kind: int, half: Vec3, origin: Vec3, direction: Vec3) -> Static:
    """Each primitive is its box, cut by nothing, by a ball or by an endless tube."""
    enter, leave = slab(-half, half, origin, reciprocal(direction))
    rounded = Vec3(1, 1, qd.select(kind == SPHERE, 1, 0))
    curved_enter, curved_leave = -FAR, FAR
    if kind != BOX:
        start, way = origin * rounded, direction * rounded
        speed = qd.max(dot(way, way), 1e-20)
        closest = -dot(start, way) / speed
        passing = start + closest * way
        room = half.x**2 - dot(passing, passing)
        chord = qd.select(room > 0, qd.sqrt(abs(room) / speed), -FAR)
        curved_enter, curved_leave = closest - chord, closest + chord
    enter, leave = qd.max(enter, curved_enter), qd.min(leave, curved_leave)
    distance = qd.select(enter > 0, enter, leave)
    point = origin + distance * direction
    outside = abs(point) - half
    if kind == CYLINDER:
        outside = Vec3(-1, -1, 0)
    normal = qd.select(outside == outside.max(), qd.select(point < 0, -1.0, 1.0), 0.0)
    if kind == SPHERE or qd.min(abs(distance - curved_enter), abs(distance - curved_leave)) == 0:
        normal = point * rounded
    elif half.min() == 0:
        normal = qd.select(half == 0, 1.0, 0.0)
    return qd.select(enter <= leave and distance > 0, distance, FAR), normal


@qd.func
def _trace_body(bodies: Static, meshes: Static, n: int, start: Vec3, way: Vec3, far: float) -> Static:
    """A ray in the body's own frame. The normal is in the world's."""
    kind, root = _form(bodies, n)
    distance, facing = far, Vec3(0.0)
    if kind == MESH:
        distance, triangle = trace_mesh(meshes, root, start, way, far)
        if distance < far:
            facing = smooth_normal(meshes, triangle, start, way)
    else:
        distance, facing = _trace_primitive(kind, column(bodies, n, _HALF), start, way)
    return distance, _axes(bodies, n).transpose() @ facing


@qd.func
def sweep(before: Static, bodies: Static, meshes: Static, start: Vec3, end: Vec3, moved: int) -> Static:
    """The first body that a point meets between two places, or 0; where, and the way back, as that body is now; and its
    normal there, facing the point. If the bodies have `moved` meanwhile, each sees the path from its own frame."""
    least, hit, place, back, normal = 1.0, 0, end, Vec3(0.0), Vec3(0.0)
    for n in range(1, bodies.shape[0]):
        first = start
        if moved:
            first = column(bodies, n, _POSITION) + _axes(bodies, n).transpose() @ to_body(before, n, start)
        low, high = bounds_of(bodies, n)
        if qd.max(low - qd.max(first, end), qd.min(first, end) - high).max() <= 0:
            way, length = (end - first).normalized(1e-20), (end - first).norm()
            distance, facing = _trace_body(bodies, meshes, n, to_body(bodies, n, first), _axes(bodies, n) @ way, length)
            if distance < least * length:
                least, hit, place, back = distance / length, n, first + distance * way, -distance * way
                normal = qd.select(facing.dot(way) > 0, -facing, facing).normalized(1e-20)
    return hit, place, back, normal


@qd.func
def trace(bodies: Static, meshes: Static, origin: Vec3, direction: Vec3, far: float) -> Static:
    """The distance to the nearest body or `far`, its row or 0, and its unit normal, which may face either way."""
    inverse = reciprocal(direction)
    hit, normal = 0, Vec3(0, 0, 1)
    node, end = 0, int(bodies[0, _NODES + 2, 1])
    while node < end:
        line, first = node >> 1, _NODES + 3 * (node & 1)
        enter, leave = slab(column(bodies, line, first), column(bodies, line, first + 1), origin, inverse)
        n, node = int(bodies[line, first + 2, 0]), node + 1
        if qd.max(enter, 0.0) > qd.min(leave * 1.00001, far):
            node = int(bodies[line, first + 2, 1])
        elif n > 0:
            distance, facing = _trace_body(
                bodies, meshes, n, to_body(bodies, n, origin), _axes(bodies, n) @ direction, far
            )
            if distance < far:
                far, hit, normal = distance, n, facing
    return far, hit, normal / qd.max(qd.sqrt(dot(normal, normal)), 1e-20)
