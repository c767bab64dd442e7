"""How much detail is asked for: the quality levels, and a picture's size."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

from seasmoke.errors import SceneError
from seasmoke.scene.limits import PIXELS
from seasmoke.scene.table import chosen

MAX_SIDE = 65_536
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


def quality_named(name: str) -> Quality:
    return QUALITIES[chosen(name, QUALITIES, "quality", "quality")]


def passes_named(names: Iterable[str] | None) -> set[str]:
    listed = names if isinstance(names, Iterable) and not isinstance(names, str) else [names] * (names is not None)
    return {chosen(name, PASSES, "pass", "passes") for name in listed}


def picture_size(size: Any) -> tuple[int, int]:
    sides = list(size) if isinstance(size, Iterable) else []
    if len(sides) != 2 or not all(isinstance(side, Integral) and int(side) > 0 for side in sides):
        raise SceneError(f"must be a width and a height in pixels, such as 640 by 360, not {size!r:.60}.", "size")
    width, height = map(int, sides)
    if max(width, height) > MAX_SIDE:
        raise SceneError(f"is past the limit of {MAX_SIDE:,} pixels a side. Make it smaller.", "size")
    PIXELS.check(width * height, "Make it smaller.", "size")
    return width, height
