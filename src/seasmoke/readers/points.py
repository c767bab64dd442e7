"""A CSV file of points."""

import numpy as np

from seasmoke.readers.quantities import plain
from seasmoke.readers.tables import is_comment, read_sheet
from seasmoke.scene.particles import MAX_RECEPTORS
from seasmoke.scene.values import Vector

_NAMES = ({"x", "xm", "east", "easting"}, {"y", "ym", "north", "northing"}, {"z", "zm", "height", "heightm"})
_LABELS = ("name", "id", "receptor")


def read_points(file: str) -> tuple[Vector, list[str] | None]:
    """x, y and z [m], by their headings or as the only three columns; and any `name` or `id` of each."""
    sheet = read_sheet(file)
    headings = [list(map(plain, row)) for row in sheet.rows[:60]]
    header = next((n for n, row in enumerate(headings) if all(names & set(row) for names in _NAMES)), -1)
    if header < 0 and not (sheet.rows and all(len(row) == 3 for row in sheet.rows) and headings[0][0][:1].isdigit()):
        raise sheet.refuse("has no header with x, y and z, in metres. Add one.")
    names = headings[header] if header >= 0 else ["x", "y", "z"]
    numbered = names[0] in _LABELS  # then "#1" is a name
    firsts = ((n, sheet.rows[n][0]) for n in range(header + 1, len(sheet.rows)))
    rows = [n for n, first in firsts if not is_comment(first) or (numbered and first[1:].isdigit())]
    if not 0 < len(rows) <= MAX_RECEPTORS:
        raise sheet.refuse(f"has {len(rows):,} points. Give from 1 to {MAX_RECEPTORS:,}.")
    cells = sheet.under_header(rows, len(names))
    columns = [next(n for n, name in enumerate(names) if name in known) for known in _NAMES]
    points = np.stack([sheet.numbers(cells[column], axis) for column, axis in zip(columns, "xyz")], axis=-1)
    for n in np.flatnonzero(~(np.abs(points) < 1e9).all(axis=1))[:1]:
        raise sheet.refuse("lacks a finite x, y or z.", rows[n])
    return points, next((list(cells[n]) for n, name in enumerate(names) if name in _LABELS), None)
