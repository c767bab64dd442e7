"""The area of the snow, its cells and its flakes, where the scene leaves them out."""

import math
from dataclasses import dataclass

import numpy as np

from seasmoke.scene import Snow, Terrain
from seasmoke.scene.limits import COLUMNS, FLAKES
from seasmoke.scene.quality import Quality
from seasmoke.scene.values import Vector
from seasmoke.world.world import World

_EMPTY = 20.0  # m, the least side of the area if no object stands still
_DECK_COLUMNS = (24, 384)  # along the longer side of something that moves


@dataclass(frozen=True)
class Plot:
    corner: Vector  # the area's south-west one, at z = 0
    size: Vector  # along x and y [m]
    columns: tuple[int, int]
    flakes: int = 0  # where the scene gives none
    top: float = -math.inf  # of what flakes must start above, besides the objects that stand still [m]

    @property
    def cell(self) -> Vector:
        return self.size / self.columns


def solids_of(world: World, carrier: str | None) -> list[str]:
    """The solid objects that move with a carrier; with none, those that stand still."""
    return [name for name, item in world.scene.objects.items() if item.solid and world.carrier(name) == carrier]


def _lively(world: World) -> list[str]:
    """The objects that flakes should fall around, though they make no drifts."""
    sources = [source for gas in world.scene.gases.values() for source in gas.source]
    return [name for name, item in world.scene.objects.items() if name in sources or (item.solid and world.moves(name))]


def plan_snow(world: World, name: str, quality: Quality) -> Plot:
    snow = world.scene.effects[name]
    assert isinstance(snow, Snow)
    centre, size = _around_objects(world) if snow.area is None else (np.zeros(2), np.array(snow.area))
    centre = centre if snow.centre is None else np.array(snow.centre)
    cell = snow.cell or math.sqrt(size.prod()) / quality.columns
    columns = np.maximum(np.rint(size / cell), 1)
    if snow.cell is None:
        columns = np.minimum(columns, 16 * quality.columns)
    remedy = f"Use a cell of {1.05 * math.sqrt(size.prod() / COLUMNS.here):.2g} m or more, or a smaller area."
    COLUMNS.check(columns.prod(), remedy, f"effects.{name}.cell", f"{columns[0]:,.0f} × {columns[1]:,.0f}")
    FLAKES.check(snow.flakes or 0, "Use fewer.", f"effects.{name}.flakes")
    top = max((world.bounds(name, 0)[1, 2] for name in _lively(world)), default=-math.inf)
    return Plot(np.array([*centre - size / 2, 0]), size, (int(columns[0]), int(columns[1])), quality.flakes, top)


def plan_deck(bounds: Vector, cell: float) -> Plot:
    """Around objects that move together, in their own frame. Its cells are as near to `cell` as suits their size."""
    sides = np.ptp(bounds[:, :2], axis=0) + 1e-4
    cell = sides.max() / np.clip(sides.max() / cell, *_DECK_COLUMNS)
    columns = np.ceil(sides / cell - 1e-6).astype(int) + 4
    corner = bounds[:, :2].mean(axis=0) - cell * columns / 2
    return Plot(np.array([*corner, 0]), cell * columns, (int(columns[0]), int(columns[1])))


def _around_objects(world: World) -> tuple[Vector, Vector]:
    """The centre and sides of an area with room for drifts around the objects. A terrain needs no room."""
    boxes = []
    for name in (fixed := solids_of(world, None)):
        low, high = world.bounds(name, 0)
        terrain = isinstance(world.scene.objects[name], Terrain)
        room = 0 if terrain else max(2 * (high[2] - low[2]), 0.2 * (high - low).max())
        boxes += [low[:2] - room, high[:2] + room]
    for name in _lively(world):
        low, high = world.bounds(name, 0)
        boxes += [(2 * low - high)[:2], (2 * high - low)[:2]]
    low, high = np.min(boxes or [np.zeros(2)], axis=0), np.max(boxes or [np.zeros(2)], axis=0)
    return (low + high) / 2, np.maximum(high - low, 0 if fixed else _EMPTY)
