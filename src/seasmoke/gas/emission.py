"""What sources give to the gas: smoke, heat, fuel and a jet."""

from collections.abc import Callable

import numpy as np

from seasmoke.device import Floats, Int3, Ints, Static, Vec3, kernel, qd, vec3, write, zeros
from seasmoke.errors import SceneError
from seasmoke.gas.laws import ENTHALPY
from seasmoke.gas.obstacles import Obstacles, skin
from seasmoke.gas.plan import Plan
from seasmoke.gas.state import Components, Load, State, Workspace, axes, parts
from seasmoke.gas.stencil import Source
from seasmoke.gas.step import Step
from seasmoke.numerics.layout import Mask
from seasmoke.numerics.tiles import Cell, SparseGrid, Tiles, children, each_parent, fill, steps
from seasmoke.scene import Fire, Smoke
from seasmoke.scene.values import peak
from seasmoke.world.sampling import sample_source
from seasmoke.world.world import World

_MARGIN = 5.5  # cells around a source's points that they can be moved to and spread over


class Emitter:
    """In each step: `locate`, `sweep`, `blow`, and then what `feeder` gives in each substep."""

    def __init__(self, world: World, effect: Smoke | Fire, plan: Plan) -> None:
        self._grid = SparseGrid(plan.smoke_layout)
        self._stencil = self._grid.field(qd.i32)
        self._per_unit, self._amounts = 0.0, zeros(3)
        jet = peak(effect.exit_speed) > 0
        self._sources = [
            Source(
                name,
                sample_source(
                    world.shapes[name],
                    plan.cell,
                    world.scene.objects[name].solid * (skin(world.shapes[name], 2 * plan.cell) + plan.cell),
                    jet,
                ),
            )
            for name in effect.source
        ]

    def locate(self, state: State, step: Step) -> Mask:
        """The smoke tiles that the sources pass through during the step."""
        self._grid.clear([self._stencil])
        tiles = np.zeros(self._grid.layout.tiles, bool)
        if step.heat or step.mass or (step.value(step.effect.exit_speed) and np.ptp(step.emitting)):
            for source in self._sources:
                corners, margin = source.corners(state, step), _MARGIN + 1.5 * source.samples.gap / step.plan.cell
                tiles |= self._grid.layout.cover(corners.min(axis=(0, 1)) - margin, corners.max(axis=(0, 1)) + margin)
            tiles &= self._grid.layout.cover(state.window, state.window + step.plan.cells)
        self._grid.activate(tiles, [])
        return tiles

    def sweep(self, state: State, space: Workspace, step: Step, obstacles: Obstacles) -> None:
        """Lay the stencil. Output outside the domain, or while a solid covers the source, counts as escaped."""
        grids = (self._grid.tiles, space.air.tiles, self._stencil)
        counts = [source.sweep(state, step, obstacles, *grids) for source in self._sources if self._grid.count]
        inside, outside = sum(counts, np.zeros(2, int))
        laid = inside + outside
        still = not any(map(step.world.moves, [*step.effect.source, *obstacles.names]))
        awash = step.water and -step.water.crest < step.centre[2] < step.water.crest
        if self._grid.count and not laid and still and not awash:
            place = "a solid, or under the ground or the sea"
            raise SceneError(f"lies inside {place}. Move it, or give the solid solid = false.", "source")
        self._per_unit = 1 / (laid or 1)
        state.ledger.emitted += step.mass
        state.ledger.escaped += step.mass * (outside / laid if laid else 1)

    def blow(self, state: State, space: Workspace, step: Step) -> None:
        """Give the air at the source the jet's velocity, and room for a solid nozzle's gas and for smoke's heat."""
        volume = (2 * step.plan.cell) ** 3
        speed = step.value(step.effect.exit_speed)
        outflow = speed * sum(source.samples.area for source in self._sources)  # m³/s
        swelling = (outflow + (0 if isinstance(step.effect, Fire) else step.heat / step.dt / ENTHALPY)) / volume
        if self._grid.count and (swelling or speed):
            wind = step.world.wind.velocity(step.centre[2:] - step.world.ground_level(step.centre), step.end)[0]
            jet = vec3(speed * step.nozzle + step.source_velocity - step.frame_velocity - wind - state.drift)
            cells = max(sum(source.samples.volume for source in self._sources) / volume, len(self._sources))
            grip = 2 * cells * self._per_unit if speed else 0
            fields = (self._stencil, state.summary.expansion, state.velocity)
            _blow(self._grid.tiles, space.air.tiles, swelling * self._per_unit, grip, jet, *fields)

    def feeder(self, state: State, step: Step, share: float) -> Callable[[], None]:
        """Each call of it adds a `share` of the step's output to the load."""
        scale = share * self._per_unit / step.plan.cell**3
        heat = scale * step.heat / ENTHALPY
        amounts = (0, 0, heat) if isinstance(step.effect, Fire) else (scale * step.mass, heat, 0)
        write(self._amounts, np.array(amounts, np.float32))
        return lambda: _emit(self._grid.tiles, self._amounts, self._stencil, state.load)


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
def _emit(tiles: Tiles, amounts: Floats, stencil: Ints, load: Load) -> None:
    fill(tiles, parts(load), _fed, ((amounts[0], amounts[1], amounts[2]), stencil, parts(load)))
