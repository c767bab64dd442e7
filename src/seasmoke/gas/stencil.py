"""A source's points, swept along its path into a field of whole numbers that shares out its output.

Whole numbers add up the same in any order, so the stencil does not depend on the threads.
"""

import math

import numpy as np

from seasmoke.device import Array, Floats, Int3, Ints, Static, Vec3, kernel, qd, read, row, upload, zeros
from seasmoke.gas.obstacles import Obstacles
from seasmoke.gas.state import AIR, State
from seasmoke.gas.step import Step
from seasmoke.numerics.bodies import near, trace
from seasmoke.numerics.constants import GRAVITY
from seasmoke.numerics.layout import Cells
from seasmoke.numerics.noise import noise3, random3
from seasmoke.numerics.tiles import Tiles, cell_at, octant, steps
from seasmoke.scene.values import Vector
from seasmoke.world.sampling import MAX_POINTS, Samples

_UNITS = 2.0**28  # in a whole stencil
_PATCHINESS = {"smoke": 0.7, "fire": 1.6}  # of a hot source: the logarithm of its most over its mean output
_PATCH = 0.3  # the width of a patch, in plume widths

# The rows of a path, in cells: the source's origin and axes at the first and at the last moment, and then these.
_BEGIN, _END, _LOW, _HIGH, _GROUND, _NOISE = 0, 4, 8, 9, 10, 11


