"""How much detail is asked for: the quality levels, and a picture's size."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np

from seasmoke.errors import SceneError
from seasmoke.scene.table import suggest

MAX_PIXELS, MAX_SIDE = 8192 * 8192, 65_536
PASSES = ("smoke_depth", "motion", "temperature", "clean", "layer", "linear")


@dataclass(frozen=True)
class Quality:
    cells: int  # along the height of an inferred domain
    march: float  # layers of cells in a ray's step: 1, or a whole fraction of it
    rays: float  # shadow rays for each light and pixel
    edge_rays: int  # extra rays in a pixel that an edge crosses
    lens_taps: int  # samples of a pixel that motion or the lens blurs
    resolution: int  # samples along a tile of the sea
    ripple: float  # the sea gets tiles until it holds waves as short as this [m]
    sea_taps: int  # samples of the sea's slope along a pixel that sees it at a slant
    columns: int  # of snow, along a side of a square area
    flakes: int
    particles: int  # of smoke, alive at a time
    haste: float = 1.0  # how much longer, and less exactly solved, the steps of a gas may be
    sharing: float = 0.0  # `cells` is divided by the number of gases to this power


QUALITIES = {
    "draft": Quality(
        cells=72,
        march=1.0,
        rays=0.25,
        edge_rays=3,
        lens_taps=6,
        resolution=128,
        ripple=0.25,
        sea_taps=2,
        columns=160,
        flakes=30_000,
        particles=1500,
    ),
    "standard": Quality(
        cells=128,
        march=1.0,
        rays=1,
        edge_rays=8,
        lens_taps=16,
        resolution=256,
        ripple=0.12,
        sea_taps=3,
        columns=256,
        flakes=60_000,
        particles=4000,
    ),
    "high": Quality(
        cells=208,
        march=0.5,
        rays=4,
        edge_rays=16,
        lens_taps=48,
        resolution=512,
        ripple=0.05,
        sea_taps=8,
        columns=448,
        flakes=120_000,
        particles=16_000,
    ),
}
QUALITIES["live"] = replace(
    QUALITIES["draft"], cells=40, columns=128, flakes=20_000, particles=1000, haste=1.7, sharing=0.4
)


def usable_memory() -> float:
    """Four fifths of the machine's [bytes]."""
    return 0.8 * os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") if hasattr(os, "sysconf") else math.inf


def quality_named(name: str) -> Quality:
    if name not in QUALITIES:
        raise SceneError(f'"{name}" is not a quality. {suggest(str(name), QUALITIES)}', "quality")
    return QUALITIES[name]


def passes_named(names: Iterable[str]) -> set[str]:
    names = {names} if isinstance(names, str) else set(names)
    for name in names.difference(PASSES):
        raise SceneError(f'"{name}" is not a pass. {suggest(str(name), PASSES)}', "passes")
    return names


def picture_size(size: Any) -> tuple[int, int]:
    if np.shape(size) != (2,) or not all(isinstance(side, Integral) and int(side) > 0 for side in size):
        raise SceneError(f"must be a width and a height in pixels, such as 640 by 360, not {size!r}.", "size")
    if int(size[0]) * int(size[1]) > MAX_PIXELS or max(size) > MAX_SIDE:
        raise SceneError(
            f"is past the limit of {MAX_PIXELS:,} pixels and {MAX_SIDE:,} a side. Make it smaller.", "size"
        )
    return int(size[0]), int(size[1])
