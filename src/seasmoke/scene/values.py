"""The kinds of value that keys take: bounded numbers, vectors, colours and keyframes."""

import os
import re
from bisect import bisect_left, bisect_right
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Generic, Literal, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Strict, Tag, model_validator

from seasmoke.errors import SceneError
from seasmoke.scene.table import Table, key

BUILT_IN, SHIPPED = Path(__file__).absolute().with_name("builtin"), "builtin:"
"""The folder of the built-in scenes and meshes, and how a path into it starts."""
T = TypeVar("T")
Vector: TypeAlias = NDArray[np.float64]


def _three(value: Any) -> Any:
    if not isinstance(value, list | tuple) or len(value) != 3:
        raise SceneError(f"must be three numbers, as in [1, 0, 2], not {value!r:.60}.")
    return value


def _two(value: Any) -> Any:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise SceneError(f"must be two numbers, x and y, not {value!r:.60}.")
    return value


def _color(value: Any) -> Any:
    if not isinstance(value, str):
        return _three(value)
    if not re.fullmatch(r"#[0-9a-fA-F]{6}", value):
        raise SceneError(f'must be "#rrggbb" or three numbers from 0 to 1, not "{value:.60}".')
    return [channel / 255 for channel in bytes.fromhex(value[1:])]


def _file(value: Any) -> Any:
    """A path that was written on Windows serves anywhere."""
    if isinstance(value, str) and value.startswith(SHIPPED):
        return str(BUILT_IN / Path(value.removeprefix(SHIPPED)).name)
    if isinstance(value, str) and not os.path.exists(value):  # noqa: PTH110
        return value.replace("\\", "/")
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _modern(value: datetime) -> datetime:
    if not 1700 <= value.year <= 2200:
        raise SceneError(f"must be from the year 1700 to 2200, not {value.year}.")
    return value


Flag = Annotated[bool, Strict()]
Number = Annotated[float, Strict(), Field(ge=-1e9, le=1e9)]
Amount = Annotated[float, Strict(), Field(ge=0, le=1e13)]
Positive = Annotated[float, Strict(), Field(ge=1e-9, le=1e13)]
Length = Annotated[float, Strict(), Field(ge=1e-5, le=1e6)]
Extent = Annotated[float, Strict(), Field(ge=0, le=1e6)]
Fraction = Annotated[float, Strict(), Field(ge=0, le=1)]
Speed = Annotated[float, Strict(), Field(ge=0, le=300)]
Celsius = Annotated[float, Strict(), Field(ge=-100, le=100)]
Elevation = Annotated[float, Strict(), Field(ge=-90, le=90)]
Point = Annotated[tuple[Number, Number, Number], BeforeValidator(_three)]
Color = Annotated[tuple[Fraction, Fraction, Fraction], BeforeValidator(_color)]
Moment = Annotated[datetime, AfterValidator(_modern)]
File = Annotated[str, BeforeValidator(_file)]
Pair = Annotated[tuple[T, T], BeforeValidator(_two)]
Triple = Annotated[tuple[T, T, T], BeforeValidator(_three)]


class Keyframes(Table, Generic[T]):
    """A value that changes with time, and is held before the first key and after the last."""

    times: tuple[Number, ...] = key(..., "s", "Times of the keys, rising.")
    values: tuple[T, ...] = key(..., "", "One value for each time.")
    interpolation: Literal["linear", "smooth"] = key("linear", "", "`smooth` eases in and out, without overshoot.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.times or len(self.times) != len(self.values):
            raise SceneError(f"{len(self.values)} values for {len(self.times)} times. Give one for each.", "values")
        if any(later <= earlier for earlier, later in pairwise(self.times)):
            raise SceneError("must rise from each key to the next. Sort them, and drop repeats.", "times")
        return self


if TYPE_CHECKING:
    Keyed: TypeAlias = T | Keyframes[T]
else:

    class Keyed:
        """`Keyed[X]` is an X, or keyframes of X."""

        def __class_getitem__(cls, kind: Any) -> Any:
            return Annotated[
                Annotated[kind, Tag("<value>")] | Annotated[Keyframes[kind], Tag("<keys>")],
                Discriminator(lambda value: "<keys>" if isinstance(value, dict | Keyframes) else "<value>"),
                BeforeValidator(lambda value: value.given() if isinstance(value, Keyframes) else value),
            ]


def at(value: Any, time: float, compass: bool = False) -> Any:
    """A key's value at `time` [s], as a float or an array. A `compass` direction turns the short way."""
    if callable(value):  # a weather file's
        return value(time)
    if not isinstance(value, Keyframes):
        return np.array(value, float)[()]
    near = slice(max((after := bisect_right(value.times, time)) - 2, 0), after + 2)
    times, values = np.array(value.times[near]), np.array(value.values[near], float)
    if compass:
        values = np.unwrap(values, period=360)
    if not times[0] < time < times[-1]:
        return values[0 if time <= times[0] else -1]
    n = int(np.searchsorted(times, time, side="right")) - 1
    span, change = times[n + 1] - times[n], values[n + 1] - values[n]
    s = (time - times[n]) / span
    if value.interpolation == "linear":
        return values[n] + s * change
    leaving, arriving = span * _slope(times, values, n), span * _slope(times, values, n + 1)
    return values[n] + s * s * (3 - 2 * s) * change + s * (1 - s) * ((1 - s) * leaving - s * arriving)


def _slope(times: Vector, values: Vector, n: int) -> Any:
    """The harmonic mean of the slopes on both sides of key n: zero at the ends and where the value turns."""
    if n in (0, len(times) - 1):
        return 0.0
    before, after = ((values[m + 1] - values[m]) / (times[m + 1] - times[m]) for m in (n - 1, n))
    return 2 * np.maximum(before * after, 0) / np.where(before * after > 0, before + after, 1)


def peak(value: Any) -> float:
    """The most that a number ever is."""
    return float(max(value.values) if isinstance(value, Keyframes) else value)


def mean(value: Any, start: float, end: float) -> float:
    """A number's mean from `start` to `end` [s], exact however many keys lie between."""
    if not isinstance(value, Keyframes) or end <= start:
        return float(at(value, start))
    cuts = [start, *value.times[bisect_right(value.times, start) : bisect_left(value.times, end)], end]
    simpson = sum((b - a) * (at(value, a) + 4 * at(value, (a + b) / 2) + at(value, b)) for a, b in pairwise(cuts))
    return float(simpson / 6 / (end - start))


def linear(color: Any) -> Vector:
    """sRGB to linear light."""
    srgb = np.asarray(color, float)
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
