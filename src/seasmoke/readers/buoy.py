"""Wave spectra in the layouts of NOAA's National Data Buoy Center.

A real-time line is a time, then each value with its frequency in brackets. A historical file has the frequencies in
its header. Mean direction (α₁) and its concentration (r₁) are in sibling files of the same layout.
"""

import gzip
import re
import zlib
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from seasmoke.errors import SceneError
from seasmoke.readers.files import existing
from seasmoke.scene.values import Vector

MAX_BYTES = 200_000_000  # decades of half-hourly records
_MISSING = 999.0
_REAL_TIME = re.compile(r"(.*\.)(data_spec|swdir2?|swr[12])((?:\.txt)?)(?:\.gz)?", re.IGNORECASE)
_HISTORICAL = re.compile(r"([a-z0-9]{5})([wdijk])([0-9a-c]?\d{4}.*?)(?:\.gz)?", re.IGNORECASE)
_SIBLINGS = {"data_spec": ("swdir", "swr1"), "w": ("d", "j")}
_WANTED = "Give the file of spectral densities, such as 41010.data_spec or 41010w2019.txt.gz."


@dataclass(frozen=True)
class Record:
    time: datetime  # UTC
    hertz: Vector
    density: Vector  # m²/Hz
    direction: Vector | None = None  # where each band's waves come from [degrees]
    concentration: Vector | None = None  # r₁: 0 if they come from all around, 1 if from that direction alone


@dataclass(frozen=True)
class _Line:
    number: int
    values: str
    header: list[str]  # the frequencies; none in the real-time layout


