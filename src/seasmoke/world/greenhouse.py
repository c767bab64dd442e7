"""The triangles of a Chinese solar greenhouse: a curved film facing south, a thick wall and a short roof north."""

import numpy as np

from seasmoke.scene import Greenhouse
from seasmoke.scene.values import Vector

_RIDGE = 0.76  # of the span, from the south
_ARC, _MOST_RIBS = 24, 200


def greenhouse_parts(item: Greenhouse) -> dict[str, Vector]:
    """Its `film`, its `walls`, its north `roof` and the `ribs` of the film."""
    south, north, east, ridge = -item.span / 2, item.span / 2, item.length / 2, item.ridge_height
    wall, thick = item.wall_height or ridge * 5 / 8, min(0.07 * item.span, item.length / 8)
    along = np.linspace(0, 1, _ARC + 1) ** 1.6
    arc = np.c_[south + _RIDGE * item.span * along, ridge * (0.68 * (along * (2 - along)) ** 0.56 + 0.32 * along)]
    top, eave, lip = arc[-1], np.array([north - thick, wall]), 0.02 * ridge
    gable = np.r_[arc + np.outer(1 - along**8, [0, lip]), [eave, [north, wall], [north, 0], [south, 0]]]
    walls = [_prism(np.array([[north - thick, 0], eave, [north, wall], [north, 0]]), thick - east, east - thick)]
    walls += [_prism(gable, *ends) for ends in ((-east, thick - east), (east - thick, east))]
    roof = _prism(np.array([top, eave, eave - [2 * lip, lip], top - [0, 4 * lip]]), thick - east, east - thick)
    rib = np.r_[
        arc + np.outer(along < 0.99, [-0.2 * lip, 0.2 * lip]),
        (arc + np.array([0.7 * lip, 0]) - np.outer(along > 0, [0, lip]))[::-1],
    ]
    places = np.linspace(-east, east, int(np.clip(item.length / (item.span / 7), 2, _MOST_RIBS)) + 1)[1:-1]
    ribs = [_prism(rib, x - 0.4 * lip, x + 0.4 * lip, strip=True) for x in places]
    film = _sweep(arc, thick - east, east - thick)
    return {"film": film, "walls": np.concatenate(walls), "roof": roof, "ribs": np.concatenate(ribs)}


def _sweep(line: Vector, west: float, east: float) -> Vector:
    """A line in y and z, drawn out along x."""
    low, high = (np.c_[np.full(len(line), x), line] for x in (west, east))
    return np.stack([low[:-1], high[:-1], high[1:], low[:-1], high[1:], low[1:]], axis=1).reshape(-1, 3, 3)


def _prism(outline: Vector, west: float, east: float, strip: bool = False) -> Vector:
    """A convex outline, or a `strip` whose two edges run out and back, drawn out along x and closed."""
    count = len(outline)
    if strip:
        n = np.arange(count // 2 - 1)
        faces = np.r_[np.c_[n, n + 1, count - 1 - n], np.c_[n + 1, count - 2 - n, count - 1 - n]]
    else:
        faces = np.c_[np.full(count - 2, count - 1), np.arange(count - 2), np.arange(1, count - 1)]
    ends = [np.c_[np.full(count, x), outline][order] for x, order in ((west, faces), (east, faces[:, ::-1]))]
    return np.concatenate([_sweep(np.r_[outline, outline[:1]], west, east), *ends])
