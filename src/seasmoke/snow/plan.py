"""The area of the snow, its cells and its flakes, where the scene leaves them out."""

import math
from dataclasses import dataclass

import numpy as np

from seasmoke.errors import SceneError
from seasmoke.scene import Snow, Terrain
from seasmoke.scene.quality import Quality
from seasmoke.scene.values import Vector
from seasmoke.world.world import World

MAX_COLUMNS = 4096**2
_EMPTY = 20.0  # m, the side of the area if there are no objects


@dataclass(frozen=True)
class Plot:
    corner: Vector  # the area's south-west one, at z = 0
    size: Vector  # along x and y [m]
    columns: tuple[int, int]
    flakes: int  # where the scene gives none

    @property
    def cell(self) -> Vector:
        return self.size / self.columns


def fixed_solids(world: World) -> list[str]:
    """The objects that snow lies on."""
    return [name for name, item in world.scene.objects.items() if item.solid and not world.moves(name)]


def plan_snow(world: World, name: str, quality: Quality) -> Plot:
    snow = world.scene.effects[name]
    assert isinstance(snow, Snow)
    centre, size = _around_objects(world) if snow.area is None else (np.zeros(2), np.array(snow.area))
    centre = centre if snow.centre is None else np.array(snow.centre)
    cell = snow.cell or math.sqrt(size.prod()) / quality.columns
    columns = np.maximum(np.rint(size / cell), 1)
    if snow.cell is None:
        columns = np.minimum(columns, 16 * quality.columns)
    if columns.prod() > MAX_COLUMNS:
        problem = f"{columns[0]:,.0f} × {columns[1]:,.0f} cells are past the limit of {MAX_COLUMNS:,}."
        remedy = f"Use a cell of {1.05 * math.sqrt(size.prod() / MAX_COLUMNS):.2g} m or more, or a smaller area."
        raise SceneError(f"{problem} {remedy}", f"effects.{name}.cell")
    return Plot(np.array([*centre - size / 2, 0]), size, (int(columns[0]), int(columns[1])), quality.flakes)


def _around_objects(world: World) -> tuple[Vector, Vector]:
    """The centre and sides of an area with room for drifts around the objects. A terrain needs no room."""
    boxes = []
    for name in fixed_solids(world):
        low, high = world.bounds(name, 0)
        terrain = isinstance(world.scene.objects[name], Terrain)
        room = 0 if terrain else max(2 * (high[2] - low[2]), 0.2 * (high - low).max())
        boxes += [low[:2] - room, high[:2] + room]
    if not boxes:
        return np.zeros(2), np.full(2, _EMPTY)
    low, high = np.min(boxes, axis=0), np.max(boxes, axis=0)
    return (low + high) / 2, high - low
