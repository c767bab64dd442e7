"""A sweep file, and the samples that it stands for. A sample depends only on the seed and its own number."""

import csv
import io
import math
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, Strict

from seasmoke.errors import SceneError
from seasmoke.scene import Scene, built_in, load
from seasmoke.scene.files import read_toml, value_of
from seasmoke.scene.quality import picture_size, quality_named
from seasmoke.scene.table import Table, key
from seasmoke.scene.values import File, Flag, Fraction

MAX_SAMPLES = 10_000_000
Output = Literal["rgb", "depth", "transmittance", "opacity", "mask", "smoke_depth", "motion", "temperature", "clean"]
FILES = ("background", "depth")
"""With `seconds`, what a sample can be given besides the scene's keys."""


class Sweep(Table):
    """A data set."""

    scene: File | dict[str, Any] = key(
        ..., "", "A scene's file, a built-in scene's name, or a table shaped like the file."
    )
    samples: Annotated[int, Strict(), Field(ge=1, le=MAX_SAMPLES)] = key(..., "", "How many to make.")
    outputs: tuple[Output, ...] = key(("rgb", "mask"), "", "What is written for each; `rgb` always is.")
    seed: Annotated[int, Strict(), Field(ge=0)] = key(0, "", "Chooses the values, and each sample's own `seed`.")
    seconds: Annotated[float, Strict(), Field(ge=0, le=1e9)] | None = key(
        None, "s", "Time of the picture; the scene's `duration` if absent."
    )
    size: tuple[int, int] | None = key(None, "pixels", "Width and height; the background's, or 640 by 360, if absent.")
    quality: str = key("standard", "", "As for `render`.")
    threshold: Fraction = key(0.1, "", "The opacity above which a pixel is in an effect's mask.")
    empty: Fraction = key(0.0, "", "The share of the samples that show no smoke, fire or snow.")
    rows: File | None = key(
        None, "", "A CSV file whose columns are dotted keys, `background` and `depth`. Rows are taken in turn."
    )
    match: Flag = key(False, "", "Whether effects take on their background's exposure, tint and haze.")
    vary: dict[str, Any] = key(
        {}, "", "By dotted key or `seconds`: a list to choose from, or `{ min, max }` and optionally `log`."
    )


@dataclass(frozen=True)
class Sample:
    number: int  # from 1
    values: dict[str, Any]  # by dotted key, and `seconds` and the `FILES`
    empty: bool


@dataclass(frozen=True)
class Plan:
    sweep: Sweep
    scene: Scene
    folder: Path  # that paths are relative to
    varied: dict[str, Any]
    rows: list[dict[str, Any]]

    def sample(self, number: int) -> Sample:
        sweep = self.sweep
        values: dict[str, Any] = {"seed": int(_random(sweep.seed, number, "").integers(2**31))}
        values |= self.rows[(number - 1) % len(self.rows)] if self.rows else {}
        values |= {name: _draw(choice, _random(sweep.seed, number, name)) for name, choice in self.varied.items()}
        # In each round of the rows, other ones are empty.
        rounds, place = divmod(number - 1, len(self.rows) or 1)
        place = rounds * (len(self.rows) or 1) + int(
            _random(sweep.seed, rounds, "rows").permutation(len(self.rows) or 1)[place]
        )
        return Sample(
            number, values, math.floor((place + 1) * sweep.empty + 0.5) > math.floor(place * sweep.empty + 0.5)
        )

    def scene_of(self, sample: Sample) -> Scene:
        keys = {name: value for name, value in sample.values.items() if name not in (*FILES, "seconds")}
        files = {
            name: str(self.folder / value) for name, value in keys.items() if name.endswith(".file") and _is_path(value)
        }
        return self.scene.changed(keys | files)


