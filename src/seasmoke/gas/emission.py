"""Sources. Their points are swept along their paths into a stencil of whole numbers, which shares out the output."""

import math
from dataclasses import dataclass

import numpy as np

from seasmoke.device import Array, Floats, Int3, Ints, Static, Vec3, kernel, qd, read, row, upload, vec3, zeros
from seasmoke.errors import SceneError
from seasmoke.gas.laws import ENTHALPY
from seasmoke.gas.obstacles import Obstacles
from seasmoke.gas.plan import Plan
from seasmoke.gas.sampling import MAX_POINTS, sample_source
from seasmoke.gas.state import AIR, Components, Load, State, Workspace, axes, parts
from seasmoke.gas.step import Step
from seasmoke.numerics.bodies import near, trace
from seasmoke.numerics.constants import GRAVITY
from seasmoke.numerics.layout import Mask
from seasmoke.numerics.noise import noise3, random3
from seasmoke.numerics.tiles import Cell, SparseGrid, Tiles, cell_at, children, each_parent, fill, octant, steps
from seasmoke.scene import Fire, Smoke
from seasmoke.scene.values import Vector, peak
from seasmoke.world.world import World

_UNITS = 2.0**28  # in a whole stencil; whole numbers add up the same in any order
_PATCHINESS = {"smoke": 0.7, "fire": 1.6}
_PATCH = 0.3  # the width of a patch, in plume widths

# The rows of a path: the source's origin and axes in cells, at the first and at the last moment, and then these.
_BEGIN, _END, _DOMAIN_LOW, _DOMAIN_HIGH, _GROUND, _NOISE = 0, 4, 8, 9, 10, 11


@dataclass(frozen=True)
class _Source:
    name: str
    points: Array
    feet: Array
    gap: float
    volume: float
    area: float


