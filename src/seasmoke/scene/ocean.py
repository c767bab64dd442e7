"""The ocean, and the ways to set its waves."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, Strict, model_validator

from seasmoke.errors import SceneError
from seasmoke.scene.table import Table, key
from seasmoke.scene.values import Color, File, Keyed, Moment, Number, Pair

MAX_SWELLS, MAX_PROBES = 100, 1000

Height = Annotated[float, Strict(), Field(ge=0, le=50)]
Period = Annotated[float, Strict(), Field(ge=0.2, le=40)]
Spread = Annotated[float, Strict(), Field(ge=0, le=200)]
Force = Annotated[float, Strict(), Field(ge=0, le=12)]
Choppiness = Annotated[float, Strict(), Field(ge=0, le=5)]
Spectrum = Literal["pierson_moskowitz", "jonswap", "kruseman", "tma", "donelan", "phillips", "ochi_hubble"]
Spreading = Literal["hasselmann", "hasselmann_simple", "mitsuyasu", "donelan_banner", "cos2s"]


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, dict | Table) else value


def _filed(value: Any) -> Any:
    return value if isinstance(value, dict | Table | None) else {"file": value}


class Swell(Table):
    """Long, regular waves from a distant storm."""

    hs: Keyed[Height] = key(1.0, "m", "Significant height.")
    tp: Keyed[Period] = key(12.0, "s", "Peak period.")
    direction: Keyed[Number] | None = key(None, "degrees", "Where it comes from; with the other waves if absent.")
    spread: Spread = key(40.0, "", "The s of cos-2s spreading: the larger, the longer the crests.")


class Buoy(Table):
    """One record of a spectral file from NOAA's National Data Buoy Center."""

    file: File = key(..., "", "A `.data_spec` file, or a historical one such as `41010w2019.txt.gz`.")
    time: Moment | None = key(None, "", "The record's time, in UTC unless it says otherwise; the latest if absent.")


class Ocean(Table):
    """The sea, at z = 0 and out to the horizon. The wind raises it, unless `beaufort`, `hs` or `buoy` sets it."""

    structural: ClassVar[tuple[str, ...]] = ("type", "depth", "loop", "resolution", "cascades")
    exclusive = (
        *(("buoy", other) for other in ("spectrum", "fetch", "beaufort", "hs", "tp", "gamma")),
        *((one, other) for one in ("hs", "tp") for other in ("fetch", "beaufort")),
    )

    type: Literal["ocean"] = "ocean"
    spectrum: Spectrum | None = key(
        None, "", "Energy by frequency: `jonswap` if absent, but `tma` where wind raises waves over a `depth`."
    )
    spreading: Spreading = key("hasselmann", "", "Energy by direction.")
    spread: Spread | None = key(None, "", "The s of `cos2s`; 10 if absent.")
    fetch: Keyed[Annotated[float, Strict(), Field(ge=1, le=1e12)]] | None = key(
        None, "m", "Open water upwind: 300 km if absent, but no limit for `pierson_moskowitz`."
    )
    beaufort: Keyed[Force] | None = key(None, "", "The wind's force on the sea; on all else too, without `wind.speed`.")
    hs: Keyed[Height] | None = key(None, "m", "Significant height; a developed sea's at `tp` if absent.")
    tp: Keyed[Period] | None = key(None, "s", "Peak period; a developed sea's at `hs` if absent.")
    gamma: Keyed[Annotated[float, Strict(), Field(ge=1, le=30)]] | None = key(
        None, "", "Sharpness of the peak of `jonswap`, `tma` or `donelan`."
    )
    direction: Keyed[Number] | None = key(None, "degrees", "Where waves come from; the buoy's or wind's if absent.")
    depth: Annotated[float, Strict(), Field(ge=0.05, le=1e6)] | None = key(None, "m", "Of the water; deep if absent.")
    swell: Annotated[tuple[Swell, ...], BeforeValidator(_listed), Field(max_length=MAX_SWELLS)] = key(
        (), "", "Swells, added on top."
    )
    buoy: Annotated[Buoy | None, BeforeValidator(_filed)] = key(None, "", "A measured spectrum.")
    response: Annotated[float, Strict(), Field(ge=0.1, le=1e6)] = key(
        10.0, "s", "Time in which the main waves make 90% of a change. A real sea takes hours."
    )
    choppiness: Keyed[Choppiness] = key(1.0, "", "Artistic: scales the water's sideways motion, which sharpens crests.")
    color: Keyed[Color] = key((0.04, 0.15, 0.2), "sRGB", "Colour of the light that comes back out of the water.")
    resolution: Annotated[int, Strict(), Field(ge=8, le=2048)] | None = key(
        None, "", "Samples along a tile, rounded up to a power of two from 64; by quality if absent."
    )
    cascades: Annotated[int, Strict(), Field(ge=1, le=8)] | None = key(
        None, "", "Tiles of different sizes; by quality if absent. More are added if the main waves do not fit."
    )
    loop: Annotated[float, Strict(), Field(ge=0.1, le=1e6)] | None = key(None, "s", "Time after which the sea repeats.")
    probes: Annotated[tuple[Pair[Number], ...], Field(min_length=1, max_length=MAX_PROBES)] = key(
        ((0.0, 0.0),), "m", "The x and y of the points at which `report` records the height."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        peaked = self.spectrum in (None, "jonswap", "tma", "donelan")
        if self.gamma is not None and not peaked and (self.spectrum, self.gamma) != ("pierson_moskowitz", 1):
            raise SceneError(f'contradicts spectrum "{self.spectrum}", which has none. Use "jonswap".', "gamma")
        if self.spread is not None and self.spreading != "cos2s":
            raise SceneError(f'contradicts spreading "{self.spreading}", which sets its own. Use "cos2s".', "spread")
        return self


def beaufort_speed(force: float) -> float:
    """The wind at 10 m [m/s] that a Beaufort number stands for."""
    return float(0.836 * force**1.5)