def read_sweep(source: Mapping[str, Any] | str | Path) -> Plan:
    folder = Path.cwd() if isinstance(source, Mapping) else Path(source).absolute().parent
    try:
        sweep = Sweep.of(source if isinstance(source, Mapping) else read_toml(Path(source)))
        quality_named(sweep.quality)
        picture_size(sweep.size or (1, 1))
        named = isinstance(sweep.scene, dict) or (sweep.scene in built_in() and not (folder / sweep.scene).is_file())
        scene = load(sweep.scene if named else folder / str(sweep.scene), folder)
        plan = Plan(sweep, scene, folder, dict(_flattened(sweep.vary)), _rows(folder, sweep.rows) if sweep.rows else [])
        _check(plan)
    except SceneError as error:
        raise error if isinstance(source, Mapping) else SceneError(str(error), str(source)) from None
    return plan


def _check(plan: Plan) -> None:
    """A key that does not exist is a mistake in the sweep. A value that is refused only fails its sample."""
    for name in plan.varied.keys() & {name for row in plan.rows for name in row}:
        raise SceneError("is a column of the rows too. Give it in one place.", f"vary.{name}")
    for name in plan.varied.keys() | {name for row in plan.rows for name in row}:
        tried = next(one.values[name] for one in map(plan.sample, range(1, len(plan.rows) + 2)) if name in one.values)
        try:
            plan.scene_of(Sample(0, {name: tried}, False))
        except SceneError as error:
            if error.problem.startswith(("unknown key", "there is no such name", "is not a table")):
                raise


def _is_path(value: Any) -> bool:
    return isinstance(value, str) and not value.startswith("builtin:")


def _random(seed: int, number: int, name: str) -> np.random.Generator:
    return np.random.default_rng([seed, number, zlib.crc32(name.encode())])


def _flattened(table: dict[str, Any], path: str = "") -> Iterator[tuple[str, Any]]:
    """Dotted keys may be quoted or not."""
    for name, choice in table.items():
        if isinstance(choice, dict) and not {"min", "max"} & choice.keys():
            yield from _flattened(choice, f"{path}{name}.")
            continue
        try:
            _draw(choice, np.random.default_rng(0))
        except (LookupError, ValueError, TypeError):
            forms = (
                "a list to choose from, or a range such as { min = 0, max = 5 }. With log = true both must be above 0."
            )
            raise SceneError(f"must be {forms}", f"vary.{path}{name}") from None
        yield path + name, choice


def _draw(choice: Any, random: np.random.Generator) -> Any:
    if isinstance(choice, list):
        return choice[random.integers(len(choice))]
    low, high = np.array([choice["min"], choice["max"]], float)
    if choice.keys() - {"min", "max", "log"} or not (low <= high).all() or (choice.get("log") and not (low > 0).all()):
        raise ValueError(choice)
    share = random.random(low.shape)
    return (low * (high / low) ** share if choice.get("log") else low + share * (high - low)).tolist()


def _rows(folder: Path, name: str) -> list[dict[str, Any]]:
    """A cell is TOML, or else plain text, and an empty one is left out. Paths are relative to this file."""
    try:
        text = (folder / name).read_text("utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise SceneError(f'"{name}" cannot be read as UTF-8 text ({error}).', "rows") from None
    separator = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    lines = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    header, *rows = [[cell.strip() for cell in line] for line in lines if "".join(line).strip()] or [[]]
    if not rows or len(set(filter(None, header))) < len(list(filter(None, header))):
        raise SceneError(f'"{name}" needs a line of different keys, and at least one line of values.', "rows")
    found = []
    for n, row in enumerate(rows, 1):
        if any(row[len(header) :]) or len(row) < len(header) or any(cell and not key for key, cell in zip(header, row)):
            counts = f"has {len(row)} cells for the {sum(map(bool, header))} keys of its first line"
            raise SceneError(f'row {n} of "{name}" {counts}. Start with the keys, and put a list in quotes.', "rows")
        paths = {
            key: (Path(name).parent / cell).as_posix()
            for key, cell in zip(header, row)
            if (key in FILES or key.endswith(".file")) and _is_path(cell)
        }
        found.append({key: paths.get(key) or value_of(cell) for key, cell in zip(header, row) if cell})
    return found