class Emitter:
    def __init__(self, world: World, effect: Smoke | Fire, plan: Plan) -> None:
        self._grid = SparseGrid(plan.smoke_layout)
        self._stencil = self._grid.field(qd.i32)
        self._outside = zeros(1, qd.i32)
        self._sources = []
        for name in effect.source:
            solid, jet = world.scene.objects[name].solid, peak(effect.exit_speed) > 0
            samples = sample_source(world.shapes[name], plan.cell, solid, jet)
            points, feet = (upload(array, vectors=True) for array in (samples.points, samples.feet))
            self._sources.append(_Source(name, points, feet, samples.gap, samples.volume, samples.area))

    def locate(self, state: State, step: Step) -> Mask:
        """The smoke tiles that the sources pass through during the step."""
        self._grid.clear([self._stencil])
        tiles = np.zeros(self._grid.layout.tiles, bool)
        if step.heat or step.mass or (step.value(step.effect.exit_speed) and np.ptp(step.emitting)):
            for source in self._sources:
                corners = step.world.shapes[source.name].corners
                swept = np.array([self._path(state, step, source, end) for end in (0, 1)])
                swept = swept[:, :1] + corners @ swept[:, 1:]
                margin = 1.5 * source.gap / step.plan.cell + 4
                low, high = swept.min(axis=(0, 1)) - margin, swept.max(axis=(0, 1)) + margin
                tiles |= self._grid.layout.cover(low, high)
            tiles &= self._grid.layout.cover(state.window, state.window + step.plan.cells)
        self._grid.activate(tiles, [])
        return tiles

    def sweep(self, state: State, space: Workspace, step: Step, obstacles: Obstacles) -> None:
        """Lay the stencil. Output that falls outside the domain, or while a solid covers the source, counts as escaped."""
        self._outside.fill(0)
        cell, patch = step.plan.cell, max(_PATCH * step.plan.scale, 2.5 * step.plan.cell)
        churn = step.end * 0.5 * math.sqrt(GRAVITY / patch) % 1024
        ground = -state.origin / cell if step.world.scene.has_ground else [-1e30] * 3
        for rank, source in enumerate(self._sources if self._grid.light.count else []):
            first, last = (self._path(state, step, source, end) for end in (0, 1))
            travel = np.abs(last[0] - first[0] + step.world.shapes[source.name].corners @ (last - first)[1:]).max()
            count = source.points.shape[0]
            moments = max(1, min(math.ceil(2 * travel), 4 * MAX_POINTS // count))
            rows = [*first, *last, state.window, state.window + step.plan.cells, ground, [7 * rank, 0, -churn]]
            own = obstacles.names.index(source.name) + 1 if source.name in obstacles.names else 0
            weight = _UNITS / (count * moments * len(self._sources))
            _sweep(
                self._grid.heavy, space.air.heavy, np.array(rows, np.float32), source.points, source.feet, moments, weight,
                _PATCHINESS[step.effect.type] * step.plan.turbulence, 1 / patch, step.seed, state.steps, cell, source.gap, own,
                obstacles.table, obstacles.meshes, state.kind, self._stencil, self._outside,
            )  # fmt: skip
        inside = self._grid.total(self._stencil)
        laid = inside + int(read(self._outside)[0])
        still = not any(map(step.world.moves, [*step.effect.source, *obstacles.names]))
        if self._grid.light.count and not laid and still:
            raise SceneError("lies inside a solid or under the ground. Move it, or give the solid solid = false.", "source")
        self._per_unit = 1 / (laid or 1)
        state.ledger.emitted += step.mass
        state.ledger.escaped += step.mass * (1 - inside * self._per_unit)

    def blow(self, state: State, space: Workspace, step: Step) -> None:
        """Give the air at the source the jet's velocity, and make room for a solid nozzle's gas and for smoke's heat."""
        volume = (2 * step.plan.cell) ** 3
        speed = step.value(step.effect.exit_speed)
        outflow = speed * sum(source.area for source in self._sources)  # m³/s
        swelling = (outflow + (0 if isinstance(step.effect, Fire) else step.heat / step.dt / ENTHALPY)) / volume
        if self._grid.light.count and (swelling or speed):
            wind = step.world.wind.velocity(step.centre[2:] - step.world.ground_level(step.centre), step.end)[0]
            jet = vec3(speed * step.nozzle + step.source_velocity - step.frame_velocity - wind - state.drift)
            cells = max(sum(source.volume for source in self._sources) / volume, len(self._sources))
            grip = 2 * cells * self._per_unit if speed else 0
            fields = (self._stencil, state.summary.expansion, state.velocity)
            _blow(self._grid.heavy, space.air.heavy, swelling * self._per_unit, grip, jet, *fields)

    def emit(self, state: State, step: Step, share: float) -> None:
        """Add a `share` of the step's output to the load."""
        scale = share * self._per_unit / step.plan.cell**3
        heat = scale * step.heat / ENTHALPY
        amounts = (0, 0, heat) if isinstance(step.effect, Fire) else (scale * step.mass, heat, 0)
        _emit(self._grid.light, *amounts, self._stencil, state.load)

    @staticmethod
    def _path(state: State, step: Step, source: _Source, end: int) -> Vector:
        """The source's origin and axes, in cells of the stored grid, at the first (0) or last (1) moment of emission."""
        time = step.emitting[end]
        pose = step.world.pose(source.name, time)
        origin = state.origin - step.frame_velocity * (step.end - time)
        return np.array([pose.position - origin, *pose.matrix.T]) / step.plan.cell


@qd.func
def _placed(path: Static, first: int, point: Vec3) -> Vec3:
    x, y, z = row(path, first + 1), row(path, first + 2), row(path, first + 3)
    return row(path, first) + point.x * x + point.y * y + point.z * z


@qd.func
def _freed(place: Vec3, cell: float, air_step: Int3, bodies: Static, meshes: Static, kind: Static) -> Vec3:
    """Solid cells reach a little beyond a surface. A point in one moves to a nearby air cell that it can see."""
    freed = place
    for attempt in range(12):
        way = qd.select(Int3(2, 1, 0) == qd.raw_mod(attempt, 6) >> 1, 1.0 - 2 * (attempt & 1), 0.0)
        distance = qd.select(attempt < 6, 2.0, 3.5)
        if kind[cell_at(qd.floor(place + 0.5 + distance * way, qd.i32) >> 1, air_step).i] == AIR:
            if trace(bodies, meshes, (place + 0.5) * cell, way, distance * cell)[1] == 0:
                freed = place + distance * way
                break
    return freed


@qd.func
def _cut_off(bodies: Static, meshes: Static, own: int, point: Vec3, way: Vec3) -> int:
    """Whether another solid covers the surface that lies `way` from a point."""
    reach = way.norm()
    distance, hit, _ = trace(bodies, meshes, point, way / reach, 1.3 * reach)
    covered = 0
    for other in range(1, qd.select(hit > 0, bodies.shape[0], 0)):
        if other != own and near(bodies, meshes, other, point + distance / reach * way, 1e-3 * reach):
            covered = 1
    return covered


@kernel
def _sweep(
    tiles: Tiles,
    air: Tiles,
    path: Array,
    points: Array,
    feet: Array,
    moments: int,
    weight: float,
    patchiness: float,
    per_patch: float,
    seed: int,
    count: int,
    cell: float,
    gap: float,
    own: int,
    bodies: Array,
    meshes: Array,
    kind: Floats,
    stencil: Ints,
    outside: Ints,
) -> None:
    for n in range(points.shape[0]):
        begin, end = _placed(path, _BEGIN, points[n]), _placed(path, _END, points[n])
        units = weight * qd.exp(patchiness * (noise3(points[n] * per_patch + row(path, _NOISE), seed).x - 0.3))
        floor = path[_GROUND, 2] - 1e-3
        if gap > 0 and _cut_off(bodies, meshes, own, end * cell, (_placed(path, _END, feet[n]) - end) * cell):
            units = 0.0
        for moment in range(moments):
            chance = random3(Int3(n, moment, count), seed)
            place = qd.math.mix(begin, end, (moment + chance.x) / moments) - 0.5
            low, high = row(path, _DOMAIN_LOW), row(path, _DOMAIN_HIGH) - 1
            if qd.max(low - place, place - high).max() <= 0.501:
                place = qd.math.clamp(place, low, high)
                if kind[cell_at(qd.cast(place + 0.5, qd.i32) >> 1, steps(air)).i] > AIR and place.z + 0.5 >= floor:
                    place = qd.math.clamp(_freed(place, cell, steps(air), bodies, meshes, kind), low, high)
                base = qd.floor(place, qd.i32)
                for corner in range(8):
                    shares = qd.select(octant(corner), place - base, 1 - place + base)
                    amount = int(units * shares.x * shares.y * shares.z + chance.y)
                    if amount > 0 and kind[cell_at((base + octant(corner)) >> 1, steps(air)).i] == AIR:
                        stencil[cell_at(base + octant(corner), steps(tiles)).i] += amount
            elif place.z + 0.5 >= floor:
                outside[0] += int(units + chance.y)


@qd.func
def _blown(
    parent: Cell,
    fine_step: Int3,
    swelling: float,
    grip: float,
    jet: Vec3,
    stencil: Static,
    expansion: Static,
    velocity: Static,
) -> None:
    units = children(parent.xyz, fine_step, stencil)
    expansion[parent.i] = expansion[parent.i] + swelling * units
    for axis in qd.static(range(3)):
        beside = qd.max(units, children(parent.xyz - qd.Vector.unit(3, axis, qd.i32), fine_step, stencil))
        velocity[axis][parent.i] = qd.math.mix(velocity[axis][parent.i], jet[axis], qd.min(grip * beside, 1.0))


@kernel
def _blow(
    tiles: Tiles,
    air: Tiles,
    swelling: float,
    grip: float,
    jet: Vec3,
    stencil: Ints,
    expansion: Floats,
    velocity: Components,
) -> None:
    each_parent(tiles, steps(air), _blown, (swelling, grip, jet, stencil, expansion, axes(velocity)))


@qd.func
def _fed(cell: Cell, amounts: Static, stencil: Static, load: Static) -> Static:
    return [load[k][cell.i] + amounts[k] * stencil[cell.i] for k in qd.static(range(len(load)))]


@kernel
def _emit(tiles: Tiles, density: float, heat: float, fuel: float, stencil: Ints, load: Load) -> None:
    fill(tiles, parts(load), _fed, ((density, heat, fuel), stencil, parts(load)))
