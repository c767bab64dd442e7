"""What an effect feels of the others. The simulation hands it to each solver."""

from collections.abc import Callable
from dataclasses import dataclass

from seasmoke.numerics.draught import Draught
from seasmoke.scene.values import Vector


@dataclass(frozen=True)
class Water:
    heights: Callable[[Vector], Vector]  # at rows of x and y [m]
    crest: float  # the surface stays within this of z = 0 [m]


@dataclass(frozen=True)
class Plume:
    draught: Draught
    origin: Vector  # of the draught's grid
    hearth: Vector  # the middle of its flame, the flame's radius [m], and the power that it radiates [W]


@dataclass(frozen=True)
class Surroundings:
    water: Water | None = None
    plumes: tuple[Plume, ...] = ()