def read_buoy(file: str, time: datetime | None, directional: bool = True) -> Record:
    """The record at a time, or the latest."""
    path = existing(file, MAX_BYTES // 10**6, "Cut it to a year.")
    siblings = _siblings(path)
    lines = _lines(path)
    time = max(lines) if time is None else time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    hertz, density = _bands(path, lines, time, "")
    if np.isnan(density).any():
        gaps = f"{np.isnan(density).sum()} of its {len(hertz)} bands are 999"
        raise SceneError(f'the record of {time:%F %R} in "{path.name}" is missing: {gaps}. Choose another.', "time")
    if not directional or not siblings or not density.any():
        return Record(time, hertz, density)
    return Record(time, hertz, density, *(_beside(file, n == 0, time, hertz) for n, file in enumerate(siblings)))


def _siblings(path: Path) -> list[Path]:
    """The file of α₁ and then that of r₁, as far as they lie beside the file of densities."""
    if not (name := _REAL_TIME.fullmatch(path.name) or _HISTORICAL.fullmatch(path.name)):
        return []
    if name[2].lower() not in _SIBLINGS:
        raise SceneError(f'"{path.name}" holds directions. {_WANTED}', "file")
    beside = {file.name.lower().removesuffix(".gz"): file for file in sorted(path.parent.iterdir(), reverse=True)}
    found = [beside.get(f"{name[1]}{kind}{name[3]}".lower()) for kind in _SIBLINGS[name[2].lower()]]
    return [file for file in found if file] if found[0] else []


def _beside(path: Path, angles: bool, time: datetime, hertz: Vector) -> Vector:
    """A sibling's values at these frequencies. Its missing bands are bridged."""
    lines, remedy = _lines(path), ' Or give the ocean a "direction", in place of the measured ones.'
    own, values = _bands(path, lines, time, remedy)
    known = ~np.isnan(values)
    if not known.any():
        problem = f'the record of {time:%F %R} in "{path.name}" is missing: all of its bands are 999.'
        raise SceneError(f"{problem} Choose another.{remedy}", "time")
    if angles:
        return np.interp(hertz, own[known], np.unwrap(values[known], period=360)) % 360
    percent = lines[time].header and values[known].max() > 1
    return np.interp(hertz, own[known], values[known] / (100 if percent else 1))


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = (gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file).read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise SceneError(f'"{path.name}" is past the limit of {MAX_BYTES // 10**6} MB. Cut it to a year.', "file")
        return data.decode("utf-8-sig")
    except EOFError:
        raise SceneError(f'"{path.name}" is cut off: its gzip data ends early. Download it again.', "file") from None
    except UnicodeDecodeError:
        raise SceneError(f'"{path.name}" is not UTF-8 text. {_WANTED}', "file") from None
    except (OSError, zlib.error) as error:
        raise SceneError(f'"{path.name}" cannot be read ({error}).', "file") from None


def _lines(path: Path) -> dict[datetime, _Line]:
    """Each record's line. Years before 1999 have two digits, and those before 2005 no minutes."""
    lines: dict[datetime, _Line] = {}
    clock, header, rows = 0, [], (text := _text(path)).splitlines()
    for number, row in enumerate(rows, 1):
        words = row.split(None, clock or 1)
        if words and words[0].lstrip("#") in ("YY", "YYYY"):
            names = row.split()
            clock = 4 + (names[4:5] == ["mm"])
            header = [name for name in names[clock:] if re.fullmatch(r"\d*\.\d+", name)]
            if not header and "freq_1" not in row:
                raise SceneError(f'"{path.name}" holds no spectra. {_WANTED}', "file")
        elif words and not words[0].startswith("#"):
            if not clock:
                raise SceneError(f'"{path.name}" does not start with an NDBC header, "#YY MM DD hh". {_WANTED}', "file")
            if len(words) <= clock:
                raise _cut_off(path, number)
            try:
                year, month, day, hour, minute = [*map(int, words[:clock]), 0][:5]
                time = datetime(year + 1900 * (year < 100), month, day, hour, minute)
            except (ValueError, OverflowError):
                raise SceneError(f'line {number} of "{path.name}" does not start with a time.', "file") from None
            lines[time] = _Line(number, words[clock], header)
    if not lines:
        raise SceneError(f'"{path.name}" is empty or cut off: it holds no records. {_WANTED}', "file")
    *before, last = sorted(lines.values(), key=lambda line: line.number)[-2:]
    ragged = not text[-1].isspace() and len(rows) > 2 and len(rows[-1]) < len(rows[-2]) == len(rows[-3])
    if ragged or len(_parse(path, last)[0]) < sum(line.values.count(")") for line in before):
        raise _cut_off(path, last.number)
    return lines


def _bands(path: Path, lines: dict[datetime, _Line], time: datetime, remedy: str) -> tuple[Vector, Vector]:
    if time not in lines:
        nearest = min(lines, key=lambda other: abs(other - time))
        held = f"It runs from {min(lines):%F %R} to {max(lines):%F %R}, and the nearest is {nearest:%FT%R}."
        raise SceneError(f'"{path.name}" has no record at {time:%F %T} UTC. {held}{remedy}', "time")
    return _parse(path, lines[time])


def _parse(path: Path, line: _Line) -> tuple[Vector, Vector]:
    """Frequencies and values, NaN where missing."""
    words, frequencies = line.values.split(), line.header
    if not frequencies:
        pairs = re.findall(r"(\S+)\s*\(\s*(\S+?)\s*\)", line.values)
        if not pairs or not words[-1].endswith(")"):
            raise _cut_off(path, line.number)
        words, frequencies = map(list, zip(*pairs))
    elif len(words) < len(frequencies):
        raise _cut_off(path, line.number)
    try:
        hertz, values = np.array([frequencies, [_MISSING if word == "MM" else word for word in words]], float)
        if len(hertz) < 2 or not (np.diff(hertz, prepend=1e-3, append=1e3) > 0).all() or not (values >= 0).all():
            raise ValueError
    except ValueError:
        problem = "must have one number, not negative, for each of its rising frequencies"
        raise SceneError(f'line {line.number} of "{path.name}" {problem}.', "file") from None
    return hertz, np.where((values == _MISSING) | (values >= 9999), np.nan, values)


def _cut_off(path: Path, number: int) -> SceneError:
    return SceneError(f'"{path.name}" is cut off in line {number}. Download it again, or remove that line.', "file")
