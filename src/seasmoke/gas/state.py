"""What a gas remembers, and the room that it works in."""

from dataclasses import dataclass, field

import numpy as np

from seasmoke.device import Array, Bundle, Floats, Static, qd, zeros
from seasmoke.gas.plan import Plan
from seasmoke.numerics.draught import Draught
from seasmoke.numerics.layout import Cells, Mask
from seasmoke.numerics.tiles import SparseGrid
from seasmoke.scene.values import Vector

OUTSIDE, AIR, SOLID, GROUND = 0.0, 1.0, 2.0, 3.0
"""The kinds of velocity cell. `OUTSIDE` is the undisturbed air beyond the active tiles."""


@dataclass(frozen=True)
class Components(Bundle):
    """A vector field. A velocity's components lie on their cell's lower faces."""

    x: Floats
    y: Floats
    z: Floats

    @classmethod
    def on(cls, grid: SparseGrid) -> "Components":
        return cls(grid.field(), grid.field(), grid.field())


@dataclass(frozen=True)
class Load(Bundle):
    """What the air carries, in smoke cells. Heat and fuel are in units of `ENTHALPY`."""

    density: Floats  # kg/m³
    heat: Floats  # also the share of its density that the air has lost
    fuel: Array  # smoke has none, which a second axis says in a way that the compiler sees

    @classmethod
    def on(cls, grid: SparseGrid, burns: bool) -> "Load":
        return cls(grid.field(), grid.field(), grid.field() if burns else zeros((1, 1)))

    @property
    def count(self) -> int:
        """Of the fields that are in use."""
        return 4 - len(self.fuel.shape)

    @property
    def fields(self) -> list[Floats]:
        return [self.density, self.heat, self.fuel][: self.count]


@qd.func
def axes(vector: Components) -> Static:
    return vector.x, vector.y, vector.z


@qd.func
def parts(load: Load) -> Static:
    return (load.density, load.heat, load.fuel)[: qd.static(4 - len(load.fuel.shape))]


@dataclass(frozen=True)
class Summary(Bundle):
    """What the velocity grid needs to know of the load."""

    lightness: Floats  # 1 − the mixture's density over the air's
    expansion: Floats  # 1/s
    presence: Floats  # at least 1 where there is load worth carrying


@dataclass
class Ledger:
    emitted: float = 0.0  # kg
    escaped: float = 0.0
    decayed: float = 0.0


@dataclass
class State:
    """Everything that affects a gas's future."""

    load: Load
    flame: Floats  # W/m³
    smoke_tiles: Mask
    velocity: Components  # less the surrounding air's [m/s]
    pressure: Floats  # the last projection's impulse, to start the next from
    kind: Floats
    summary: Summary
    air_tiles: Mask
    origin: Vector  # the world position of the stored grid's low corner
    time: float  # s
    scrolled: Cells = field(default_factory=lambda: np.zeros(3, int))  # smoke cells that the stored grid has moved
    window: Cells = field(default_factory=lambda: np.zeros(3, int))  # the domain's low corner in the stored grid
    drift: Vector = field(default_factory=lambda: np.zeros(3))  # the wind that `drag` has raised [m/s]
    speed: Vector = field(default_factory=lambda: np.zeros(3))  # the fastest flow along each axis [m/s]
    ledger: Ledger = field(default_factory=Ledger)
    burning: float = 1.0  # where the search for the rate of burning starts [1/s]
    burnt: Vector = field(default_factory=lambda: np.zeros(5))  # see `combustion.usual_flame`
    patched: Vector = field(default_factory=lambda: np.zeros(3))  # how far the patches that burn have drifted
    sparks: Array | None = None
    sparked: Vector = field(default_factory=lambda: np.zeros(3))  # the origin when they last moved
    held: float = 0.0  # the sum of the density
    steps: int = 0
    last_dt: float = np.inf

    @classmethod
    def empty(cls, space: "Workspace", origin: Vector, time: float) -> "State":
        smoke, air, burns = space.smoke, space.air, space.load.count == 3
        load, flame = Load.on(smoke, burns), smoke.field() if burns else zeros(1)
        summary = Summary(air.field(), air.field(), air.field())
        velocity, pressure, kind = Components.on(air), air.field(), air.field()
        return cls(load, flame, smoke.mask, velocity, pressure, kind, summary, air.mask, origin, time)

    @property
    def smoke_fields(self) -> list[Floats]:
        return self.load.fields + [self.flame] * (self.load.count == 3)

    @property
    def air_fields(self) -> list[Floats]:
        return [*self.velocity.fields, self.pressure, self.kind, *self.summary.fields]


class Workspace:
    """The two grids, and fields that carry nothing from one step to the next."""

    def __init__(self, plan: Plan, burns: bool) -> None:
        self.smoke, self.air = SparseGrid(plan.smoke_layout), SparseGrid(plan.air_layout)
        self.on = zeros(plan.smoke_layout.tiles, qd.i32)  # the smoke tiles, for kernels that look at a neighbour's
        self.ambient = zeros((3, int(plan.air_layout.shape[2]) + 1))  # the undisturbed air's velocity in each layer
        self.mixing = zeros(1)  # the diffusion number of a substep
        self.load = Load.on(self.smoke, burns)
        self.courant = Components.on(self.smoke)
        self.first, self.second, self.wall = (Components.on(self.air) for _ in range(3))
        self.scalar, self.was = self.air.field(), self.air.field()

    @property
    def smoke_fields(self) -> list[Floats]:
        return self.load.fields + self.courant.fields

    @property
    def air_fields(self) -> list[Floats]:
        return [*self.first.fields, *self.second.fields, *self.wall.fields, self.scalar, self.was]


def draught_of(state: State, space: Workspace, plan: Plan) -> Draught:
    layout, fields = space.air.layout, (state.velocity.x, state.velocity.y, state.velocity.z, state.summary.lightness)
    x, y, z = layout.shape.tolist()
    return Draught(*fields, x, y, z, layout.stride_x, layout.stride_y, 2 * float(plan.cell))
