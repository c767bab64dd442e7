"""What can be seen of a simulation at one time. Rendering and export see Frames, never solvers.

A Frame has four kinds of thing, and the renderer has a pass for each way of drawing: opaque surfaces, which the
visibility pass finds and the shading pass lights; volumes, which are marched up to those surfaces; sprites; and the
light. Positions are the world's, in 64 bits. A Frame shares its arrays with the solvers, so it holds until they
advance.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from seasmoke.device import Array, Floats, upload
from seasmoke.numerics.bodies import Body
from seasmoke.numerics.draught import Draught
from seasmoke.numerics.flakes import snowfall_extinction
from seasmoke.numerics.layout import Layout, Mask
from seasmoke.numerics.sheets import Sheets
from seasmoke.scene.values import Vector


@dataclass(frozen=True)
class Flame:
    """A heat release, and the scales of its fire, which do not flicker."""

    release: Floats  # W/m³
    blaze: float  # the full power over the area that burns [W/m²]
    usual: float  # release, where it burns
    heat: float  # there; see `Volume`
    soot: float  # there [kg/m³]
    width: float  # of the gas that burns [m]
    laminar: float = 0.0  # from 0 to 1, for a candle
    sparks: Array | None = None  # see `numerics.particles`; from the origin of the volume


@dataclass(frozen=True)
class Volume:
    """Smoke and flame on a sparse grid."""

    name: str
    layout: Layout
    tiles: Mask  # outside these the fields are zero
    origin: Vector  # the low corner of cell 0, 0, 0
    cell: float  # m
    bounds: Vector  # the low and high corners of what a camera should show
    density: Floats  # kg/m³
    extinction: float  # m²/kg
    color: Vector  # of thick smoke, linear
    heat: Floats  # 1 − the air's temperature over the gas's
    flame: Flame | None = None
    air_kelvin: float = 288.15
    usual_density: float = 0.0  # its mean in the tiles [kg/m³]
    draught: Draught | None = None  # from the same origin
    wind: Vector = field(default_factory=lambda: np.zeros(3))  # what the draught is added to [m/s]


@dataclass(frozen=True)
class Churn:
    """The foam around and behind a floating object."""

    centre: Vector  # x and y of its waterplane
    axis: Vector  # its own x
    half: Vector  # of the waterplane's sides [m]
    rounding: float  # from 0 for a rectangle to 1 for an ellipse
    cover: float  # next to the hull
    trail: Vector  # rows of x, y, half width and cover, from the oldest


@dataclass(frozen=True)
class Sea:
    """Tiles for `numerics.waves`. `bands`, `slopes` and `breaking` have a row for each cascade."""

    name: str
    table: NDArray[np.float32]
    shape: Array  # how far the water is from where it rests [m]
    sheen: Array  # its two slopes, how much it is squeezed, and its foam
    bands: Vector  # the lowest and highest wave number [rad/m]
    slopes: Vector  # variance
    breaking: Vector  # share in the pattern of the foam
    hs: float  # m
    wind: float  # m/s at 10 m
    gust: float  # the wind that the ripples feel, over that
    downwind: float  # radians from +x toward +y
    loops: bool
    color: Vector  # linear
    foam_gains: tuple[float, float]  # on the foam for `foam_cover`; and from its mean over a wide area to the cover
    churns: list[Churn]


@dataclass(frozen=True)
class SnowCover:
    """See `numerics.sheets`."""

    name: str
    sheets: Sheets
    packs: Array
    corner: Vector  # what the sheets' places are counted from
    open_depth: float  # m, on open ground and beyond the area
    bare: bool  # whether there is none
    matrix: Vector  # turns those places into the world's axes


@dataclass(frozen=True)
class Snowfall:
    name: str
    rate: float  # mm/h
    flakes: Array | None  # each one's place from the `corner`, and its fall speed
    box: Vector  # the low and high corners of the air that they fill
    corner: Vector
    wind: Vector  # at 2 m [m/s]
    blown: Vector  # how far that wind has gone [m]


@dataclass(frozen=True)
class Puffs:
    """See `numerics.particles`."""

    name: str
    particles: Array
    count: int  # of rows in use
    alive: int
    mass: float  # kg
    origin: Vector
    extent: Vector  # the low and high corners of the particles
    bounds: Vector  # those of most of the plume, which do not jump about
    extinction: float  # m²/kg
    color: Vector  # of thick smoke, linear


@dataclass(frozen=True)
class Surfaces:
    """What is opaque."""

    bodies: list[Body] = field(default_factory=list)
    meshes: Array = field(default_factory=lambda: upload(np.zeros(1)))
    ground: Vector | None = None  # the linear colour of the plain at z = 0, if there is one
    scenery: bool = False  # whether far woods and hills stand behind the plain
    sea: Sea | None = None
    snow: list[SnowCover] = field(default_factory=list)  # on all that stands still, and then on each thing that moves


@dataclass(frozen=True)
class Weather:
    """What the light follows from."""

    sun: tuple[float, float, float] = (0.0, -0.6, 0.8)  # the unit vector toward it
    cloud_cover: float = 0.0
    visibility: float = 1e6  # m
    air_kelvin: float = 288.15
    dry_visibility: float | None = None  # without the snowfall
    studio: bool = False  # whether one white light, from the sun's place, takes the place of all that and of flames


@dataclass(frozen=True)
class Frame:
    time: float = 0.0  # s
    weather: Weather = Weather()
    surfaces: Surfaces = field(default_factory=Surfaces)
    volumes: list[Volume] = field(default_factory=list)
    snowfall: Snowfall | None = None
    puffs: list[Puffs] = field(default_factory=list)

    @property
    def snow_haze(self) -> float:
        """The snowfall's extinction [1/m]."""
        return snowfall_extinction(self.snowfall.rate) if self.snowfall else 0.0