class Source:
    def __init__(self, name: str, samples: Samples) -> None:
        self.name, self.samples = name, samples
        self._points, self._feet = upload(samples.points, vectors=True), upload(samples.feet, vectors=True)
        self._moves = zeros(len(samples.points), qd.math.vec4)  # how far each point is set aside, and 1 if it emits
        self._counts = zeros(2, qd.i32)
        self._settled: object = None

    def ends(self, state: State, step: Step) -> Vector:
        """The origin and axes, in cells of the stored grid, at the first and the last moment of emission."""
        frames = []
        for time in step.emitting:
            pose = step.world.pose(self.name, time)
            frames.append([pose.position - state.origin + step.frame_velocity * (step.end - time), *pose.matrix.T])
        return np.array(frames) / step.plan.cell

    def corners(self, state: State, step: Step) -> Vector:
        """Of its bounding box, at the same two moments."""
        ends = self.ends(state, step)
        return ends[:, :1] + step.world.shapes[self.name].corners @ ends[:, 1:]

    def sweep(self, state: State, step: Step, obstacles: Obstacles, tiles: Tiles, air: Tiles, stencil: Ints) -> Cells:
        """Add this source's share to `stencil`. Returns the units laid, and those that fell beyond the domain."""
        plan, sources = step.plan, step.effect.source
        patch = max(_PATCH * plan.scale, 2.5 * plan.cell)
        noise = [7 * sources.index(self.name), 0, -step.end * math.sqrt(GRAVITY / patch) / 2 % 1024]
        ground = -state.origin / plan.cell - 0.501 if step.world.scene.has_ground else [-1e30] * 3
        box = [state.window, state.window + plan.cells - 1, ground]
        path = np.array([*self.ends(state, step).reshape(8, 3), *box, noise], np.float32)
        if (settled := (path[_END:_NOISE].tobytes(), obstacles.placed)) != self._settled:
            own = obstacles.names.index(self.name) + 1 if self.name in obstacles.names else 0
            solids = (obstacles.table, obstacles.meshes, state.kind)
            _settle(air, plan.cell, own, path, self._points, self._feet, *solids, self._moves)
            self._settled = settled
        count, travel = len(self.samples.points), np.abs(np.diff(self.corners(state, step), axis=0)).max()
        moments = max(1, min(math.ceil(2 * travel), 4 * MAX_POINTS // count))
        patchiness = _PATCHINESS[step.effect.type] * plan.turbulence if step.heat else 0.0

        def lay(weight: float, rehearsal: bool) -> Cells:
            self._counts.fill(0)
            shares = (int(rehearsal), moments, weight, patchiness, 1 / patch, step.seed, state.steps)
            _sweep(tiles, air, *shares, path, self._points, self._moves, state.kind, stencil, self._counts)
            return read(self._counts).astype(int)

        share = _UNITS / len(sources)
        weight = share / (count * moments)
        if len(sources) > 1:  # patches and solids must not shift the output from one source to another
            weight *= share / max(lay(weight, True).sum(), share / 1000)
        return lay(weight, False)


@qd.func
def _placed(path: Static, first: int, point: Vec3) -> Vec3:
    """Whole numbers are the centres of cells."""
    x, y, z = row(path, first + 1), row(path, first + 2), row(path, first + 3)
    return row(path, first) + point.x * x + point.y * y + point.z * z - 0.5


@qd.func
def _inside(path: Static, place: Vec3) -> int:
    return qd.select(qd.max(row(path, _LOW) - place, place - row(path, _HIGH)).max() <= 0.501, 1, 0)


@qd.func
def _kind_at(place: Vec3, air_step: Int3, kind: Static) -> float:
    return kind[cell_at(qd.floor(place + 0.5, qd.i32) >> 1, air_step).i]


@qd.func
def _touches(bodies: Static, meshes: Static, own: int, point: Vec3, radius: float) -> int:
    """Whether any body but `own` comes this near."""
    found = 0
    for other in range(1, bodies.shape[0]):
        if other != own and not found:
            found = near(bodies, meshes, other, point, radius)
    return found


@kernel
def _settle(
    air: Tiles,
    cell: float,
    own: int,
    path: Array,
    points: Array,
    feet: Array,
    bodies: Array,
    meshes: Array,
    kind: Floats,
    moves: Array,
) -> None:
    """Silence the points that another solid covers. Move those in a solid cell to a nearby air cell that they see."""
    for n in range(points.shape[0]):
        place = _placed(path, _END, points[n])
        point, inward = (place + 0.5) * cell, (_placed(path, _END, feet[n]) - place) * cell
        surface, move = point, Vec3(0.0)
        if own > 0:  # a solid source emits only where its surface is bare
            distance, hit, _ = trace(bodies, meshes, point, inward.normalized(1e-30), 1.3 * inward.norm())
            surface += qd.select(hit > 0, distance, 0.0) * inward.normalized(1e-30)
        emits = place.z >= path[_GROUND, 2] and not (own > 0 and _touches(bodies, meshes, own, surface, 2e-3 * cell))
        if emits and _inside(path, place) and _kind_at(place, steps(air), kind) > AIR:
            for attempt in range(12):
                way = qd.select(Int3(2, 1, 0) == qd.raw_mod(attempt, 6) >> 1, 1.0 - 2 * (attempt & 1), 0.0)
                length = qd.select(attempt < 6, 2.0, 3.5)
                if _kind_at(place + length * way, steps(air), kind) == AIR:
                    if trace(bodies, meshes, point, way, length * cell)[1] == 0:
                        move = length * way
                        break
        moves[n] = qd.math.vec4(move, qd.select(emits, 1.0, 0.0))


@kernel
def _sweep(
    tiles: Tiles,
    air: Tiles,
    rehearsal: int,
    moments: int,
    weight: float,
    patchiness: float,
    per_patch: float,
    seed: int,
    count: int,
    path: Array,
    points: Array,
    moves: Array,
    kind: Floats,
    stencil: Ints,
    counts: Ints,
) -> None:
    for n, moment in qd.ndrange(points.shape[0], moments):
        begin, end = _placed(path, _BEGIN, points[n]), _placed(path, _END, points[n])
        patchy = patchiness * (noise3(points[n] * per_patch + row(path, _NOISE), seed).x - 0.3)
        units, chance = weight * moves[n].w * qd.exp(patchy), random3(Int3(n, moment, count), seed)
        place = qd.math.mix(begin, end, (moment + chance.x) / moments)
        if _inside(path, place):
            place = qd.math.clamp(place + moves[n].xyz, row(path, _LOW), row(path, _HIGH))
            base, laid = qd.floor(place, qd.i32), 0
            for corner in range(8):
                shares = qd.select(octant(corner), place - base, 1 - place + base)
                amount = int(units * shares.x * shares.y * shares.z + chance.y)
                if amount > 0 and _kind_at(base + octant(corner), steps(air), kind) == AIR:
                    laid += amount
                    if not rehearsal:
                        qd.atomic_add(stencil[cell_at(base + octant(corner), steps(tiles)).i], amount)
            qd.atomic_add(counts[0], laid)
        else:
            qd.atomic_add(counts[1], int(units + chance.y))
